/* Fixing and excluding species, following what that forces, and taking it back.
 *
 * A team shares each list, but takes the forced species one at a time, in an order that depends
 * only on their numbers. So it meets the same contradiction on any engine. */
#ifndef SK_METHODS_SHARING_PROPAGATE_H
#define SK_METHODS_SHARING_PROPAGATE_H

#include "methods/sharing/habitat.h"

/* All of the team have the same. */
typedef struct {
    const sk_cover *cover;
    sk_habitat own;
    sk_team team;
    uint32_t depth;
    bool forces; /* a required resource's last user is fixed */
} sk_solver;

/* A lane may call these two alone. */
SK_INLINE void sk_set_aside(const sk_solver *solver, uint32_t species, uint32_t kind) {
    solver->own.marks[species] = 4 * solver->depth + kind;
    solver->own.proportions[species] = -solver->own.proportions[species];
}

SK_INLINE void sk_exclude(const sk_solver *solver, uint32_t species) {
    sk_set_aside(solver, species, SK_EXCLUDED);
    SK_EACH_LISTED (need, solver->cover->needs, species) {
        if (*need >= solver->cover->required)
            break;
        if (sk_team_fetch_add(solver->team, &solver->own.counts[*need], -1u) <= 2)
            sk_team_set(solver->team, &solver->own.suspects[*need / 32], 1u << *need % 32);
    }
}

/* Fixes a live species, and excludes its rivals. */
SK_INLINE void sk_fix(const sk_solver *solver, uint32_t species, uint32_t kind) {
    const sk_team team = solver->team;
    const sk_lists needs = solver->cover->needs, users = solver->cover->users;
    sk_team_sync(team);
    if (team.lane == 0)
        sk_set_aside(solver, species, kind);
    SK_TEAM_FOR (i, team, sk_list_length(needs, species))
        sk_team_add(team, &solver->own.counts[needs.items[needs.first[species] + i]], SK_COVERED);
    sk_team_sync(team);
    SK_EACH_LISTED (need, needs, species) {
        const uint32_t *rivals = users.items + users.first[*need];
        const uint32_t count = sk_list_length(users, *need);
        SK_TEAM_FOR (i, team, count)
            if (solver->own.marks[rivals[i]] == SK_LIVE)
                sk_exclude(solver, rivals[i]);
        sk_team_sync(team);
    }
}

/* Takes the first suspect from a word on, and then from the start, out of the set. */
SK_INLINE uint32_t sk_take_suspect(const sk_solver *solver, uint32_t from) {
    const sk_team team = solver->team;
    const uint32_t words = SK_SET_WORDS(solver->cover->required);
    SK_TEAM_ROUNDS (i, team, words) {
        const uint32_t at = from + i - (from + i < words ? 0 : words);
        const uint32_t word = i < words ? solver->own.suspects[at] : 0;
        const uint32_t finders = sk_team_vote(team, word != 0);
        if (!finders)
            continue;
        const uint32_t finder = sk_team_first(team, finders);
        if (team.lane == finder)
            solver->own.suspects[at] = word & (word - 1);
        sk_team_sync(team);
        return sk_team_take_word(team, 32 * at + sk_lowest_bit(word | 1u << 31), finder);
    }
    return SK_NOBODY;
}

/* A resource's live user with the greatest proportion, but for one; or SK_NOBODY. The bid's cost is
 * minus the proportion's bits. */
SK_INLINE sk_bid sk_best_user(const sk_solver *solver, uint32_t resource, uint32_t but) {
    const sk_lists users = solver->cover->users;
    sk_bid best = {0, SK_NOBODY};
    SK_TEAM_FOR (i, solver->team, sk_list_length(users, resource)) {
        const uint32_t user = users.items[users.first[resource] + i];
        const float proportion = solver->own.proportions[user];
        if (proportion > 0 && user != but)
            best = sk_better_bid(best, -(int64_t)sk_float_bits(proportion), user);
    }
    return sk_team_best(solver->team, best);
}

SK_INLINE void sk_clear_suspects(const sk_solver *solver) {
    sk_team_sync(solver->team);
    SK_TEAM_FOR (i, solver->team, SK_SET_WORDS(solver->cover->resources))
        solver->own.suspects[i] = 0;
    sk_team_sync(solver->team);
}

/* Gives a required resource that is left with no user, or SK_NOBODY. It leaves no suspects. */
SK_INLINE uint32_t sk_propagate(const sk_solver *solver) {
    sk_team_sync(solver->team);
    for (uint32_t resource = 0; (resource = sk_take_suspect(solver, resource / 32)) != SK_NOBODY;) {
        const uint32_t count = solver->own.counts[resource];
        if (count == 0) {
            sk_clear_suspects(solver);
            return resource;
        }
        if (count == 1 && solver->forces)
            sk_fix(solver, sk_best_user(solver, resource, SK_NOBODY).number, SK_FORCED);
    }
    return SK_NOBODY;
}

/* Goes back to a lesser depth. Species return with the proportions that they left with. Gives the
 * one that was committed to at the next depth. */
SK_INLINE uint32_t sk_back_out(sk_solver *solver, uint32_t depth) {
    const sk_habitat *own = &solver->own;
    const sk_cover *cover = solver->cover;
    sk_bid committed = {0, SK_NOBODY};
    sk_team_sync(solver->team);
    SK_TEAM_FOR (species, solver->team, cover->species) {
        const uint32_t mark = own->marks[species];
        if (mark / 4 <= depth)
            continue;
        committed.number = mark == 4 * (depth + 1) + SK_COMMITTED ? species : committed.number;
        own->marks[species] = SK_LIVE;
        own->proportions[species] = -own->proportions[species];
        own->growth[species] = 0;
        SK_EACH_LISTED (need, cover->needs, species) {
            if (!sk_is_fixed(mark) && *need >= cover->required)
                break;
            sk_team_add(solver->team, &own->counts[*need], sk_is_fixed(mark) ? -SK_COVERED : 1);
        }
    }
    sk_team_sync(solver->team);
    solver->depth = depth;
    return sk_team_best(solver->team, committed).number;
}

#endif
