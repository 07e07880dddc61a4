#include "genomes/tree/constrain.h"

SK_KERNEL(sk_tree_mend_bred, sk_tree_args);
SK_KERNEL(sk_tree_mend_created, sk_tree_args);
SK_KERNEL(sk_tree_constrain, sk_constrain_args);
