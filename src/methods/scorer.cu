#include "methods/fitness.h"

SK_KERNEL(sk_total, sk_total_args);
