/* The CUDA engine. In a build without CUDA, sk_cuda_devices() says so. */
#ifndef SK_CUDA_ENGINE_H
#define SK_CUDA_ENGINE_H

#include "base/engine.h"

/* Counts the visible GPUs. Fails, with the reason, if there is none. */
SK_C_LINKAGE sk_status sk_cuda_devices(int *count, sk_error *err);

/* Writes the UUID of a GPU or MIG slice, in 32 digits and a terminator. Call sk_cuda_devices()
 * first. */
SK_C_LINKAGE void sk_cuda_identify(int device, char *identity);

/* The device is this thread's current one until the engine is closed, which restores the earlier
 * one. */
SK_C_LINKAGE sk_status sk_cuda_open(int device, sk_engine **engine, sk_error *err);

#endif
