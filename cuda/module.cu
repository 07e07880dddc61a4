#include "cuda/module.cuh"

#include "cuda/driver.cuh"

#include <cstdlib>

struct sk_module {
    CUmodule module;
    CUfunction kernel;
    decltype(&cuLaunchKernel) launch;
};

cudaError_t sk_cuda_load(const void *image, sk_module **module) {
    const auto load = SK_DRIVER(cuModuleLoadData);
    if (!load)
        return cudaErrorSharedObjectSymbolNotFound;
    sk_module *self = static_cast<sk_module *>(calloc(1, sizeof(sk_module)));
    if (!self)
        return cudaErrorMemoryAllocation;
    self->launch = SK_DRIVER(cuLaunchKernel);
    CUresult result = load(&self->module, image);
    if (result == CUDA_SUCCESS)
        result = SK_DRIVER(cuModuleGetFunction)(&self->kernel, self->module, SK_MODULE_KERNEL);
    if (result == CUDA_SUCCESS)
        *module = self;
    else
        sk_cuda_unload(self);
    return static_cast<cudaError_t>(result);
}

void sk_cuda_unload(sk_module *module) {
    if (module && module->module)
        SK_DRIVER(cuModuleUnload)(module->module);
    free(module);
}

cudaError_t sk_cuda_run(const sk_module *module, cudaStream_t stream, uint32_t blocks,
                        uint32_t threads, const void *args) {
    void *parameters[] = {const_cast<void *>(args)};
    return static_cast<cudaError_t>(module->launch(module->kernel, blocks, 1, 1, threads, 1, 1, 0,
                                                   stream, parameters, nullptr));
}
