/* Turns one inline function into a kernel for both engines.
 *
 *     SK_INLINE void name_item(const args_type *args, uint32_t item, sk_team team);
 *
 * A .cu file lists its kernels as SK_KERNEL(name, args_type), and nvcc makes the GPU's half of
 * each. The .c file beside it includes that list, and so gets the CPU's half and the sk_kernel
 * `name`. args_type begins with `uint32_t items`. A kernel whose team is a warp is an
 * SK_WARP_KERNEL, or one of its variants below. */
#ifndef SK_BASE_KERNEL_H
#define SK_BASE_KERNEL_H

#include "base/engine.h"
#include "base/team.h"

#ifdef __CUDACC__

#include "base/launch.cuh"

/* Publishes a __global__ function as the GPU's half of the kernel `name`. */
#define SK_CUDA_HALF(name, function)                                                               \
    extern "C" const void *const name##_cuda = (const void *)(function)

/* A block's x is the team, and its y the items. */
#define SK_KERNEL_OF(name, args_type, lane, lanes, row, bounds)                                    \
    static __global__ void bounds name##_global(const __grid_constant__ args_type args,            \
                                                const sk_turn turn) {                              \
        extern __shared__ float4 sk_shared[];                                                      \
        sk_await_turn(turn);                                                                       \
        const uint32_t own = row, item = blockIdx.x * blockDim.y + own;                            \
        if (item < args.items)                                                                     \
            name##_item(&args, item, {lane, lanes, (char *)sk_shared + own * turn.scratch});       \
    }                                                                                              \
    SK_CUDA_HALF(name, name##_global)

#define SK_KERNEL(name, args_type) SK_KERNEL_OF(name, args_type, 0, 1, threadIdx.y, )
#define SK_WARP_KERNEL(name, args_type)                                                            \
    SK_KERNEL_OF(name, args_type, threadIdx.x, SK_WARP, sk_warp_row(), )

/* A warp kernel that is limited to 64 registers a thread, so that a multiprocessor holds 32
 * warps. */
#define SK_LEAN_WARP_KERNEL(name, args_type)                                                       \
    SK_KERNEL_OF(name, args_type, threadIdx.x, SK_WARP, sk_warp_row(),                             \
                 __launch_bounds__(SK_BLOCK_THREADS, 32 * SK_WARP / SK_BLOCK_THREADS))

/* A warp kernel for many short items, which runs in larger blocks: see SK_BRISK_THREADS. */
#define SK_BRISK_WARP_KERNEL(name, args_type)                                                      \
    SK_KERNEL_OF(name, args_type, threadIdx.x, SK_WARP, sk_warp_row(),                             \
                 __launch_bounds__(SK_BRISK_THREADS, 4))

/* A brisk kernel that is limited to 32 registers a thread, so that it can fill a multiprocessor. */
#define SK_LEAN_BRISK_WARP_KERNEL(name, args_type)                                                 \
    SK_KERNEL_OF(name, args_type, threadIdx.x, SK_WARP, sk_warp_row(),                             \
                 __launch_bounds__(SK_BRISK_THREADS, SK_BRISK_BLOCKS))

#else

/* Defines the kernel `name` from a CPU function and the half that SK_CUDA_HALF published. */
#ifdef SK_WITH_CUDA
#define SK_KERNEL_WITH(name, cpu, brisk)                                                           \
    extern const void *const name##_cuda;                                                          \
    static const sk_kernel name = {cpu, &name##_cuda, brisk}
#else
#define SK_KERNEL_WITH(name, cpu, brisk) static const sk_kernel name = {cpu, NULL, brisk}
#endif
#define SK_KERNEL_FROM(name, cpu) SK_KERNEL_WITH(name, cpu, false)

/* Launches such a kernel, after setting the `items` of its arguments to those of the shape. */
static inline void sk_launch_items(sk_engine *engine, const sk_kernel *kernel, sk_launch shape,
                                   void *args) {
    *(uint32_t *)args = (uint32_t)shape.items;
    sk_engine_launch(engine, kernel, shape, args);
}

#define SK_CPU_HALF(name, args_type)                                                               \
    static void name##_cpu(const void *args, uint64_t begin, uint64_t end,                         \
                           const sk_worker *worker) {                                              \
        const args_type self = *(const args_type *)args;                                           \
        for (uint64_t item = begin; item < end; item++)                                            \
            name##_item(&self, (uint32_t)item, sk_alone(worker->scratch));                         \
    }

#define SK_KERNEL(name, args_type) SK_CPU_HALF(name, args_type) SK_KERNEL_FROM(name, name##_cpu)

#define SK_WARP_KERNEL SK_KERNEL
#define SK_LEAN_WARP_KERNEL SK_KERNEL
#define SK_BRISK_WARP_KERNEL(name, args_type)                                                      \
    SK_CPU_HALF(name, args_type) SK_KERNEL_WITH(name, name##_cpu, true)
#define SK_LEAN_BRISK_WARP_KERNEL SK_BRISK_WARP_KERNEL

#endif

#endif
