#include "cpu/engine.h"

#include "base/arena.h"
#include "base/text.h"
#include "base/timeline.h"
#include "cpu/sort.h"
#include "cpu/tiles.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The work that a thread takes from a launch at a time, in units of sk_launch.cost: some tens of
 * microseconds. */
enum { SHARE_COST = 40000 };

typedef struct {
    sk_engine engine;
    sk_arena memory;
    const sk_tiles *tiles;
    uint32_t threads;
    char *scratch;
    size_t scratch_bytes; /* for each thread */
    double *marks;
    double next_meanwhile;
} cpu_engine;

/* Parents are read at random, and among small pages each such read would also miss the TLB. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
    const size_t huge = 2 << 20, before = -(uintptr_t)memory % huge;
    if (bytes >= before + huge)
        madvise(memory + before, (bytes - before) / huge * huge, MADV_HUGEPAGE);
}

static void *allocate(sk_engine *engine, sk_memory where, size_t bytes) {
    (void)where;
    if (engine->status != SK_OK)
        return NULL;
    void *memory = sk_arena_alloc(&((cpu_engine *)engine)->memory, bytes, 1);
    if (memory)
        ask_for_huge_pages(memory, bytes);
    else
        engine->status =
            SK_FAIL(&engine->error, SK_FAILED, "out of host memory, asking for %s more",
                    sk_label_bytes(bytes).text);
    return memory;
}

static const void *share(sk_engine *engine, const void *host, size_t bytes) {
    (void)engine;
    (void)bytes;
    return host;
}

static void copy(sk_engine *engine, sk_stream stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    if (engine->status == SK_OK)
        memcpy(to, from, bytes);
}

static void order(sk_engine *engine, sk_stream later, sk_stream earlier) {
    (void)engine;
    (void)later;
    (void)earlier;
}

static void run_share(cpu_engine *cpu, const sk_kernel *kernel, const void *args, uint64_t begin,
                      uint64_t end, int thread) {
    const sk_worker worker = {cpu->scratch + (size_t)thread * cpu->scratch_bytes, cpu->tiles};
    kernel->cpu(args, begin, end, &worker);
    if (thread == 0 && cpu->engine.meanwhile && sk_now() >= cpu->next_meanwhile) {
        cpu->engine.meanwhile(cpu->engine.meanwhile_context);
        cpu->next_meanwhile = sk_now() + SK_MEANWHILE_PERIOD;
    }
}

static void launch(sk_engine *engine, const sk_kernel *kernel, sk_launch shape, const void *args) {
    cpu_engine *cpu = (cpu_engine *)engine;
    if (!cpu->scratch || shape.scratch > cpu->scratch_bytes) {
        /* Whole pages, so that no thread's prefetcher reads another's scratch. */
        cpu->scratch_bytes = (shape.scratch / 4096 + 1) * 4096;
        cpu->scratch = allocate(engine, SK_ENGINE_MEMORY, cpu->threads * cpu->scratch_bytes);
    }
    if (engine->status != SK_OK)
        return;
    const uint64_t each = SHARE_COST / (shape.cost + 1) + 1;
    const uint64_t shares = SK_DIVIDE_UP(shape.items, each);
#pragma omp parallel for schedule(dynamic) num_threads(cpu->threads) if (shares > 1)
    for (uint64_t i = 0; i < shares; i++)
        run_share(cpu, kernel, args, i * each, SK_MIN((i + 1) * each, shape.items),
                  omp_get_thread_num());
}

static void reserve_marks(sk_engine *engine, uint32_t count) {
    ((cpu_engine *)engine)->marks = SK_ENGINE_NEW(engine, double, count);
}

static void mark(sk_engine *engine, sk_stream stream, uint32_t number) {
    (void)stream;
    if (engine->status == SK_OK)
        ((cpu_engine *)engine)->marks[number] = sk_now();
}

static bool reached(sk_engine *engine, uint32_t number) {
    (void)number;
    return engine->status == SK_OK;
}

static double time_of(sk_engine *engine, uint32_t number) {
    return ((cpu_engine *)engine)->marks[number];
}

static void finish(sk_engine *engine) { (void)engine; }

static void close_engine(sk_engine *engine) {
    sk_arena_free(&((cpu_engine *)engine)->memory);
    free(engine);
}

static sk_status choose_tiles(const char *vector, const sk_tiles **tiles, sk_error *err) {
    const sk_tiles *usable[3] = {&sk_tiles_portable};
    size_t count = 1;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &sk_tiles_avx2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        usable[count++] = &sk_tiles_avx512;
#endif
    char names[64] = "";
    for (size_t i = count; i-- > 0;) {
        *tiles = usable[i];
        if (!vector || strcmp(vector, usable[i]->name) == 0)
            return SK_OK;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", usable[i]->name, i ? ", " : "");
    }
    return SK_FAIL(err, SK_BAD_INPUT, "--vector %s: this processor offers %s", vector, names);
}

sk_status sk_cpu_open(uint32_t threads, const char *vector, sk_engine **engine, sk_error *err) {
    static const sk_engine_calls calls = {
        allocate,      share, copy,    order,   launch, sk_cpu_sort,
        reserve_marks, mark,  reached, time_of, finish, .close = close_engine,
        .map = share};
    const sk_tiles *tiles = NULL;
    SK_TRY(choose_tiles(vector, &tiles, err));
    cpu_engine *cpu = SK_TRY_ALLOC(calloc(1, sizeof *cpu), err);
    cpu->engine = (sk_engine){.calls = &calls, .scratch_limit = SIZE_MAX};
    snprintf(cpu->engine.name, sizeof cpu->engine.name, "CPU, %u thread%s, %s", threads,
             sk_plural(threads), tiles->name);
    cpu->tiles = tiles;
    cpu->threads = threads;
    *engine = &cpu->engine;
    return SK_OK;
}
