/* Fixing and excluding species, following what that forces, and taking it back.
 *
 * A team shares each list, but takes the forced species one at a time, in an order that depends
 * only on their numbers. So it meets the same contradiction on any engine. */
#ifndef SK_METHODS_SHARING_PROPAGATE_H
#define SK_METHODS_SHARING_PROPAGATE_H

#include "methods/sharing/state.h"

/* All of the team have the same. */
typedef struct {
    const sk_cover *cover;
    sk_sharing_state state;
    sk_team team;
    uint32_t depth;
    bool forces; /* a required resource's last user is fixed */
} sk_solver;

/* A lane may call this alone. It gives false if the species is set aside already, if only by
 * another lane at this moment. */
SK_INLINE bool sk_set_aside(const sk_solver *solver, uint32_t species, uint32_t kind) {
    const float proportion = solver->state.proportions[species];
    if (proportion < 0 ||
        !sk_team_seize(solver->team, &solver->state.marks[species], 4 * solver->depth + kind))
        return false;
    solver->state.proportions[species] = -proportion;
    return true;
}

/* The same for this. A GPU waits for four counts at once. */
SK_INLINE void sk_exclude(const sk_solver *solver, uint32_t species) {
    const sk_cover *cover = solver->cover;
    if (!sk_set_aside(solver, species, SK_EXCLUDED) || cover->required == 0)
        return;
    const uint32_t end = cover->needs.first[species + 1];
    for (uint32_t first = cover->needs.first[species]; first < end; first += 4) {
        uint32_t needs[4], counts[4];
        SK_EACH_OF_QUAD (i)
            needs[i] = first + i < end ? cover->needs.items[first + i] : SK_NOBODY;
        SK_EACH_OF_QUAD (i)
            counts[i] = needs[i] < cover->required
                            ? sk_team_fetch_add(solver->team, &solver->state.counts[needs[i]], -1u)
                            : SK_COVERED;
        SK_EACH_OF_QUAD (i)
            if (counts[i] <= 2)
                sk_team_set(solver->team, &solver->state.suspects[needs[i] / 32],
                            1u << needs[i] % 32);
    }
}

/* Fixes a live species, and excludes its rivals. A warp takes four of its needs at once. */
SK_INLINE void sk_fix(const sk_solver *solver, uint32_t species, uint32_t kind) {
    const sk_team team = solver->team;
    const sk_lists users = solver->cover->users;
    const uint32_t *needs = solver->cover->needs.items + solver->cover->needs.first[species];
    const uint32_t count = sk_list_length(solver->cover->needs, species);
    const uint32_t groups = SK_MIN(team.lanes, 4), group_lanes = team.lanes / groups;
    sk_team_sync(team);
    if (team.lane == 0)
        sk_set_aside(solver, species, kind);
    SK_TEAM_FOR (i, team, count)
        sk_team_add(team, &solver->state.counts[needs[i]], SK_COVERED);
    sk_team_sync(team);
    for (uint32_t i = team.lane / group_lanes; i < count; i += groups) {
        const uint32_t end = users.first[needs[i] + 1];
        for (uint32_t at = users.first[needs[i]] + team.lane % group_lanes; at < end;
             at += group_lanes)
            sk_exclude(solver, users.items[at]);
    }
    sk_team_sync(team);
}

/* Takes the first suspect from a word on, and then from the start, out of the set. */
SK_INLINE uint32_t sk_take_suspect(const sk_solver *solver, uint32_t from) {
    const sk_team team = solver->team;
    const uint32_t words = SK_SET_WORDS(solver->cover->required);
    SK_TEAM_ROUNDS (i, team, words) {
        const uint32_t at = from + i - (from + i < words ? 0 : words);
        const uint32_t word = i < words ? solver->state.suspects[at] : 0;
        const uint32_t finders = sk_team_vote(team, word != 0);
        if (!finders)
            continue;
        const uint32_t finder = sk_team_first(team, finders);
        if (team.lane == finder)
            solver->state.suspects[at] = word & (word - 1);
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
        const float proportion = solver->state.proportions[user];
        if (proportion > 0 && user != but)
            best = sk_better_bid(best, -(int64_t)sk_float_bits(proportion), user);
    }
    return sk_team_best(solver->team, best);
}

SK_INLINE void sk_clear_suspects(const sk_solver *solver) {
    sk_team_sync(solver->team);
    SK_TEAM_FOR (i, solver->team, SK_SET_WORDS(solver->cover->resources))
        solver->state.suspects[i] = 0;
    sk_team_sync(solver->team);
}

/* Gives a required resource that is left with no user, or SK_NOBODY. It leaves no suspects. */
SK_INLINE uint32_t sk_propagate(const sk_solver *solver) {
    sk_team_sync(solver->team);
    for (uint32_t resource = 0; (resource = sk_take_suspect(solver, resource / 32)) != SK_NOBODY;) {
        const uint32_t count = solver->state.counts[resource];
        if (count == 0) {
            sk_clear_suspects(solver);
            return resource;
        }
        if (count == 1 && solver->forces)
            sk_fix(solver, sk_best_user(solver, resource, SK_NOBODY).number, SK_FORCED);
    }
    return SK_NOBODY;
}

/* A lane may call this alone. The species returns with the proportion that it left with. */
SK_INLINE void sk_revive(const sk_solver *solver, uint32_t species, uint32_t mark) {
    const sk_sharing_state *state = &solver->state;
    state->marks[species] = SK_LIVE;
    state->proportions[species] = -state->proportions[species];
    state->growth[species] = 0;
    SK_EACH_LISTED (need, solver->cover->needs, species) {
        if (!sk_is_fixed(mark) && *need >= solver->cover->required)
            break;
        sk_team_add(solver->team, &state->counts[*need], sk_is_fixed(mark) ? -SK_COVERED : 1);
    }
}

/* Goes back to a lesser depth, and gives the species that was committed to at the next. A lane
 * looks at 32 marks at a time, so that a GPU waits for them once. */
SK_INLINE uint32_t sk_back_out(sk_solver *solver, uint32_t depth) {
    const sk_team team = solver->team;
    const uint32_t *marks = solver->state.marks, count = solver->cover->species;
    sk_bid committed = {0, SK_NOBODY};
    sk_team_sync(team);
    for (uint32_t first = team.lane; first < count; first += 32 * team.lanes) {
        uint32_t deeper = 0;
        SK_UNROLLED for (uint32_t i = 0; i < 32; i++) {
            deeper |= (uint32_t)(marks[SK_MIN(first + i * team.lanes, count)] / 4 > depth) << i;
        }
        for (; deeper; deeper &= deeper - 1) {
            const uint32_t species = first + sk_lowest_bit(deeper) * team.lanes,
                           mark = marks[species];
            committed.number = mark == 4 * (depth + 1) + SK_COMMITTED ? species : committed.number;
            sk_revive(solver, species, mark);
        }
    }
    sk_team_sync(team);
    solver->depth = depth;
    return sk_team_best(team, committed).number;
}

#endif
