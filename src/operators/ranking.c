#include "operators/ranking.h"

#include "operators/ranking.cu"

sk_ranker sk_ranker_new(sk_engine *engine, size_t individuals) {
    return (sk_ranker){sk_sorter_new(engine, individuals),
                       .rules.order = SK_ENGINE_NEW(engine, uint32_t, individuals)};
}

sk_ranking sk_last_ranking(const sk_ranker *ranker, const sk_batch *batch, const sk_pool *pool) {
    sk_ranking ranking = ranker->rules;
    ranking.batch = *batch;
    ranking.pool = *pool;
    return ranking;
}

static void launch(const sk_sorter *sorter, const sk_kernel *kernel, sk_ranking *args) {
    sk_launch_items(sorter->engine, kernel, (sk_launch){sk_batch_items(&args->batch), .cost = 50},
                    args);
}

/* The new keys must not overwrite `alike`, which the kernel may read. */
static void sort_by(const sk_sorter *sorter, const sk_kernel *key_kernel, sk_ranking *args) {
    args->keys = sorter->buffers[args->alike == sorter->buffers[0]];
    launch(sorter, key_kernel, args);
    args->keys =
        sk_sort(sorter, args->keys, args->batch.count, args->batch.size, args->batch.size, false);
}

bool sk_ranks_in_block(const sk_ranker *ranker, const sk_ranking *ranking) {
    return sk_fits_block(ranker->sorter.engine, &ranking->batch) && !ranking->pool.objectives;
}

void sk_rank(const sk_ranker *ranker, sk_ranking *ranking) {
    if (sk_ranks_in_block(ranker, ranking)) {
        ranking->keys = ranker->sorter.buffers[0];
        sk_launch_blocks(ranker->sorter.engine, &sk_rank_in_block, &ranking->batch, ranking);
        return;
    }
    if (ranking->likeness) {
        sort_by(&ranker->sorter, &sk_likeness_key, ranking);
        ranking->alike = ranking->keys;
    }
    if (ranking->pool.objectives)
        ranking->keys = sk_pareto_rank(&ranker->pareto, &ranking->batch, &ranking->pool);
    else
        sort_by(&ranker->sorter, &sk_rank_key, ranking);
    launch(&ranker->sorter, &sk_rank_order, ranking);
}
