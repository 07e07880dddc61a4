#include "operators/migration.h"

#include "operators/migration.cu"

size_t sk_donation_bytes(sk_traffic traffic, uint32_t most_arrivals, sk_row row) {
    return (size_t)SK_MIN(traffic.migrants, most_arrivals) * sk_row_words(&row) * sizeof(uint32_t);
}

/* Leaves the first `count` keys of each deme in random order. */
static void shuffle(const sk_sorter *sorter, const sk_kernel *key_kernel, sk_migration *args) {
    sk_ranking *demes = &args->ranking;
    demes->keys = sorter->buffers[0];
    sk_launch_items(sorter->engine, key_kernel,
                    (sk_launch){sk_batch_items(&demes->batch), .cost = 50}, args);
    demes->keys =
        sk_sort(sorter, demes->keys, demes->batch.count, demes->batch.size, args->count, true);
}

static void move_migrants(const sk_sorter *sorter, const sk_kernel *kernel, sk_migration *args) {
    args->migrant_words = sk_row_words(&args->ranking.pool.row);
    sk_launch_items(
        sorter->engine, kernel,
        (sk_launch){(uint64_t)args->ranking.batch.count * args->count, 100, .team = SK_WARP}, args);
}

void sk_donate_migrants(sk_migration migration, const sk_ranker *ranker, sk_ranking ranking,
                        const sk_exchange *exchange) {
    migration.ranking = ranking;
    migration.exchange = *exchange;
    migration.count = SK_MIN(migration.traffic.migrants, migration.most_arrivals);
    if (migration.traffic.donors == SK_DONATE_RANDOM)
        shuffle(&ranker->sorter, &sk_donor_key, &migration);
    move_migrants(&ranker->sorter, &sk_donate, &migration);
}

void sk_receive_migrants(sk_migration migration, const sk_ranker *ranker, sk_ranking ranking,
                         const sk_exchange *exchange) {
    migration.ranking = ranking;
    migration.exchange = *exchange;
    migration.count =
        SK_ARRIVALS(migration.traffic, exchange->most_donors, migration.most_arrivals);
    if (migration.count == 0)
        return;
    if (!migration.traffic.replaces_worst)
        shuffle(&ranker->sorter, &sk_victim_key, &migration);
    move_migrants(&ranker->sorter, &sk_receive, &migration);
    ranking.was_ranked = true;
    sk_rank(ranker, &ranking);
}
