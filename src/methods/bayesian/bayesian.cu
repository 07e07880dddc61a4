#include "base/kernel.h"
#include "methods/bayesian/kernels.h"

SK_KERNEL(sk_bayesian_ask, sk_bayesian_args);
SK_KERNEL(sk_bayesian_tell, sk_bayesian_args);
SK_KERNEL(sk_bayesian_donate, sk_bayesian_args);
SK_KERNEL(sk_bayesian_receive, sk_bayesian_args);
