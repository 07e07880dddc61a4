/* The right-hand sides of a system, ready to be integrated from one row of a trajectory to the
 * next. The integrator may also carry the states' derivatives by their starts and by constants. */
#ifndef SK_PROBLEMS_DYNAMICS_FIELD_H
#define SK_PROBLEMS_DYNAMICS_FIELD_H

#include "model/derivatives.h"
#include "model/ode.h"
#include "problems/dynamics/trajectories.h"

/* Terms that might be added to one state's equation. Each has a coefficient of 0, and so changes
 * nothing, but the states' derivatives by that coefficient are found. */
typedef struct {
    uint32_t state, count;
    const sk_expression *factors;
} sk_probes;

/* Equations with names in place of their free numbers. Numbers of one magnitude are one constant.
 */
typedef struct {
    sk_expression formulas[SK_MOST_STATES]; /* whose names number the variables, then constants */
    uint32_t count;
    double *values; /* of the constants, which start out positive */
} sk_named_equations;

sk_status sk_name_constants(const sk_expression *formulas, uint32_t states, uint32_t variables,
                            sk_arena *arena, sk_named_equations *named, sk_error *err);

/* Copies of those same formulas, in the arena, with new values for the constants. */
sk_status sk_set_constants(const sk_expression *formulas, uint32_t states,
                           const sk_named_equations *named, const double *values, sk_arena *arena,
                           sk_expression *copies, sk_error *err);

typedef struct {
    const sk_trajectories *data; /* for its times and inputs */
    /* The integrator's numbers are the states, and then for each, `columns` derivatives: by the
     * starts, the constants and the probes. There may be none. */
    uint32_t columns;
    double *numbers;
    double *constants;
    sk_ode ode;       /* its tolerances and its limit on steps are the caller's to set */
    uint64_t cost;    /* of one step, in about nanoseconds */
    uint32_t row;     /* that the numbers are at */
    bool is_backward; /* it goes to earlier rows */

    /* The rest is its own. */
    uint32_t constant_count;
    sk_probes probes;
    sk_differentiator **formulas;
    double *names, *gradient;
} sk_field_integrator;

/* With `probes` NULL there are no derivatives, and the system may be stiff. The struct must not
 * move, and serves one thread. */
sk_status sk_field_open(sk_field_integrator *self, const sk_trajectories *data,
                        const sk_named_equations *equations, const sk_definitions *functions,
                        const sk_probes *probes, sk_arena *arena, sk_error *err);

/* Starts at a row with these states. */
void sk_field_start(sk_field_integrator *self, uint32_t row, const double *states);

/* Goes on to the next row. */
sk_ode_outcome sk_field_advance(sk_field_integrator *self);

#endif
