/* A nesting's input and its picture. */
#ifndef SK_PROBLEMS_NESTING_NESTING_H
#define SK_PROBLEMS_NESTING_NESTING_H

#include "problems/vectors.h"

/* An instance's reader, whose context is an sk_loading. It adds `sheet` and `piece`, each with a
 * row for each sk_side, and `radius`. A circle's `piece` is one row of zeros. */
sk_status sk_read_outlines(sk_instance *file, void *context, sk_error *err);

/* The `draw` of sk_problem_type. */
bool sk_draw_nesting(const sk_values *values, sk_text *svg);

#endif
