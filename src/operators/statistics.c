#include "operators/statistics.h"

#include "operators/statistics.cu"

sk_statistics sk_statistics_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size) {
    const size_t chunks = (size_t)demes * SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    return (sk_statistics){.best_ever = sk_pool_new(engine, SK_ENGINE_MEMORY, demes, row),
                           .partials = SK_ENGINE_NEW(engine, sk_partial_stats, chunks),
                           .run_sums = SK_ENGINE_NEW(engine, double, chunks *SK_STATS_PARTS)};
}

static sk_statistics for_batch(sk_statistics statistics, const sk_ranking *ranking,
                               const uint64_t *work, sk_deme_stats *stats) {
    statistics.ranking = *ranking;
    statistics.forgets_best |= ranking->batch.generation == 1;
    statistics.work = work;
    statistics.stats = stats;
    return statistics;
}

void sk_statistics_take(sk_statistics statistics, sk_engine *engine, const sk_ranking *ranking,
                        const uint64_t *work, sk_deme_stats *stats) {
    statistics = for_batch(statistics, ranking, work, stats);
    if (sk_fits_block(engine, &ranking->batch)) {
        sk_launch_blocks(engine, &sk_take_stats_in_block, &ranking->batch, &statistics);
        return;
    }
    sk_launch shape = {(uint64_t)ranking->batch.count *
                           SK_DIVIDE_UP(ranking->batch.size, SK_STATS_CHUNK),
                       10 * (uint64_t)SK_STATS_CHUNK, SK_WARP, SK_WARP * sizeof(sk_partial_stats)};
    sk_launch_items(engine, &sk_count, shape, &statistics);
    shape.items = ranking->batch.count;
    sk_launch_items(engine, &sk_take_stats, shape, &statistics);
}

void sk_rank_and_take_statistics(sk_statistics statistics, const sk_ranker *ranker,
                                 sk_ranking ranking, const uint64_t *work, sk_deme_stats *stats,
                                 const sk_timer *timer) {
    sk_engine *engine = ranker->sorter.engine;
    if (sk_ranks_in_block(ranker, &ranking)) {
        ranking.keys = ranker->sorter.buffers[0];
        statistics = for_batch(statistics, &ranking, work, stats);
        sk_launch_blocks(engine, &sk_rank_with_stats, &ranking.batch, &statistics);
        sk_timer_mark(timer, SK_SPAN_BREED);
        return;
    }
    sk_rank(ranker, &ranking);
    sk_timer_mark(timer, SK_SPAN_BREED);
    sk_statistics_take(statistics, engine, &ranking, work, stats);
    sk_timer_mark(timer, SK_SPAN_RECORD);
}
