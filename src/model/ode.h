/* Integrates ordinary differential equations in float64, with the same bits on every machine. Steps
 * adapt to a tolerance, and their number is bounded. */
#ifndef SK_MODEL_ODE_H
#define SK_MODEL_ODE_H

#include "base/arena.h"

typedef struct {
    void (*derive)(void *context, double time, const double *state, double *slopes);
    void *context;
    uint32_t size;
    /* Only the first so many numbers decide the step. The others may be anything, even NaN. */
    uint32_t controlled;
    const double *absolute; /* the error that a step may make in each of those, above 0 */
    double relative;        /* and beyond that, as a share of its size */
    /* Where the explicit method needs many steps, an implicit one takes over. It differentiates
     * `derive` by all numbers, so they should be few. */
    bool may_be_stiff;
    uint64_t steps_left;

    /* The rest is the integrator's own. */
    double step;
    bool has_slopes, is_stiff;
    double *work;
} sk_ode;

typedef enum {
    SK_ODE_ARRIVED,
    SK_ODE_SINGULAR, /* the solution grows without bound, or the slopes have no value */
    SK_ODE_TOO_SLOW  /* no steps are left */
} sk_ode_outcome;

/* Takes working memory from the arena, once the members above are set. */
sk_status sk_ode_open(sk_ode *self, sk_arena *arena, sk_error *err);

/* Call this when the state or the equations have changed since the last advance. */
static inline void sk_ode_restart(sk_ode *self) { self->has_slopes = false; }

/* Moves the state from time 0 to `span`, which may be negative. After a failure, the state is the
 * last that was reached. */
sk_ode_outcome sk_ode_advance(sk_ode *self, double span, double *state);

#endif
