/* A surrogate in the manner of Hansen's lq-CMA-ES: a polynomial that is fitted to a run's latest
 * evaluations. It says which samples to evaluate first, proposes its own minimum as a sample, and
 * scores the rest of a population if it ranks the latest evaluations well.
 *
 * Its terms are a constant, the coordinates, their squares and then their products, for as far as
 * there are points to fit them. It is fitted anew in each kernel that uses it. */
#ifndef SK_METHODS_CMAES_SURROGATE_H
#define SK_METHODS_CMAES_SURROGATE_H

#include "methods/cmaes/sample.h"

/* The place in the archive of the point that has so many after it. */
SK_INLINE uint32_t sk_surrogate_place(const sk_cmaes_deme *deme, uint32_t age) {
    return (deme->run.archive_head + deme->rules.places - 1 - age) % deme->rules.places;
}

/* A model with products works in whitened coordinates, where its equations are well conditioned.
 * One without them keeps the genes' axes, along which a function may be separable. */
SK_INLINE bool sk_surrogate_has_products(const sk_cmaes_deme *deme, uint32_t terms) {
    return terms > 2 * deme->rules.genes + 1;
}

/* For one lane: turns a point into the model's coordinates. */
SK_INLINE void sk_surrogate_transform(const sk_cmaes_deme *deme, uint32_t terms, double *point) {
    for (uint32_t i = 0; i < deme->rules.genes; i++)
        point[i] = deme->at.model_scales[i] > 0
                       ? (point[i] - deme->at.model_origin[i]) / deme->at.model_scales[i]
                       : 0;
    if (sk_surrogate_has_products(deme, terms))
        sk_cmaes_whiten(&deme->rules, deme->at.model_factor, point);
}

/* The model's value at a point in its coordinates. */
SK_INLINE double sk_surrogate_value(const sk_cmaes_deme *deme, uint32_t terms, const double *x) {
    const uint32_t n = deme->rules.genes;
    const double *linear = deme->at.coefficients + 1, *squares = linear + n;
    double value = deme->at.coefficients[0];
    for (uint32_t i = 0; i < n; i++) {
        double slope = linear[i];
        if (terms > n + 1)
            slope += squares[i] * x[i];
        if (sk_surrogate_has_products(deme, terms))
            slope += sk_dot(squares + n + i * (i - 1) / 2, x, i);
        value += slope * x[i];
    }
    return sk_canonical_fitness(value);
}

/* The model's coordinates are those of the distribution as it is now, and outlast an update. */
SK_INLINE void sk_surrogate_set_coordinates(const sk_cmaes_deme *deme, uint32_t terms) {
    const uint32_t n = deme->rules.genes;
    const bool has_products = sk_surrogate_has_products(deme, terms);
    SK_TEAM_FOR (i, deme->team, n) {
        deme->at.model_origin[i] = deme->at.mean[i];
        deme->at.model_scales[i] =
            deme->at.scales[i] * (has_products ? 1 : sk_cmaes_spread(deme, i));
    }
    SK_TEAM_FOR (i, deme->team, !has_products ? 0 : deme->rules.is_diagonal ? n : n * n)
        deme->at.model_factor[i] = deme->at.factor[i];
    sk_team_sync(deme->team);
}

/* Writes a point's terms and then its value, weighted, `stride` apart. */
SK_INLINE void sk_surrogate_equation(uint32_t n, uint32_t terms, const double *x, double value,
                                     double weight, double *out, size_t stride) {
    size_t term = 0;
    out[term++ * stride] = weight;
    for (uint32_t i = 0; i < n; i++)
        out[term++ * stride] = weight * x[i];
    for (uint32_t i = 0; i < n && term < terms; i++)
        out[term++ * stride] = weight * x[i] * x[i];
    for (uint32_t i = 1; term < terms; i++)
        for (uint32_t j = 0; j < i; j++)
            out[term++ * stride] = weight * x[i] * x[j];
    out[term * stride] = weight * value;
}

SK_INLINE uint32_t sk_surrogate_points_needed(uint32_t terms) { return terms + terms / 10 + 1; }

/* Fits the best three quarters of the feasible points, by least squares that favour the better.
 * Gives the number of terms, or 0 if there are too few points. It leaves the archive in
 * `model_points`. */
SK_INLINE uint32_t sk_surrogate_fit(const sk_cmaes_deme *deme) {
    const uint32_t n = deme->rules.genes, count = deme->run.archived;
    uint32_t feasible = 0;
    double least = HUGE_VAL;
    for (uint32_t k = 0; k < count; k++) {
        feasible += deme->at.archive_scores[k].fitness < HUGE_VAL;
        least = SK_MIN(least, deme->at.archive_scores[k].fitness);
    }
    const uint32_t terms = feasible >= sk_surrogate_points_needed(deme->rules.terms)
                               ? deme->rules.terms
                           : feasible >= sk_surrogate_points_needed(2 * n + 1) ? 2 * n + 1
                                                                               : n + 1;
    const uint32_t used = SK_MAX(sk_surrogate_points_needed(terms), feasible * 3 / 4);
    if (used > feasible)
        return 0;
    sk_surrogate_set_coordinates(deme, terms);
    SK_TEAM_FOR (k, deme->team, count)
        deme->at.keys[k] = deme->at.archive_scores[k];
    sk_cmaes_rank(deme, count, false);
    SK_TEAM_FOR (k, deme->team, count) {
        double *x = deme->at.model_points + (size_t)k * n;
        for (uint32_t i = 0; i < n; i++)
            x[i] = deme->at.archive_points[(size_t)k * n + i];
        sk_surrogate_transform(deme, terms, x);
        const uint32_t rank = deme->at.ranks[k];
        if (rank < used)
            sk_surrogate_equation(n, terms, x, deme->at.archive_scores[k].fitness - least,
                                  20 - 19.0 * rank / (used - 1), deme->at.design + rank, used);
    }
    sk_team_sync(deme->team);
    for (uint32_t i = 0; i <= terms; i++) {
        double *row =
            i < terms ? deme->at.normal_matrix + (size_t)i * terms : deme->at.coefficients;
        SK_TEAM_FOR (j, deme->team, SK_MIN(i + 1, terms))
            row[j] = sk_dot(deme->at.design + (size_t)i * used, deme->at.design + (size_t)j * used,
                            used);
    }
    sk_factorise(deme->at.normal_matrix, terms, deme->team);
    if (deme->team.lane == 0) {
        sk_solve_lower(deme->at.normal_matrix, terms, deme->at.coefficients);
        sk_solve_upper(deme->at.normal_matrix, terms, deme->at.coefficients);
    }
    sk_team_sync(deme->team);
    return terms;
}

/* Straight after a fit: whether Kendall's tau between the model and the latest evaluations is at
 * least 0.85. The model knows nothing of constraints, so infeasible points count against it. */
SK_INLINE bool sk_surrogate_is_trusted(const sk_cmaes_deme *deme, uint32_t terms) {
    const uint32_t wanted = SK_MIN(deme->run.evaluated * 6 / 5, deme->run.population * 3 / 4),
                   count = SK_MIN(SK_MAX(wanted, 15u), deme->run.archived);
    SK_TEAM_FOR (age, deme->team, count)
        deme->at.keys[age].fitness = sk_surrogate_value(
            deme, terms,
            deme->at.model_points + (size_t)sk_surrogate_place(deme, age) * deme->rules.genes);
    sk_team_sync(deme->team);
    int64_t agreement = 0;
    SK_TEAM_FOR (a, deme->team, count)
        for (uint32_t b = 0; b < a; b++) {
            const sk_score first = deme->at.archive_scores[sk_surrogate_place(deme, a)],
                           second = deme->at.archive_scores[sk_surrogate_place(deme, b)];
            const double one = deme->at.keys[a].fitness, other = deme->at.keys[b].fitness;
            const bool agrees = sk_is_better(first, second) == (one < other) &&
                                sk_is_better(second, first) == (other < one);
            agreement += agrees ? 1 : -1;
        }
    agreement = sk_team_total(deme->team, agreement);
    sk_team_sync(deme->team);
    return (double)agreement >= 0.85 * count * (count - 1) / 2;
}

/* For one lane: the model's value for a sample's genes. */
SK_INLINE double sk_surrogate_predict(const sk_cmaes_deme *deme, uint32_t terms, uint32_t sample) {
    double *x = deme->at.model_points + (size_t)sample * deme->rules.genes;
    for (uint32_t i = 0; i < deme->rules.genes; i++)
        x[i] = sk_cmaes_nearest(&deme->rules, i, sk_cmaes_coordinate(deme, sample, i));
    sk_surrogate_transform(deme, terms, x);
    return sk_surrogate_value(deme, terms, x);
}

/* Gives the whole population the model's scores, but for samples that have proved infeasible. */
SK_INLINE void sk_surrogate_score(const sk_cmaes_deme *deme, uint32_t terms) {
    SK_TEAM_FOR (turn, deme->team, deme->run.population) {
        const uint32_t sample = deme->at.queue[turn];
        if (turn >= deme->run.evaluated || deme->at.scores[sample].fitness < HUGE_VAL)
            deme->at.scores[sample] = sk_cmaes_score(sk_surrogate_predict(deme, terms, sample), 0);
    }
    sk_team_sync(deme->team);
}

/* Puts the samples that have not been evaluated in the model's order. */
SK_INLINE void sk_surrogate_sort_queue(const sk_cmaes_deme *deme, uint32_t terms) {
    const uint32_t count = deme->run.population - deme->run.evaluated;
    uint32_t *queue = deme->at.queue + deme->run.evaluated;
    SK_TEAM_FOR (k, deme->team, count)
        deme->at.keys[k] = sk_cmaes_score(sk_surrogate_predict(deme, terms, queue[k]), 0);
    sk_cmaes_rank(deme, count, false);
    SK_TEAM_FOR (k, deme->team, count)
        deme->at.keys[k].fitness = queue[k];
    sk_team_sync(deme->team);
    SK_TEAM_FOR (k, deme->team, count)
        queue[deme->at.ranks[k]] = (uint32_t)deme->at.keys[k].fitness;
    sk_team_sync(deme->team);
}

/* Writes the model's minimum in its own coordinates; or if it has none, a long step downhill. */
SK_INLINE void sk_surrogate_minimise(const sk_cmaes_deme *deme, uint32_t terms, double *x) {
    const uint32_t n = deme->rules.genes;
    const double *linear = deme->at.coefficients + 1, *squares = linear + n;
    double *hessian = deme->at.normal_matrix;
    bool is_convex = terms > n + 1;
    if (is_convex) {
        const bool has_products = sk_surrogate_has_products(deme, terms);
        SK_TEAM_FOR (i, deme->team, n) {
            for (uint32_t j = 0; j < i; j++)
                hessian[i * n + j] = has_products ? squares[n + i * (i - 1) / 2 + j] : 0;
            /* A gene that has not varied has no terms, and stays where it is. */
            hessian[i * n + i] = squares[i] == 0 && linear[i] == 0 ? 1 : 2 * squares[i];
        }
        is_convex = sk_factorise(hessian, n, deme->team);
    }
    if (deme->team.lane == 0) {
        const double scale = is_convex ? 1 : 2 * sqrt(n / sk_dot(linear, linear, n));
        for (uint32_t i = 0; i < n; i++)
            x[i] = -scale * linear[i];
        if (is_convex) {
            sk_solve_lower(hessian, n, x);
            sk_solve_upper(hessian, n, x);
        }
    }
    sk_team_sync(deme->team);
}

/* Writes the proposal, and says whether it is a point that the archive does not have. */
SK_INLINE bool sk_surrogate_propose(const sk_cmaes_deme *deme, uint32_t terms) {
    const uint32_t n = deme->rules.genes;
    double *x = deme->at.model_points;
    sk_surrogate_minimise(deme, terms, x);
    bool is_useless = false;
    SK_TEAM_FOR (i, deme->team, n) {
        const double step = sk_surrogate_has_products(deme, terms)
                                ? sk_cmaes_colour(&deme->rules, deme->at.model_factor, x, i)
                                : x[i];
        is_useless |= !(fabs(step) < HUGE_VAL);
        deme->at.proposal[i] = sk_cmaes_nearest(
            &deme->rules, i, deme->at.model_origin[i] + deme->at.model_scales[i] * step);
    }
    sk_team_sync(deme->team);
    SK_TEAM_FOR (k, deme->team, deme->run.archived) {
        uint32_t same = 0;
        while (same < n && deme->at.archive_points[(size_t)k * n + same] == deme->at.proposal[same])
            same++;
        is_useless |= same == n;
    }
    return !sk_team_vote(deme->team, is_useless);
}

#endif
