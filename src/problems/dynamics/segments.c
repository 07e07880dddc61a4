/* What is known before any system is fitted: the states' scales, and where the segments start. */
#include "problems/dynamics/shooting.h"

sk_status sk_shooting_open(sk_shooting *self, const sk_trajectories *data, const double *weights,
                           const sk_definitions *functions, sk_arena *arena, sk_error *err) {
    *self = (sk_shooting){data, weights, functions,
                          .firsts = SK_TRY_NEW(arena, uint32_t, data->rows + 1, err)};
    for (uint32_t state = 0; state < data->states; state++) {
        const sk_variable_spread spread = self->spreads[state] = sk_spread_of(data, state);
        const double error = 3e-7 * spread.deviation + 1e-9 * spread.size;
        self->floors[state] = error * error;
        for (size_t row = 0; row < data->rows; row++)
            self->counts[state] += !isnan(sk_observed(data, row)[state]);
    }
    return SK_OK;
}

/* A row counts as a state's observation unless it repeats the time of the last that did. Gives
 * their number, and starts a segment at each multiple of `every`, if that is above 0. */
static uint32_t count_and_cut(sk_shooting *self, uint32_t trajectory, uint32_t state,
                              double every) {
    const sk_trajectories *data = self->data;
    uint32_t count = 0, cuts = 0;
    double last = -HUGE_VAL;
    for (uint32_t row = data->firsts[trajectory]; row < data->firsts[trajectory + 1]; row++) {
        if (isnan(sk_observed(data, row)[state]) || data->times[row] == last)
            continue;
        if (every > 0 && count + 0.5 >= cuts * every)
            self->firsts[self->segments++] = cuts++ ? row : data->firsts[trajectory];
        last = data->times[row];
        count++;
    }
    return count;
}

void sk_shooting_cut(sk_shooting *self, double length) {
    self->segments = 0;
    for (uint32_t trajectory = 0; trajectory < self->data->count; trajectory++) {
        uint32_t rarest = 0, fewest = UINT32_MAX;
        for (uint32_t state = 0; state < self->data->states; state++) {
            const uint32_t count = count_and_cut(self, trajectory, state, 0);
            rarest = count < fewest ? state : rarest;
            fewest = SK_MIN(count, fewest);
        }
        count_and_cut(self, trajectory, rarest, fewest / SK_MAX(floor(fewest / length + 0.5), 1));
    }
    self->firsts[self->segments] = self->data->rows;
}
