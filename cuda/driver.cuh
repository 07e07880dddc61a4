/* Calls of the driver, which the runtime has loaded already: the program is not linked with it, so
 * that it starts where there is none. Its errors have the runtime's numbers. */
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
