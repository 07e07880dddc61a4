#include "problems/knapsack/knapsack.h"

SK_LEAN_BRISK_WARP_KERNEL(sk_knapsack_score, sk_objective_args);
SK_WARP_KERNEL(sk_knapsack_search, sk_objective_args);
