/* Reads an exact cover in the format of Knuth's DLX: a line of items, with the optional ones after
 * a bar, and then a line for each set. */
#ifndef SK_PROBLEMS_EXACT_COVER_SETS_H
#define SK_PROBLEMS_EXACT_COVER_SETS_H

#include "data/instance.h"

/* An instance's reader, whose context is an sk_loading. It adds `names` (each item's, and a zero),
 * `required` (how many are), and the sets as sk_lists: `first` and `items`. */
sk_status sk_read_sets(sk_instance *file, void *context, sk_error *err);

#endif
