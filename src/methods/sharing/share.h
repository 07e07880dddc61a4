/* A generation of resource-defined fitness sharing. A species' niche count is the mean of its
 * resources' totals, so no pair of species is ever visited: there is a pass over the species, and
 * one over the resources. */
#ifndef SK_METHODS_SHARING_SHARE_H
#define SK_METHODS_SHARING_SHARE_H

#include "methods/sharing/state.h"

/* A loser stays at a floor, far from the denormals. A search needs it back sooner. */
SK_INLINE float sk_least_proportion(const sk_rules *rules) {
    return rules->commit ? 0x1p-20f : 0x1p-40f;
}

/* Of the positive values that a list names. Its members go to four sums in turn, which are then
 * added in pairs. */
SK_INLINE float sk_listed_sum(const float *values, sk_lists lists, uint32_t list) {
    const uint32_t *at = lists.items + lists.first[list],
                   *end = lists.items + lists.first[list + 1];
    float sums[4] = {0, 0, 0, 0};
    for (; end - at >= 4; at += 4)
        SK_EACH_OF_QUAD (i) {
            const float value = values[at[i]];
            sums[i] += SK_MAX(value, 0);
        }
    SK_UNROLLED for (uint32_t i = 0; i < 3; i++) {
        const float value = at + i < end ? values[at[i]] : 0;
        sums[i] += SK_MAX(value, 0);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* A run of species. */
SK_INLINE void sk_rfs_create_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    const uint32_t given = args->rules.proportions.start, deme = sk_member_of(args, item).deme;
    const uint32_t start =
        given == SK_START_MIXED ? SK_MIN(deme, (uint32_t)SK_START_RANDOM) : given;
    SK_RUN_FOR (species, team, args, item, args->cover.species) {
        const float first = sk_first_proportion(&args->cover, start, species,
                                                sk_rfs_random(args, item, species, SK_DRAW_CREATE));
        state.marks[species] = args->presolve.marks[species];
        state.proportions[species] = state.marks[species] ? -first : first;
        state.growth[species] = 0;
    }
    if (team.lane > 0)
        return;
    state.excluded[item % args->runs] = 0;
    if (item % args->runs > 0)
        return;
    memset(state.counters, 0, sizeof *state.counters);
    state.counters->best = INT64_MAX;
    state.counters->refuted = args->presolve.refuted;
    state.counters->settled = args->presolve.fixed;
}

/* A run of resources. Uneven weights have the demes commit to different species. */
SK_INLINE void sk_rfs_weigh_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    SK_RUN_FOR (resource, team, args, item, args->cover.resources) {
        sk_random random = sk_rfs_random(args, item, resource, SK_DRAW_TIE);
        state.weights[resource] = 256 + sk_random_below(&random, 64);
    }
}

/* A run of resources. */
SK_INLINE void sk_rfs_count_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    SK_RUN_FOR (resource, team, args, item, args->cover.resources) {
        uint32_t count = 0;
        SK_EACH_LISTED (user, args->cover.users, resource)
            count += (resource < args->cover.required && state.marks[*user] % 4 != SK_EXCLUDED) +
                     (sk_is_fixed(state.marks[*user]) ? SK_COVERED : 0);
        state.counts[resource] = count;
    }
}

/* A run of species. */
SK_INLINE void sk_rfs_grow_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    const float least = sk_least_proportion(&args->rules);
    const float momentum = sk_momentum_at(args->rules.proportions, args->batch.generation);
    SK_RUN_FOR (species, team, args, item, args->cover.species) {
        const float proportion = state.proportions[species];
        if (proportion < 0)
            continue;
        const float niche = sk_listed_sum(state.totals, args->cover.needs, species) /
                            (float)sk_list_length(args->cover.needs, species);
        state.proportions[species] =
            sk_next_proportion(proportion, niche, momentum, least, &state.growth[species]);
    }
}

/* The live user with the greatest proportion, or of equals the first. `blocked` may be NULL. */
SK_INLINE uint32_t sk_leader_of(const sk_sharing_state *state, const sk_cover *cover,
                                uint32_t resource, const uint32_t *blocked) {
    uint32_t leader = SK_NOBODY;
    float most = 0;
    SK_UNROLLED_BY(4)
    SK_EACH_LISTED (user, cover->users, resource) {
        const float proportion = state->proportions[*user];
        const bool leads = proportion > most && !(blocked && sk_bit_of(blocked, *user));
        leader = leads ? *user : leader;
        most = leads ? proportion : most;
    }
    return leader;
}

SK_INLINE void sk_take_stats(const sk_rfs *args, uint32_t item,
                             const sk_sharing_counters *counters) {
    const sk_deme_stats stats = {(double)counters->best,
                                 counters->refuted ? HUGE_VAL : (double)counters->latest,
                                 (double)counters->latest_size,
                                 (double)counters->live / SK_MAX(args->cover.species, 1),
                                 0,
                                 0,
                                 counters->refuted != 0};
    args->stats[item / args->runs] = stats;
}

/* A run of resources. In a turn it begins the extraction, which will take the statistics. */
SK_INLINE void sk_rfs_total_item(const sk_rfs *args, uint32_t item, sk_team team) {
    const sk_sharing_state state = sk_sharing_state_of(args, item);
    SK_RUN_FOR (resource, team, args, item, args->cover.resources) {
        const bool is_open = state.counts[resource] < SK_COVERED;
        state.totals[resource] =
            is_open ? sk_listed_sum(state.proportions, args->cover.users, resource) : 0;
        if (args->is_turn) {
            state.leaders[resource] =
                is_open ? sk_leader_of(&state, &args->cover, resource, NULL) : SK_NOBODY;
            state.claims[resource] = 0;
        }
    }
    if (!args->is_turn && args->stats && item % args->runs == 0 && team.lane == 0)
        sk_take_stats(args, item, state.counters);
}

#endif
