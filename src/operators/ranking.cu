#include "operators/in_block.h"

SK_KERNEL(sk_likeness_key, sk_ranking);
SK_KERNEL(sk_rank_key, sk_ranking);
SK_KERNEL(sk_rank_order, sk_ranking);
SK_BLOCK_KERNEL(sk_rank_in_block, sk_ranking);
