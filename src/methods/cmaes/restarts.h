/* When a run ends, and how the next begins. As in Hansen's BIPOP, large runs double their
 * population each time, and small ones, with a random population and step size, come between. */
#ifndef SK_METHODS_CMAES_RESTARTS_H
#define SK_METHODS_CMAES_RESTARTS_H

#include "methods/cmaes/sample.h"

enum {
    SK_CMAES_DOUBLINGS = 6,       /* the most that a population has */
    SK_CMAES_FIRST_DOUBLINGS = 4, /* demes begin with so many different populations */
    SK_CMAES_LARGE_SHARE = 3      /* large runs get so many evaluations for each of a small one */
};

/* Whether an iteration's best is as good as level with the plateau. A run that is far behind the
 * record need not settle its last digits. */
SK_INLINE bool sk_cmaes_is_level(const sk_cmaes_run *run) {
    const sk_score now = run->iteration_best, before = run->plateau;
    if (now.fitness == HUGE_VAL || before.fitness == HUGE_VAL)
        return now.fitness == before.fitness && now.violation == before.violation;
    const double behind = run->run_best.fitness - run->record.fitness;
    return fabs(now.fitness - before.fitness) <=
           SK_MAX(1e-12 * fabs(before.fitness), 1e-2 * behind);
}

/* After an update: whether the scores have stopped changing or improving. */
SK_INLINE bool sk_cmaes_has_stagnated(sk_cmaes_deme *deme) {
    sk_cmaes_run *run = &deme->run;
    run->idle++;
    if (sk_is_better(run->iteration_best, run->run_best)) {
        run->run_best = run->iteration_best;
        run->idle = 0;
    }
    run->flat++;
    if (!sk_cmaes_is_level(run)) {
        run->plateau = run->iteration_best;
        run->flat = 0;
    }
    const uint32_t patience = 10 + 30 * deme->rules.genes / run->population;
    return run->flat >= patience || run->idle >= 40 + 3 * patience;
}

/* Whether no gene can tell the samples apart, or the distribution has left all bounds behind. */
SK_INLINE bool sk_cmaes_has_degenerated(const sk_cmaes_deme *deme) {
    const double precision = deme->rules.field.type == SK_F64 ? 0x1p-53 : 0x1p-26;
    bool varies = false, diverges = false;
    SK_TEAM_FOR (i, deme->team, deme->rules.genes) {
        const sk_domain domain = sk_domain_of(&deme->rules.field, i);
        const double share = deme->run.sigma * sk_cmaes_spread(deme, i),
                     width = domain.high - domain.low, mean = fabs(deme->at.mean[i]);
        varies |= share > 1e-16 &&
                  share * width > (sk_cmaes_is_integer(domain) ? 1e-3 : precision * mean);
        diverges |= !(share < 1e3 && mean < HUGE_VAL);
    }
    const bool any_varies = sk_team_vote(deme->team, varies);
    return sk_team_vote(deme->team, diverges) || !any_varies;
}

/* Sets the population and the step size. */
SK_INLINE void sk_cmaes_choose_regime(sk_cmaes_deme *deme, sk_random *random) {
    sk_cmaes_run *run = &deme->run;
    double population = deme->rules.least_population;
    run->sigma = deme->rules.sigma;
    if (run->is_small) {
        const double growth = (double)sk_random_unit(random);
        const double shrinkage = (double)sk_random_unit(random);
        population *=
            sk_precise_apply(SK_POW, 2, growth * growth * (SK_MAX(run->doublings, 2u) - 2));
        run->sigma *= sk_precise_apply(SK_POW, 0.01, shrinkage);
    } else {
        population *= 1u << run->doublings;
        run->doublings = SK_MIN(run->doublings + 1, (uint32_t)SK_CMAES_DOUBLINGS);
    }
    run->population =
        SK_MIN((uint32_t)population / deme->size * deme->size, deme->rules.most_population);
}

SK_INLINE void sk_cmaes_reset_covariance(const sk_cmaes_deme *deme) {
    const uint32_t n = deme->rules.genes;
    SK_TEAM_FOR (entry, deme->team, deme->rules.is_diagonal ? n : n * n)
        deme->at.covariance[entry] = deme->rules.is_diagonal || entry % (n + 1) == 0;
    sk_team_sync(deme->team);
}

/* A deme's first run starts from the best of its first generation. But if that was all random, deme
 * 0 starts from the middle of the ranges. Of later runs, every other small one starts from the
 * record, and the rest from a random point. */
SK_INLINE void sk_cmaes_begin_run(sk_cmaes_deme *deme) {
    sk_cmaes_run *run = &deme->run;
    const uint32_t n = deme->rules.genes;
    const bool is_first = deme->generation == 1;
    sk_random random =
        sk_random_at(deme->seed, deme->number, deme->generation, 0, SK_DRAW_STAGNATION);
    if (is_first) {
        run->doublings = deme->number / 2 % SK_CMAES_FIRST_DOUBLINGS;
        run->is_small = deme->number % 2;
    } else {
        run->is_small = run->doublings > 1 && SK_CMAES_LARGE_SHARE * run->spent[1] < run->spent[0];
        run->archived = run->archive_head = 0;
    }
    sk_cmaes_choose_regime(deme, &random);
    const bool from_record = is_first ? deme->number > 0 || deme->rules.has_starts
                                      : run->is_small && sk_random_chance(&random, 0.5f);
    run->run_best = run->plateau = sk_cmaes_score(HUGE_VAL, HUGE_VAL);
    run->iterations = run->idle = run->flat = 0;
    sk_team_sync(deme->team);
    SK_TEAM_FOR (i, deme->team, n) {
        const sk_domain domain = sk_domain_of(&deme->rules.field, i);
        sk_random own = sk_random_for_gene(
            sk_random_at(deme->seed, deme->number, deme->generation, 0, SK_DRAW_GENES), i);
        const double share = is_first ? 0.5 : 0.1 + 0.8 * (double)sk_random_unit(&own);
        deme->at.mean[i] = from_record ? deme->at.record_point[i]
                                       : domain.low + share * (domain.high - domain.low);
        deme->at.sigma_path[i] = deme->at.covariance_path[i] = 0;
    }
    sk_cmaes_reset_covariance(deme);
    sk_cmaes_prepare(deme);
}

#endif
