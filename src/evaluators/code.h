/* The files of a user's own code, so that a run is not resumed after one has been edited. */
#ifndef SK_EVALUATORS_CODE_H
#define SK_EVALUATORS_CODE_H

#include "evaluators/evaluator.h"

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

/* The text that sk_code_record() added to the plan's inputs. */
const char *sk_code_now(const sk_scoring_plan *plan);

/* Refuses to resume if the code has changed since `before`, which is such a text or NULL. */
sk_status sk_code_check(const sk_evaluator *evaluator, const char *before, sk_error *err);

/* The claim of an evaluator that runs the user's code: it checks that against the stored result. */
sk_status sk_code_claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err);

#endif
