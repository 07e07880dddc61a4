#include "evaluators/circuit/search.h"

SK_KERNEL(sk_circuit_search, sk_circuit_args);
