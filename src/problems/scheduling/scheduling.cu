#include "problems/scheduling/scheduling.h"

SK_WARP_KERNEL(sk_scheduling_score, sk_objective_args);
SK_WARP_KERNEL(sk_scheduling_search, sk_objective_args);
