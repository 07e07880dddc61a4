/* The consensus run, in which many demes act as one large population.
 *
 * Every deme has a copy of one distribution. In each generation some demes, the *members*, sample
 * from their copy and move it along the natural gradient of their own ranks, while the rest go on
 * with their own runs. Then each deme averages its copy with its donors'. The steps are linear in
 * the samples, so the copies follow the mean step of all members, whose noise is that of their
 * pooled population. No deme does more work as the demes grow, and there is no collective.
 *
 * A member that sees the run end begins the next, and a later run displaces an earlier one wherever
 * it arrives. Each has half the learning rate of the last, which hides twice the noise, as doubling
 * the population would. */
#ifndef SK_METHODS_CMAES_CONSENSUS_H
#define SK_METHODS_CMAES_CONSENSUS_H

#include "methods/cmaes/restarts.h"
#include "methods/cmaes/update.h"

/* A copy is these numbers, and then the mean, the path and the covariance. */
enum {
    SK_CONSENSUS_RUN,      /* from 0 */
    SK_CONSENSUS_QUARTERS, /* of the demes, that are members: 1 to 3 */
    SK_CONSENSUS_AGE,      /* the run's generations, times its learning rate; averaged from here */
    SK_CONSENSUS_LOG_SIGMA,
    SK_CONSENSUS_SCALARS
};

/* The sum of a deme's digits in base 4 is different for any four donors of a de Bruijn graph, and
 * for four demes in a row. So members are spread evenly over both neighbourhoods and ranks. */
SK_INLINE bool sk_consensus_has_member(const sk_cmaes_deme *deme) {
    uint32_t digits = 0;
    for (uint32_t rest = deme->number; rest; rest /= 4)
        digits += rest;
    return deme->rules.consensus && deme->generation > 1 &&
           digits % 4 + deme->at.consensus[SK_CONSENSUS_QUARTERS] >= 4;
}

/* The deme with its copy in the place of its own run, for the functions that sample and rank. */
SK_INLINE sk_cmaes_deme sk_consensus_view(const sk_cmaes_deme *deme) {
    sk_cmaes_deme view = *deme;
    view.at.mean = deme->at.consensus + SK_CONSENSUS_SCALARS;
    view.at.sigma_path = view.at.mean + deme->rules.genes;
    view.at.covariance = view.at.sigma_path + deme->rules.genes;
    view.at.factor = deme->at.member_factor;
    view.at.scales = deme->at.member_scales;
    view.at.normals = deme->at.member_normals;
    view.at.steps = deme->at.member_steps;
    view.at.scores = deme->at.member_scores;
    view.run.sigma = sk_cmaes_exp(deme->at.consensus[SK_CONSENSUS_LOG_SIGMA]);
    view.run.population = deme->size;
    view.run.sampled_in = deme->generation;
    view.run.has_proposal = 0;
    return view;
}

/* The first run starts from the middle of the ranges, and the others from a random point, which is
 * the same whichever deme begins them. */
SK_INLINE void sk_consensus_begin(const sk_cmaes_deme *deme, uint32_t run, uint32_t quarters) {
    const sk_cmaes_deme view = sk_consensus_view(deme);
    sk_team_sync(deme->team);
    if (deme->team.lane == 0) {
        deme->at.consensus[SK_CONSENSUS_RUN] = run;
        deme->at.consensus[SK_CONSENSUS_QUARTERS] = quarters;
        deme->at.consensus[SK_CONSENSUS_AGE] = 0;
        deme->at.consensus[SK_CONSENSUS_LOG_SIGMA] = sk_cmaes_log(0.2);
    }
    SK_TEAM_FOR (i, deme->team, deme->rules.genes) {
        const sk_domain domain = sk_domain_of(&deme->rules.field, i);
        sk_random own =
            sk_random_for_gene(sk_random_at(deme->seed, 0, run, 1, SK_DRAW_STAGNATION), i);
        const double share = run ? 0.1 + 0.8 * (double)sk_random_unit(&own) : 0.5;
        view.at.mean[i] = domain.low + share * (domain.high - domain.low);
        view.at.sigma_path[i] = 0;
    }
    sk_cmaes_reset_covariance(&view);
}

/* The weights are linear in the rank and add up to 0, which has a third of the noise of the usual
 * ones. On a slope they move the mean by one standard deviation. */
SK_INLINE void sk_consensus_weigh(const sk_cmaes_deme *view) {
    const double count = view->size;
    sk_cmaes_rank_samples(view);
    SK_TEAM_FOR (k, view->team, view->size)
        view->at.weights[k] = 3.5 * (0.5 * (count - 1) - view->at.ranks[k]) / (count * count);
    sk_team_sync(view->team);
}

/* The weighted sum of one coordinate of the samples' vectors. */
SK_INLINE double sk_consensus_sum(const sk_cmaes_deme *view, const double *vectors, uint32_t gene) {
    double sum = 0;
    for (uint32_t k = 0; k < view->size; k++)
        sum += view->at.weights[k] * vectors[(size_t)k * view->rules.genes + gene];
    return sum;
}

/* The step size falls if shorter samples are better, and rises if the samples agree with the path
 * of earlier steps. Their noise is independent of the path's, so that product has no bias. */
SK_INLINE double sk_consensus_log_growth(const sk_cmaes_deme *view) {
    const uint32_t n = view->rules.genes;
    double growth = 0;
    for (uint32_t k = 0; k < view->size; k++) {
        const double *normal = view->at.normals + (size_t)k * n;
        growth += view->at.weights[k] * (0.25 * sk_dot(normal, normal, n) / n +
                                         0.5 * sk_dot(normal, view->at.sigma_path, n));
    }
    sk_team_sync(view->team);
    return growth;
}

/* No variance falls by over a half, so all stay positive. */
SK_INLINE void sk_consensus_adapt_covariance(const sk_cmaes_deme *view, double rate) {
    const uint32_t n = view->rules.genes;
    const bool is_diagonal = view->rules.is_diagonal;
    SK_TEAM_FOR (entry, view->team, is_diagonal ? n : n * n) {
        const uint32_t i = is_diagonal ? entry : entry / n, j = entry % n;
        if (j > i)
            continue;
        const double before = view->at.covariance[entry],
                     after = before + rate * sk_cmaes_weighted_product(view, i, j);
        view->at.covariance[entry] = i == j ? SK_MAX(after, before / 2) : after;
    }
    sk_team_sync(view->team);
}

SK_INLINE double sk_consensus_rate(const sk_cmaes_deme *deme) {
    return 1.0 / (1u << SK_MIN((uint32_t)deme->at.consensus[SK_CONSENSUS_RUN],
                               (uint32_t)SK_CMAES_DOUBLINGS));
}

/* A member steps further than the run should, to make up for the demes that are none. */
SK_INLINE void sk_consensus_step(const sk_cmaes_deme *view) {
    const double rate = sk_consensus_rate(view),
                 gain = rate * 4 / view->at.consensus[SK_CONSENSUS_QUARTERS];
    const double growth = sk_consensus_log_growth(view);
    if (view->team.lane == 0)
        view->at.consensus[SK_CONSENSUS_LOG_SIGMA] += gain * growth;
    SK_TEAM_FOR (i, view->team, view->rules.genes) {
        const double mean = view->at.mean[i] +
                            gain * view->at.scales[i] * sk_consensus_sum(view, view->at.steps, i);
        view->at.mean[i] = sk_cmaes_within_reach(&view->rules, i, mean);
        view->at.sigma_path[i] +=
            0.3 * gain * (sk_consensus_sum(view, view->at.normals, i) - view->at.sigma_path[i]);
    }
    sk_consensus_adapt_covariance(view, gain * view->rules.consensus_rank_mu);
}

/* Takes a member's scores, which have this best and worst. The run ends when it has converged, or
 * is too far behind the record to catch up, or has had ample time. The next has more members if
 * this one holds the record, and otherwise fewer. */
SK_INLINE void sk_consensus_tell(const sk_cmaes_deme *view, sk_score best, sk_score worst) {
    const double *copy = view->at.consensus;
    const uint32_t run = (uint32_t)copy[SK_CONSENSUS_RUN],
                   quarters = (uint32_t)copy[SK_CONSENSUS_QUARTERS];
    const bool is_finite = worst.fitness < HUGE_VAL;
    const double spread = is_finite ? worst.fitness - best.fitness : 0,
                 behind = is_finite ? best.fitness - view->run.record.fitness : 1,
                 rounding = 1e-12 * fabs(best.fitness);
    const bool has_ended = (is_finite && spread <= SK_MAX(rounding, 1e-2 * behind)) ||
                           copy[SK_CONSENSUS_AGE] > 200 + 50.0 * view->rules.genes;
    if (has_ended || sk_cmaes_has_degenerated(view)) {
        const bool leads = is_finite && behind <= 10 * SK_MAX(spread, rounding);
        sk_consensus_begin(view, run + 1,
                           leads ? SK_MIN(quarters + 1, 3u) : SK_MAX(quarters - 1, 1u));
        return;
    }
    sk_consensus_weigh(view);
    sk_consensus_step(view);
}

/* Whether a copy is of a later run. Two demes may begin one with different numbers of members. */
SK_INLINE double sk_consensus_precedence(const double *copy) {
    return 4 * copy[SK_CONSENSUS_RUN] + copy[SK_CONSENSUS_QUARTERS];
}

/* Averages the copies of the latest run, of the deme's own and those in `count` donations. */
SK_INLINE void sk_consensus_average(const sk_cmaes_deme *deme, const sk_exchange *exchange,
                                    const uint32_t *sources, uint32_t count) {
    double *own = deme->at.consensus;
    const double *latest = own;
    const uint32_t skipped = sk_cmaes_record_length(&deme->rules);
    double copies = 1;
    for (uint32_t k = 0; k < count; k++) {
        const double *copy = sk_cmaes_donation(exchange, sources[k]) + skipped;
        const double lead = sk_consensus_precedence(copy) - sk_consensus_precedence(latest);
        copies = lead > 0 ? 1 : copies + (lead == 0);
        latest = lead > 0 ? copy : latest;
    }
    const double precedence = sk_consensus_precedence(latest), rate = sk_consensus_rate(deme);
    sk_team_sync(deme->team);
    SK_TEAM_FOR (i, deme->team, deme->rules.consensus) {
        double sum = latest == own ? own[i] : 0;
        for (uint32_t k = 0; k < count; k++) {
            const double *copy = sk_cmaes_donation(exchange, sources[k]) + skipped;
            sum += sk_consensus_precedence(copy) == precedence ? copy[i] : 0;
        }
        own[i] = sum / copies + (i == SK_CONSENSUS_AGE ? rate : 0);
    }
}

#endif
