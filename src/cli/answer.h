/* Where `predict` and `export` write: standard output, or the file that -o names. */
#ifndef SK_CLI_ANSWER_H
#define SK_CLI_ANSWER_H

#include "cli/cli.h"
#include "record/output.h"

typedef struct {
    FILE *file; /* to write to */
    sk_output output;
    char *bytes;
    size_t count;
} sk_answer_file;

/* Refuses a file that is one of the command's inputs, or that exists, unless --force is given. The
 * struct must not move, and must be closed even if this fails. */
sk_status sk_answer_open(sk_answer_file *answer, const sk_arguments *arguments, sk_error *err);

/* A file takes its name only now, and only if `status` is good. Gives the first failure. */
sk_status sk_answer_close(sk_answer_file *answer, sk_status status, sk_error *err);

#endif
