/* A deme's turn of search for an exact cover. It is complete: given time, it finds a solution or
 * proves that there is none. */
#ifndef SK_METHODS_SHARING_SEARCH_H
#define SK_METHODS_SHARING_SEARCH_H

#include "methods/sharing/propagate.h"

enum { SK_PATIENCE = 128, SK_WEIGHT_STEP = 64 };

/* A species to commit to, or SK_NOBODY; and whether it wins clearly. */
typedef struct {
    uint32_t species;
    bool is_clear;
} sk_choice;

/* Term `n`, from 0, of Luby's sequence: 1, 1, 2, 1, 1, 2, 4, ... */
SK_INLINE int64_t sk_luby(int64_t n) {
    uint32_t place = (uint32_t)(n % INT32_MAX) + 1;
    while (place & (place + 1))
        place -= (1u << sk_highest_bit(place)) - 1;
    return place / 2 + 1;
}

/* The open resource with the fewest users for the trouble that it has given. */
SK_INLINE uint32_t sk_tightest_resource(const sk_solver *solver) {
    sk_bid best = {INT64_MAX, SK_NOBODY};
    SK_UNROLLED_BY(8)
    SK_TEAM_FOR (resource, solver->team, solver->cover->required) {
        const uint32_t count = solver->state.counts[resource],
                       weight = solver->state.weights[resource];
        if (count < SK_COVERED)
            best = sk_better_bid(best, sk_float_bits((float)count / (float)weight), resource);
    }
    return sk_team_best(solver->team, best).number;
}

/* Of the live species that a list names, or of all the first `count` if it is NULL. */
SK_INLINE uint32_t sk_any_live(const sk_solver *solver, const uint32_t *list, uint32_t count,
                               sk_random random) {
    sk_bid best = {INT64_MAX, SK_NOBODY};
    SK_TEAM_FOR (i, solver->team, count) {
        const uint32_t species = list ? list[i] : i;
        sk_random lot = sk_random_for_gene(random, species);
        if (solver->state.marks[species] == SK_LIVE)
            best = sk_better_bid(best, sk_random_word(&lot), species);
    }
    return sk_team_best(solver->team, best).number;
}

/* A clear winner has twice the proportion of the next. With no guide there is none to wait for. */
SK_INLINE sk_choice sk_choose_to_cover(const sk_solver *solver, bool guided, sk_random random) {
    const sk_lists users = solver->cover->users;
    const uint32_t resource = sk_tightest_resource(solver);
    sk_choice choice = {SK_NOBODY, true};
    if (resource == SK_NOBODY)
        return choice;
    if (!guided) {
        choice.species = sk_any_live(solver, users.items + users.first[resource],
                                     sk_list_length(users, resource), random);
        return choice;
    }
    const sk_bid first = sk_best_user(solver, resource, SK_NOBODY);
    const sk_bid second = sk_best_user(solver, resource, first.number);
    choice.species = first.number;
    choice.is_clear =
        sk_bits_float((uint32_t)-first.cost) >= 2 * sk_bits_float((uint32_t)-second.cost);
    return choice;
}

/* Takes back every commitment, and excludes what neighbours have excluded. */
SK_INLINE void sk_restart(sk_solver *solver, sk_sharing_counters *counters) {
    const sk_sharing_state *state = &solver->state;
    sk_back_out(solver, 0);
    counters->restarts++;
    counters->patience = SK_PATIENCE * sk_luby(counters->restarts);
    bool clashes = false;
    SK_TEAM_FOR (species, solver->team, solver->cover->species) {
        const bool is_excluded = sk_bit_of(state->excluded, species);
        clashes |= is_excluded && sk_is_fixed(state->marks[species]);
        if (is_excluded)
            sk_exclude(solver, species);
    }
    const bool fails = sk_propagate(solver) != SK_NOBODY;
    counters->refuted = sk_team_vote(solver->team, clashes) || fails;
}

/* Propagates, and backs out of commitments until no contradiction is left. One that fails with none
 * before it is excluded. */
SK_INLINE void sk_resolve(sk_solver *solver, bool backtracks, sk_sharing_counters *counters) {
    const sk_sharing_state *state = &solver->state;
    for (uint32_t empty; (empty = sk_propagate(solver)) != SK_NOBODY;) {
        counters->contradictions++;
        counters->patience = backtracks ? counters->patience - 1 : 0;
        if (solver->team.lane == 0)
            state->weights[empty] = SK_MIN(state->weights[empty] + SK_WEIGHT_STEP, 1u << 31);
        counters->refuted = solver->depth == 0;
        if (counters->refuted || !backtracks)
            return;
        const uint32_t failed = sk_back_out(solver, solver->depth - 1);
        if (solver->team.lane == 0) {
            sk_exclude(solver, failed);
            state->excluded[failed / 32] |= (uint32_t)(solver->depth == 0) << failed % 32;
        }
    }
}

/* Makes some commitments, and more while their winners are clear. Waiting for the proportions saves
 * steps but takes time, so demes differ in how many they make regardless. */
SK_INLINE void sk_search_cover(const sk_rfs *args, uint32_t item, sk_solver *solver,
                               sk_sharing_counters *counters) {
    const uint32_t least = SK_MAX(args->rules.steps >> 2 * (sk_member_of(args, item).deme % 4), 1);
    if (counters->steps == 0)
        counters->patience = SK_PATIENCE;
    for (uint32_t step = 0; step < args->rules.steps && !counters->refuted; step++) {
        const sk_choice choice = sk_choose_to_cover(
            solver, args->rules.guided, sk_rfs_random(args, item, step, SK_DRAW_SEARCH));
        if (choice.species == SK_NOBODY || (step >= least && !choice.is_clear))
            return;
        counters->steps++;
        solver->depth++;
        sk_fix(solver, choice.species, SK_COMMITTED);
        sk_resolve(solver, args->rules.backtrack, counters);
        if (counters->patience <= 0 && !counters->refuted)
            sk_restart(solver, counters);
    }
}

#endif
