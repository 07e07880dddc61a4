/* Calls of the CUDA driver, found in the library that the runtime has already loaded. The program
 * is not linked with it, so that it can start on a machine with no driver. The driver's errors have
 * the same numbers as the runtime's. */
#ifndef SK_CUDA_DRIVER_CUH
#define SK_CUDA_DRIVER_CUH

#include <cuda.h>
#include <dlfcn.h>

static inline void *sk_driver_symbol(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = driver ? dlsym(driver, name) : nullptr;
    if (driver)
        dlclose(driver);
    return symbol;
}

#define SK_DRIVER(name) reinterpret_cast<decltype(&name)>(sk_driver_symbol(#name))

#endif
