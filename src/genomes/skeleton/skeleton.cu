#include "genomes/skeleton/vary.h"

SK_KERNEL(sk_skeleton_create, sk_skeleton_args);
SK_KERNEL(sk_skeleton_breed, sk_skeleton_args);
