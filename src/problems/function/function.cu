#include "problems/function/function.h"

SK_BRISK_WARP_KERNEL(sk_named_score, sk_objective_args);
SK_KERNEL(sk_formula_score, sk_objective_args);
