/* The files of a command that is started for each evaluation: its templates, its answer, and the
 * copy of the job's folder that it runs in. */
#ifndef SK_EVALUATORS_ONCE_FILES_H
#define SK_EVALUATORS_ONCE_FILES_H

#include "base/arrays.h"
#include "base/json.h"
#include "evaluators/black_box.h"
#include "job/node.h"
#include "system/mirror.h"

#define SK_FAILURES_FOLDER "skerry-failures"

/* The nodes are the job's keys. All but `run` and `parameters` may be NULL. */
typedef struct {
    const char *folder;
    const sk_node *run, *parameters, *templates, *answer, *shared;
    const char *texts;  /* of the templates, each with a zero after it */
    const char *result; /* the name of the run's result, whose files are not copied */
} sk_once_files;

/* Reads the templates into one array, and checks them, the words of `run` and the paths. */
sk_status sk_once_files_load(const sk_once_files *self, sk_arena *arena, sk_arrays *arrays,
                             const sk_listener *listener, sk_error *err);

/* Takes `texts` from that array, and adds them and the files' names to the box's identity. */
sk_status sk_once_files_bind(sk_once_files *self, const sk_arrays *arrays, sk_black_box *box,
                             sk_arena *arena, sk_error *err);

/* Makes an evaluation's folder, with these values in its templates. Discard it even if this fails.
 */
sk_status sk_once_files_copy(const sk_once_files *self, json_t *values, sk_folder_mirror *copy,
                             sk_error *err);

/* Adds up to the last `most` bytes of the answer's file. A line that is cut begins with '?'. */
sk_status sk_once_files_read_answer(const sk_once_files *self, const sk_folder_mirror *copy,
                                    size_t most, sk_text *text, sk_error *err);

/* Moves the copy to a numbered folder for the user to look into, with what the program printed.
 * Gives that number, or 0 if it cannot. */
uint32_t sk_once_files_keep(const sk_folder_mirror *copy, const sk_text *output,
                            const sk_text *errors);

#endif
