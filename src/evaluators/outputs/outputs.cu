#include "evaluators/outputs/sum.h"

SK_KERNEL(sk_add_output, sk_output_sum_args);
