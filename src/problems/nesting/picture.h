/* A nesting's layout as SVG. */
#ifndef SK_PROBLEMS_NESTING_PICTURE_H
#define SK_PROBLEMS_NESTING_PICTURE_H

#include "base/arrays.h"
#include "base/text.h"

/* What a result keeps of a nesting, and then NULL. */
extern const char *const sk_nesting_arrays[];

/* From those arrays, and a solution's JSON. Gives false if they are not a nesting's. */
bool sk_draw_nesting(const sk_arrays *arrays, const char *solution, sk_text *svg);

#endif
