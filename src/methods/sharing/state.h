/* A deme of fitness sharing, and what all its kernels are given. */
#ifndef SK_METHODS_SHARING_STATE_H
#define SK_METHODS_SHARING_STATE_H

#include "base/deme_stats.h"
#include "genomes/proportions/proportions.h"
#include "operators/exchange.h"

/* A species that is set aside has a mark: four times the depth of the search, plus one of these.
 * What is marked at depth 0 holds for every solution. */
enum { SK_LIVE, SK_EXCLUDED, SK_FORCED, SK_COMMITTED };

SK_INLINE bool sk_is_fixed(uint32_t mark) { return mark & 2; }

/* Added to a resource's count while a fixed species has it. */
#define SK_COVERED 0x80000000u
#define SK_NOBODY UINT32_MAX

/* The runs of an extraction add to this many sums, a line of the cache apart. */
enum { SK_EXTRACTION_SUMS = 32 };

typedef struct {
    uint32_t gain;   /* by how much the picks lower the fitness; it may wrap below 0 */
    uint32_t picked; /* species */
    uint32_t live;
    uint32_t unused[29];
} sk_extraction_sums;

/* It is stored as an array, so add to the end. */
typedef struct {
    int64_t best, best_size; /* the best solution's fitness, which is minimised, and its species */
    int64_t latest, latest_size, live; /* at the last extraction */
    int64_t depth, steps, contradictions, restarts;
    int64_t patience; /* the contradictions that are left before a restart */
    int64_t refuted;  /* 1 once it is proved that there is no solution */
    int64_t settled;  /* the species that were fixed before the first generation */
} sk_sharing_counters;

typedef struct {
    sk_sharing_counters *counters;
    /* For each species. A proportion is negative while its species is set aside. */
    float *proportions, *growth;
    uint32_t *marks;
    uint32_t *weights;             /* of each resource: how much trouble it has given */
    uint32_t *excluded, *best_set; /* sets of species; the first are in no solution */
    /* These follow from the state, for each resource. */
    float *totals;
    uint32_t *counts; /* of a required one, its users that are not excluded; see also SK_COVERED */
    /* These last only for a stage. */
    uint32_t *leaders, *claims; /* of each resource */
    uint32_t *suspects;         /* a set of resources */
    uint32_t *picks, *blocked;  /* sets of species */
    sk_extraction_sums *extraction_sums;
} sk_sharing_state;

typedef struct {
    sk_proportion_rules proportions;
    bool propagate, matching, commit, backtrack, guided;
    uint32_t settle; /* generations from one turn of search and extraction to the next */
    uint32_t steps;  /* at most, in a turn */
    uint32_t k_best;
} sk_rules;

/* What is known before the first generation. */
typedef struct {
    const uint32_t *marks;
    uint32_t fixed;
    bool refuted;
} sk_presolve;

typedef struct {
    uint32_t items;
    uint32_t runs; /* the items of a deme: 1, or one for each 32 of its species or resources */
    sk_batch batch;
    sk_cover cover;
    sk_rules rules;
    sk_presolve presolve;
    sk_sharing_state all; /* the first of the rank's demes; the others follow in each array */
    sk_deme_stats *stats;
    bool is_turn;
    uint32_t round; /* of an extraction, from 0 */
    sk_exchange exchange;
} sk_rfs;

/* An array of resources has one more, so that it is never empty; and so has one of species, whose
 * last mark stays 0. */
SK_INLINE sk_sharing_state sk_sharing_state_at(const sk_sharing_state *all, const sk_cover *cover,
                                               size_t local) {
    const size_t species = local * (cover->species + 1), resources = local * (cover->resources + 1);
    const size_t words = local * SK_SET_WORDS(cover->species);
    const sk_sharing_state state = {all->counters + local,
                                    all->proportions + species,
                                    all->growth + species,
                                    all->marks + species,
                                    all->weights + resources,
                                    all->excluded + words,
                                    all->best_set + words,
                                    all->totals + resources,
                                    all->counts + resources,
                                    all->leaders + resources,
                                    all->claims + resources,
                                    all->suspects + local * SK_SET_WORDS(cover->resources),
                                    all->picks + words,
                                    all->blocked + words,
                                    all->extraction_sums + local * SK_EXTRACTION_SUMS};
    return state;
}

SK_INLINE sk_member sk_member_of(const sk_rfs *args, uint32_t item) {
    return args->batch.members[item / args->runs];
}

SK_INLINE sk_sharing_state sk_sharing_state_of(const sk_rfs *args, uint32_t item) {
    return sk_sharing_state_at(&args->all, &args->cover, sk_member_of(args, item).local);
}

SK_INLINE sk_random sk_rfs_random(const sk_rfs *args, uint32_t item, uint32_t slot,
                                  sk_purpose purpose) {
    return sk_random_at(args->batch.seed, sk_member_of(args, item).deme, args->batch.generation,
                        slot, purpose);
}

/* Shares an item's 32 species or resources, of `count`, among the team. */
#define SK_RUN_FOR(i, team, args, item, count)                                                     \
    for (uint32_t i = (item) % (args)->runs * 32 + (team).lane,                                    \
                  i##_end = SK_MIN((i) - (team).lane + 32, count);                                 \
         (i) < i##_end; (i) += (team).lanes)

/* Joins the bits that the lanes have set in their own words. */
SK_INLINE uint32_t sk_run_word(sk_team team, uint32_t bits) {
    return SK_IN_WARP(team, sk_team_vote(team, bits != 0), bits);
}

#endif
