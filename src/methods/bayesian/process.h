/* A Gaussian process over a deme's archive. Its kernel is rational quadratic, in a distance to
 * which each gene adds its weight times the square of its difference. Two choices differ by 0 or 1.
 */
#ifndef SK_METHODS_BAYESIAN_PROCESS_H
#define SK_METHODS_BAYESIAN_PROCESS_H

#include "methods/bayesian/state.h"
#include "operators/matrix.h"

typedef struct {
    double mean, variance; /* far from all points */
} sk_process_fit;

SK_INLINE double sk_gene_distance(const sk_bayesian_deme *deme, uint32_t gene, double a, double b) {
    const double step = a - b;
    return deme->weights[gene] *
           (deme->domains[gene].kind == SK_CATEGORICAL ? a != b : step * step);
}

/* The correlation of two points is the square of this. */
SK_INLINE double sk_closeness(const sk_bayesian_deme *deme, const double *a, const double *b) {
    double distance = 0;
    for (uint32_t i = 0; i < deme->genes; i++)
        distance += sk_gene_distance(deme, i, a[i], b[i]);
    return 1 / (1 + distance);
}

/* What is modelled is the logarithm of the excess over the best, plus a share of the usual excess,
 * so that a few huge values cannot hide the differences among good ones. Infeasible points follow
 * in their order. A failure may be a mishap, and so counts only as poor. */
SK_INLINE void sk_process_set_values(const sk_bayesian_deme *deme) {
    const uint32_t count = *deme->count;
    uint32_t feasible = 0, answered = 0;
    for (uint32_t place = 0; place < count; place++) {
        const sk_score score = deme->scores[place];
        feasible += score.fitness < HUGE_VAL;
        answered += score.fitness < HUGE_VAL || (score.violation > 0 && score.violation < HUGE_VAL);
    }
    const double least = deme->scores[deme->order[0]].fitness / 2; /* halves cannot overflow */
    double usual = 0, value = 0;
    for (uint32_t rank = feasible * 3 / 4; usual == 0 && rank < feasible; rank++)
        usual = deme->scores[deme->order[rank]].fitness / 2 - least;
    for (uint32_t rank = 0; rank < count; rank++) {
        const double excess = deme->scores[deme->order[rank]].fitness / 2 - least;
        if (rank < feasible)
            value = usual > 0 ? sk_precise_apply(SK_LOG, 1 + SK_MIN(excess / usual, 1e6), 0) : 0;
        else if (rank < answered)
            value += 1.0 / count;
        else
            value = rank == 0 ? 0 : deme->values[deme->order[answered * 3 / 4]];
        deme->values[deme->order[rank]] = value;
    }
}

/* Under the prior, two random points are about as far apart whatever the genes are. */
SK_INLINE void sk_process_set_weights(const sk_bayesian_deme *deme) {
    const uint32_t n = deme->genes;
    for (uint32_t i = 0; i < n; i++) {
        const sk_domain domain = deme->domains[i];
        const double width = domain.high - domain.low,
                     spread = domain.kind == SK_CATEGORICAL ? 1 : width * width / 6;
        deme->weights[i] = sk_precise_apply(SK_EXP, deme->logarithms[i], 0) / (2 * n * spread);
    }
    deme->weights[n] = 1e-10 + 1e-4 * sk_precise_apply(SK_EXP, deme->logarithms[n], 0);
}

/* Leaves the `order`, the `factor` of the points' correlations, and the `coefficients` that turn a
 * point's correlations with them into its expected value. */
SK_INLINE sk_process_fit sk_process_fit_to(const sk_bayesian_deme *deme) {
    const uint32_t count = *deme->count;
    sk_bayesian_sort(deme);
    sk_process_set_values(deme);
    sk_process_set_weights(deme);
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            const double closeness =
                sk_closeness(deme, sk_bayesian_point(deme, a), sk_bayesian_point(deme, b));
            deme->factor[a * count + b] = closeness * closeness;
        }
        deme->factor[a * count + a] = 1 + deme->weights[deme->genes];
        deme->row[a] = 1;
        deme->coefficients[a] = deme->values[a];
    }
    sk_factorise(deme->factor, count, SK_ALONE);
    sk_solve_lower(deme->factor, count, deme->row);
    sk_solve_lower(deme->factor, count, deme->coefficients);
    sk_process_fit fit;
    fit.mean = sk_dot(deme->row, deme->coefficients, count) / sk_dot(deme->row, deme->row, count);
    for (uint32_t a = 0; a < count; a++)
        deme->coefficients[a] -= fit.mean * deme->row[a];
    fit.variance = 1e-20 + sk_dot(deme->coefficients, deme->coefficients, count) / count;
    sk_solve_upper(deme->factor, count, deme->coefficients);
    return fit;
}

/* The expected value at a point, less so many standard deviations. */
SK_INLINE double sk_process_bound(const sk_bayesian_deme *deme, sk_process_fit fit,
                                  const double *point, double deviations) {
    const uint32_t count = *deme->count;
    for (uint32_t a = 0; a < count; a++) {
        const double closeness = sk_closeness(deme, point, sk_bayesian_point(deme, a));
        deme->row[a] = closeness * closeness;
    }
    const double expected = fit.mean + sk_dot(deme->row, deme->coefficients, count);
    if (deviations == 0)
        return expected;
    sk_solve_lower(deme->factor, count, deme->row);
    const double unexplained = 1 - sk_dot(deme->row, deme->row, count);
    return expected - deviations * sqrt(fit.variance * SK_MAX(unexplained, 0.0));
}

/* Row a of `inverse` becomes column a of the factor's inverse, from its diagonal on. */
SK_INLINE void sk_process_invert(const sk_bayesian_deme *deme) {
    const uint32_t count = *deme->count;
    for (uint32_t a = 0; a < count; a++) {
        double *column = deme->inverse + (size_t)a * count;
        for (uint32_t b = a; b < count; b++) {
            const double *row = deme->factor + (size_t)b * count;
            column[b] = row[b] > 0 ? ((a == b) - sk_dot(row + a, column + a, b - a)) / row[b] : 0;
        }
    }
}

/* The slopes of minus the logarithm of the posterior, by the settings' logarithms. */
SK_INLINE void sk_process_set_slopes(const sk_bayesian_deme *deme, sk_process_fit fit) {
    const uint32_t count = *deme->count, n = deme->genes;
    sk_process_invert(deme);
    for (uint32_t i = 0; i <= n; i++)
        deme->slopes[i] = deme->logarithms[i] / (i < n ? 4 : 25);
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b <= a; b++) {
            const double *one = sk_bayesian_point(deme, a), *other = sk_bayesian_point(deme, b);
            const double pull = sk_dot(deme->inverse + (size_t)a * count + a,
                                       deme->inverse + (size_t)b * count + a, count - a) -
                                deme->coefficients[a] * deme->coefficients[b] / fit.variance,
                         closeness = sk_closeness(deme, one, other),
                         rate = 2 * pull * closeness * closeness * closeness;
            for (uint32_t i = 0; i < n; i++)
                deme->slopes[i] -= rate * sk_gene_distance(deme, i, one[i], other[i]);
            deme->slopes[n] += a == b ? pull * deme->weights[n] / 2 : 0;
        }
}

/* One step of Rprop towards the most probable settings, which drift as the archive changes. */
SK_INLINE void sk_process_learn(const sk_bayesian_deme *deme) {
    sk_process_set_slopes(deme, sk_process_fit_to(deme));
    for (uint32_t i = 0; i <= deme->genes; i++) {
        const double last = deme->steps[i], sign = deme->slopes[i] > 0 ? -1 : 1,
                     length = last == 0 ? 0.3 : fabs(last) * (sign * last > 0 ? 1.3 : 0.5);
        deme->steps[i] = sign * SK_MIN(SK_MAX(length, 0.05), 0.6);
        deme->logarithms[i] = SK_MIN(SK_MAX(deme->logarithms[i] + deme->steps[i], -14.0), 14.0);
    }
}

#endif
