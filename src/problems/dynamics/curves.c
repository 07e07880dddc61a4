#include "problems/dynamics/curves.h"

#include <math.h>

enum { FOLDS = 5, WIDTHS = 18, NEIGHBOURS = 3 };

/* A low order suits noise and sharp turns, and a high one exact data. */
static const uint32_t orders[] = {3, 5};

/* One state, as it is being smoothed. The arrays have a number for each row. */
typedef struct {
    sk_curves *curves;
    uint32_t state;
    double *observed, *weights, *kept, *predicted;
} smoother;

static double *coefficients_of(const smoother *self, uint32_t trajectory) {
    return self->curves->coefficients[trajectory * self->curves->data->states + self->state];
}

static void fit(const smoother *self, uint32_t trajectory, const double *weights, sk_smoothing by) {
    const uint32_t first = self->curves->data->firsts[trajectory];
    sk_spline_fit(&self->curves->bases[trajectory], self->observed + first, weights + first, by,
                  coefficients_of(self, trajectory));
}

/* Leaves every fifth observation out, but for those at the ends. */
static void leave_out(const smoother *self, uint32_t first, uint32_t end, uint32_t fold) {
    uint32_t count = 0, last = first;
    for (uint32_t row = first; row < end; row++) {
        const bool is_there = self->weights[row] > 0;
        self->kept[row] = count > 0 && count % FOLDS == fold ? 0 : self->weights[row];
        count += is_there;
        last = is_there ? row : last;
    }
    self->kept[last] = self->weights[last];
}

/* Predicts each observation from others, and gives the sum of the squared errors. */
static double cross_validate(const smoother *self, sk_smoothing by) {
    const sk_trajectories *data = self->curves->data;
    double sum = 0;
    memcpy(self->predicted, self->observed, data->rows * sizeof *self->predicted);
    for (uint32_t i = 0; i < data->count * FOLDS; i++) {
        const uint32_t trajectory = i / FOLDS, first = data->firsts[trajectory],
                       end = data->firsts[trajectory + 1];
        leave_out(self, first, end, i % FOLDS);
        fit(self, trajectory, self->kept, by);
        for (uint32_t row = first; row < end; row++) {
            if (self->kept[row] == self->weights[row])
                continue;
            self->predicted[row] =
                sk_spline_apply(&self->curves->bases[trajectory].rows[row - first],
                                coefficients_of(self, trajectory));
            const double error = self->weights[row] * (self->predicted[row] - self->observed[row]);
            sum += error * error;
        }
    }
    return sum;
}

/* Of widths that do almost equally well, the greatest is taken. */
static sk_smoothing choose_width(const smoother *self, uint32_t order, double *least) {
    const double slack = 1 + 2.0 / self->curves->data->rows;
    sk_smoothing chosen = {order, 0.15}, by = chosen;
    *least = HUGE_VAL;
    for (uint32_t i = 0; i < WIDTHS; i++, by.width *= 1.4) {
        const double sum = cross_validate(self, by);
        if (sum > 4 * *least)
            break;
        chosen = sum <= *least * slack ? by : chosen;
        *least = SK_MIN(*least, sum);
    }
    return chosen;
}

/* Gives the best smoothing, and the best of the other order. */
static void choose(const smoother *self, sk_smoothing *best, sk_smoothing *other) {
    double errors[2];
    const sk_smoothing low = choose_width(self, orders[0], &errors[0]),
                       high = choose_width(self, orders[1], &errors[1]);
    const bool is_high = errors[1] < 0.9 * errors[0];
    *best = is_high ? high : low;
    *other = is_high ? low : high;
}

/* Sets the state's coefficients, values and slopes. */
static void smooth(const smoother *self, sk_smoothing by) {
    const sk_curves *curves = self->curves;
    const sk_trajectories *data = curves->data;
    for (uint32_t trajectory = 0; trajectory < data->count; trajectory++) {
        fit(self, trajectory, self->weights, by);
        for (size_t row = data->firsts[trajectory]; row < data->firsts[trajectory + 1]; row++) {
            sk_spline_row value, slope;
            sk_spline_rows_at(&curves->bases[trajectory], data->times[row], &value, &slope);
            curves->values[row * data->states + self->state] = curves->columns[self->state][row] =
                sk_spline_apply(&value, coefficients_of(self, trajectory));
            curves->slopes[self->state][row] =
                sk_spline_apply(&slope, coefficients_of(self, trajectory));
        }
    }
}

/* A slope is in doubt as far as two smoothings disagree around it. `others` has the second's. */
static void weigh_slopes(const smoother *self, const double *others) {
    const size_t rows = self->curves->data->rows;
    const double *slopes = self->curves->slopes[self->state];
    double *doubts = self->kept, *weights = self->curves->slope_weights[self->state];
    double typical = 0, total = 0;
    for (size_t row = 0; row < rows; row++) {
        doubts[row] = 0;
        for (size_t near = row - SK_MIN(row, NEIGHBOURS); near < rows && near <= row + NEIGHBOURS;
             near++)
            doubts[row] += fabs(slopes[near] - others[near]);
        typical += doubts[row] / (double)rows;
    }
    for (size_t row = 0; row < rows; row++) {
        const double ratio = typical > 0 ? doubts[row] / typical : 0;
        total += weights[row] = 1 / (1 + ratio * ratio);
    }
    for (size_t row = 0; row < rows; row++)
        weights[row] *= (double)rows / total;
}

/* The first smoothing shows how the noise grows with the value, and the second allows for that. */
static void smooth_state(const smoother *self) {
    sk_curves *curves = self->curves;
    const sk_trajectories *data = curves->data;
    const size_t stride = data->states, state = self->state;
    sk_smoothing best, other;
    for (size_t row = 0; row < data->rows; row++) {
        self->observed[row] = sk_observed(data, row)[state];
        self->weights[row] = !isnan(self->observed[row]);
    }
    choose(self, &best, &other);
    cross_validate(self, best);
    for (size_t row = 0; row < data->rows; row++)
        curves->values[row * stride + state] = self->predicted[row];
    sk_weigh_noise(data, self->state, curves->values, curves->weights);
    for (size_t row = 0; row < data->rows; row++)
        self->weights[row] = curves->weights[row * stride + state];
    choose(self, &best, &other);
    smooth(self, other);
    memcpy(self->predicted, curves->slopes[state], data->rows * sizeof *self->predicted);
    smooth(self, best);
    weigh_slopes(self, self->predicted);
    curves->freedom[state] =
        SK_MIN(data->rows / (3 * best.width) + data->count * best.order, (double)data->rows);
}

sk_status sk_curves_fit(sk_curves *self, const sk_trajectories *data, sk_arena *arena,
                        sk_error *err) {
    const size_t rows = data->rows, cells = rows * data->states;
    double *tables = SK_TRY_NEW(arena, double, 2 * cells, err),
           *columns = SK_TRY_NEW(arena, double, 4 * rows, err);
    *self = (sk_curves){data, SK_TRY_NEW(arena, sk_spline_basis, data->count, err),
                        SK_TRY_NEW(arena, double *, (size_t)data->count * data->states, err),
                        .values = tables, .weights = tables + cells};
    for (uint32_t i = 0; i < data->variables; i++) {
        self->columns[i] = SK_TRY_NEW(arena, double, rows, err);
        for (size_t row = 0; row < rows; row++)
            self->columns[i][row] = sk_observed(data, row)[i];
    }
    for (uint32_t state = 0; state < data->states; state++) {
        self->slopes[state] = SK_TRY_NEW(arena, double, rows, err);
        self->slope_weights[state] = SK_TRY_NEW(arena, double, rows, err);
    }
    for (uint32_t i = 0; i < data->count; i++) {
        SK_TRY(sk_spline_basis_open(&self->bases[i], data->times + data->firsts[i],
                                    data->firsts[i + 1] - data->firsts[i], arena, err));
        for (uint32_t state = 0; state < data->states; state++)
            self->coefficients[i * data->states + state] =
                SK_TRY_NEW(arena, double, self->bases[i].size, err);
    }
    for (uint32_t state = 0; state < data->states; state++)
        smooth_state(&(smoother){self, state, columns, columns + rows, columns + 2 * rows,
                                 columns + 3 * rows});
    return SK_OK;
}

void sk_curves_at(const sk_curves *self, uint32_t trajectory, double time, double *variables) {
    const sk_trajectories *data = self->data;
    sk_spline_row value, slope;
    sk_spline_rows_at(&self->bases[trajectory], time, &value, &slope);
    for (uint32_t state = 0; state < data->states; state++)
        variables[state] =
            sk_spline_apply(&value, self->coefficients[trajectory * data->states + state]);
    uint32_t row = data->firsts[trajectory] + 1;
    while (row + 1 < data->firsts[trajectory + 1] && data->times[row] < time)
        row++;
    const double span = data->times[row] - data->times[row - 1],
                 share = span > 0 ? (time - data->times[row - 1]) / span : 1;
    const double *before = sk_observed(data, row - 1), *after = sk_observed(data, row);
    for (uint32_t i = data->states; i < data->variables; i++)
        variables[i] = before[i] + share * (after[i] - before[i]);
}
