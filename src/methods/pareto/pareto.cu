#include "methods/pareto/nondominated_sort.h"

SK_KERNEL(sk_enter, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_dominance, sk_nondominated_sort);
SK_WARP_KERNEL(sk_peel, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_nondominated_sort_key, sk_nondominated_sort);
SK_WARP_KERNEL(sk_decide, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_succeed, sk_nondominated_sort);
