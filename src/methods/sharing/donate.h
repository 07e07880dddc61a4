/* A deme donates what it has learnt: its champion, the species that it knows to be in no solution,
 * and whether there is none. */
#ifndef SK_METHODS_SHARING_DONATE_H
#define SK_METHODS_SHARING_DONATE_H

#include "methods/sharing/habitat.h"

/* The champion's words follow, and then those of the barred. */
typedef struct {
    int64_t best, best_size, refuted;
} sk_lesson;

SK_INLINE sk_lesson *sk_lesson_of(const sk_rfs *args, uint32_t source) {
    return (sk_lesson *)(args->exchange.donations + source * args->exchange.bytes);
}

/* A deme. */
SK_INLINE void sk_rfs_donate_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_habitat own = sk_habitat_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species);
    sk_lesson *lesson = sk_lesson_of(args, sk_member_of(args, item).local);
    const sk_lesson given = {own.ledger->best, own.ledger->best_size, own.ledger->refuted};
    if (team.lane == 0)
        *lesson = given;
    sk_team_carry(team, (uint32_t *)(lesson + 1), own.champion, words);
    sk_team_carry(team, (uint32_t *)(lesson + 1) + words, own.barred, words);
}

/* A deme. It takes a champion only if that is better than its own. */
SK_INLINE void sk_rfs_receive_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_habitat own = sk_habitat_of(args, item);
    const uint32_t words = SK_SET_WORDS(args->cover.species),
                   local = sk_member_of(args, item).local;
    sk_ledger ledger = *own.ledger;
    for (uint32_t i = args->exchange.first[local]; i < args->exchange.first[local + 1]; i++) {
        const sk_lesson *lesson = sk_lesson_of(args, args->exchange.sources[i]);
        const uint32_t *champion = (const uint32_t *)(lesson + 1), *barred = champion + words;
        ledger.refuted |= lesson->refuted;
        SK_TEAM_FOR (word, team, words)
            own.barred[word] |= barred[word];
        if (lesson->best < ledger.best) {
            sk_team_carry(team, own.champion, champion, words);
            ledger.best = lesson->best;
            ledger.best_size = lesson->best_size;
        }
    }
    sk_team_sync(team);
    if (team.lane == 0)
        *own.ledger = ledger;
}

#endif
