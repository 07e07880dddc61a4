/* How a user's own problem, or a function of several objectives, is searched unless the job says
 * otherwise. It depends on the job alone, and never on the ranks or threads that run it. */
#ifndef SK_PROBLEMS_SEARCH_DEFAULTS_H
#define SK_PROBLEMS_SEARCH_DEFAULTS_H

#include "problems/problem.h"

typedef struct {
    uint32_t reals;   /* the number of genes, or 0 if they are of another kind */
    bool has_choices; /* some stand for choices that have no order */
    bool has_permutations;
    bool is_slow;
    uint32_t workers; /* that the job asks for; or 0 */
} sk_search_space;

/* Suggests the method and the demes, once the problem has its goals. */
sk_status sk_suggest_search(const sk_problem *problem, sk_search_space space, sk_job *job,
                            sk_error *err);

/* For sk_resume_rules: a run goes on as it began, whatever its budget and workers have become. */
sk_status sk_inherit_search(sk_job *job, const sk_job *stored, sk_error *err);

#endif
