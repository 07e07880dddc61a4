/* Takes a deme's statistics, and keeps the best individual that it has had. Both kernels need an
 * sk_partial_stats of scratch for each lane.
 *
 * Both engines add fitnesses in one order. Short runs of slots are summed first, the runs are dealt
 * out in turn to partial sums, and those are added last. */
#ifndef SK_OPERATORS_STATISTICS_H
#define SK_OPERATORS_STATISTICS_H

#include "base/deme_stats.h"
#include "operators/ranking.h"

/* A chunk has a run for each part. */
enum { SK_STATS_RUN = 8, SK_STATS_PARTS = 32, SK_STATS_CHUNK = SK_STATS_RUN * SK_STATS_PARTS };

/* The statistics of some individuals. */
typedef struct {
    uint64_t nodes, work;
    uint32_t finite, distinct;
    /* The fittest, with its row in the pool; of equals, the smallest, and then the first. */
    double best;
    uint32_t best_size, best_index;
} sk_partial_stats;

typedef struct {
    uint32_t items;
    sk_ranking ranking;
    sk_pool best_ever; /* one for each local deme */
    /* The caller sets these. The best so far is dropped, or stays only if its fitness is 0. */
    bool forgets_best, keeps_only_proved;
    const uint64_t *work;       /* for each individual of the batch */
    sk_partial_stats *partials; /* for each chunk */
    double *run_sums;
    sk_deme_stats *stats;
} sk_statistics;

SK_INLINE sk_partial_stats sk_partial_stats_none(void) {
    const sk_partial_stats none = {0, 0, 0, 0, HUGE_VAL, UINT32_MAX, UINT32_MAX};
    return none;
}

SK_INLINE sk_partial_stats sk_partial_stats_add(sk_partial_stats a, sk_partial_stats b) {
    const bool first =
        (a.best < b.best) | ((a.best == b.best) & (((uint64_t)a.best_size << 32 | a.best_index) <
                                                   ((uint64_t)b.best_size << 32 | b.best_index)));
    const sk_partial_stats sum = {a.nodes + b.nodes,
                                  a.work + b.work,
                                  a.finite + b.finite,
                                  a.distinct + b.distinct,
                                  first ? a.best : b.best,
                                  first ? a.best_size : b.best_size,
                                  first ? a.best_index : b.best_index};
    return sum;
}

/* The sum of all the lanes' statistics. */
SK_INLINE sk_partial_stats sk_partial_stats_of_team(sk_partial_stats total, sk_team team) {
    sk_partial_stats *all = (sk_partial_stats *)team.scratch;
    SK_ROLLED for (uint32_t partner = 1; partner < team.lanes; partner *= 2) {
        all[team.lane] = total;
        sk_team_sync(team);
        total = sk_partial_stats_add(total, all[team.lane ^ partner]);
        sk_team_sync(team);
    }
    return total;
}

/* `at` is a slot, and for the sorted keys a rank. */
SK_INLINE sk_partial_stats sk_partial_stats_one(const sk_statistics *args, uint32_t member,
                                                uint32_t at) {
    const uint32_t item = member * args->ranking.batch.size + at;
    const uint32_t index =
        args->ranking.batch.members[member].local * args->ranking.batch.size + at;
    const uint64_t key = args->ranking.keys[item].major,
                   before = args->ranking.keys[item - (at > 0)].major;
    const double fitness = args->ranking.pool.fitness[index];
    const uint32_t size = args->ranking.pool.sizes[index];
    const sk_partial_stats one = {
        size,
        args->work[item],
        fitness < HUGE_VAL,
        (uint32_t)((at == 0) |
                   (sk_marks_duplicates(&args->ranking) ? key < SK_DUPLICATE : key != before)),
        fitness,
        size,
        index};
    return one;
}

/* The sum of the finite fitnesses in one of a member's runs. */
SK_INLINE double sk_sum_run(const sk_statistics *args, uint32_t member, uint32_t run) {
    const uint32_t size = args->ranking.batch.size;
    const double *fitness =
        args->ranking.pool.fitness + (size_t)args->ranking.batch.members[member].local * size;
    double sum = 0;
    SK_UNROLLED for (uint32_t i = 0; i < SK_STATS_RUN; i++) {
        const uint32_t at = run * SK_STATS_RUN + i;
        const double value = fitness[SK_MIN(at, size - 1)];
        sum += at < size && value < HUGE_VAL ? value : 0;
    }
    return sum;
}

/* An item is a chunk of a member. */
SK_INLINE void sk_count_item(const sk_statistics *args, uint32_t item, sk_team team) {
    const uint32_t size = args->ranking.batch.size, chunks = SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    const uint32_t member = item / chunks, first = item % chunks * SK_STATS_CHUNK;
    sk_partial_stats total = sk_partial_stats_none();
    SK_TEAM_FOR (part, team, SK_STATS_PARTS) {
        const double sum = sk_sum_run(args, member, first / SK_STATS_RUN + part);
        SK_UNROLLED for (uint32_t i = 0; i < SK_STATS_RUN; i++) {
            /* The rest can be added in any order, so neighbouring lanes take neighbouring slots. */
            const uint32_t other = first + i * SK_STATS_PARTS + part;
            const sk_partial_stats one =
                sk_partial_stats_one(args, member, SK_MIN(other, size - 1));
            total = other < size ? sk_partial_stats_add(total, one) : total;
        }
        args->run_sums[(size_t)item * SK_STATS_PARTS + part] = sum;
    }
    total = sk_partial_stats_of_team(total, team);
    if (team.lane == 0)
        args->partials[item] = total;
}

/* The sum of a member's finite fitnesses. */
SK_INLINE double sk_sum_runs(const double *run_sums, uint32_t chunks, sk_team team) {
    double *parts = (double *)team.scratch, total = 0;
    SK_TEAM_FOR (part, team, SK_STATS_PARTS) {
        double sum = 0;
        SK_UNROLLED_BY(32) for (size_t i = 0; i < chunks; i++) {
            sum += run_sums[i * SK_STATS_PARTS + part];
        }
        parts[part] = sum;
    }
    sk_team_sync(team);
    for (uint32_t part = 0; part < SK_STATS_PARTS; part++)
        total += parts[part];
    sk_team_sync(team);
    return total;
}

SK_INLINE sk_deme_stats sk_deme_stats_of(sk_partial_stats all, double sum, uint32_t size) {
    const sk_deme_stats stats = {all.best,
                                 all.finite ? sum / all.finite : HUGE_VAL,
                                 (double)all.nodes / size,
                                 (double)all.distinct / size,
                                 (double)all.work,
                                 0,
                                 false};
    return stats;
}

/* The row of a deme's fittest, which is not the leader where ranking adjusts the fitness. */
SK_INLINE uint32_t sk_fittest(const sk_statistics *args, uint32_t leader, sk_partial_stats all) {
    return args->ranking.adjusts && sk_pool_violation(&args->ranking.pool, leader) == 0
               ? all.best_index
               : leader;
}

/* The best so far gives way to a better individual, or to a smaller one that is as good. */
SK_INLINE bool sk_is_best_ever(const sk_statistics *args, uint32_t member, uint32_t best) {
    const sk_pool *pool = &args->ranking.pool, *best_ever = &args->best_ever;
    const uint32_t local = args->ranking.batch.members[member].local;
    const sk_score score = sk_pool_score(pool, best), held = sk_pool_score(best_ever, local);
    return args->forgets_best || (args->keeps_only_proved && held.fitness != 0) ||
           sk_is_better(score, held) ||
           (!sk_is_better(held, score) && pool->sizes[best] < best_ever->sizes[local]);
}

SK_INLINE void sk_keep_best(const sk_statistics *args, uint32_t member, uint32_t best,
                            sk_team team) {
    sk_pool_copy(&args->best_ever, args->ranking.batch.members[member].local, &args->ranking.pool,
                 best, team);
}

/* An item is a member. */
SK_INLINE void sk_take_stats_item(const sk_statistics *args, uint32_t item, sk_team team) {
    const uint32_t size = args->ranking.batch.size, chunks = SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    const uint32_t leader = sk_ranked(&args->ranking, item, 0), first = item * chunks;
    sk_partial_stats all = sk_partial_stats_none();
    SK_TEAM_FOR (i, team, chunks)
        all = sk_partial_stats_add(all, args->partials[first + i]);
    all = sk_partial_stats_of_team(all, team);
    const double sum = sk_sum_runs(args->run_sums + (size_t)first * SK_STATS_PARTS, chunks, team);
    if (team.lane == 0)
        args->stats[item] = sk_deme_stats_of(all, sum, size);
    const uint32_t best = sk_fittest(args, leader, all);
    const bool wins = sk_is_best_ever(args, item, best);
    sk_team_sync(team);
    if (wins)
        sk_keep_best(args, item, best, team);
}

#ifndef __CUDACC__
#include "base/event_timers.h"

/* For `demes` of `size`. The engine owns the memory, and has any failure. */
sk_statistics sk_statistics_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size);

/* Queues the work that fills in each member's `stats`. The ranking must still have its keys. */
void sk_statistics_take(sk_statistics statistics, sk_engine *engine, const sk_ranking *ranking,
                        const uint64_t *work, sk_deme_stats *stats);

/* Ranks the demes anew, takes their statistics, and marks the spans. Ranking is selection's work,
 * and so counts as breeding. So do the statistics, where one kernel does both. */
void sk_rank_and_take_statistics(sk_statistics statistics, const sk_ranker *ranker,
                                 sk_ranking ranking, const uint64_t *work, sk_deme_stats *stats,
                                 const sk_timer *timer);
#endif

#endif
