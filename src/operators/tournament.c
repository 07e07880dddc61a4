#include "operators/tournament.h"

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

const uint32_t *sk_tournament_new(sk_engine *engine, sk_arena *arena, uint32_t size,
                                  double tournament, bool replacement) {
    uint32_t *odds = SK_NEW(arena, uint32_t, size);
    sk_error err;
    if (!odds) {
        sk_engine_fail(engine, SK_NO_MEMORY(&err), &err);
        return NULL;
    }
    sk_tournament_odds(odds, size, replacement ? tournament : SK_MIN(tournament, size),
                       replacement);
    return engine->calls->share(engine, odds, size * sizeof *odds);
}
