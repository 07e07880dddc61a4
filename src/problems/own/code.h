/* The files of a user's own code, so that a run is not resumed after one has been edited. */
#ifndef SK_PROBLEMS_OWN_CODE_H
#define SK_PROBLEMS_OWN_CODE_H

#include "base/arrays.h"
#include "job/node.h"

/* The name of the one array that sk_code_record() adds, and then NULL. */
extern const char *const sk_code_arrays[];

/* Whether the file is a script, a program or a library. */
bool sk_is_code(const char *path);

/* Adds an array of text: a JSON object with a hash for each file. Those are the files in `listed`;
 * or if that is NULL, the code that a command's words name, and the code that its scripts name or
 * import. The array is no part of the fingerprint, and its text ends with a zero. */
sk_status sk_code_record(const char *const *words, const char *folder, const sk_node *listed,
                         sk_arena *arena, sk_arrays *arrays, sk_error *err);

/* A command's words and the text of the scripts that it runs, or NULL if memory runs out. */
const char *sk_code_text(const char *const *words, const char *folder, sk_arena *arena);

/* The name of a file that differs between two such texts, or NULL. A file that only `before` has
 * counts unless `now` is of `listed` files, or has it under another name. */
const char *sk_code_changed(const char *before, const char *now, bool is_listed, sk_arena *arena);

#endif
