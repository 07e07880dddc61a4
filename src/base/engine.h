/* An engine: the memory, launches, copies, sort and clock of one CPU or GPU. It knows no genome.
 *
 * Work is queued on streams and may still be pending when a call returns. The first failure sticks:
 * later calls do nothing, and sk_engine_status() reports it. All calls are local to the rank. */
#ifndef SK_BASE_ENGINE_H
#define SK_BASE_ENGINE_H

#include "base/status.h"

/* What a kernel is given of the CPU thread that runs it. */
typedef struct {
    void *scratch;
    const struct sk_tiles *tiles;
} sk_worker;

typedef void sk_cpu_kernel(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker);

/* A kernel does one piece of work on many independent items. It is built for the CPU and for
 * CUDA. */
typedef struct {
    sk_cpu_kernel *cpu;
    const void *const
        *cuda; /* where the address of the __global__ function is; NULL without CUDA */
    /* Its items take less time than a GPU needs to start a small block, so it gets large blocks. */
    bool is_brisk;
} sk_kernel;

typedef struct {
    uint64_t items;
    uint64_t cost;  /* simple steps for one item on a CPU, roughly; sizes the threads' shares */
    uint32_t team;  /* GPU threads for one item: 1 (also for 0), a warp, or more as a block */
    size_t scratch; /* bytes for one item, a multiple of 4: shared memory on a GPU */
} sk_launch;

enum { SK_WARP = 32 };

/* Ordered by major, then minor. No two keys of a segment are equal. */
typedef struct __attribute__((aligned(16))) {
    uint64_t major, minor;
} sk_sort_key;

/* Each of the three buffers has `length` keys for each segment. */
typedef struct {
    sk_sort_key *keys, *spare;
    sk_sort_key *room; /* for a GPU to work in */
    uint32_t segments, length;
    /* Only this many of each segment's first keys must come out sorted; at least 1. */
    uint32_t wanted;
    bool even; /* a hint: the wanted keys' majors are spread evenly below 2^32 */
} sk_sorting;

typedef enum { SK_COMPUTE, SK_UPLOAD, SK_DOWNLOAD, SK_STREAMS } sk_stream;
typedef enum { SK_ENGINE_MEMORY, SK_PINNED_MEMORY } sk_memory;

typedef struct sk_engine sk_engine;

/* Machine code that was compiled at run time. It holds one kernel, with the name below. */
typedef struct sk_module sk_module;
#define SK_MODULE_KERNEL "skerry_programs"

typedef struct {
    /* Zeroed memory that lasts until close; NULL after a failure. */
    void *(*allocate)(sk_engine *, sk_memory where, size_t bytes);
    /* Makes constant host data readable by kernels, and gives its address for them. `host` must
     * last until close. */
    const void *(*share)(sk_engine *, const void *host, size_t bytes);
    /* Copies between any two of engine, pinned and ordinary memory. */
    void (*copy)(sk_engine *, sk_stream stream, void *to, const void *from, size_t bytes);
    /* Makes all later work on the stream `later` wait for the work now queued on `earlier`. */
    void (*order)(sk_engine *, sk_stream later, sk_stream earlier);
    /* Queues a kernel on SK_COMPUTE. `args` is copied. */
    void (*launch)(sk_engine *, const sk_kernel *kernel, sk_launch shape, const void *args);
    /* Sorts each segment, on SK_COMPUTE. Gives `keys` or `spare`, which will hold the result. */
    sk_sort_key *(*sort)(sk_engine *, const sk_sorting *sorting);
    /* Marks are points in a stream, numbered from 0; a number may be used again. */
    void (*reserve_marks)(sk_engine *, uint32_t count);
    void (*mark)(sk_engine *, sk_stream stream, uint32_t mark);
    /* Whether the stream has passed a mark. Not for marks on SK_COMPUTE. */
    bool (*reached)(sk_engine *, uint32_t mark);
    /* When a mark was reached, on the clock of sk_now(). Ask once for each use of a mark. */
    double (*time_of)(sk_engine *, uint32_t mark);
    /* Waits for all streams. */
    void (*finish)(sk_engine *);
    void (*close)(sk_engine *);
    /* Only a GPU has the next three calls. Loading gives NULL after a failure. Loading and
     * unloading may wait for queued work. Unload a module only once its kernels are known to have
     * ended. */
    sk_module *(*load)(sk_engine *, const void *image);
    void (*unload)(sk_engine *, sk_module *module);
    /* Queues a module's kernel on SK_COMPUTE. It has one parameter, which is copied, and it does
     * not call sk_await_turn(). */
    void (*run)(sk_engine *, const sk_module *module, uint32_t blocks, uint32_t threads,
                const void *args);
    /* As share, but the data stays in host memory, and a GPU reads it slowly across the bus. It may
     * be called only once. */
    const void *(*map)(sk_engine *, const void *host, size_t bytes);
} sk_engine_calls;

struct sk_engine {
    const sk_engine_calls *calls;
    bool is_gpu;
    char name[96];
    char identity[40];     /* a GPU's UUID */
    uint32_t architecture; /* a GPU's, such as 90 */
    int device;            /* a GPU's number */
    void *stream;          /* a GPU's SK_COMPUTE, for a user's own kernels */
    uint64_t free_bytes;   /* on a GPU, when it was opened */
    size_t scratch_limit;  /* the most that sk_launch.scratch may be */
    /* If set, the calling thread runs this now and then inside calls that block, so that messages
     * keep moving. It must not call the engine. */
    void (*meanwhile)(void *context);
    void *meanwhile_context;
    sk_status status;
    sk_error error;
};

static inline sk_status sk_engine_status(const sk_engine *engine, sk_error *err) {
    if (engine->status != SK_OK)
        *err = engine->error;
    return engine->status;
}

/* Puts the engine into a failed state, for host code that does part of its work. SK_OK changes
 * nothing. */
static inline void sk_engine_fail(sk_engine *engine, sk_status status, const sk_error *err) {
    if (status != SK_OK && engine->status == SK_OK) {
        engine->status = status;
        engine->error = *err;
    }
}

/* Runs the `meanwhile` callback. Host code that takes long should call this now and then. */
static inline void sk_engine_meanwhile(const sk_engine *engine) {
    if (engine->meanwhile)
        engine->meanwhile(engine->meanwhile_context);
}

static inline void sk_engine_launch(sk_engine *engine, const sk_kernel *kernel, sk_launch shape,
                                    const void *args) {
    engine->calls->launch(engine, kernel, shape, args);
}

/* As `share`, for so many items; NULL if `host` is. */
static inline const void *sk_engine_share(sk_engine *engine, const void *host, size_t count,
                                          size_t size) {
    return host ? engine->calls->share(engine, host, count * size) : NULL;
}

#define SK_ENGINE_NEW(engine, type, count)                                                         \
    ((type *)(engine)->calls->allocate(engine, SK_ENGINE_MEMORY, (size_t)(count) * sizeof(type)))
#define SK_PINNED_NEW(engine, type, count)                                                         \
    ((type *)(engine)->calls->allocate(engine, SK_PINNED_MEMORY, (size_t)(count) * sizeof(type)))

#endif
