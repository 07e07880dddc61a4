/* Observations of states over time, in one or more trajectories. */
#ifndef SK_PROBLEMS_DYNAMICS_TRAJECTORIES_H
#define SK_PROBLEMS_DYNAMICS_TRAJECTORIES_H

#include "base/arrays.h"
#include "problems/regression/fit.h"

#include <math.h>

enum { SK_MOST_VARIABLES = 24 };

/* The variables, which equations may read, are the states and then the known inputs. A trajectory's
 * rows are together and in order of time, which may repeat. Each trajectory has every state at two
 * times or more. */
typedef struct {
    uint32_t rows, count;
    uint32_t states, variables;
    uint32_t *firsts; /* each trajectory's first row, and then `rows` */
    double *times;
    double *values; /* `variables` for each row. A missing state is NaN; no input is missing */
} sk_trajectories;

static inline double *sk_observed(const sk_trajectories *self, size_t row) {
    return self->values + row * self->variables;
}

/* Fills the gaps in one column of `rows` by straight lines in time, and those at either end with
 * the nearest value. Says whether the column has any value. */
bool sk_fill_gaps(const double *times, double *column, size_t stride, size_t rows);

/* At most about a thousand rows, in the arena, for the search to work on. Rows are thinned as far
 * as the states' turns allow, and then the trajectories are cut short. */
sk_status sk_trajectories_sample(const sk_trajectories *all, sk_arena *arena,
                                 sk_trajectories *sample, sk_error *err);

typedef struct {
    double mean, deviation;
    double size; /* the root mean square, or 1 if that is 0 */
    double least, greatest;
} sk_variable_spread;

sk_variable_spread sk_spread_of(const sk_trajectories *self, uint32_t variable);

/* Noise is taken to have a variance in proportion to floor^2 + value^2. This chooses the floor by
 * the likelihood of a state's errors, and gives each observation the inverse of its deviation, up
 * to a factor. Those have a geometric mean of 1, and a missing one has 0. `fitted` and `weights`
 * have `states` numbers for each row. */
void sk_weigh_noise(const sk_trajectories *self, uint32_t state, const double *fitted,
                    double *weights);

#endif
