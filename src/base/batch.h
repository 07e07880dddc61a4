/* The demes that one launch works on, and where their individuals are. */
#ifndef SK_BASE_BATCH_H
#define SK_BASE_BATCH_H

#include "base/pool.h"
#include "base/random.h"

typedef struct {
    uint32_t deme;  /* its number in the run, which random draws use */
    uint32_t local; /* its number on this rank, which memory uses */
} sk_member;

/* Demes of one subproblem, at the same generation. Item i of a batch is slot i % size of member
 * i / size. */
typedef struct {
    const sk_member *members; /* in engine memory */
    uint32_t count, size;
    uint32_t generation;
    uint32_t subproblem; /* for the host, which gives kernels that one's cases and units */
    uint64_t seed;
    uint32_t room; /* where its programs begin among a workspace's, if two batches are under way */
    uint32_t first_slot; /* of a batch that is only some of its one deme's slots */
} sk_batch;

static inline uint32_t sk_batch_items(const sk_batch *batch) { return batch->count * batch->size; }

/* The item's row in a pool, which holds the local demes one after another. */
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

#endif
