#include "genomes/cgp/graft.h"
#include "genomes/cgp/lower.h"
#include "genomes/cgp/vary.h"

SK_WARP_KERNEL(sk_cgp_create, sk_cgp_args);
SK_WARP_KERNEL(sk_cgp_breed, sk_cgp_args);
SK_KERNEL(sk_cgp_splice, sk_cgp_args);
SK_KERNEL(sk_cgp_lower, sk_cgp_args);
