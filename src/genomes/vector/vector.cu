#include "genomes/vector/assignment.h"
#include "genomes/vector/bits.h"
#include "genomes/vector/float64.h"
#include "genomes/vector/permutation.h"

SK_WARP_KERNEL(sk_plant_starts, sk_vector_args);
SK_WARP_KERNEL(sk_bits_create, sk_vector_args);
SK_LEAN_BRISK_WARP_KERNEL(sk_bits_breed, sk_vector_args);
SK_WARP_KERNEL(sk_real_create, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_real_breed, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_differential_breed, sk_vector_args);
SK_WARP_KERNEL(sk_float64_create, sk_vector_args);
SK_WARP_KERNEL(sk_float64_breed, sk_vector_args);
SK_WARP_KERNEL(sk_float64_differential_breed, sk_vector_args);
SK_WARP_KERNEL(sk_permutation_create, sk_vector_args);
SK_WARP_KERNEL(sk_permutation_breed, sk_vector_args);
SK_WARP_KERNEL(sk_assignment_create, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_assignment_breed, sk_vector_args);
