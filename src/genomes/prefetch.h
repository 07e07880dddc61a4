/* In a large deme a CPU would wait for memory at each parent. A GPU has other warps to run. */
#ifndef SK_GENOMES_PREFETCH_H
#define SK_GENOMES_PREFETCH_H

#include "genomes/genome.h"

/* Asks for the parents of a child that is to be bred soon after this item: their sizes, and the
 * first of their genes. The processor itself sees when the rest are read in order. */
SK_INLINE void sk_prefetch_later_parents(const sk_offspring *offspring, uint32_t item) {
#ifdef __CUDACC__
    (void)offspring, (void)item;
#else
    enum { AHEAD = 6, LINE_WORDS = 16, MOST_WORDS = 4 * LINE_WORDS };
    if (item + AHEAD >= offspring->items)
        return;
    const sk_pool *pool = &offspring->before;
    const uint32_t *parents = offspring->parents + 2 * ((size_t)item + AHEAD),
                   words = SK_MIN(pool->row.words[SK_GENES], MOST_WORDS);
    for (uint32_t i = 0; i < 2 && parents[i] != SK_CLONE; i++) {
        __builtin_prefetch(pool->sizes + parents[i]);
        for (uint32_t word = 0; word < words; word += LINE_WORDS)
            __builtin_prefetch(sk_pool_genes(pool, parents[i]) + word);
    }
#endif
}

#endif
