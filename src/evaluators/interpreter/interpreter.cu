#include "evaluators/interpreter/proof.h"
#include "evaluators/interpreter/total.h"

SK_KERNEL(sk_total, sk_total_args);
SK_WARP_KERNEL(sk_long_total, sk_total_args);
SK_WARP_KERNEL(sk_claim, sk_proof_args);
SK_KERNEL(sk_uphold, sk_proof_args);
