/* Dormand and Prince's explicit pair of orders 5 and 4; and for stiff equations, the linearly
 * implicit Euler method, extrapolated to the same orders. */
#include "model/ode.h"

#include <math.h>

enum { STAGES = 7, ORDER = 5, MOST_EXPLICIT_STEPS = 300 };

/* The vectors of `work`. The implicit method has two matrices after them. */
enum { SLOPES, NEXT = STAGES, ERROR, CHANGE, VECTORS };

static double *vector(const sk_ode *self, uint32_t which) {
    return self->work + (size_t)which * self->size;
}

sk_status sk_ode_open(sk_ode *self, sk_arena *arena, sk_error *err) {
    const size_t vectors = VECTORS + (self->may_be_stiff ? 2 * (size_t)self->size : 0);
    self->work = SK_TRY_NEW(arena, double, self->size *vectors, err);
    return SK_OK;
}

/* Adds a combination of the first stages' slopes to `sum`. */
static void add_stages(const sk_ode *self, const double *factors, uint32_t stages, double step,
                       double *restrict sum, uint32_t count) {
    for (uint32_t stage = 0; stage < stages; stage++) {
        const double factor = step * factors[stage], *slopes = vector(self, stage);
        for (uint32_t i = 0; factor != 0 && i < count; i++)
            sum[i] += factor * slopes[i];
    }
}

/* Each kind of step leaves the new state in NEXT, and an estimate of its error in ERROR. */
static void explicit_step(const sk_ode *self, double time, double step, const double *state) {
    static const double shares[STAGES] = {0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1};
    static const double factors[STAGES][STAGES] = {
        {71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40},
        {1. / 5},
        {3. / 40, 9. / 40},
        {44. / 45, -56. / 15, 32. / 9},
        {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
        {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
        {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};
    double *next = vector(self, NEXT), *error = vector(self, ERROR);
    for (uint32_t stage = 1; stage < STAGES; stage++) {
        memcpy(next, state, self->size * sizeof *next);
        add_stages(self, factors[stage], stage, step, next, self->size);
        self->derive(self->context, time + shares[stage] * step, next, vector(self, stage));
    }
    /* The first stage needs no factors, so its row has those of the error. */
    memset(error, 0, self->controlled * sizeof *error);
    add_stages(self, factors[0], STAGES, step, error, self->controlled);
}

/* By forward differences, a column after another. */
static void find_jacobian(const sk_ode *self, double time, const double *state, double *jacobian) {
    const double *slopes = vector(self, SLOPES);
    double *moved = memcpy(vector(self, NEXT), state, self->size * sizeof *state);
    for (uint32_t k = 0; k < self->size; k++, jacobian += self->size) {
        moved[k] += 1e-8 * fabs(state[k]) + self->absolute[k];
        self->derive(self->context, time, moved, jacobian);
        for (uint32_t i = 0; i < self->size; i++)
            jacobian[i] = (jacobian[i] - slopes[i]) / (moved[k] - state[k]);
        moved[k] = state[k];
    }
}

static void swap(double *a, double *b) {
    const double held = *a;
    *a = *b;
    *b = held;
}

/* Divides `right` by I - step * J, by Gaussian elimination in `matrix`. */
static void solve(size_t n, const double *jacobian, double step, double *matrix, double *right) {
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            matrix[i * n + k] = (i == k) - step * jacobian[k * n + i];
    for (size_t k = 0; k < n; k++) {
        size_t pivot = k;
        for (size_t i = k + 1; i < n; i++)
            pivot = fabs(matrix[i * n + k]) > fabs(matrix[pivot * n + k]) ? i : pivot;
        for (size_t j = k; j < n; j++)
            swap(&matrix[k * n + j], &matrix[pivot * n + j]);
        swap(&right[k], &right[pivot]);
        for (size_t i = k + 1; i < n; i++) {
            const double factor = matrix[i * n + k] / matrix[k * n + k];
            for (size_t j = k; j < n; j++)
                matrix[i * n + j] -= factor * matrix[k * n + j];
            right[i] -= factor * right[k];
        }
    }
    for (size_t k = n; k-- > 0;) {
        for (size_t j = k + 1; j < n; j++)
            right[k] -= matrix[k * n + j] * right[j];
        right[k] /= matrix[k * n + k];
    }
}

/* Vector k gets the state after k equal parts of the step. Aitken and Neville's scheme then takes
 * those to the limit of infinitely many. */
static void implicit_step(const sk_ode *self, double time, double step, const double *state) {
    const size_t n = self->size;
    double *jacobian = vector(self, VECTORS), *change = vector(self, CHANGE);
    find_jacobian(self, time, state, jacobian);
    for (uint32_t parts = 1; parts <= ORDER; parts++) {
        double *reached = memcpy(vector(self, parts), state, n * sizeof *state);
        for (uint32_t part = 0; part < parts; part++) {
            self->derive(self->context, time + step * part / parts, reached, change);
            solve(n, jacobian, step / parts, jacobian + n * n, change);
            for (size_t i = 0; i < n; i++)
                reached[i] += step / parts * change[i];
        }
    }
    double *next = vector(self, NEXT), *error = vector(self, ERROR);
    for (uint32_t level = 1; level < ORDER; level++)
        for (uint32_t k = ORDER; k > level; k--)
            for (size_t i = 0; i < n; i++) {
                error[i] = (vector(self, k)[i] - vector(self, k - 1)[i]) * (k - level) / level;
                next[i] = vector(self, k)[i] += error[i];
            }
    self->derive(self->context, time + step, next, vector(self, STAGES - 1));
}

/* As a multiple of the tolerance; infinite if the step has left the finite numbers. */
static double error_of(const sk_ode *self, const double *state) {
    const double *next = vector(self, NEXT), *error = vector(self, ERROR);
    double worst = 0;
    for (uint32_t i = 0; i < self->controlled; i++) {
        const double size = SK_MAX(fabs(state[i]), fabs(next[i]));
        const double own = fabs(error[i]) / (self->absolute[i] + self->relative * size);
        if (!isfinite(own) || !isfinite(next[i]) || !isfinite(vector(self, STAGES - 1)[i]))
            return HUGE_VAL;
        worst = SK_MAX(worst, own);
    }
    return worst;
}

/* About 0.9 times the error to the power of -1/5, from square roots alone. */
static double growth_for(double error) {
    const double fourth = sqrt(sqrt(SK_MIN(SK_MAX(error, 1e-5), 1e5)));
    return 0.9 * sqrt(sqrt(fourth)) / fourth;
}

sk_ode_outcome sk_ode_advance(sk_ode *self, double span, double *state) {
    const size_t bytes = self->size * sizeof *state;
    const double length = fabs(span), sign = span < 0 ? -1 : 1;
    if (!self->has_slopes)
        self->derive(self->context, 0, state, vector(self, SLOPES));
    self->has_slopes = true;
    self->step = self->step > 0 ? self->step : length;
    uint64_t steps = 0;
    for (double done = 0; done < length; steps++) {
        if (self->steps_left == 0)
            return SK_ODE_TOO_SLOW;
        self->steps_left--;
        self->is_stiff |= self->may_be_stiff && steps == MOST_EXPLICIT_STEPS;
        const bool is_last = 1.05 * self->step >= length - done;
        const double step = is_last ? length - done : self->step;
        (self->is_stiff ? implicit_step : explicit_step)(self, sign * done, sign * step, state);
        const double error = error_of(self, state), wanted = step * growth_for(error);
        /* A step that was cut short to arrive says little about the next. */
        self->step = is_last && error <= 1 ? SK_MAX(wanted, self->step) : wanted;
        if (error <= 1) {
            memcpy(state, vector(self, NEXT), bytes);
            memcpy(vector(self, SLOPES), vector(self, STAGES - 1), bytes);
            done = is_last ? length : done + step;
        }
        if (done < length && self->step <= 1e-15 * done + 1e-40 * length) {
            self->step = 0;
            return SK_ODE_SINGULAR;
        }
    }
    return SK_ODE_ARRIVED;
}
