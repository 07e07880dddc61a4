#include "methods/generational/tournament.h"

/* Not pow(), whose last bit differs between C libraries. */
static double power(double base, uint32_t exponent) {
    double result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            result *= base;
        base *= base;
    }
    return result;
}

void sk_tournament_odds(uint32_t *odds, uint32_t size, uint32_t tournament, bool replacement) {
    double missed = 1;
    for (uint32_t best = 1; best <= size; best++) {
        const uint32_t others = size - best;
        if (replacement)
            missed = power((double)others / size, tournament);
        else
            missed *= others < tournament ? 0 : (double)(others + 1 - tournament) / (others + 1);
        odds[best - 1] = (uint32_t)(missed * 0x1p32);
    }
}
