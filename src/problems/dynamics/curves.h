/* Smooth curves through the observations, from which the search takes states and their slopes. */
#ifndef SK_PROBLEMS_DYNAMICS_CURVES_H
#define SK_PROBLEMS_DYNAMICS_CURVES_H

#include "problems/dynamics/spline.h"
#include "problems/dynamics/trajectories.h"

typedef struct {
    const sk_trajectories *data;
    sk_spline_basis *bases; /* for each trajectory */
    double **coefficients;  /* `states` for each trajectory */
    /* These have a number for each row. */
    double *columns[SK_MOST_VARIABLES]; /* the smooth states, and then the inputs */
    double *slopes[SK_MOST_STATES];
    double *slope_weights[SK_MOST_STATES]; /* the inverses of their variances, with a mean of 1 */
    /* These have `states` numbers for each row. */
    double *values;  /* the smooth states again */
    double *weights; /* of the observations: see sk_weigh_noise() */
    /* For each state, about how many of its slopes are independent of each other. */
    double freedom[SK_MOST_STATES];
} sk_curves;

/* Chooses each state's smoothing by cross-validation. All goes in the arena, and the data must
 * outlive it. */
sk_status sk_curves_fit(sk_curves *self, const sk_trajectories *data, sk_arena *arena,
                        sk_error *err);

/* The variables at a time within a trajectory. Inputs go straight from one row to the next. */
void sk_curves_at(const sk_curves *self, uint32_t trajectory, double time, double *variables);

#endif
