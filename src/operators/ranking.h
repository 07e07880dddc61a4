/* Ranking puts each deme in a total order: by violation, then by fitness, and among equals by a
 * random draw. With several objectives the order is that of pareto.h. */
#ifndef SK_OPERATORS_RANKING_H
#define SK_OPERATORS_RANKING_H

#include "base/power.h"
#include "operators/pareto.h"
#include "operators/size_archive.h"

/* Each deme has one of so many size penalties. */
enum { SK_PARSIMONIES = 8 };

/* What restarts.h keeps for a deme. A result stores it as an array of doubles. */
typedef struct {
    double record, idle; /* its best fitness since it last stagnated, and that record's age */
    double peak, misses; /* the best at which it has stagnated, and the times that it has since */
    double cap, least;   /* while it is squeezed, the cap on size and where that ends; else 0 */
    double sheltered;    /* 1 from a restart until it stagnates: migrants would undo the restart */
} sk_stagnation;

#define SK_RANK_OF_DUPLICATE (1u << 31) /* a flag in `ranks` */

/* Some demes of a pool and their order, which is what other operators work on. All is in engine
 * memory. The rules may be left zero, to rank by score alone. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;
    uint32_t *order;          /* for each local deme, its slots from best to worst */
    uint32_t *ranks;          /* NULL, or for each local deme, the rank of each slot */
    sk_sort_key *keys;        /* one for each individual of the batch */
    const sk_sort_key *alike; /* as many, sorted so that duplicates follow the best of their kind */
    bool was_ranked;          /* `order` is nearly right, and keys in that order sort sooner */
    /* The rules: */
    bool adjusts; /* size and handicap may worsen the fitness that counts */
    sk_units units;
    double growths[SK_PARSIMONIES]; /* the factor for each node */
    sk_stagnation *stagnation;      /* NULL, or for each local deme */
    uint32_t likeness; /* fitnesses that differ only in so many last bits are duplicates; or 0 */
} sk_ranking;

/* The row of a member's individual that has this rank, from 0. */
SK_INLINE uint32_t sk_ranked(const sk_ranking *ranking, uint32_t member, uint32_t rank) {
    const uint32_t start = ranking->batch.members[member].local * ranking->batch.size;
    return start + ranking->order[start + rank];
}

/* Whether the keys have SK_DUPLICATE. Otherwise equal scores have equal majors. */
SK_INLINE bool sk_marks_duplicates(const sk_ranking *ranking) {
    return ranking->likeness || ranking->pool.objectives;
}

/* What an individual of a member is ranked by. */
SK_INLINE sk_score sk_adjusted_score(const sk_ranking *ranking, const sk_pool *pool,
                                     uint32_t member, uint32_t index) {
    sk_score score = sk_pool_score(pool, index);
    if (!ranking->adjusts)
        return score;
    const sk_member deme = ranking->batch.members[member];
    const uint32_t size = pool->sizes[index],
                   cap = ranking->stagnation ? (uint32_t)ranking->stagnation[deme.local].cap : 0;
    double factor = sk_whole_power(ranking->growths[deme.deme % SK_PARSIMONIES], size);
    if (cap && size > cap)
        factor *= sk_whole_power(1.1, size - cap);
    score.fitness = sk_handicapped(pool, index, factor, ranking->units);
    return score;
}

SK_INLINE sk_sort_key sk_likeness_key_of(const sk_ranking *args, uint32_t item) {
    const uint32_t size = args->batch.size, index = sk_batch_index(&args->batch, item);
    const sk_score score = sk_adjusted_score(args, &args->pool, item / size, index);
    const bool is_infeasible = score.violation > 0;
    const double value = is_infeasible
                             ? score.violation
                             : args->pool.fitness[index] - args->units.least + args->units.floor;
    const sk_sort_key key = {(uint64_t)is_infeasible << 63 |
                                 sk_fitness_order(value) >> args->likeness,
                             sk_fitness_order(score.fitness) >> 32 << 32 | item % size};
    return key;
}

/* An item is an individual. */
SK_INLINE void sk_likeness_key_item(const sk_ranking *args, uint32_t item, sk_team team) {
    (void)team;
    args->keys[item] = sk_likeness_key_of(args, item);
}

/* Puts a bit in front of a key, which gives up the last bit of its draw. */
SK_INLINE sk_sort_key sk_key_after(bool bit, sk_sort_key key) {
    const sk_sort_key longer = {(uint64_t)bit << 63 | key.major >> 1,
                                key.major << 63 | key.minor >> 33 << 32 | (uint32_t)key.minor};
    return longer;
}

/* An individual's key is its fitness or its violation, a draw that decides between equals, and its
 * slot. Flags in front put the infeasible and duplicates last. With a likeness, the item is a place
 * among the sorted keys of that, and `alike` points to it. */
SK_INLINE sk_sort_key sk_rank_key_of(const sk_ranking *args, uint32_t item,
                                     const sk_sort_key *alike) {
    const uint32_t size = args->batch.size, member = item / size;
    const uint32_t slot = args->likeness     ? (uint32_t)alike->minor
                          : args->was_ranked ? args->order[sk_batch_index(&args->batch, item)]
                                             : item % size;
    const sk_score score = sk_adjusted_score(args, &args->pool, member,
                                             args->batch.members[member].local * size + slot);
    const double value = score.violation > 0 ? score.violation : score.fitness;
    sk_random random =
        sk_batch_random(&args->batch, args->likeness ? item : member * size + slot, SK_DRAW_TIE);
    sk_sort_key key = {sk_fitness_order(value), (uint64_t)sk_random_word(&random) << 32 | slot};
    if (args->pool.violation)
        key = sk_key_after(score.violation > 0, key);
    if (args->likeness) {
        const bool is_duplicate =
            value == HUGE_VAL || (item % size > 0 && alike[-1].major == alike->major);
        if (args->pool.violation)
            key = sk_key_after(is_duplicate, key);
        else
            key.major = key.major >> 1 | (is_duplicate ? SK_DUPLICATE : 0);
    }
    return key;
}

/* An item is an individual, or one of `alike`. */
SK_INLINE void sk_rank_key_item(const sk_ranking *args, uint32_t item, sk_team team) {
    (void)team;
    args->keys[item] = sk_rank_key_of(args, item, args->likeness ? args->alike + item : NULL);
}

/* The item is a rank, and has this key. */
SK_INLINE void sk_set_rank(const sk_ranking *args, uint32_t item, sk_sort_key key) {
    const uint32_t index = sk_batch_index(&args->batch, item), rank = item % args->batch.size;
    args->order[index] = (uint32_t)key.minor;
    if (args->ranks)
        args->ranks[index - rank + (uint32_t)key.minor] =
            rank |
            (sk_marks_duplicates(args) && key.major >= SK_DUPLICATE ? SK_RANK_OF_DUPLICATE : 0);
}

/* An item is a rank, and the keys are sorted. */
SK_INLINE void sk_rank_order_item(const sk_ranking *args, uint32_t item, sk_team team) {
    (void)team;
    sk_set_rank(args, item, args->keys[item]);
}

#ifndef __CUDACC__
typedef struct {
    sk_sorter sorter;
    sk_ranking rules; /* with the order; the caller may set the rules and `ranks` */
    sk_pareto pareto; /* the caller must set this, if there are several objectives */
} sk_ranker;

/* For local demes of so many individuals in all. The engine owns the memory, and has any failure.
 */
sk_ranker sk_ranker_new(sk_engine *engine, size_t individuals);

/* The batch's demes as they were last ranked, with no keys. */
sk_ranking sk_last_ranking(const sk_ranker *ranker, const sk_batch *batch, const sk_pool *pool);

/* Whether the kernels of in_block.h can rank these demes. */
bool sk_ranks_in_block(const sk_ranker *ranker, const sk_ranking *ranking);

/* Queues the work that ranks the demes anew. Their keys last until the sorter is next used. */
void sk_rank(const sk_ranker *ranker, sk_ranking *ranking);
#endif

#endif
