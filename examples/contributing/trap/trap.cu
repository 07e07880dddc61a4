#include "trap.h"

SK_WARP_KERNEL(sk_trap_score, sk_objective_args);
