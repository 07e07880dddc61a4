/* Random draws, each a pure function of seed, deme, generation, slot, purpose and index.
 *
 * Draw once a statement: gcc and nvcc evaluate arguments and operands in different orders. */
#ifndef SK_BASE_RANDOM_H
#define SK_BASE_RANDOM_H

#include "base/philox.h"
#include "base/team.h"

/* These numbers are part of every digest: add to the end. */
typedef enum {
    SK_DRAW_CREATE,
    SK_DRAW_SELECT,
    SK_DRAW_BREED,
    SK_DRAW_TIE,
    SK_DRAW_VICTIM,
    SK_DRAW_SPLIT,
    SK_DRAW_SAMPLE,
    SK_DRAW_FIT,
    SK_DRAW_STAGNATION,
    SK_DRAW_TOPOLOGY,
    SK_DRAW_DONOR,
    SK_DRAW_CASES,
    SK_DRAW_LINKS,
    SK_DRAW_GENES,
    SK_DRAW_SEARCH,
    SK_DRAW_RIVAL,
    SK_DRAW_SEEDS,
    SK_DRAW_RECALL,
    SK_DRAW_UNITS,
    SK_DRAW_SHAPE
} sk_purpose;

/* A sequence of 2^26 draws. A copy repeats it. */
typedef struct {
    sk_philox_key key;
    sk_philox_block counter, ready;
    uint32_t left;
    bool shared; /* see sk_random_for_team() */
} sk_random;

SK_INLINE sk_random sk_random_at(uint64_t seed, uint32_t deme, uint32_t generation, uint32_t slot,
                                 sk_purpose purpose) {
    const sk_random random = {{{(uint32_t)seed, (uint32_t)(seed >> 32)}},
                              {{deme, generation, slot, (uint32_t)purpose << 24}},
                              {{0, 0, 0, 0}},
                              0,
                              false};
    return random;
}

/* The four draws that belong to one gene, so that the lanes of a warp can share a chromosome. */
SK_INLINE sk_random sk_random_for_gene(sk_random fresh, uint32_t gene) {
    fresh.counter.v[3] += gene;
    return fresh;
}

/* The same sequence, for a team that makes every draw together. A warp works out 32 at once. */
SK_INLINE sk_random sk_random_for_team(sk_random fresh, sk_team team) {
    fresh.shared = team.lanes > 1;
    return fresh;
}

#ifdef __CUDACC__
SK_APART uint32_t sk_random_of_lane(sk_philox_block counter, sk_philox_key key) {
    const uint32_t lane = threadIdx.x;
    counter.v[3] += lane / 4;
    const sk_philox_block words = sk_philox(counter, key);
    return lane & 2 ? (lane & 1 ? words.v[3] : words.v[2]) : (lane & 1 ? words.v[1] : words.v[0]);
}
#endif

SK_INLINE uint32_t sk_random_word(sk_random *random) {
#ifdef __CUDACC__
    if (random->shared) {
        if (random->left == 0) {
            random->ready.v[0] = sk_random_of_lane(random->counter, random->key);
            random->counter.v[3] += 32 / 4;
            random->left = 32;
        }
        return __shfl_sync(SK_ALL_LANES, random->ready.v[0], 32 - random->left--);
    }
#endif
    if (random->left == 0) {
        random->ready = sk_philox(random->counter, random->key);
        random->counter.v[3]++;
        random->left = 4;
    }
    /* Shifting keeps the words in a GPU's registers, which indexing would not. */
    const uint32_t word = random->ready.v[0];
    random->ready.v[0] = random->ready.v[1];
    random->ready.v[1] = random->ready.v[2];
    random->ready.v[2] = random->ready.v[3];
    random->left--;
    return word;
}

/* In [0, bound). */
SK_INLINE uint32_t sk_random_below(sk_random *random, uint32_t bound) {
    return (uint32_t)((uint64_t)sk_random_word(random) * bound >> 32);
}

/* A random number from stratum `i`, when the numbers below `bound` are cut into `count` even
 * strata. */
SK_INLINE uint64_t sk_random_in_stratum(sk_random *random, uint64_t bound, uint64_t i,
                                        uint64_t count) {
    const uint64_t first = i * bound / count, length = (i + 1) * bound / count - first;
    return first + (length > 1 ? sk_random_below(random, (uint32_t)length) : 0);
}

/* In [0, 1), in steps of 2^-24. A word's lowest eight bits are left for other uses. */
SK_INLINE float sk_unit_of(uint32_t word) { return (float)(word >> 8) * 0x1p-24f; }

SK_INLINE float sk_random_unit(sk_random *random) { return sk_unit_of(sk_random_word(random)); }

SK_INLINE bool sk_random_chance(sk_random *random, float probability) {
    return sk_random_unit(random) < probability;
}

#endif
