#include "genomes/tree/fit.h"

SK_KERNEL(sk_tree_fit, sk_fit_args);
