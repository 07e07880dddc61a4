#include "base/gauge.h"

static void *allocate(sk_engine *engine, sk_memory where, size_t bytes) {
    sk_gauge *gauge = (sk_gauge *)engine;
    *(where == SK_ENGINE_MEMORY ? &gauge->engine_bytes : &gauge->pinned_bytes) += bytes;
    return NULL;
}

static const void *share(sk_engine *engine, const void *host, size_t bytes) {
    (void)host;
    ((sk_gauge *)engine)->shared_bytes += bytes;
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

sk_gauge sk_gauge_make(void) {
    static const sk_engine_calls calls = {
        .allocate = allocate, .share = share, .map = map, .reserve_marks = reserve_marks};
    return (sk_gauge){.engine = {.calls = &calls, .scratch_limit = SIZE_MAX}};
}
