/* The half of `skerry check` that is for a table. */
#ifndef SK_CLI_CHECK_H
#define SK_CLI_CHECK_H

#include "cli/cli.h"

/* Local: prints how `fit` would read the operand. `pipes` has its copy, if it is a pipe. */
sk_status sk_check_table(const sk_arguments *arguments, sk_pipes *pipes, sk_error *err);

#endif
