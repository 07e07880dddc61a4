#include "truncation.h"

SK_KERNEL(sk_truncate, sk_truncation_args);
