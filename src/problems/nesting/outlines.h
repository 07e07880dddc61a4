/* Reads a nesting: `sheet` and its corners, any `hole` and its corners, and either `piece` and its
 * corners or `circle` and a radius. */
#ifndef SK_PROBLEMS_NESTING_OUTLINES_H
#define SK_PROBLEMS_NESTING_OUTLINES_H

#include "data/instance.h"

/* An instance's reader, whose context is an sk_loading. It adds `sheet` and `piece`, each with a
 * row for each sk_side, and `radius`. A circle's `piece` is one row of zeros. */
sk_status sk_read_outlines(sk_instance *file, void *context, sk_error *err);

#endif
