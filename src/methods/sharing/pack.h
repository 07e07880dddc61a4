/* A deme's turn of search for a packing. That meets no contradiction: it commits until no species
 * is live, and then backs out of a part of its best solution, or of all. */
#ifndef SK_METHODS_SHARING_PACK_H
#define SK_METHODS_SHARING_PACK_H

#include "methods/sharing/search.h"

/* The live species with the greatest proportion. It wins clearly with twice its rivals' share. */
SK_INLINE sk_choice sk_choose_to_pack(const sk_solver *solver, bool guided, sk_random random) {
    sk_choice choice = {SK_NOBODY, true};
    if (!guided) {
        choice.species = sk_any_live(solver, NULL, solver->cover->species, random);
        return choice;
    }
    sk_bid best = {0, SK_NOBODY};
    SK_UNROLLED_BY(8)
    SK_TEAM_FOR (species, solver->team, solver->cover->species) {
        const float proportion = solver->state.proportions[species];
        if (proportion > 0)
            best = sk_better_bid(best, -(int64_t)sk_float_bits(proportion), species);
    }
    best = sk_team_best(solver->team, best);
    choice.species = best.number;
    choice.is_clear = 3 * sk_bits_float((uint32_t)-best.cost) >= 2;
    return choice;
}

SK_INLINE uint32_t sk_any_listed(sk_lists lists, uint32_t list, sk_random *random) {
    return lists.items[lists.first[list] + sk_random_below(random, sk_list_length(lists, list))];
}

/* Makes suspects of the resources along a random walk from rival to rival, of 2 to 128 steps. */
SK_INLINE void sk_random_walk(const sk_solver *solver, sk_random *random) {
    const sk_cover *cover = solver->cover;
    const uint32_t length = 2u << sk_random_below(random, 7);
    uint32_t species = sk_random_below(random, cover->species);
    for (uint32_t step = 0; step < length; step++) {
        const uint32_t *needs = cover->needs.items + cover->needs.first[species];
        SK_TEAM_FOR (i, solver->team, sk_list_length(cover->needs, species))
            sk_team_set(solver->team, &solver->state.suspects[needs[i] / 32], 1u << needs[i] % 32);
        const uint32_t resource = sk_any_listed(cover->needs, species, random);
        species = sk_any_listed(cover->users, resource, random);
    }
    sk_team_sync(solver->team);
}

/* Fixes the best solution's species that need no suspect. */
SK_INLINE void sk_keep_the_rest(const sk_solver *solver) {
    const sk_lists needs = solver->cover->needs;
    for (uint32_t word = 0; word < SK_SET_WORDS(solver->cover->species); word++)
        for (uint32_t bits = solver->state.best_set[word]; bits; bits &= bits - 1) {
            const uint32_t species = 32 * word + sk_lowest_bit(bits);
            bool is_hit = false;
            SK_TEAM_FOR (i, solver->team, sk_list_length(needs, species))
                is_hit |= sk_bit_of(solver->state.suspects, needs.items[needs.first[species] + i]);
            if (!sk_team_vote(solver->team, is_hit))
                sk_fix(solver, species, SK_FORCED);
        }
}

/* With random proportions. One time in four, nothing of the best solution is kept. */
SK_INLINE void sk_repack(const sk_rfs *args, uint32_t item, sk_solver *solver) {
    const sk_sharing_state *state = &solver->state;
    sk_back_out(solver, 0);
    SK_TEAM_FOR (species, solver->team, solver->cover->species)
        state->proportions[species] =
            sk_first_proportion(solver->cover, SK_START_RANDOM, species,
                                sk_rfs_random(args, item, species, SK_DRAW_BREED));
    sk_random random = sk_rfs_random(args, item, 0, SK_DRAW_VICTIM);
    if (!args->rules.backtrack || sk_random_below(&random, 4) == 0)
        return;
    solver->depth = 1;
    sk_random_walk(solver, &random);
    sk_keep_the_rest(solver);
    sk_clear_suspects(solver);
}

/* Commits to a 32nd of the species that there seems to be room for, and more while they are clear.
 */
SK_INLINE void sk_search_packing(const sk_rfs *args, uint32_t item, sk_solver *solver,
                                 sk_sharing_counters *counters) {
    const int64_t least = 1 + counters->best_size * counters->live / args->cover.species / 32;
    for (uint32_t step = 0; step < args->rules.steps; step++) {
        const sk_choice choice = sk_choose_to_pack(solver, args->rules.guided,
                                                   sk_rfs_random(args, item, step, SK_DRAW_SEARCH));
        if (choice.species == SK_NOBODY && step == 0) {
            counters->restarts++;
            sk_repack(args, item, solver);
        }
        if (choice.species == SK_NOBODY || (step >= least && !choice.is_clear))
            return;
        counters->steps++;
        solver->depth++;
        sk_fix(solver, choice.species, SK_COMMITTED);
    }
}

/* A deme, of either kind of cover. */
SK_INLINE void sk_rfs_search_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    sk_sharing_counters counters = *state.counters;
    sk_solver solver = {&args->cover, state, team, (uint32_t)counters.depth, args->rules.propagate};
    if (args->cover.required == 0 && args->cover.species > 0)
        sk_search_packing(args, item, &solver, &counters);
    else if (counters.best > 0)
        sk_search_cover(args, item, &solver, &counters);
    counters.depth = solver.depth;
    sk_team_sync(team);
    if (team.lane == 0)
        *state.counters = counters;
}

#endif
