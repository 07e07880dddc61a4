#include "methods/generational/mating.h"

SK_KERNEL(sk_choose, sk_mating_args);
SK_KERNEL(sk_choose_steadily, sk_mating_args);
SK_KERNEL(sk_choose_nearby, sk_mating_args);
SK_KERNEL(sk_choose_guide, sk_mating_args);
SK_KERNEL(sk_choose_hybrids, sk_mating_args);
SK_WARP_KERNEL(sk_recall, sk_mating_args);
SK_BRISK_WARP_KERNEL(sk_replacement, sk_mating_args);
