#include "methods/generational/tournament.h"

#include "base/power.h"
#include "base/precise.h"

void sk_tournament_odds(uint32_t *odds, uint32_t size, double tournament, bool replacement) {
    const uint32_t whole = (uint32_t)tournament;
    double missed = 1;
    for (uint32_t best = 1; best <= size; best++) {
        const uint32_t others = size - best;
        if (!replacement)
            missed *= SK_MAX(others + 1 - tournament, 0) / (others + 1);
        else if (whole == tournament)
            missed = sk_whole_power((double)others / size, whole);
        else
            missed = sk_precise_apply(SK_POW, (double)others / size, tournament);
        odds[best - 1] = (uint32_t)(missed * 0x1p32);
    }
}
