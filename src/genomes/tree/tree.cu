#include "genomes/tree/interval_check.h"
#include "genomes/tree/lower.h"
#include "genomes/tree/vary.h"

SK_KERNEL(sk_tree_create, sk_tree_args);
SK_WARP_KERNEL(sk_tree_breed, sk_tree_args);
SK_KERNEL(sk_tree_graft, sk_tree_args);
SK_KERNEL(sk_tree_interval_check, sk_tree_args);
SK_WARP_KERNEL(sk_tree_lower, sk_tree_args);
