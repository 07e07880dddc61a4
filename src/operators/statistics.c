#include "operators/statistics.h"

#include "operators/statistics.cu"

sk_statistics sk_statistics_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size) {
    const size_t chunks = (size_t)demes * SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    return (sk_statistics){.best_ever = sk_pool_new(engine, SK_ENGINE_MEMORY, demes, row),
                           .partials = SK_ENGINE_NEW(engine, sk_partial_stats, chunks),
                           .run_sums = SK_ENGINE_NEW(engine, double, chunks *SK_STATS_PARTS)};
}

void sk_statistics_take(sk_statistics statistics, sk_engine *engine, const sk_ranking *ranking,
                        const uint64_t *work, sk_deme_stats *stats) {
    statistics.ranking = *ranking;
    statistics.forgets_best |= ranking->batch.generation == 1;
    statistics.work = work;
    statistics.stats = stats;
    sk_launch shape = {(uint64_t)ranking->batch.count *
                           SK_DIVIDE_UP(ranking->batch.size, SK_STATS_CHUNK),
                       10 * (uint64_t)SK_STATS_CHUNK, SK_WARP, SK_WARP * sizeof(sk_partial_stats)};
    sk_launch_items(engine, &sk_count, shape, &statistics);
    shape.items = ranking->batch.count;
    sk_launch_items(engine, &sk_take_stats, shape, &statistics);
}
