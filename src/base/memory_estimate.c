#include "base/memory_estimate.h"

static void *allocate(sk_engine *engine, sk_memory where, size_t bytes) {
    sk_memory_estimate *estimate = (sk_memory_estimate *)engine;
    *(where == SK_ENGINE_MEMORY ? &estimate->engine_bytes : &estimate->pinned_bytes) += bytes;
    return NULL;
}

static const void *share(sk_engine *engine, const void *host, size_t bytes) {
    (void)host;
    ((sk_memory_estimate *)engine)->shared_bytes += bytes;
    return NULL;
}

static const void *map(sk_engine *engine, const void *host, size_t bytes) {
    (void)engine, (void)host, (void)bytes;
    return NULL;
}

static void reserve_marks(sk_engine *engine, uint32_t count) {
    (void)engine;
    (void)count;
}

sk_memory_estimate sk_memory_estimate_make(void) {
    static const sk_engine_calls calls = {
        .allocate = allocate, .share = share, .map = map, .reserve_marks = reserve_marks};
    return (sk_memory_estimate){.engine = {.calls = &calls, .scratch_limit = SIZE_MAX}};
}
