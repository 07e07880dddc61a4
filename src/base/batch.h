/* The demes that one launch works on, and where their individuals are. */
#ifndef SK_BASE_BATCH_H
#define SK_BASE_BATCH_H

#include "base/random.h"

#include <math.h>

typedef struct {
    uint32_t deme;  /* its number in the run, which random draws use */
    uint32_t local; /* its number on this rank, which memory uses */
} sk_member;

/* Demes at the same generation. Item i of a batch is slot i % size of member i / size. */
typedef struct {
    const sk_member *members; /* in engine memory */
    uint32_t count, size;
    uint32_t generation;
    uint64_t seed;
    uint32_t room; /* where its programs begin among a scorer's, if two batches are under way */
    uint32_t first_slot; /* of a batch that is only some of its one deme's slots */
} sk_batch;

/* The individuals of all local demes, deme after deme, in engine memory. */
typedef struct {
    uint32_t *genes; /* `words` for each; words that a genome does not use are zero */
    uint32_t *sizes; /* nodes in use */
    double *fitness;
    uint32_t words;
    /* NULL if each individual's genes are in the room of its own number, as always on a GPU.
     * Otherwise, the room of each. */
    uint32_t *homes;
} sk_pool;

/* Under constraints, a fitness from here up is that of an individual that breaks some. */
#define SK_INFEASIBLE 0x1p600

/* All that is not finite is the one worst fitness, and there is one zero. */
SK_INLINE double sk_canonical_fitness(double value) {
    return fabs(value) < HUGE_VAL ? value + 0.0 : HUGE_VAL;
}

static inline uint32_t sk_batch_items(const sk_batch *batch) { return batch->count * batch->size; }

/* The item's place in a pool. */
SK_INLINE uint32_t sk_batch_index(const sk_batch *batch, uint32_t item) {
    return batch->members[item / batch->size].local * batch->size + item % batch->size;
}

SK_INLINE uint32_t sk_batch_slot(const sk_batch *batch, uint32_t item) {
    return batch->first_slot + item % batch->size;
}

SK_INLINE sk_random sk_batch_random(const sk_batch *batch, uint32_t item, sk_purpose purpose) {
    return sk_random_at(batch->seed, batch->members[item / batch->size].deme, batch->generation,
                        sk_batch_slot(batch, item), purpose);
}

SK_INLINE uint32_t *sk_pool_room(const sk_pool *pool, uint32_t room) {
    return pool->genes + (size_t)room * pool->words;
}

SK_INLINE uint32_t *sk_pool_genes(const sk_pool *pool, uint32_t index) {
#ifndef __CUDACC__
    if (pool->homes)
        return sk_pool_room(pool, pool->homes[index]);
#endif
    return sk_pool_room(pool, index);
}

#endif
