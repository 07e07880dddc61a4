/* How kernels are launched on a GPU, and how each begins.
 *
 * A generation is a chain of kernels, many of which run for less time than a launch takes. So where
 * the GPU has programmatic dependent launch, a kernel is started while the one before it still
 * runs, and waits for that one itself: every kernel must call sk_await_turn() before it touches
 * memory or returns. A CUDA event between two kernels would undo the overlap, so for timing, the
 * later kernel reads the GPU's clock instead. */
#ifndef SK_BASE_LAUNCH_CUH
#define SK_BASE_LAUNCH_CUH

#include "base/team.h"

/* The threads of a block that holds several teams. A block occupies its multiprocessor until its
 * slowest team is done, so small blocks waste less. */
constexpr uint32_t SK_BLOCK_THREADS = 64;

/* An H100 starts fewer than one block a nanosecond, which would hold back a kernel of very short
 * items. Such a kernel is called brisk, and has larger blocks. */
constexpr uint32_t SK_BRISK_THREADS = 256;

/* The number of brisk blocks that fill a multiprocessor. */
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

/* Gives threadIdx.y, in a way that tells the compiler that a whole warp has the same value. The
 * block's width must be whole warps. */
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
