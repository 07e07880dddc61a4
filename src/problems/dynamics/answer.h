/* From the systems that were found to what a result says of them. */
#ifndef SK_PROBLEMS_DYNAMICS_ANSWER_H
#define SK_PROBLEMS_DYNAMICS_ANSWER_H

#include "model/fitted_form.h"
#include "problems/dynamics/search.h"
#include "record/summary.h"

/* A system as the user sees it, fitted to all rows. */
typedef struct {
    sk_shooting shooting;
    sk_system system; /* its `fitted` is NULL if it could not be integrated on all of them */
    const char *text;
    sk_fitted_form form;
    uint32_t size;
    double fitness;
} sk_dynamics_answer;

/* The mean over the states of their squared errors, as shares of their variances. */
double sk_system_nmse(const sk_shooting *shooting, const sk_system *system);

/* Makes the answer, in the arena, from one of the systems that were found on a sample of `all`. */
sk_status sk_dynamics_answer_of(const sk_found_systems *found, const sk_tried_system *entry,
                                const sk_trajectories *all, const sk_schema *schema,
                                sk_arena *arena, sk_dynamics_answer *self, sk_error *err);

#define SK_CAVEAT "best/caveat"

/* Stores why the system is to be doubted, if it is. If it is of no use, that is the warning too. */
void sk_put_caveat(const sk_dynamics_answer *answer, const sk_schema *schema, sk_summary *summary);

/* Puts observations, and the system's curves through them, under "predictions". */
sk_status sk_put_trajectories(const sk_dynamics_answer *answer, sk_values *values, sk_error *err);

#endif
