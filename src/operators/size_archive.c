#include "operators/size_archive.h"

#include "operators/size_archive.cu"

sk_size_archive sk_size_archive_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                                    uint32_t places) {
    const size_t all = (size_t)demes * places;
    return (sk_size_archive){.places = places,
                             .fronts = sk_pool_new(engine, SK_ENGINE_MEMORY, all, row),
                             .contenders = SK_ENGINE_NEW(engine, sk_contender,
                                                         SK_DIVIDE_UP(size, SK_FRONT_CHUNK) * all)};
}

void sk_size_archive_offer(sk_size_archive archive, sk_engine *engine, const sk_batch *batch,
                           const sk_pool *pool, bool forgets) {
    const uint64_t chunks = SK_DIVIDE_UP(batch->size, SK_FRONT_CHUNK), places = archive.places;
    archive.batch = *batch;
    archive.pool = *pool;
    archive.forgets = forgets;
    sk_launch_items(engine, &sk_front_search,
                    (sk_launch){batch->count * chunks, 5 * (uint64_t)SK_FRONT_CHUNK, SK_WARP,
                                places * sizeof(sk_contender)},
                    &archive);
    sk_launch_items(
        engine, &sk_front_update,
        (sk_launch){batch->count * places, 50 + chunks, SK_WARP, SK_WARP * sizeof(sk_contender)},
        &archive);
}
