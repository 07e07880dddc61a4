/* The functions that compiled programs call. The build turns this into the text of sk_ptx_library.
 */
#include "base/functions.h"

#define LIBRARY_FUNCTION(name, id)                                                                 \
    extern "C" __device__ __noinline__ float skerry_##name(float a, float b) {                     \
        return sk_function_apply(id, a, b);                                                        \
    }

LIBRARY_FUNCTION(exp, SK_EXP)
LIBRARY_FUNCTION(log, SK_LOG)
LIBRARY_FUNCTION(pow, SK_POW)
LIBRARY_FUNCTION(sin, SK_SIN)
LIBRARY_FUNCTION(cos, SK_COS)
LIBRARY_FUNCTION(tanh, SK_TANH)
LIBRARY_FUNCTION(floor, SK_FLOOR)
LIBRARY_FUNCTION(ceil, SK_CEIL)
LIBRARY_FUNCTION(frac, SK_FRAC)
LIBRARY_FUNCTION(log2, SK_LOG2)
LIBRARY_FUNCTION(rsqrt, SK_RSQRT)
LIBRARY_FUNCTION(cbrt, SK_CBRT)
LIBRARY_FUNCTION(asin, SK_ASIN)
LIBRARY_FUNCTION(acos, SK_ACOS)
LIBRARY_FUNCTION(atan, SK_ATAN)
LIBRARY_FUNCTION(tan, SK_TAN)
LIBRARY_FUNCTION(erf, SK_ERF)
LIBRARY_FUNCTION(sinh, SK_SINH)
LIBRARY_FUNCTION(cosh, SK_COSH)
