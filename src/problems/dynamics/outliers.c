#include "problems/dynamics/outliers.h"

#include <stdlib.h>

/* An observation is compared with so many on either side, if there are enough in all. */
enum { NEIGHBOURS = 7, FEWEST_COMPARED = 6 };

/* One is wild at so many times the usual departure, which is about as many deviations of noise,
 * and only beyond this share of the state's deviation. */
static const double wildness = 8, least_share = 0.2;

/* Wild values are accidents only up to this share of all, unless there is just one. */
static const double most_share = 0.05;

/* One state's observations in one trajectory. */
typedef struct {
    uint32_t count, *rows;
    double *times, *values;
} series;

static void gather(const sk_trajectories *data, uint32_t trajectory, uint32_t state, series *self) {
    self->count = 0;
    for (uint32_t row = data->firsts[trajectory]; row < data->firsts[trajectory + 1]; row++) {
        self->rows[self->count] = row;
        self->times[self->count] = data->times[row];
        self->values[self->count] = sk_observed(data, row)[state];
        self->count += !isnan(self->values[self->count]);
    }
}

/* How far an inner observation is from the line through its two neighbours. */
static double departure(const series *self, uint32_t at) {
    const double *t = self->times + at, *y = self->values + at;
    const double share = t[1] > t[-1] ? (t[0] - t[-1]) / (t[1] - t[-1]) : 0.5;
    return fabs(y[0] - y[-1] - share * (y[1] - y[-1]));
}

/* A smooth curve's departure is in proportion to this. */
static double gap_product(const series *self, uint32_t at) {
    return (self->times[at] - self->times[at - 1]) * (self->times[at + 1] - self->times[at]);
}

static int by_size(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The upper quartile of the departures near an observation that it has no part in, raised if its
 * own gaps are wider than theirs. It is infinite if they are too few. */
static double usual_departure(const series *self, uint32_t at) {
    double departures[2 * NEIGHBOURS], gaps = 0;
    uint32_t count = 0;
    for (uint32_t i = at - SK_MIN(at - 1, NEIGHBOURS); i + 1 < self->count && i <= at + NEIGHBOURS;
         i++)
        if (i + 1 < at || i > at + 1) {
            departures[count++] = departure(self, i);
            gaps += gap_product(self, i);
        }
    if (count < FEWEST_COMPARED)
        return HUGE_VAL;
    qsort(departures, count, sizeof *departures, by_size);
    const double own = count * gap_product(self, at);
    return departures[(3 * count - 1) / 4] * (gaps > 0 && own > gaps ? own / gaps : 1);
}

/* After a dose, or across a true peak, the steps on either side are large too. */
static bool is_isolated(const series *self, uint32_t at, double height) {
    const double *y = self->values + at;
    return fabs(y[1] - y[-1]) < height / 3 && (at < 2 || fabs(y[-1] - y[-2]) < height / 3) &&
           (at + 2 >= self->count || fabs(y[2] - y[1]) < height / 3);
}

static bool is_wild(const series *self, uint32_t at, double deviation) {
    const double height = departure(self, at);
    return height > least_share * deviation && is_isolated(self, at, height) &&
           height > wildness * usual_departure(self, at);
}

sk_status sk_drop_outliers(const sk_trajectories *data, uint32_t state, sk_arena *arena,
                           sk_outliers *dropped, sk_error *err) {
    const double deviation = sk_spread_of(data, state).deviation;
    series own = {0, SK_TRY_NEW(arena, uint32_t, data->rows, err),
                  SK_TRY_NEW(arena, double, data->rows, err),
                  SK_TRY_NEW(arena, double, data->rows, err)};
    uint32_t *wild = SK_TRY_NEW(arena, uint32_t, data->rows, err), count = 0, observed = 0;
    for (uint32_t trajectory = 0; trajectory < data->count; trajectory++) {
        gather(data, trajectory, state, &own);
        observed += own.count;
        for (uint32_t at = 1; at + 1 < own.count; at++)
            if (is_wild(&own, at, deviation))
                wild[count++] = own.rows[at];
    }
    count = count > 1 && count > most_share * observed ? 0 : count;
    *dropped = (sk_outliers){count, wild[0], sk_observed(data, wild[0])[state]};
    for (uint32_t i = 0; i < count; i++)
        sk_observed(data, wild[i])[state] = (double)NAN;
    return SK_OK;
}
