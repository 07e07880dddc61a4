#include "genomes/cgp/circuit.h"

SK_WARP_KERNEL(sk_circuit_create, sk_cgp_args);
SK_WARP_KERNEL(sk_circuit_breed, sk_cgp_args);
SK_KERNEL(sk_circuit_lower, sk_cgp_args);
