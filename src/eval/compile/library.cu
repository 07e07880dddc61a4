/* The functions that compiled programs call. The build turns this into the text of sk_ptx_library.
 */
#include "base/functions.h"

#define LIBRARY_FUNCTION(id, name, ...)                                                            \
    extern "C" __device__ __noinline__ float skerry_##name(float a, float b) {                     \
        return sk_function_apply(id, a, b);                                                        \
    }

SK_FUNCTIONS(LIBRARY_FUNCTION)
