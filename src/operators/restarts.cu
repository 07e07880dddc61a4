#include "operators/restarts.h"

SK_KERNEL(sk_review, sk_restarts);
