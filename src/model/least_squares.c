#include "model/least_squares.h"

#include <math.h>

/* Damping is relative to the squared lengths of the Jacobian's columns. */
static const double first_damping = 1e-3, least_damping = 1e-26;

typedef struct {
    const sk_least_squares *problem;
    double *constants, *trial;
    sk_residuals here, there; /* at those two */
    sk_residuals damped;      /* the linear problem of one step */
    double *scales;           /* the greatest length that each column has had */
    bool *pinned;             /* at a bound, and pushed against it */
    double *jacobian, *residuals;
    sk_error *err;
} solver;

static sk_status evaluate(const solver *self, const double *constants, bool with_jacobian,
                          sk_residuals *out) {
    sk_residuals_clear(out);
    out->wants_jacobian = with_jacobian;
    SK_TRY(self->problem->evaluate(self->problem->context, constants, out, self->err));
    if (!isfinite(out->squares))
        out->squares = HUGE_VAL;
    return SK_OK;
}

static double within_bounds(const sk_least_squares *problem, size_t k, double value) {
    if (problem->low && value < problem->low[k])
        return problem->low[k];
    return problem->high && value > problem->high[k] ? problem->high[k] : value;
}

static void scale_and_pin(const solver *self) {
    const sk_least_squares *problem = self->problem;
    for (uint32_t k = 0; k < problem->count; k++) {
        const double length = sk_column_length(&self->here, k);
        double slope = 0;
        for (size_t row = 0; row <= k; row++)
            slope += sk_triangle_row(&self->here, row)[k] *
                     sk_triangle_row(&self->here, row)[problem->count];
        self->scales[k] = SK_MAX(length, self->scales[k]);
        self->pinned[k] = (problem->low && self->constants[k] <= problem->low[k] && slope > 0) ||
                          (problem->high && self->constants[k] >= problem->high[k] && slope < 0);
    }
}

/* Factorises the triangle, less its pinned columns, with a row of damping for each constant. */
static void damp(solver *self, double damping) {
    const size_t count = self->problem->count;
    memset(self->jacobian, 0, 2 * count * count * sizeof(double));
    for (size_t row = 0; row < count; row++) {
        const double *given = sk_triangle_row(&self->here, row);
        for (size_t k = row; k < count; k++)
            self->jacobian[row * count + k] = self->pinned[k] ? 0 : given[k];
        self->residuals[row] = given[count];
        self->jacobian[(count + row) * count + row] = sqrt(damping) * self->scales[row];
    }
    sk_residuals_clear(&self->damped);
    sk_residuals_add(&self->damped, self->residuals, self->jacobian, 2 * count);
}

/* Sets the trial, and gives what it would gain if the model were linear. */
static double propose(solver *self, double damping) {
    const size_t count = self->problem->count;
    double *step = self->trial, gain = 0;
    damp(self, damping);
    for (size_t k = count; k-- > 0;) {
        const double *row = sk_triangle_row(&self->damped, k);
        double sum = row[count];
        for (size_t later = k + 1; later < count; later++)
            sum += row[later] * step[later];
        step[k] = row[k] != 0 ? -sum / row[k] : 0;
    }
    for (size_t k = 0; k < count; k++)
        self->trial[k] = within_bounds(self->problem, k, self->constants[k] + step[k]);
    for (size_t i = 0; i < count; i++) {
        const double *row = sk_triangle_row(&self->here, i);
        double change = 0;
        for (size_t k = i; k < count; k++)
            change += row[k] * (self->trial[k] - self->constants[k]);
        gain -= change * (2 * row[count] + change);
    }
    return gain;
}

/* What an undamped step would gain, if no bound cut it short. */
static double gain_in_reach(solver *self) {
    const size_t count = self->problem->count;
    double gain = 0;
    damp(self, least_damping);
    for (size_t k = 0; k < count; k++)
        gain += sk_triangle_row(&self->damped, k)[count] * sk_triangle_row(&self->damped, k)[count];
    return gain;
}

/* Exchanges the constants and the trial. */
static void exchange(solver *self) {
    const sk_residuals left = self->here;
    self->here = self->there;
    self->there = left;
    for (size_t k = 0; k < self->problem->count; k++) {
        const double value = self->constants[k];
        self->constants[k] = self->trial[k];
        self->trial[k] = value;
    }
    scale_and_pin(self);
}

static bool has_converged(solver *self) {
    return !(gain_in_reach(self) > SK_MAX(self->problem->tolerance, 1e-15) * self->here.squares);
}

/* The damping follows Nielsen's rule. */
static sk_status descend(solver *self) {
    double damping = first_damping, rise = 2;
    uint32_t steps = self->problem->most_steps ? self->problem->most_steps : 2000;
    for (bool done = has_converged(self); !done && steps > 0 && damping < 1e30; steps--) {
        const double expected = propose(self, damping);
        SK_TRY(evaluate(self, self->trial, false, &self->there));
        const double gain = self->here.squares - self->there.squares;
        if (gain > 0) {
            const double miss = 2 * gain / expected - 1, change = 1 - miss * miss * miss;
            SK_TRY(evaluate(self, self->trial, true, &self->there));
            exchange(self);
            damping = SK_MAX(damping * SK_MAX(SK_MIN(change, 2), 0.1), least_damping);
            rise = 2;
            done = has_converged(self);
        } else {
            damping *= rise;
            rise *= 2;
            done = fabs(expected) <= 1e-15 * self->here.squares;
        }
    }
    return SK_OK;
}

/* Rounding hides the last gains in the sum of squares, but not in its gradient. So undamped steps
 * go on while they shrink that. */
static sk_status refine(solver *self) {
    double reach = gain_in_reach(self);
    for (int steps = 0; steps < 8 && reach > 1e-22 * self->here.squares; steps++) {
        propose(self, least_damping);
        SK_TRY(evaluate(self, self->trial, true, &self->there));
        if (!(self->there.squares <= self->here.squares * (1 + 1e-10)))
            break;
        exchange(self);
        const double before = reach;
        reach = gain_in_reach(self);
        if (!(reach < before))
            break;
    }
    return SK_OK;
}

sk_status sk_least_squares_solve(const sk_least_squares *problem, double *constants,
                                 sk_arena *arena, sk_residuals *found, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const size_t count = problem->count;
    solver self = {problem, constants, SK_TRY_NEW(&scratch, double, count, err), .err = err};
    self.scales = SK_TRY_NEW(&scratch, double, count, err);
    self.pinned = SK_TRY_NEW(&scratch, bool, count, err);
    self.jacobian = SK_TRY_NEW(&scratch, double, 2 * count * count, err);
    self.residuals = SK_TRY_NEW(&scratch, double, 2 * count, err);
    SK_TRY(sk_residuals_open(&self.here, problem->count, arena, err));
    SK_TRY(sk_residuals_open(&self.there, problem->count, arena, err));
    SK_TRY(sk_residuals_open(&self.damped, problem->count, &scratch, err));
    for (size_t k = 0; k < count; k++)
        constants[k] = within_bounds(problem, k, constants[k]);
    SK_TRY(evaluate(&self, constants, true, &self.here));
    if (self.here.squares < HUGE_VAL) {
        scale_and_pin(&self);
        SK_TRY(descend(&self));
        if (problem->tolerance == 0)
            SK_TRY(refine(&self));
    }
    *found = self.here;
    return SK_OK;
}
