/* What a deme of CMA-ES holds.
 *
 * A deme makes one *run* after another, each from a new distribution. An *iteration* of a run
 * samples a population and updates the distribution from it. A generation evaluates only as many
 * samples as the deme has slots, so an iteration may take several generations.
 *
 * A team works on a deme. Each element of an array is worked out by one lane, and each scalar by
 * every lane for itself, so no sum depends on the number of lanes. A function that takes a team
 * returns with its writes visible to all of it. */
#ifndef SK_METHODS_CMAES_STATE_H
#define SK_METHODS_CMAES_STATE_H

#include "base/precise.h"
#include "operators/exchange.h"
#include "operators/ranking.h"

/* A deme's scalars. A result stores them as words of 64 bits, so there is no padding. */
typedef struct {
    double sigma;
    sk_score record;         /* the best that the deme has found or been given */
    sk_score run_best;       /* of this run */
    sk_score iteration_best; /* of this iteration */
    sk_score plateau;      /* the best of an earlier iteration, which later ones have stayed near */
    uint64_t spent[2];     /* the evaluations of large runs, and of small ones */
    uint32_t is_small;     /* this run */
    uint32_t doublings;    /* of the population, for the next large run */
    uint32_t population;   /* a multiple of the deme's size */
    uint32_t iterations;   /* that this run has finished */
    uint32_t idle, flat;   /* iterations since `run_best` and since `plateau` changed */
    uint32_t sampled_in;   /* the generation whose draws made the population */
    uint32_t evaluated;    /* of the population */
    uint32_t next_fit;     /* the surrogate is fitted again once so many are */
    uint32_t has_proposal; /* sample 0 is the surrogate's, and is not drawn */
    uint32_t archived;     /* points in the archive */
    uint32_t archive_head; /* the place of the next */
} sk_cmaes_run;

/* The arrays of a deme, with their lengths. There are n genes and at most `samples` samples. A
 * matrix has `entries`, which are n if it is diagonal. The surrogate has at most `terms` terms and
 * `places` points, and `modelled` is n if there is a surrogate. If there is a consensus run, a copy
 * of it has `copy` numbers, and a member has `pooled` samples. */
#define SK_CMAES_STATE(X)                                                                          \
    X(double, mean, n)                                                                             \
    X(double, covariance, entries) /* its lower triangle */                                        \
    X(double, sigma_path, n)                                                                       \
    X(double, covariance_path, n)                                                                  \
    X(double, record_point, n)                                                                     \
    X(double, proposal, modelled)                                                                  \
    X(uint32_t, queue, samples)  /* the samples, in the order of their evaluation */               \
    X(sk_score, scores, samples) /* by sample */                                                   \
    X(double, archive_points, places *n)                                                           \
    X(sk_score, archive_scores, places)                                                            \
    X(double, consensus, copy) /* see consensus.h */

/* These follow from the state, or last only for one kernel. */
#define SK_CMAES_WORK(X)                                                                           \
    X(double, factor, entries)     /* Cholesky's, of the covariance */                             \
    X(double, scales, n)           /* a sample is the mean plus these times its step */            \
    X(double, normals, samples *n) /* standard normal vectors */                                   \
    X(double, steps, samples *n)   /* the factor times those */                                    \
    X(double, weights, samples)                                                                    \
    X(sk_score, keys, samples + places)                                                            \
    X(uint32_t, ranks, samples + places)                                                           \
    X(double, model_origin, modelled)                                                              \
    X(double, model_scales, modelled)                                                              \
    X(double, model_factor, modelled ? entries : 0)                                                \
    X(double, model_points, (samples + places) * modelled)                                         \
    X(double, design, (terms + 1) * places)                                                        \
    X(double, normal_matrix, terms *terms)                                                         \
    X(double, coefficients, terms)                                                                 \
    X(double, member_factor, pooled ? entries : 0) /* a member's own run keeps the others */       \
    X(double, member_scales, pooled ? n : 0)                                                       \
    X(double, member_normals, pooled *n)                                                           \
    X(double, member_steps, pooled *n)                                                             \
    X(sk_score, member_scores, pooled)

#define SK_CMAES_ARRAYS(X) X(sk_cmaes_run, run, 1) SK_CMAES_STATE(X) SK_CMAES_WORK(X)
#define SK_CMAES_POINTER(type, name, length) type *name;
#define SK_CMAES_LENGTH(type, name, length) size_t name;

typedef struct {
    SK_CMAES_ARRAYS(SK_CMAES_POINTER)
} sk_cmaes_arrays;

typedef struct {
    uint32_t genes;
    bool is_diagonal, has_starts;
    uint32_t least_population, most_population;
    uint32_t places, terms;   /* 0 with no surrogate */
    double sigma;             /* at the start of a large run, as a share of each range */
    uint32_t consensus;       /* the numbers in a copy of the consensus run, or 0 */
    double consensus_rank_mu; /* its first learning rate for the covariance */
    sk_field field;
} sk_cmaes_rules;

/* What every kernel is given. */
typedef struct {
    uint32_t items;
    sk_ranking ranking;
    sk_exchange exchange;
    sk_cmaes_rules rules;
    sk_cmaes_arrays arrays; /* of all local demes, one after another */
    struct {
        SK_CMAES_ARRAYS(SK_CMAES_LENGTH)
    } lengths;
} sk_cmaes_args;

/* One lane's view of a deme, with its own copy of the scalars. */
typedef struct {
    sk_cmaes_rules rules;
    sk_cmaes_arrays at;
    sk_cmaes_run run;
    uint32_t number, size, generation;
    uint64_t seed;
    sk_team team;
} sk_cmaes_deme;

SK_INLINE sk_cmaes_arrays sk_cmaes_arrays_of(const sk_cmaes_args *args, uint32_t local) {
#define SK_CMAES_PART(type, name, length) args->arrays.name + local * args->lengths.name,
    const sk_cmaes_arrays own = {SK_CMAES_ARRAYS(SK_CMAES_PART)};
    return own;
}

SK_INLINE sk_cmaes_deme sk_cmaes_load(const sk_cmaes_args *args, uint32_t member, sk_team team) {
    const sk_batch *batch = &args->ranking.batch;
    const sk_cmaes_arrays own = sk_cmaes_arrays_of(args, batch->members[member].local);
    const sk_cmaes_deme deme = {
        args->rules,       own,         *own.run, batch->members[member].deme, batch->size,
        batch->generation, batch->seed, team};
    sk_team_sync(team);
    return deme;
}

SK_INLINE void sk_cmaes_store(const sk_cmaes_deme *deme) {
    if (deme->team.lane == 0)
        *deme->at.run = deme->run;
}

SK_INLINE sk_score sk_cmaes_score(double fitness, double violation) {
    const sk_score score = {fitness, violation};
    return score;
}

SK_INLINE double sk_cmaes_log(double x) { return sk_precise_apply(SK_LOG, x, 0); }
SK_INLINE double sk_cmaes_exp(double x) { return sk_precise_apply(SK_EXP, x, 0); }

/* A donation is a deme's record: its fitness, its violation and then its point. Any copy of the
 * consensus run follows. */
SK_INLINE double *sk_cmaes_donation(const sk_exchange *exchange, uint32_t source) {
    return (double *)(exchange->donations + source * exchange->bytes);
}

SK_INLINE uint32_t sk_cmaes_record_length(const sk_cmaes_rules *rules) { return 2 + rules->genes; }

/* The place of a gene's variance in a matrix. */
SK_INLINE size_t sk_cmaes_diagonal(const sk_cmaes_rules *rules, uint32_t gene) {
    return rules->is_diagonal ? gene : (size_t)gene * rules->genes + gene;
}

/* Gives each of the first `count` keys its rank, from 0. Equals share a rank, or else come in their
 * own order. */
SK_INLINE void sk_cmaes_rank(const sk_cmaes_deme *deme, uint32_t count, bool shares_ranks) {
    sk_team_sync(deme->team);
    SK_TEAM_FOR (i, deme->team, count) {
        const sk_score own = deme->at.keys[i];
        uint32_t rank = 0;
        for (uint32_t k = 0; k < count; k++)
            rank += k < i && !shares_ranks ? !sk_is_better(own, deme->at.keys[k])
                                           : sk_is_better(deme->at.keys[k], own);
        deme->at.ranks[i] = rank;
    }
    sk_team_sync(deme->team);
}

#endif
