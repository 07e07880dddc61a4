/* A nesting's layout as SVG. */
#ifndef SK_PROBLEMS_NESTING_PICTURE_H
#define SK_PROBLEMS_NESTING_PICTURE_H

#include "base/text.h"
#include "base/values.h"

/* The `draw` of sk_problem_type. */
bool sk_draw_nesting(const sk_values *values, sk_text *svg);

#endif
