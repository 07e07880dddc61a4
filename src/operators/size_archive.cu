#include "operators/size_archive.h"

SK_WARP_KERNEL(sk_front_search, sk_size_archive);
SK_WARP_KERNEL(sk_front_update, sk_size_archive);
