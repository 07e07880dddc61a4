/* Operators put a deme in order by writing a key for each individual, and sorting the keys. */
#ifndef SK_OPERATORS_SORT_KEYS_H
#define SK_OPERATORS_SORT_KEYS_H

#include "base/batch.h"
#include "base/kernel.h"

/* A whole number that sorts as a canonical fitness does. */
SK_INLINE uint64_t sk_fitness_order(double fitness) {
    uint64_t bits;
    memcpy(&bits, &fitness, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* Where a ranking marks duplicates, this bit of the major puts them last. */
#define SK_DUPLICATE ((uint64_t)1 << 63)

#ifndef __CUDACC__
/* Keys are written to either of the first two buffers, and sorting overwrites all three. */
typedef struct {
    sk_engine *engine;
    sk_sort_key *buffers[3];
} sk_sorter;

static inline sk_sorter sk_sorter_new(sk_engine *engine, size_t keys) {
    sk_sorter sorter = {.engine = engine};
    for (size_t i = 0; i < SK_LENGTH(sorter.buffers); i++)
        sorter.buffers[i] = SK_ENGINE_NEW(engine, sk_sort_key, keys);
    return sorter;
}

/* Queues the sort of each deme's `length` keys, and gives their new place. See sk_sorting. */
static inline sk_sort_key *sk_sort(const sk_sorter *sorter, sk_sort_key *keys, uint32_t demes,
                                   uint32_t length, uint32_t wanted, bool even) {
    sk_sort_key *spare = sorter->buffers[keys == sorter->buffers[0]];
    return sorter->engine->calls->sort(
        sorter->engine,
        &(sk_sorting){keys, spare, sorter->buffers[2], demes, length, wanted, even});
}
#endif

#endif
