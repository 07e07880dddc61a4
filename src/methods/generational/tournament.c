#include "methods/generational/tournament.h"

#include "base/power.h"

void sk_tournament_odds(uint32_t *odds, uint32_t size, uint32_t tournament, bool replacement) {
    double missed = 1;
    for (uint32_t best = 1; best <= size; best++) {
        const uint32_t others = size - best;
        if (replacement)
            missed = sk_whole_power((double)others / size, tournament);
        else
            missed *= others < tournament ? 0 : (double)(others + 1 - tournament) / (others + 1);
        odds[best - 1] = (uint32_t)(missed * 0x1p32);
    }
}
