/* Tournament selection with one random number a draw: rank the deme, then invert the distribution
 * of the winner's rank (Lewis). */
#ifndef SK_OPERATORS_TOURNAMENT_H
#define SK_OPERATORS_TOURNAMENT_H

#include "base/arena.h"
#include "base/engine.h"

/* Sets odds[i] to 2^32 times the chance that the winner is not among the best i + 1 of `size`.
 * The tournament is at least 1, and may be fractional: see pressure.h. */
SK_C_LINKAGE void sk_tournament_odds(uint32_t *odds, uint32_t size, double tournament,
                                     bool replacement);

/* The winner's rank, from 0, for a uniform word. */
SK_INLINE uint32_t sk_tournament_winner(const uint32_t *odds, uint32_t size, uint32_t word) {
    uint32_t rank = 0;
    for (uint32_t left = size; left > 1; left -= left / 2)
        rank += left / 2 & (0u - (word < odds[rank + left / 2 - 1]));
    return rank;
}

#ifndef __CUDACC__
/* The odds in engine memory, by way of the arena. A failure is the engine's. */
const uint32_t *sk_tournament_new(sk_engine *engine, sk_arena *arena, uint32_t size,
                                  double tournament, bool replacement);
#endif

#endif
