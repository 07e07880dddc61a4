#include "problems/dynamics/trajectories.h"

#include "base/precise.h"

enum { SAMPLED_ROWS = 1000, SAMPLED_TRAJECTORIES = 50, ROWS_FOR_A_TURN = 16 };

bool sk_fill_gaps(const double *times, double *column, size_t stride, size_t rows) {
    size_t next = 0; /* the row after the last that has a value */
    for (size_t row = 0; row < rows; row++) {
        const double value = column[row * stride];
        if (isnan(value))
            continue;
        const size_t last = next ? next - 1 : row;
        const double before = column[last * stride], span = times[row] - times[last];
        for (; next < row; next++)
            column[next * stride] =
                span > 0 ? before + (value - before) * (times[next] - times[last]) / span : value;
        next = row + 1;
    }
    for (size_t row = next; next > 0 && row < rows; row++)
        column[row * stride] = column[(next - 1) * stride];
    return next > 0;
}

sk_variable_spread sk_spread_of(const sk_trajectories *self, uint32_t variable) {
    sk_variable_spread spread = {.least = HUGE_VAL, .greatest = -HUGE_VAL};
    double count = 0, squares = 0;
    for (size_t row = 0; row < self->rows; row++) {
        const double value = sk_observed(self, row)[variable], distance = value - spread.mean;
        if (isnan(value))
            continue;
        spread.mean += distance / ++count;
        squares += distance * (value - spread.mean);
        spread.least = SK_MIN(spread.least, value);
        spread.greatest = SK_MAX(spread.greatest, value);
    }
    spread.deviation = sqrt(squares / count);
    spread.size = sqrt(squares / count + spread.mean * spread.mean);
    spread.size = spread.size > 0 ? spread.size : 1;
    return spread;
}

/* How often the busiest state goes from well below its mean to well above it, or back. One that
 * does so every few rows may be mere noise, and counts only if all do. */
static uint32_t count_turns(const sk_trajectories *self) {
    uint32_t most = 0;
    for (uint32_t state = 0; state < self->states; state++) {
        const sk_variable_spread spread = sk_spread_of(self, state);
        uint32_t turns = 0;
        double side = 1;
        for (size_t row = 0; row < self->rows; row++)
            if (side * (sk_observed(self, row)[state] - spread.mean) > spread.deviation / 2) {
                side = -side;
                turns++;
            }
        most = SK_MAX(most, turns < self->rows / 5 ? turns + 1 : 0);
    }
    return most ? most : self->rows;
}

/* Of each `stride` rows, it takes those that have a state which the ones before them lack. It goes
 * on past `most` rows until each state has been seen at two times. */
static void take_rows(const sk_trajectories *all, uint32_t trajectory, uint32_t stride,
                      uint32_t most, sk_trajectories *sample) {
    const uint32_t first = all->firsts[trajectory], every = (1u << all->states) - 1;
    const uint32_t end = sample->rows + most;
    uint32_t seen = 0, once = 0, twice = 0, earlier = 0;
    for (uint32_t row = first;
         row < all->firsts[trajectory + 1] && (sample->rows < end || twice != every); row++) {
        uint32_t has = 0;
        for (uint32_t state = 0; state < all->states; state++)
            has |= (uint32_t)!isnan(sk_observed(all, row)[state]) << state;
        seen = (row - first) % stride ? seen : 0;
        earlier = row > first && all->times[row] > all->times[row - 1] ? once : earlier;
        if (stride > 1 && !(has & ~seen) && !(has & earlier & ~twice))
            continue;
        seen |= has;
        twice |= has & earlier;
        once |= has;
        sample->times[sample->rows] = all->times[row];
        memcpy(sk_observed(sample, sample->rows++), sk_observed(all, row),
               all->variables * sizeof *all->values);
    }
    sample->firsts[++sample->count] = sample->rows;
}

sk_status sk_trajectories_sample(const sk_trajectories *all, sk_arena *arena,
                                 sk_trajectories *sample, sk_error *err) {
    *sample = *all;
    if (all->rows <= SAMPLED_ROWS)
        return SK_OK;
    const uint32_t count = SK_MIN(all->count, (uint32_t)SAMPLED_TRAJECTORIES);
    const uint32_t needed = ROWS_FOR_A_TURN * (count_turns(all) + all->count);
    const uint32_t stride =
        SK_MAX(SK_MIN(all->rows / needed, SK_DIVIDE_UP(all->rows, SAMPLED_ROWS)), 1);
    sample->rows = sample->count = 0;
    sample->firsts = SK_TRY_NEW(arena, uint32_t, count + 1, err);
    sample->times = SK_TRY_NEW(arena, double, all->rows, err);
    sample->values = SK_TRY_NEW(arena, double, (size_t)all->rows * all->variables, err);
    for (uint32_t i = 0; i < count; i++)
        take_rows(all, (uint32_t)((uint64_t)i * all->count / count), stride,
                  (SAMPLED_ROWS - SK_MIN(sample->rows, SAMPLED_ROWS - count)) / (count - i),
                  sample);
    return SK_OK;
}

/* Sets the weights for one floor, and gives the errors' description length, up to a constant. */
static double try_floor(const sk_trajectories *self, uint32_t state, const double *fitted,
                        double floor, double *weights) {
    double count = 0, logs = 0, squares = 0;
    for (size_t row = 0; row < self->rows; row++) {
        const size_t at = row * self->states + state;
        const double error = sk_observed(self, row)[state] - fitted[at], ratio = fitted[at] / floor;
        weights[at] = isnan(error) ? 0 : 1 / sqrt(1 + ratio * ratio);
        if (isnan(error))
            continue;
        count++;
        logs += sk_precise_apply(SK_LOG, weights[at], 0);
        squares += weights[at] * error * weights[at] * error;
    }
    const double factor = sk_precise_apply(SK_EXP, -logs / count, 0);
    for (size_t row = 0; row < self->rows; row++)
        weights[row * self->states + state] *= factor;
    return count / 2 * sk_precise_apply(SK_LOG, squares, 0) - logs;
}

void sk_weigh_noise(const sk_trajectories *self, uint32_t state, const double *fitted,
                    double *weights) {
    static const double shares[] = {1, 0.3, 0.1, 0.03, 0.01};
    const double size = sk_spread_of(self, state).size, price = 3;
    double chosen = HUGE_VAL, least = try_floor(self, state, fitted, chosen, weights) - price;
    for (size_t i = 0; i < SK_LENGTH(shares); i++) {
        const double nats = try_floor(self, state, fitted, shares[i] * size, weights);
        chosen = nats < least ? shares[i] * size : chosen;
        least = SK_MIN(nats, least);
    }
    try_floor(self, state, fitted, chosen, weights);
}
