#include "methods/generational/mate.h"
#include "methods/generational/migrate.h"
#include "methods/generational/recall.h"
#include "methods/generational/stagnation.h"
#include "methods/generational/statistics.h"

SK_WARP_KERNEL(sk_front_search, sk_front_args);
SK_WARP_KERNEL(sk_front_update, sk_front_args);
SK_KERNEL(sk_likeness_key, sk_deme_args);
SK_KERNEL(sk_rank_key, sk_deme_args);
SK_KERNEL(sk_rank_order, sk_deme_args);
SK_KERNEL(sk_review, sk_deme_args);

SK_KERNEL(sk_choose, sk_deme_args);
SK_WARP_KERNEL(sk_recall, sk_deme_args);
SK_KERNEL(sk_choose_steadily, sk_deme_args);
SK_KERNEL(sk_choose_nearby, sk_deme_args);
SK_KERNEL(sk_choose_guide, sk_deme_args);
SK_KERNEL(sk_choose_hybrids, sk_deme_args);
SK_BRISK_WARP_KERNEL(sk_replacement, sk_deme_args);
SK_WARP_KERNEL(sk_count, sk_deme_args);
SK_WARP_KERNEL(sk_take_stats, sk_deme_args);
SK_KERNEL(sk_donor_key, sk_deme_args);
SK_WARP_KERNEL(sk_donate, sk_deme_args);
SK_KERNEL(sk_victim_key, sk_deme_args);
SK_WARP_KERNEL(sk_receive, sk_deme_args);
