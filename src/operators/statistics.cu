#include "operators/in_block.h"

SK_WARP_KERNEL(sk_count, sk_statistics);
SK_WARP_KERNEL(sk_take_stats, sk_statistics);
SK_BLOCK_KERNEL(sk_take_stats_in_block, sk_statistics);
SK_BLOCK_KERNEL(sk_rank_with_stats, sk_statistics);
