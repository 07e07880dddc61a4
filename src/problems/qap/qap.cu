#include "problems/qap/qap.h"

SK_WARP_KERNEL(sk_qap_score, sk_objective_args);
SK_WARP_KERNEL(sk_qap_search, sk_objective_args);
