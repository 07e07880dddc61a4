#include "operators/nondominated_sort.h"

SK_KERNEL(sk_gather_points, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_dominance, sk_nondominated_sort);
SK_WARP_KERNEL(sk_peel_fronts, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_nondominated_sort_key, sk_nondominated_sort);
SK_WARP_KERNEL(sk_assign_places, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_fill_place, sk_nondominated_sort);
