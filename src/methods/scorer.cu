#include "methods/fitness.h"

SK_KERNEL(sk_total, sk_total_args);
SK_WARP_KERNEL(sk_long_total, sk_total_args);
