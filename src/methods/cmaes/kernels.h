/* The kernels of CMA-ES. In each, an item is a member of the batch. */
#ifndef SK_METHODS_CMAES_KERNELS_H
#define SK_METHODS_CMAES_KERNELS_H

#include "methods/cmaes/consensus.h"
#include "methods/cmaes/surrogate.h"

/* Writes the genes of the samples that are next in the queue, or of those that a member of the
 * consensus run draws now. */
SK_INLINE void sk_cmaes_ask_item(const sk_cmaes_args *args, uint32_t item, sk_team team) {
    sk_cmaes_deme deme = sk_cmaes_load(args, item, team);
    const bool is_member = sk_consensus_has_member(&deme);
    if (is_member) {
        deme = sk_consensus_view(&deme);
        sk_cmaes_prepare(&deme);
        sk_cmaes_sample(&deme);
    }
    const uint32_t n = deme.rules.genes,
                   first = args->ranking.batch.members[item].local * deme.size;
    SK_TEAM_FOR (i, team, deme.size * n) {
        const uint32_t slot = i / n, gene = i % n,
                       sample = is_member ? slot : deme.at.queue[deme.run.evaluated + slot];
        const double x =
            sk_cmaes_nearest(&deme.rules, gene, sk_cmaes_coordinate(&deme, sample, gene));
        sk_set_real_gene(&deme.rules.field, sk_pool_genes(&args->ranking.pool, first + slot), gene,
                         x);
    }
}

/* Adds a ranked generation to the archive, with its best last. */
SK_INLINE void sk_cmaes_archive(sk_cmaes_deme *deme, const sk_ranking *ranking, uint32_t member) {
    const uint32_t n = deme->rules.genes, places = deme->rules.places;
    deme->run.archive_head = (deme->run.archive_head + deme->size) % places;
    deme->run.archived = SK_MIN(deme->run.archived + deme->size, places);
    SK_TEAM_FOR (rank, deme->team, deme->size) {
        const uint32_t index = sk_ranked(ranking, member, rank),
                       place = sk_surrogate_place(deme, rank);
        deme->at.archive_scores[place] = sk_pool_score(&ranking->pool, index);
        for (uint32_t i = 0; i < n; i++)
            deme->at.archive_points[(size_t)place * n + i] =
                sk_real_gene(&deme->rules.field, sk_pool_genes(&ranking->pool, index), i);
    }
}

/* Gives the best score of a ranked generation, which may be the deme's new record. */
SK_INLINE sk_score sk_cmaes_take_best(sk_cmaes_deme *deme, const sk_ranking *ranking,
                                      uint32_t member) {
    const uint32_t leader = sk_ranked(ranking, member, 0);
    const sk_score best = sk_pool_score(&ranking->pool, leader);
    if (deme->generation == 1 || sk_is_better(best, deme->run.record)) {
        deme->run.record = best;
        SK_TEAM_FOR (i, deme->team, deme->rules.genes)
            deme->at.record_point[i] =
                sk_real_gene(&deme->rules.field, sk_pool_genes(&ranking->pool, leader), i);
    }
    return best;
}

/* The first generation is the genome's own, and is no part of a population. */
SK_INLINE void sk_cmaes_take_scores(sk_cmaes_deme *deme, const sk_ranking *ranking,
                                    uint32_t member) {
    sk_cmaes_run *run = &deme->run;
    const uint32_t first = ranking->batch.members[member].local * deme->size;
    const sk_score best = sk_cmaes_take_best(deme, ranking, member);
    if (deme->rules.places)
        sk_cmaes_archive(deme, ranking, member);
    if (deme->generation > 1) {
        SK_TEAM_FOR (slot, deme->team, deme->size)
            deme->at.scores[deme->at.queue[run->evaluated + slot]] =
                sk_pool_score(&ranking->pool, first + slot);
        if (run->evaluated == 0 || sk_is_better(best, run->iteration_best))
            run->iteration_best = best;
        run->evaluated += deme->size;
        run->spent[0] += run->is_small ? 0 : deme->size;
        run->spent[1] += run->is_small ? deme->size : 0;
    }
    sk_team_sync(deme->team);
}

/* Updates the distribution, and says whether the run goes on. */
SK_INLINE bool sk_cmaes_end_iteration(sk_cmaes_deme *deme) {
    sk_cmaes_update(deme);
    return !sk_cmaes_has_stagnated(deme) && !sk_cmaes_has_degenerated(deme) &&
           sk_cmaes_prepare(deme);
}

/* `terms` are those of a surrogate that has just been fitted, or 0. */
SK_INLINE void sk_cmaes_begin_iteration(sk_cmaes_deme *deme, uint32_t terms) {
    deme->run.has_proposal = terms && sk_surrogate_propose(deme, terms);
    deme->run.sampled_in = deme->generation;
    deme->run.evaluated = 0;
    deme->run.next_fit = 1 + deme->run.population / 50;
    SK_TEAM_FOR (k, deme->team, deme->run.population)
        deme->at.queue[k] = k;
    sk_cmaes_sample(deme);
}

/* A first generation starts from nothing, even in memory that an abandoned run has used. */
SK_INLINE void sk_cmaes_clear(sk_cmaes_deme *deme, const sk_cmaes_args *args) {
    memset(&deme->run, 0, sizeof deme->run);
#define SK_CMAES_CLEAR(type, name, length)                                                         \
    SK_TEAM_FOR (i, deme->team, args->lengths.name)                                                \
        memset(deme->at.name + i, 0, sizeof(type));
    SK_CMAES_STATE(SK_CMAES_CLEAR)
    sk_team_sync(deme->team);
    if (deme->rules.consensus)
        sk_consensus_begin(deme, 0, 2);
}

/* A member's own run waits, as it is, until the deme is a member no longer. */
SK_INLINE void sk_cmaes_tell_consensus(sk_cmaes_deme *deme, const sk_ranking *ranking,
                                       uint32_t member) {
    const sk_score best = sk_cmaes_take_best(deme, ranking, member);
    const sk_cmaes_deme view = sk_consensus_view(deme);
    const uint32_t first = ranking->batch.members[member].local * deme->size;
    SK_TEAM_FOR (slot, deme->team, deme->size)
        view.at.scores[slot] = sk_pool_score(&ranking->pool, first + slot);
    sk_team_sync(deme->team);
    sk_consensus_tell(&view, best,
                      sk_pool_score(&ranking->pool, sk_ranked(ranking, member, deme->size - 1)));
    sk_cmaes_store(deme);
}

/* Takes a ranked generation, and settles which samples the next one is. An iteration ends when all
 * of its samples are evaluated, or sooner if the surrogate can be trusted with the rest. */
SK_INLINE void sk_cmaes_tell_item(const sk_cmaes_args *args, uint32_t item, sk_team team) {
    sk_cmaes_deme deme = sk_cmaes_load(args, item, team);
    if (sk_consensus_has_member(&deme)) {
        sk_cmaes_tell_consensus(&deme, &args->ranking, item);
        return;
    }
    sk_cmaes_run *run = &deme.run;
    const bool is_first = deme.generation == 1;
    if (is_first)
        sk_cmaes_clear(&deme, args);
    sk_cmaes_take_scores(&deme, &args->ranking, item);
    bool is_scored = run->evaluated == run->population;
    uint32_t terms = 0;
    if (!is_first && deme.rules.places && (is_scored || run->evaluated >= run->next_fit)) {
        terms = sk_surrogate_fit(&deme);
        run->next_fit = run->evaluated + SK_DIVIDE_UP(run->evaluated, 2);
    }
    if (terms && !is_scored && sk_surrogate_is_trusted(&deme, terms)) {
        sk_surrogate_score(&deme, terms);
        is_scored = true;
    }
    if (is_scored) {
        if (is_first || !sk_cmaes_end_iteration(&deme)) {
            sk_cmaes_begin_run(&deme);
            terms = 0;
        }
        sk_cmaes_begin_iteration(&deme, terms);
    }
    if (terms)
        sk_surrogate_sort_queue(&deme, terms);
    sk_cmaes_store(&deme);
}

/* A damaged result is refused only after this, by its digest. */
SK_INLINE void sk_cmaes_restore_item(const sk_cmaes_args *args, uint32_t item, sk_team team) {
    const sk_cmaes_deme deme = sk_cmaes_load(args, item, team);
    if (deme.run.population > deme.rules.most_population)
        return;
    sk_cmaes_prepare(&deme);
    sk_cmaes_sample(&deme);
}

SK_INLINE void sk_cmaes_donate_item(const sk_cmaes_args *args, uint32_t item, sk_team team) {
    const sk_cmaes_deme deme = sk_cmaes_load(args, item, team);
    double *donation = sk_cmaes_donation(&args->exchange, args->ranking.batch.members[item].local);
    if (team.lane == 0) {
        donation[0] = deme.run.record.fitness;
        donation[1] = deme.run.record.violation;
    }
    SK_TEAM_FOR (i, team, deme.rules.genes)
        donation[2 + i] = deme.at.record_point[i];
    SK_TEAM_FOR (i, team, deme.rules.consensus)
        donation[sk_cmaes_record_length(&deme.rules) + i] = deme.at.consensus[i];
}

/* A better record does not move a deme's own distribution, or all demes would search one basin. It
 * ends a hopeless run sooner, and small runs start from it. */
SK_INLINE void sk_cmaes_receive_item(const sk_cmaes_args *args, uint32_t item, sk_team team) {
    sk_cmaes_deme deme = sk_cmaes_load(args, item, team);
    const uint32_t *first = args->exchange.first + args->ranking.batch.members[item].local;
    for (uint32_t donor = first[0]; donor < first[1]; donor++) {
        const double *donation = sk_cmaes_donation(&args->exchange, args->exchange.sources[donor]);
        const sk_score score = {donation[0], donation[1]};
        if (!sk_is_better(score, deme.run.record))
            continue;
        deme.run.record = score;
        SK_TEAM_FOR (i, team, deme.rules.genes)
            deme.at.record_point[i] = donation[2 + i];
    }
    if (deme.rules.consensus)
        sk_consensus_average(&deme, &args->exchange, args->exchange.sources + first[0],
                             first[1] - first[0]);
    sk_cmaes_store(&deme);
}

#endif
