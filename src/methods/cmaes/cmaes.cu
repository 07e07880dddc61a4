#include "methods/cmaes/kernels.h"

SK_WARP_KERNEL(sk_cmaes_ask, sk_cmaes_args);
/* An update is one long chain of dependent steps, which only more warps can hide. */
SK_LEAN_WARP_KERNEL(sk_cmaes_tell, sk_cmaes_args);
SK_WARP_KERNEL(sk_cmaes_restore, sk_cmaes_args);
SK_WARP_KERNEL(sk_cmaes_donate, sk_cmaes_args);
SK_WARP_KERNEL(sk_cmaes_receive, sk_cmaes_args);
