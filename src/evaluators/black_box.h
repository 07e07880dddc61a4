/* A problem that the user's own code scores, as evaluators see it. */
#ifndef SK_EVALUATORS_BLACK_BOX_H
#define SK_EVALUATORS_BLACK_BOX_H

#include "base/signature.h"

struct sk_problem;

typedef struct {
    sk_goals goals;
    const char *const *objective_names;
    bool has_names; /* that a worker may use; those of an unnamed list of goals do not count */
    const char *identity; /* all else that its answers depend on, as far as is known */
    /* The solution that genes stand for, as JSON; NULL if memory runs out. */
    struct json_t *(*describe)(const struct sk_problem *problem, const uint32_t *genes);
    const struct sk_problem *problem;
} sk_black_box;

#endif
