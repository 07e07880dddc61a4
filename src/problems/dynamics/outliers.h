/* Single wild values, which would otherwise decide a fit by least squares. */
#ifndef SK_PROBLEMS_DYNAMICS_OUTLIERS_H
#define SK_PROBLEMS_DYNAMICS_OUTLIERS_H

#include "problems/dynamics/trajectories.h"

typedef struct {
    uint32_t count;
    uint32_t row; /* of the first */
    double value;
} sk_outliers;

/* Makes gaps of a state's values that jump away from both neighbours, far further than the noise
 * and the curvature around them explain. It leaves a trajectory's first and last, and it leaves all
 * if they are too many to be accidents. The arena is for scratch. */
sk_status sk_drop_outliers(const sk_trajectories *data, uint32_t state, sk_arena *arena,
                           sk_outliers *dropped, sk_error *err);

#endif
