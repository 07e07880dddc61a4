/* Levenberg and Marquardt's method, on a QR factorisation from which each segment's starts are
 * eliminated at its end. So the cost is in proportion to the rows, however many segments they have.
 * Each state's noise is estimated along the way. */
#include "problems/dynamics/shooting.h"

#include "base/precise.h"

/* A system that needs more steps than this, for each row, is too stiff or too fast to fit. */
enum { MOST_STEPS_FOR_A_ROW = 60, SPARE_STEPS = 3000 };

/* A constant costs at least so many nats. Otherwise one that can hardly be told from 0 would be
 * nearly free. */
static const double least_precision = 2.7;

static double logarithm(double value) { return sk_precise_apply(SK_LOG, value, 0); }

double sk_state_nats(const sk_shooting *self, const sk_system *system, uint32_t state) {
    return self->counts[state] / 2 * logarithm(system->variances[state] + self->floors[state]);
}

/* One integration of all segments. */
typedef struct {
    sk_system system;
    double *constants;
    double *leading; /* for each segment, the starts' rows of the triangle */
    double nats;     /* of all states' errors; infinite if it did not get through */
    double lag;      /* how far the noise that it assumed was from its own, in logarithms */
    double excess;   /* the mean of those, with their signs */
} trial;

typedef struct {
    const sk_shooting *shooting;
    sk_named_equations named;
    sk_field_integrator field;
    sk_residuals whole; /* by the present segment's starts, and then the rest */
    sk_residuals damped;
    double tolerances[SK_MOST_STATES];
    double *jacobian; /* a row for each state */
    bool *usable;     /* for each column */
    uint64_t work;
} shooter;

static sk_status open_trial(const shooter *self, const sk_system *system, sk_arena *arena,
                            trial *opened, sk_error *err) {
    const sk_trajectories *data = self->shooting->data;
    const size_t cells = (size_t)data->rows * data->states, columns = self->field.columns;
    *opened = (trial){
        *system, SK_TRY_NEW(arena, double, columns, err),
        SK_TRY_NEW(arena, double, (columns + 1) * self->shooting->segments * data->states, err),
        .nats = HUGE_VAL};
    memcpy(opened->constants, self->named.values, self->named.count * sizeof(double));
    opened->system.fitted =
        memcpy(SK_TRY_NEW(arena, double, cells, err), system->fitted, cells * sizeof(double));
    return sk_residuals_open(&opened->system.residuals, columns - data->states, arena, err);
}

static sk_status open_shooter(shooter *self, const sk_shooting *shooting, const sk_system *system,
                              const sk_probes *probes, sk_arena *arena, sk_error *err) {
    const sk_trajectories *data = shooting->data;
    *self = (shooter){.shooting = shooting};
    SK_TRY(sk_name_constants(system->formulas, data->states, data->variables, arena, &self->named,
                             err));
    SK_TRY(
        sk_field_open(&self->field, data, &self->named, shooting->functions, probes, arena, err));
    const size_t columns = self->field.columns;
    self->field.ode.absolute = self->tolerances;
    self->field.ode.relative = 1e-12;
    self->jacobian = SK_TRY_NEW(arena, double, columns * data->states, err);
    self->usable = memset(SK_TRY_NEW(arena, bool, columns, err), true, columns);
    SK_TRY(sk_residuals_open(&self->damped, self->named.count, arena, err));
    return sk_residuals_open(&self->whole, columns, arena, err);
}

/* Sums over a state's errors. */
typedef struct {
    double noise; /* the deviation that its residuals are divided by */
    double squares, changes, pairs;
    double last; /* the error before in this segment, or NaN */
} tally;

static void add_row(shooter *self, size_t row, tally *tallies, double *fitted) {
    const sk_trajectories *data = self->shooting->data;
    const size_t states = data->states, columns = self->field.columns;
    double residuals[SK_MOST_STATES];
    size_t count = 0;
    for (size_t state = 0; state < states; state++) {
        const double weight = self->shooting->weights[row * states + state];
        const double *slopes = self->field.numbers + states + state * columns;
        tally *own = &tallies[state];
        fitted[row * states + state] = self->field.numbers[state];
        if (weight == 0)
            continue;
        const double error = weight * (self->field.numbers[state] - sk_observed(data, row)[state]);
        own->squares += error * error;
        own->changes += isnan(own->last) ? 0 : (error - own->last) * (error - own->last);
        own->pairs += !isnan(own->last);
        own->last = error;
        for (size_t k = 0; k < columns; k++) {
            const double slope = weight / own->noise * slopes[k];
            self->usable[k] &= fabs(slope) < 1e100;
            self->jacobian[count * columns + k] = fabs(slope) < 1e100 ? slope : 0;
        }
        residuals[count++] = error / own->noise;
    }
    sk_residuals_add(&self->whole, residuals, self->jacobian, count);
}

/* Says whether it got through. Before the data, a start is known to within its state's size. */
static bool run_segment(shooter *self, uint32_t segment, tally *tallies, trial *at) {
    const sk_shooting *shooting = self->shooting;
    const size_t states = shooting->data->states, first = shooting->firsts[segment],
                 leading = states * (self->field.columns + 1);
    memset(self->whole.triangle, 0, leading * sizeof(double));
    for (size_t state = 0; state < states; state++) {
        sk_triangle_row(&self->whole, state)[state] = 1 / shooting->spreads[state].size;
        tallies[state].last = (double)NAN;
    }
    sk_field_start(&self->field, (uint32_t)first, at->system.fitted + first * states);
    for (size_t row = first; row < shooting->firsts[segment + 1]; row++) {
        self->field.ode.steps_left += MOST_STEPS_FOR_A_ROW;
        self->work += self->field.cost * MOST_STEPS_FOR_A_ROW + 2 * leading * self->field.columns;
        if (row > first && sk_field_advance(&self->field) != SK_ODE_ARRIVED)
            return false;
        add_row(self, row, tallies, at->system.fitted);
    }
    memcpy(at->leading + segment * leading, self->whole.triangle, leading * sizeof(double));
    for (size_t state = 0; state < states; state++)
        at->system.start_nats += logarithm(fabs(sk_triangle_row(&self->whole, state)[state]) *
                                           shooting->spreads[state].size);
    return true;
}

/* Integrates from the trial's starts, far more precisely than the noise that `before` has. */
static void run(shooter *self, const sk_system *before, trial *at) {
    const sk_shooting *shooting = self->shooting;
    const uint32_t states = shooting->data->states;
    tally tallies[SK_MOST_STATES];
    for (uint32_t state = 0; state < states; state++) {
        tallies[state] = (tally){.noise = sqrt(before->variances[state] + shooting->floors[state])};
        self->tolerances[state] =
            SK_MIN(tallies[state].noise, 0.05 * shooting->spreads[state].size) / 200;
    }
    memcpy(self->field.constants, at->constants, self->named.count * sizeof(double));
    sk_residuals_clear(&self->whole);
    self->field.ode.steps_left = SPARE_STEPS;
    self->field.ode.step = 0;
    at->system.start_nats = 0;
    bool is_through = true;
    for (uint32_t segment = 0; is_through && segment < shooting->segments; segment++)
        is_through = run_segment(self, segment, tallies, at);
    self->work += self->field.cost * (SPARE_STEPS - self->field.ode.steps_left);
    sk_residuals *rest = &at->system.residuals;
    for (uint32_t k = 0; k < rest->count; k++)
        memcpy(sk_triangle_row(rest, k), sk_triangle_row(&self->whole, states + k) + states,
               (rest->count + 1) * sizeof(double));
    rest->squares = self->whole.squares;
    rest->rows = self->whole.rows - SK_MIN(self->whole.rows, (size_t)states * shooting->segments);
    at->nats = at->lag = at->excess = 0;
    for (uint32_t state = 0; state < states; state++) {
        const tally *own = &tallies[state];
        const double variance = at->system.variances[state] =
            own->squares / shooting->counts[state];
        at->system.roughness[state] = variance > 0 ? own->changes / own->pairs / 2 / variance : 1;
        const double lag = logarithm(own->noise / sqrt(variance + shooting->floors[state]));
        at->nats += sk_state_nats(shooting, &at->system, state);
        at->system.start_nats += lag * shooting->segments;
        at->lag += fabs(lag);
        at->excess += lag / states;
    }
    at->nats = is_through && isfinite(at->nats + at->system.start_nats) ? at->nats : HUGE_VAL;
}

/* Makes `damped` the trial's triangle with a row more for each constant. With a damping of 0,
 * those rows say that a constant is known to within its own size. */
static void damp(shooter *self, const trial *at, double damping) {
    const sk_residuals *rest = &at->system.residuals;
    memcpy(self->damped.triangle, rest->triangle,
           (size_t)rest->count * (rest->count + 1) * sizeof(double));
    for (uint32_t k = 0; k < rest->count; k++) {
        memset(self->jacobian, 0, rest->count * sizeof(double));
        self->jacobian[k] = sqrt(damping) * sk_column_length(rest, k) +
                            (damping > 0 ? 1e-3 : 1) / SK_MAX(fabs(at->constants[k]), 1e-100);
        sk_residuals_add(&self->damped, &(double){0}, self->jacobian, 1);
    }
}

/* Solves the first `count` rows of a triangle of `columns`, given the later unknowns. Gives the
 * fall in the sum of squares that this promises. */
static double substitute(const double *triangle, size_t count, size_t columns, double *unknowns) {
    double fall = 0;
    for (size_t i = count; i-- > 0;) {
        const double *row = triangle + i * (columns + 1);
        unknowns[i] = row[columns];
        for (size_t k = i + 1; k < columns; k++)
            unknowns[i] -= row[k] * unknowns[k];
        unknowns[i] /= row[i];
        fall += row[columns] * row[columns];
    }
    return fall;
}

/* Puts a share of a step into `next`, and gives the nats that the whole step promises. */
static double step(shooter *self, const trial *from, double damping, double share, trial *next) {
    const sk_shooting *shooting = self->shooting;
    const size_t states = shooting->data->states, columns = self->field.columns;
    damp(self, from, damping);
    double *change = self->jacobian;
    double fall =
        substitute(self->damped.triangle, columns - states, columns - states, change + states);
    for (size_t k = states; k < columns; k++)
        next->constants[k - states] = from->constants[k - states] - share * change[k];
    for (size_t segment = 0; segment < shooting->segments; segment++) {
        const size_t first = shooting->firsts[segment] * states;
        fall +=
            substitute(from->leading + segment * states * (columns + 1), states, columns, change);
        for (size_t state = 0; state < states; state++)
            next->system.fitted[first + state] =
                from->system.fitted[first + state] - share * change[state];
    }
    const double squares = from->system.residuals.squares, rows = (double)self->whole.rows;
    return squares < rows / 2 ? fall / 2 : -rows / 2 * logarithm(SK_MAX(1 - fall / squares, 1e-12));
}

/* It goes on until the states' weights have settled too, since the errors depend on those. */
static void descend(shooter *self, double rival, uint32_t most_steps, trial *best, trial *next) {
    double damping = 1e-12, share = 1;
    for (uint32_t steps = 0, taken = 0; steps < most_steps; steps++) {
        const double promise = step(self, best, damping, share, next);
        const bool lags = best->lag > 0.02;
        if ((promise < 1e-3 && !lags) || (taken > 0 && best->nats - 4 * promise - 5 > rival))
            return;
        run(self, &best->system, next);
        const bool gains = next->nats < best->nats + (lags ? 0.5 : 0);
        const bool has_settled =
            fabs(next->nats - best->nats) < 0.02 && share == 1 && next->lag <= 0.02;
        if (gains) {
            const trial held = *best;
            *best = *next;
            *next = held;
            taken++;
        }
        if (has_settled || (!gains && (promise < 0.05 || share < 0.1)))
            return;
        damping = gains ? SK_MAX(damping / 100, 1e-12) : SK_MAX(damping * 100, 1e-8);
        share = gains ? SK_MIN(2 * share, 1) : share / 2;
    }
}

sk_status sk_shoot(const sk_shooting *shooting, sk_system *system, double rival,
                   uint32_t most_steps, sk_arena *arena, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    shooter self;
    trial best, next;
    SK_TRY(open_shooter(&self, shooting, system, &(sk_probes){0}, &scratch, err));
    SK_TRY(open_trial(&self, system, arena, &best, err));
    SK_TRY(open_trial(&self, system, arena, &next, err));
    run(&self, system, &best);
    if (best.nats < HUGE_VAL)
        descend(&self, rival, most_steps, &best, &next);
    damp(&self, &best, 0);
    best.system.constant_nats = 0;
    for (uint32_t k = 0; k < self.named.count; k++) {
        const double precision = fabs(sk_triangle_row(&self.damped, k)[k] * best.constants[k]);
        best.system.constant_nats += SK_MAX(logarithm(precision) + best.excess, least_precision);
    }
    *system = best.system;
    system->work = self.work;
    system->fitted = best.nats < HUGE_VAL ? system->fitted : NULL;
    return sk_set_constants(best.system.formulas, shooting->data->states, &self.named,
                            best.constants, arena, system->formulas, err);
}

sk_status sk_probe(const sk_shooting *shooting, const sk_system *system, const sk_probes *probes,
                   sk_arena *arena, sk_residuals *residuals, bool *usable, uint64_t *work,
                   sk_error *err) {
    shooter self;
    trial only;
    SK_TRY(open_shooter(&self, shooting, system, probes, arena, err));
    SK_TRY(open_trial(&self, system, arena, &only, err));
    run(&self, system, &only);
    *residuals = only.system.residuals;
    for (uint32_t k = 0; k < probes->count; k++)
        usable[k] = only.nats < HUGE_VAL && self.usable[self.field.columns - probes->count + k];
    *work += self.work;
    return SK_OK;
}
