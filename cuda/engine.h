/* The CUDA engine. In a build without CUDA, sk_cuda_devices() says so. */
#ifndef SK_CUDA_ENGINE_H
#define SK_CUDA_ENGINE_H

#include "base/engine.h"

/* Counts the visible GPUs. Fails, with the reason, if there is none. */
SK_C_LINKAGE sk_status sk_cuda_devices(int *count, sk_error *err);

SK_C_LINKAGE sk_status sk_cuda_open(int device, sk_engine **engine, sk_error *err);

#endif
