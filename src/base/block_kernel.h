/* Kernels for the GPU alone, in which a block of threads has a deme, with a thread for each slot.
 */
#ifndef SK_BASE_BLOCK_KERNEL_H
#define SK_BASE_BLOCK_KERNEL_H

#include "base/batch.h"
#include "base/kernel.h"

enum { SK_MOST_TEAM = 1024 }; /* the threads that a block may have */

#ifdef __CUDACC__

/* Each block calls name_item(&args, member). */
#define SK_BLOCK_KERNEL(name, args_type)                                                           \
    static __global__ void __launch_bounds__(SK_MOST_TEAM)                                         \
        name##_global(const __grid_constant__ args_type args, const sk_turn turn) {                \
        sk_await_turn(turn);                                                                       \
        name##_item(&args, blockIdx.x);                                                            \
    }                                                                                              \
    SK_CUDA_HALF(name, name##_global)

#else

#define SK_BLOCK_KERNEL(name, args_type) SK_KERNEL_FROM(name, NULL)

static inline bool sk_fits_block(const sk_engine *engine, const sk_batch *batch) {
    return engine->is_gpu && batch->size <= SK_MOST_TEAM;
}

/* Launches a block of at least two whole warps for each member. */
static inline void sk_launch_blocks(sk_engine *engine, const sk_kernel *kernel,
                                    const sk_batch *batch, const void *args) {
    const uint32_t warps = SK_MAX(SK_DIVIDE_UP(batch->size, SK_WARP), 2);
    sk_engine_launch(engine, kernel, (sk_launch){batch->count, .team = warps * SK_WARP}, args);
}

#endif

#endif
