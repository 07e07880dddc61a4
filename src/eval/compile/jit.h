/* NVIDIA's nvJitLink, which turns PTX into machine code. It is loaded on demand, and needs no GPU.
 */
#ifndef SK_EVAL_COMPILE_JIT_H
#define SK_EVAL_COMPILE_JIT_H

#include "base/status.h"

typedef struct {
    int (*create)(void **link, uint32_t count, const char **options);
    int (*add_data)(void *link, int kind, const void *data, size_t size, const char *name);
    int (*complete)(void *link);
    int (*image_size)(void *link, size_t *size);
    int (*image)(void *link, void *to);
    int (*log_size)(void *link, size_t *size);
    int (*log)(void *link, char *to);
    int (*destroy)(void **link);
    bool can_skip_cache;
} sk_jit;

/* Loads the file that SKERRY_NVJITLINK names, if that is set; or else the library of the build's
 * release of CUDA, wherever it is found. It stays loaded. Fails with the reason. */
sk_status sk_jit_open(sk_jit *jit, sk_error *err);

/* Gives an image for sk_engine_calls.load, for the caller to free. Threads may call it at once. */
sk_status sk_jit_assemble(const sk_jit *jit, const char *ptx, uint32_t architecture, void **image,
                          sk_error *err);

#endif
