#include "evaluators/integrator/segments.h"

SK_WARP_KERNEL(sk_integrate, sk_integrate_args);
