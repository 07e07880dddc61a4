/* What the job says of a table's columns, and what that leaves each free to be. */
#ifndef SK_PROBLEMS_REGRESSION_NAMED_ROLES_H
#define SK_PROBLEMS_REGRESSION_NAMED_ROLES_H

#include "problems/regression/intake.h"

typedef struct {
    sk_intake *intake;
    sk_table *table;
    bool *ignored, *categories, *errors;
    bool *unread; /* by the problem's form */
    sk_column_roles roles;
    sk_finding *findings;
    sk_error *err;
} sk_roles;

/* Finds the columns that the job names. It comes first. */
sk_status sk_roles_read_named(sk_roles *self);

/* Lets the problem name its inputs, its groups and its target. */
sk_status sk_roles_ask_problem(sk_roles *self);

/* By the problem, for its form or its groups. */
bool sk_roles_is_wanted(const sk_roles *self, uint32_t column);

/* It is not ignored, and is neither a target nor weights. */
bool sk_roles_is_free(const sk_roles *self, uint32_t column);

/* What a column is taken to hold, once the job has had its say. */
sk_content sk_roles_content(const sk_roles *self, uint32_t column);

/* Why a column is no input; NULL if it may be one. */
const char *sk_roles_fault(const sk_roles *self, uint32_t column);

#endif
