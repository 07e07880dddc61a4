#include "base/kernel.h"
#include "methods/nsga3/parents.h"

SK_KERNEL(sk_choose_archived, sk_nsga3_args);
