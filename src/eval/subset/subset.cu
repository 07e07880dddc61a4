#include "eval/subset/subset.h"

SK_KERNEL(sk_subset_draw, sk_subset_args);
