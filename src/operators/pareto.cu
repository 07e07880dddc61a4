#include "operators/niching.h"

SK_KERNEL(sk_gather_points, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_dominance, sk_nondominated_sort);
SK_WARP_KERNEL(sk_peel_fronts, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_nondominated_sort_key, sk_nondominated_sort);
SK_WARP_KERNEL(sk_assign_places, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_fill_place, sk_nondominated_sort);
SK_KERNEL(sk_scale_objectives, sk_niching);
SK_KERNEL(sk_join_niche, sk_niching);
SK_KERNEL(sk_lead_niche, sk_niching);
SK_KERNEL(sk_niche_key, sk_niching);
