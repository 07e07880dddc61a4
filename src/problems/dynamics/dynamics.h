/* Differential equations from trajectories. Each state is a subproblem, whose trees are fitted to
 * the slopes of smooth curves and scored by integrating them. The reporter then builds a system
 * from their terms, and judges that on the raw observations. */
#ifndef SK_PROBLEMS_DYNAMICS_DYNAMICS_H
#define SK_PROBLEMS_DYNAMICS_DYNAMICS_H

#include "evaluators/integrator/integrator.h"
#include "problems/dynamics/curves.h"
#include "problems/dynamics/source.h"
#include "problems/programs.h"
#include "problems/regression/constraints.h"
#include "problems/reporter.h"

typedef struct {
    sk_problem problem;
    sk_dynamics_source source;
    sk_table_constraints constraints;
    const sk_column_units *units; /* NULL, or for each state's equation */
    sk_schema schema;
    sk_trajectories all, sample;
    sk_curves curves; /* of the sample */
    /* Programs see the variables so scaled, and give a state's slope in these units. */
    sk_scaling scalings[SK_MOST_VARIABLES];
    double slope_units[SK_MOST_STATES];
    sk_segments segments[SK_MOST_STATES];
} sk_dynamics;

extern const sk_problem_type sk_dynamics_problem;
extern const sk_reporter sk_dynamics_reporter;

/* Once the curves are there: makes the subproblems, the scalings and the segments. */
sk_status sk_dynamics_bind_states(sk_dynamics *self, sk_arena *arena, sk_error *err);

/* A program for a state as a formula in the user's units, in the arena. It is simplified and
 * polished on the slopes. */
sk_status sk_dynamics_formula(const sk_dynamics *self, const sk_genome *genome, uint32_t state,
                              sk_individual program, sk_arena *arena, sk_expression *formula,
                              sk_error *err);

/* What `skerry predict` does: integrates a stored system from the starts in a table. */
sk_status sk_dynamics_predict(const sk_prediction *request, sk_arena *arena, sk_error *err);

#endif
