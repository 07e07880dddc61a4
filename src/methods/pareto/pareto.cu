#include "methods/pareto/contest.h"

SK_KERNEL(sk_enter, sk_contest);
SK_BRISK_WARP_KERNEL(sk_dominance, sk_contest);
SK_WARP_KERNEL(sk_peel, sk_contest);
SK_BRISK_WARP_KERNEL(sk_contest_key, sk_contest);
SK_WARP_KERNEL(sk_decide, sk_contest);
SK_BRISK_WARP_KERNEL(sk_succeed, sk_contest);
