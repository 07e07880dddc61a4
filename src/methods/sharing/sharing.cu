#include "methods/sharing/donate.h"
#include "methods/sharing/extract.h"
#include "methods/sharing/pack.h"

SK_BRISK_WARP_KERNEL(sk_rfs_create, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_weigh, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_count, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_grow, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_total, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_pick, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_block, sk_rfs);
SK_BRISK_WARP_KERNEL(sk_rfs_lead, sk_rfs);
SK_WARP_KERNEL(sk_rfs_keep_best, sk_rfs);
SK_WARP_KERNEL(sk_rfs_search, sk_rfs);
SK_WARP_KERNEL(sk_rfs_donate, sk_rfs);
SK_WARP_KERNEL(sk_rfs_receive, sk_rfs);
