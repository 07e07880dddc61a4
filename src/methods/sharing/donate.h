/* A deme donates what it has learnt: its best solution, the species that it knows to be in no
 * solution, and whether there is none. */
#ifndef SK_METHODS_SHARING_DONATE_H
#define SK_METHODS_SHARING_DONATE_H

#include "methods/sharing/state.h"

/* The best solution's words follow, and then those of the excluded. */
typedef struct {
    int64_t best, best_size, refuted;
} sk_sharing_donation;

SK_INLINE sk_sharing_donation *sk_donation_of(const sk_rfs *args, uint32_t source) {
    return (sk_sharing_donation *)(args->exchange.donations + source * args->exchange.bytes);
}

/* A deme. */
SK_INLINE void sk_rfs_donate_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species);
    sk_sharing_donation *donation = sk_donation_of(args, sk_member_of(args, item).local);
    const sk_sharing_donation given = {state.counters->best, state.counters->best_size,
                                       state.counters->refuted};
    if (team.lane == 0)
        *donation = given;
    sk_team_carry(team, (uint32_t *)(donation + 1), state.best_set, words);
    sk_team_carry(team, (uint32_t *)(donation + 1) + words, state.excluded, words);
}

/* A deme. It takes a best solution only if that is better than its own. */
SK_INLINE void sk_rfs_receive_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species),
                   local = sk_member_of(args, item).local;
    sk_sharing_counters counters = *state.counters;
    for (uint32_t i = args->exchange.first[local]; i < args->exchange.first[local + 1]; i++) {
        const sk_sharing_donation *donation = sk_donation_of(args, args->exchange.sources[i]);
        const uint32_t *best_set = (const uint32_t *)(donation + 1), *excluded = best_set + words;
        counters.refuted |= donation->refuted;
        SK_TEAM_FOR (word, team, words)
            state.excluded[word] |= excluded[word];
        if (donation->best < counters.best) {
            sk_team_carry(team, state.best_set, best_set, words);
            counters.best = donation->best;
            counters.best_size = donation->best_size;
        }
    }
    sk_team_sync(team);
    if (team.lane == 0)
        *state.counters = counters;
}

#endif
