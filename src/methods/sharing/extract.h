/* From proportions to a solution, and its fitness.
 *
 * As published, each species that leads its first resource (in Sudoku, its cell) is picked, clashes
 * and all. With k rounds, a species must lead all its resources; those that clash with the picks
 * are then blocked, and the next best have their chance. Fixed species are always picked. */
#ifndef SK_METHODS_SHARING_EXTRACT_H
#define SK_METHODS_SHARING_EXTRACT_H

#include "methods/sharing/share.h"

SK_INLINE bool sk_leads(const sk_rfs *args, const sk_sharing_state *state, uint32_t species) {
    const bool first_will_do = args->rules.k_best == 1 && args->cover.required;
    SK_EACH_LISTED (need, args->cover.needs, species)
        if (state->leaders[*need] != species || first_will_do)
            return state->leaders[*need] == species;
    return true;
}

/* The first claim to a required resource meets a constraint, and the second claim to any breaks
 * one. So the sum of the gains does not depend on who came first. */
SK_INLINE int32_t sk_claim_needs(const sk_cover *cover, const sk_sharing_state *state,
                                 uint32_t species) {
    if (cover->required == 0) {
        SK_EACH_LISTED (need, cover->needs, species)
            state->claims[*need] = 1;
        return 1;
    }
    int32_t gain = 0;
    SK_UNROLLED_BY(4)
    SK_EACH_LISTED (need, cover->needs, species) {
        const uint32_t earlier = sk_add_shared(&state->claims[*need], 1);
        gain += (earlier == 0 && *need < cover->required) - (earlier == 1);
    }
    return gain;
}

/* A run of species. */
SK_INLINE void sk_rfs_pick_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    const uint32_t run = item % args->runs;
    const bool first = args->round == 0;
    uint32_t picks = 0, live = 0;
    int64_t gain = 0;
    SK_RUN_FOR (species, team, args, item, args->cover.species) {
        const uint32_t mark = state.marks[species], bit = 1u << species % 32;
        live |= first && mark == SK_LIVE ? bit : 0;
        if (mark == SK_LIVE ? sk_leads(args, &state, species) : first && sk_is_fixed(mark)) {
            picks |= bit;
            gain += sk_claim_needs(&args->cover, &state, species);
        }
    }
    picks = sk_run_word(team, picks);
    live = sk_run_word(team, live);
    gain = sk_team_total(team, gain);
    if (team.lane > 0)
        return;
    state.picks[run] = picks | (first ? 0 : state.picks[run]);
    sk_extraction_sums *sums = &state.extraction_sums[run % SK_EXTRACTION_SUMS];
    if (picks) {
        sk_add_shared(&sums->gain, (uint32_t)gain);
        sk_add_shared(&sums->picked, sk_count_bits(picks));
    }
    if (live)
        sk_add_shared(&sums->live, sk_count_bits(live));
}

/* A run of species. */
SK_INLINE void sk_rfs_block_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    uint32_t blocked = 0;
    SK_RUN_FOR (species, team, args, item, args->cover.species) {
        if (state.marks[species] != SK_LIVE)
            continue;
        SK_EACH_LISTED (need, args->cover.needs, species)
            if (state.claims[*need]) {
                blocked |= 1u << species % 32;
                break;
            }
    }
    blocked = sk_run_word(team, blocked);
    if (team.lane == 0)
        state.blocked[item % args->runs] = blocked;
}

/* A run of resources. */
SK_INLINE void sk_rfs_lead_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    SK_RUN_FOR (resource, team, args, item, args->cover.resources) {
        const uint32_t leader = state.leaders[resource];
        if (leader != SK_NOBODY && sk_bit_of(state.blocked, leader))
            state.leaders[resource] =
                state.claims[resource]
                    ? SK_NOBODY
                    : sk_leader_of(&state, &args->cover, resource, state.blocked);
    }
}

/* A deme. A packing's best solution gives way to an equal, so that it drifts. */
SK_INLINE void sk_rfs_keep_best_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    int64_t gain = 0, picked = 0, live = 0;
    SK_TEAM_FOR (i, team, SK_EXTRACTION_SUMS) {
        sk_extraction_sums *sums = &state.extraction_sums[i];
        gain += (int32_t)sums->gain;
        picked += sums->picked;
        live += sums->live;
        sums->gain = sums->picked = sums->live = 0;
    }
    sk_sharing_counters counters = *state.counters;
    counters.latest = args->cover.required - sk_team_total(team, gain);
    counters.latest_size = sk_team_total(team, picked);
    counters.live = sk_team_total(team, live);
    if (counters.latest < counters.best ||
        (counters.latest == counters.best && !args->cover.required)) {
        sk_team_carry(team, state.best_set, state.picks, SK_SET_WORDS(args->cover.species));
        counters.best = counters.latest;
        counters.best_size = counters.latest_size;
    }
    sk_team_sync(team);
    if (team.lane == 0) {
        *state.counters = counters;
        sk_take_stats(args, item, &counters);
    }
}

#endif
