/* Loads and runs machine code that was compiled at run time. The CUDA runtime can do that only from
 * 12.8 on, so these call the driver. */
#ifndef SK_CUDA_MODULE_CUH
#define SK_CUDA_MODULE_CUH

#include "base/engine.h"

cudaError_t sk_cuda_load(const void *image, sk_module **module);
void sk_cuda_unload(sk_module *module);
cudaError_t sk_cuda_run(const sk_module *module, cudaStream_t stream, uint32_t blocks,
                        uint32_t threads, const void *args);

#endif
