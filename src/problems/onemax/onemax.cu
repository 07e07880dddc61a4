#include "problems/onemax/onemax.h"

SK_BRISK_WARP_KERNEL(sk_onemax_score, sk_objective_args);
