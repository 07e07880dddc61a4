#include "genomes/tree/fit.h"

SK_WARP_KERNEL(sk_tree_fit, sk_fit_args);
