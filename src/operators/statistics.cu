#include "operators/statistics.h"

SK_WARP_KERNEL(sk_count, sk_statistics);
SK_WARP_KERNEL(sk_take_stats, sk_statistics);
