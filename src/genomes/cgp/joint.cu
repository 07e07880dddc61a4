#include "genomes/cgp/joint.h"

SK_KERNEL(sk_cgp_create_outputs, sk_cgp_joint_args);
SK_KERNEL(sk_cgp_breed_outputs, sk_cgp_joint_args);
SK_KERNEL(sk_cgp_swap_outputs, sk_cgp_joint_args);
SK_KERNEL(sk_cgp_count_nodes, sk_cgp_joint_args);
