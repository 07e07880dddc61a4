/* Sampling a population, and the genes that a sample stands for. */
#ifndef SK_METHODS_CMAES_SAMPLE_H
#define SK_METHODS_CMAES_SAMPLE_H

#include "methods/cmaes/state.h"
#include "operators/matrix.h"

/* Whether only a gene's whole part counts. */
SK_INLINE bool sk_cmaes_is_integer(sk_domain domain) {
    return domain.kind == SK_ORDINAL || domain.kind == SK_CATEGORICAL;
}

/* The nearest value that a gene can have. That of an integer is in the middle of its interval. */
SK_INLINE double sk_cmaes_nearest(const sk_cmaes_rules *rules, uint32_t gene, double x) {
    const sk_domain domain = sk_domain_of(&rules->field, gene);
    x = x > domain.low ? SK_MIN(x, domain.high) : domain.low;
    if (sk_cmaes_is_integer(domain))
        x = SK_MIN(floor(x), domain.high - 1) + 0.5;
    return (rules->field.type == SK_F64 ? x : (double)(float)x) + 0.0;
}

/* A sample's coordinate, which may be out of bounds. */
SK_INLINE double sk_cmaes_coordinate(const sk_cmaes_deme *deme, uint32_t sample, uint32_t gene) {
    if (sample == 0 && deme->run.has_proposal)
        return deme->at.proposal[gene];
    return deme->at.mean[gene] +
           deme->at.scales[gene] * deme->at.steps[(size_t)sample * deme->rules.genes + gene];
}

/* The standard deviation of a gene's steps. */
SK_INLINE double sk_cmaes_spread(const sk_cmaes_deme *deme, uint32_t gene) {
    return sqrt(deme->at.covariance[sk_cmaes_diagonal(&deme->rules, gene)]);
}

/* For one lane: divides a step by a factor of the covariance. */
SK_INLINE void sk_cmaes_whiten(const sk_cmaes_rules *rules, const double *factor, double *step) {
    if (!rules->is_diagonal)
        sk_solve_lower(factor, rules->genes, step);
    for (uint32_t i = 0; rules->is_diagonal && i < rules->genes; i++)
        step[i] /= factor[i];
}

/* A coordinate of the factor times a vector. */
SK_INLINE double sk_cmaes_colour(const sk_cmaes_rules *rules, const double *factor,
                                 const double *normal, uint32_t gene) {
    return rules->is_diagonal ? factor[gene] * normal[gene]
                              : sk_dot(factor + (size_t)gene * rules->genes, normal, gene + 1);
}

/* Works out the factor and the scales, and says whether the covariance is positive definite.
 *
 * An integer has a margin: its deviation never falls below a set share of 1, so that some samples
 * still try its neighbours. The share is less with many genes, or no sample would be left alone. */
SK_INLINE bool sk_cmaes_prepare(const sk_cmaes_deme *deme) {
    const uint32_t n = deme->rules.genes;
    const double margin = 0.5 / sqrt(2 * sk_cmaes_log(n + 10.0));
    bool is_sound = true;
    SK_TEAM_FOR (i, deme->team, n) {
        const sk_domain domain = sk_domain_of(&deme->rules.field, i);
        const double spread = sk_cmaes_spread(deme, i),
                     scale = deme->run.sigma * (domain.high - domain.low);
        is_sound &= spread > 0 && spread < HUGE_VAL;
        deme->at.scales[i] = sk_cmaes_is_integer(domain) ? SK_MAX(scale, margin / spread) : scale;
        if (deme->rules.is_diagonal)
            deme->at.factor[i] = spread;
    }
    if (!deme->rules.is_diagonal) {
        SK_TEAM_FOR (i, deme->team, n * n)
            deme->at.factor[i] = deme->at.covariance[i];
        is_sound &= sk_factorise(deme->at.factor, n, deme->team);
    }
    sk_team_sync(deme->team);
    return !sk_team_vote(deme->team, !is_sound);
}

/* Fills in the normals, by Box and Muller's method, and the steps. */
SK_INLINE void sk_cmaes_sample(const sk_cmaes_deme *deme) {
    const uint32_t n = deme->rules.genes, pairs = SK_DIVIDE_UP(n, 2);
    SK_TEAM_FOR (i, deme->team, deme->run.population * pairs) {
        const uint32_t sample = i / pairs, pair = i % pairs;
        sk_random random = sk_random_for_gene(
            sk_random_at(deme->seed, deme->number, deme->run.sampled_in, sample, SK_DRAW_BREED),
            pair);
        const double radius = sqrt(-2 * sk_cmaes_log((sk_random_word(&random) + 0.5) * 0x1p-32));
        const double angle = sk_random_word(&random) * 0x1.921fb54442d18p-30;
        double *normal = deme->at.normals + (size_t)sample * n;
        for (uint32_t gene = 2 * pair; gene < SK_MIN(2 * pair + 2, n); gene++)
            normal[gene] = radius * sk_precise_apply(gene % 2 ? SK_SIN : SK_COS, angle, 0);
    }
    sk_team_sync(deme->team);
    if (deme->run.has_proposal && deme->team.lane == 0) {
        for (uint32_t i = 0; i < n; i++)
            deme->at.normals[i] =
                deme->at.scales[i] > 0
                    ? (deme->at.proposal[i] - deme->at.mean[i]) / deme->at.scales[i]
                    : 0;
        sk_cmaes_whiten(&deme->rules, deme->at.factor, deme->at.normals);
        /* However far away it is, it moves the distribution no more than a long draw does. */
        const double length = sqrt(sk_dot(deme->at.normals, deme->at.normals, n)),
                     longest = sqrt((double)n) + 2.0 * n / (n + 2);
        for (uint32_t i = 0; length > longest && i < n; i++)
            deme->at.normals[i] *= longest / length;
    }
    sk_team_sync(deme->team);
    SK_TEAM_FOR (i, deme->team, deme->run.population * n)
        deme->at.steps[i] =
            sk_cmaes_colour(&deme->rules, deme->at.factor, deme->at.normals + (i - i % n), i % n);
    sk_team_sync(deme->team);
}

#endif
