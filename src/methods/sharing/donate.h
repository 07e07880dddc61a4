/* A deme donates what it has learnt: its best solution, the species that it knows to be in no
 * solution, and whether there is none. */
#ifndef SK_METHODS_SHARING_DONATE_H
#define SK_METHODS_SHARING_DONATE_H

#include "methods/sharing/state.h"

/* The best solution's words follow, and then those of the excluded. */
typedef struct {
    int64_t best, best_size, refuted;
} sk_lesson;

SK_INLINE sk_lesson *sk_lesson_of(const sk_rfs *args, uint32_t source) {
    return (sk_lesson *)(args->exchange.donations + source * args->exchange.bytes);
}

/* A deme. */
SK_INLINE void sk_rfs_donate_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state own = sk_sharing_state_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species);
    sk_lesson *lesson = sk_lesson_of(args, sk_member_of(args, item).local);
    const sk_lesson given = {own.counters->best, own.counters->best_size, own.counters->refuted};
    if (team.lane == 0)
        *lesson = given;
    sk_team_carry(team, (uint32_t *)(lesson + 1), own.best_set, words);
    sk_team_carry(team, (uint32_t *)(lesson + 1) + words, own.excluded, words);
}

/* A deme. It takes a best solution only if that is better than its own. */
SK_INLINE void sk_rfs_receive_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state own = sk_sharing_state_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species),
                   local = sk_member_of(args, item).local;
    sk_sharing_counters counters = *own.counters;
    for (uint32_t i = args->exchange.first[local]; i < args->exchange.first[local + 1]; i++) {
        const sk_lesson *lesson = sk_lesson_of(args, args->exchange.sources[i]);
        const uint32_t *best_set = (const uint32_t *)(lesson + 1), *excluded = best_set + words;
        counters.refuted |= lesson->refuted;
        SK_TEAM_FOR (word, team, words)
            own.excluded[word] |= excluded[word];
        if (lesson->best < counters.best) {
            sk_team_carry(team, own.best_set, best_set, words);
            counters.best = lesson->best;
            counters.best_size = lesson->best_size;
        }
    }
    sk_team_sync(team);
    if (team.lane == 0)
        *own.counters = counters;
}

#endif
