/* Turns one inline function into a kernel for both engines.
 *
 *     SK_INLINE void name_item(const args_type *args, uint32_t item, sk_team team);
 *
 * The .c file says SK_KERNEL(name, args_type), which defines the sk_kernel `name`; the .cu file
 * beside it says the same, which defines the GPU's half. args_type begins with `uint32_t items`. */
#ifndef SK_BASE_KERNEL_H
#define SK_BASE_KERNEL_H

#include "base/engine.h"

/* The threads that share one item: a warp or one thread on a GPU, and always one on a CPU. */
typedef struct {
    uint32_t lane, lanes;
    void *scratch;
} sk_team;

/* Shares the steps of a loop among the team. */
#define SK_TEAM_FOR(i, team, count)                                                                \
    for (uint32_t i = (team).lane; (i) < (count); (i) += (team).lanes)

/* Waits for the team, and makes what it wrote visible to all of it. */
SK_INLINE void sk_team_sync(sk_team team) {
#ifdef __CUDACC__
    if (team.lanes > 1)
        __syncwarp();
#else
    (void)team;
#endif
}

#ifdef __CUDACC__

/* Publishes a __global__ function as the GPU's half of the kernel `name`. */
#define SK_CUDA_HALF(name, function)                                                               \
    extern "C" const void *const name##_cuda = (const void *)(function)

/* A block's x is the team, and its y the items. */
#define SK_KERNEL(name, args_type)                                                                 \
    static __global__ void name##_global(const __grid_constant__ args_type args,                   \
                                         const uint32_t scratch) {                                 \
        extern __shared__ float4 sk_shared[];                                                      \
        const uint32_t item = blockIdx.x * blockDim.y + threadIdx.y;                               \
        const sk_team team = {threadIdx.x, blockDim.x, (char *)sk_shared + threadIdx.y * scratch}; \
        if (item < args.items)                                                                     \
            name##_item(&args, item, team);                                                        \
    }                                                                                              \
    SK_CUDA_HALF(name, name##_global)

#else

/* Defines the kernel `name` from a CPU function and the half that SK_CUDA_HALF published. */
#ifdef SK_WITH_CUDA
#define SK_KERNEL_FROM(name, cpu)                                                                  \
    extern const void *const name##_cuda;                                                          \
    static const sk_kernel name = {cpu, &name##_cuda}
#else
#define SK_KERNEL_FROM(name, cpu) static const sk_kernel name = {cpu, NULL}
#endif

#define SK_KERNEL(name, args_type)                                                                 \
    static void name##_cpu(const void *args, uint64_t begin, uint64_t end,                         \
                           const sk_worker *worker) {                                              \
        const args_type own = *(const args_type *)args;                                            \
        for (uint64_t item = begin; item < end; item++)                                            \
            name##_item(&own, (uint32_t)item, (sk_team){0, 1, worker->scratch});                   \
    }                                                                                              \
    SK_KERNEL_FROM(name, name##_cpu)

#endif

#endif
