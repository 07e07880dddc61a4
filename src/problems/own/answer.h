/* The line that a worker answers with. */
#ifndef SK_PROBLEMS_OWN_ANSWER_H
#define SK_PROBLEMS_OWN_ANSWER_H

#include "problems/problem.h"

/* Reads a number; a list of the objectives and then the constraints; or an object with `fitness`,
 * or the objectives by name, and `constraints`, and perhaps the `seed` that it answers. A failure's
 * message says what is wrong with it. */
sk_status sk_read_answer(const sk_problem *problem, const char *line, uint32_t seed, double *values,
                         sk_error *err);

#endif
