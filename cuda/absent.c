/* The CUDA engine's interface in a build without CUDA. */
#include "cuda/engine.h"

sk_status sk_cuda_devices(int *count, sk_error *err) {
    *count = 0;
    return SK_FAIL(err, SK_BAD_INPUT, "this build has no CUDA; run make with nvcc on the PATH");
}

void sk_cuda_identify(int device, char *identity) {
    (void)device;
    *identity = '\0';
}

sk_status sk_cuda_open(int device, sk_engine **engine, sk_error *err) {
    *engine = NULL;
    return sk_cuda_devices(&device, err);
}
