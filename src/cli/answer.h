/* Where a command writes its answer: standard output, or the file that -o names. */
#ifndef SK_CLI_ANSWER_H
#define SK_CLI_ANSWER_H

#include "cli/cli.h"

#include <stdio.h>

typedef sk_status (*sk_answer_writer)(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                                      sk_error *err);

/* Calls `write`. A file takes its name only when all of it is written. One that is among the
 * command's inputs is refused, and so is one that exists, unless --force is given. */
sk_status sk_write_answer(sk_answer_writer write, const sk_arguments *arguments, sk_arena *arena,
                          sk_error *err);

#endif
