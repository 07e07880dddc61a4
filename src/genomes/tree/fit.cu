#include "genomes/tree/fit.h"

/* A team is a warp, or a block of several. */
SK_KERNEL_OF(sk_tree_fit, sk_fit_args, threadIdx.x, blockDim.x, sk_warp_row(),
             __launch_bounds__(SK_MOST_FIT_WARPS *SK_WARP, 3));
