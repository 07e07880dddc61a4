/* The update of the distribution from a scored population: Hansen's, with negative weights for the
 * worse half, and with Akimoto and Hansen's learning rates, which suit a diagonal matrix too. The
 * path of the step size is whitened by the Cholesky factor, so no eigenvectors are needed. */
#ifndef SK_METHODS_CMAES_UPDATE_H
#define SK_METHODS_CMAES_UPDATE_H

#include "methods/cmaes/sample.h"

/* A sample out of bounds was scored at the nearest point within them. It loses places in the
 * ranking for the square of its distance from there, in standard deviations. */
SK_INLINE void sk_cmaes_rank_samples(const sk_cmaes_deme *deme) {
    const uint32_t n = deme->rules.genes, count = deme->run.population;
    SK_TEAM_FOR (k, deme->team, count)
        deme->at.keys[k] = deme->at.scores[k];
    sk_cmaes_rank(deme, count, true);
    SK_TEAM_FOR (k, deme->team, count) {
        double excess = 0;
        for (uint32_t i = 0; i < n; i++) {
            const sk_domain domain = sk_domain_of(&deme->rules.field, i);
            const double x = sk_cmaes_coordinate(deme, k, i),
                         beyond = SK_MAX(domain.low - x, x - domain.high);
            if (beyond > 0) {
                const double distance = beyond / (deme->at.scales[i] * sk_cmaes_spread(deme, i));
                excess += distance * distance;
            }
        }
        deme->at.keys[k] = sk_cmaes_score(deme->at.ranks[k] + excess * count / sqrt((double)n), 0);
    }
    sk_cmaes_rank(deme, count, false);
}

typedef struct {
    double mass; /* the effective number of selected samples */
    double sigma_path, covariance_path, rank_one, rank_mu;
    double damping;
    double negative; /* the sum of the negative weights, without its sign */
} sk_cmaes_rates;

/* Weighs the ranked samples, so that the positive weights add up to 1. */
SK_INLINE sk_cmaes_rates sk_cmaes_weigh(const sk_cmaes_deme *deme) {
    const uint32_t count = deme->run.population;
    double *weights = deme->at.weights;
    SK_TEAM_FOR (k, deme->team, count)
        weights[k] = sk_cmaes_log((count + 1) / (2.0 * (deme->at.ranks[k] + 1)));
    sk_team_sync(deme->team);
    double gain = 0, gain_squares = 0, loss = 0, loss_squares = 0;
    for (uint32_t k = 0; k < count; k++) {
        const double good = SK_MAX(weights[k], 0.0), bad = good - weights[k];
        gain += good;
        gain_squares += good * good;
        loss += bad;
        loss_squares += bad * bad;
    }
    const double n = deme->rules.genes, mass = gain * gain / gain_squares,
                 freedom = deme->rules.is_diagonal ? 1 : (n + 1) / 2, root = sqrt(n + 1);
    sk_cmaes_rates rates;
    rates.mass = mass;
    rates.sigma_path = (mass + 2) / (n + mass + 5);
    rates.damping = 1 + rates.sigma_path + 2 * SK_MAX(sqrt((mass - 1) / (n + 1)) - 1, 0.0);
    rates.rank_one = 1 / (2 * (freedom + 1) * root * sqrt(root) + mass / 2);
    rates.rank_mu = SK_MIN((mass + 1 / mass - 2 + count / (2.0 * count + 10)) * rates.rank_one,
                           1 - rates.rank_one);
    rates.covariance_path = sqrt(mass * rates.rank_one) / 2;
    /* The last of these limits keeps the covariance positive definite. */
    rates.negative = SK_MIN(
        1 + SK_MIN(rates.rank_one / rates.rank_mu, 2 * loss * loss / loss_squares / (mass + 2)),
        (1 - rates.rank_one - rates.rank_mu) / (n * rates.rank_mu));
    sk_team_sync(deme->team);
    SK_TEAM_FOR (k, deme->team, count)
        weights[k] *= weights[k] > 0 ? 1 / gain : rates.negative / loss;
    sk_team_sync(deme->team);
    return rates;
}

/* The weighted mean of one coordinate of the better half's vectors. */
SK_INLINE double sk_cmaes_recombine(const sk_cmaes_deme *deme, const double *vectors,
                                    uint32_t gene) {
    double sum = 0;
    for (uint32_t k = 0; k < deme->run.population; k++)
        sum += SK_MAX(deme->at.weights[k], 0.0) * vectors[(size_t)k * deme->rules.genes + gene];
    return sum;
}

/* Adapts the step size, and says whether it is still far too small. */
SK_INLINE bool sk_cmaes_adapt_sigma(sk_cmaes_deme *deme, const sk_cmaes_rates *rates) {
    const double n = deme->rules.genes, rate = rates->sigma_path;
    double *path = deme->at.sigma_path;
    SK_TEAM_FOR (i, deme->team, deme->rules.genes)
        path[i] = (1 - rate) * path[i] + sqrt(rate * (2 - rate) * rates->mass) *
                                             sk_cmaes_recombine(deme, deme->at.normals, i);
    sk_team_sync(deme->team);
    const double length = sqrt(sk_dot(path, path, deme->rules.genes)) /
                          (sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)));
    const double filled = 1 - sk_cmaes_exp(2.0 * deme->run.iterations * sk_cmaes_log(1 - rate));
    deme->run.sigma *= sk_cmaes_exp(SK_MIN(rate / rates->damping * (length - 1), 1.0));
    return length > (1.4 + 2 / (n + 1)) * sqrt(filled);
}

/* The mean of an integer stays between its first and last values, within reach of the margin. */
SK_INLINE double sk_cmaes_within_reach(const sk_cmaes_rules *rules, uint32_t gene, double mean) {
    const sk_domain domain = sk_domain_of(&rules->field, gene);
    return sk_cmaes_is_integer(domain) ? SK_MIN(SK_MAX(mean, domain.low + 0.5), domain.high - 0.5)
                                       : mean;
}

SK_INLINE void sk_cmaes_move_mean(const sk_cmaes_deme *deme, const sk_cmaes_rates *rates,
                                  bool holds_path) {
    const double rate = rates->covariance_path,
                 gain = holds_path ? 0 : sqrt(rate * (2 - rate) * rates->mass);
    SK_TEAM_FOR (i, deme->team, deme->rules.genes) {
        const double step = sk_cmaes_recombine(deme, deme->at.steps, i);
        deme->at.mean[i] =
            sk_cmaes_within_reach(&deme->rules, i, deme->at.mean[i] + deme->at.scales[i] * step);
        deme->at.covariance_path[i] = (1 - rate) * deme->at.covariance_path[i] + gain * step;
    }
    sk_team_sync(deme->team);
}

/* The weighted sum of the products of two coordinates of the steps. */
SK_INLINE double sk_cmaes_weighted_product(const sk_cmaes_deme *deme, uint32_t i, uint32_t j) {
    const size_t n = deme->rules.genes;
    double sum = 0;
    for (size_t k = 0; k < deme->run.population; k++)
        sum += deme->at.weights[k] * deme->at.steps[k * n + i] * deme->at.steps[k * n + j];
    return sum;
}

/* A bad step counts as if it had the usual length. A bad proposal was not drawn from the
 * distribution, and says nothing about it. */
SK_INLINE void sk_cmaes_adapt_covariance(const sk_cmaes_deme *deme, const sk_cmaes_rates *rates,
                                         bool holds_path) {
    const uint32_t n = deme->rules.genes, count = deme->run.population;
    const bool is_diagonal = deme->rules.is_diagonal;
    double *weights = deme->at.weights;
    SK_TEAM_FOR (k, deme->team, count) {
        const double *normal = deme->at.normals + (size_t)k * n;
        if (weights[k] < 0)
            weights[k] *= k == 0 && deme->run.has_proposal ? 0 : n / sk_dot(normal, normal, n);
    }
    sk_team_sync(deme->team);
    const double withheld = holds_path ? rates->covariance_path * (2 - rates->covariance_path) : 0,
                 kept =
                     1 - rates->rank_one * (1 - withheld) - rates->rank_mu * (1 - rates->negative);
    const double *path = deme->at.covariance_path;
    SK_TEAM_FOR (entry, deme->team, is_diagonal ? n : n * n) {
        const uint32_t i = is_diagonal ? entry : entry / n, j = entry % n;
        if (j > i)
            continue;
        const double sum = sk_cmaes_weighted_product(deme, i, j);
        deme->at.covariance[entry] = kept * deme->at.covariance[entry] +
                                     rates->rank_one * path[i] * path[j] + rates->rank_mu * sum;
    }
    sk_team_sync(deme->team);
}

SK_INLINE void sk_cmaes_update(sk_cmaes_deme *deme) {
    deme->run.iterations++;
    sk_cmaes_rank_samples(deme);
    const sk_cmaes_rates rates = sk_cmaes_weigh(deme);
    const bool holds_path = sk_cmaes_adapt_sigma(deme, &rates);
    sk_cmaes_move_mean(deme, &rates, holds_path);
    sk_cmaes_adapt_covariance(deme, &rates, holds_path);
}

#endif
