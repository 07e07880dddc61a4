/* How kernels are launched, and how each begins.
 *
 * A generation is a chain of kernels, many of which take less time than it takes to start one. So
 * where the GPU can, a kernel is made ready while the one before it runs, and waits for that one
 * itself: every kernel must call sk_await_turn() before it touches memory or returns.
 * An event between two kernels would undo that, so the later one reads the clock instead. */
#ifndef SK_BASE_LAUNCH_CUH
#define SK_BASE_LAUNCH_CUH

#include "base/team.h"

/* Of a block that holds several teams. It keeps its place until its slowest team is done, so small
 * blocks waste less. */
constexpr uint32_t SK_BLOCK_THREADS = 64;

/* But an H100 starts under one block a nanosecond, which a brisk kernel would wait for. */
constexpr uint32_t SK_BRISK_THREADS = 256;

/* So many of those fill a multiprocessor. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SK_BRISK_BLOCKS 8
#else
#define SK_BRISK_BLOCKS 4
#endif

/* The second of every kernel's two parameters. */
struct sk_turn {
    uint32_t scratch; /* bytes for each team */
    uint64_t *stamp;  /* NULL, or where to put the GPU's nanoseconds as the kernel begins */
};

SK_INLINE void sk_await_turn(sk_turn turn) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
    if (blockIdx.x == 0 && turn.stamp) {
        uint64_t time;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
        if (threadIdx.x + threadIdx.y == 0)
            *turn.stamp = time;
    }
}

/* A block's y, in a way that tells the compiler that a warp agrees on it. Its x is whole warps. */
SK_INLINE uint32_t sk_warp_row() { return __shfl_sync(SK_ALL_LANES, threadIdx.y, 0); }

struct sk_cuda_queue {
    cudaStream_t stream;
    bool early;      /* the kernels that this GPU runs were compiled to wait for their turn */
    uint64_t *stamp; /* for the next kernel */
};

static inline cudaError_t sk_cuda_launch(sk_cuda_queue *queue, const void *kernel, uint32_t blocks,
                                         dim3 threads, const void *args, uint32_t scratch = 0) {
    sk_turn turn = {scratch, queue->stamp};
    queue->stamp = nullptr;
    void *parameters[] = {const_cast<void *>(args), &turn};
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {blocks,        threads, (size_t)threads.y * scratch,
                                       queue->stream, &early,  queue->early};
    return cudaLaunchKernelExC(&config, kernel, parameters);
}

#endif
