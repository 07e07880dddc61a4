#include "genomes/linear/lower.h"
#include "genomes/linear/vary.h"

SK_WARP_KERNEL(sk_linear_create, sk_linear_args);
SK_WARP_KERNEL(sk_linear_breed, sk_linear_args);
SK_WARP_KERNEL(sk_linear_lower, sk_linear_args);
