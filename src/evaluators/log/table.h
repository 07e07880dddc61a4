/* A log of evaluations as CSV. docs/commands.md has the columns. */
#ifndef SK_EVALUATORS_LOG_TABLE_H
#define SK_EVALUATORS_LOG_TABLE_H

#include "base/signature.h"
#include "base/status.h"

#include <stdio.h>

typedef struct {
    const char *path; /* of the log, which a run may still be adding to */
    sk_goals goals;   /* zeroed if they are unknown, and then the values are only numbered */
    const char *const *objective_names;
} sk_log_table;

/* Writes nothing if the log cannot be read, or has no evaluation. Damaged lines are left out, and
 * the listener is told. */
sk_status sk_log_table_write(const sk_log_table *log, FILE *out, const sk_listener *listener,
                             sk_error *err);

#endif
