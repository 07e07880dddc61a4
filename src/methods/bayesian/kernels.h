/* The kernels of Bayesian optimisation. Each point to evaluate is found by a short random descent
 * of the process's lower confidence bound, from one of the archive's better points. */
#ifndef SK_METHODS_BAYESIAN_KERNELS_H
#define SK_METHODS_BAYESIAN_KERNELS_H

#include "methods/bayesian/process.h"

enum { SK_NO_GENE = UINT32_MAX >> 1 };

/* Points are random until the archive has so many. */
SK_INLINE uint32_t sk_bayesian_warm_up(uint32_t genes) { return SK_MIN(6 + genes, 30u); }

/* The steps of a descent. */
SK_INLINE uint32_t sk_bayesian_turns(uint32_t genes) { return 60 + 8 * genes; }

/* Each doubling of the rank is as likely as any other. */
SK_INLINE const double *sk_draw_good_point(const sk_bayesian_deme *deme, sk_random *random) {
    const double rank = sk_precise_apply(SK_POW, *deme->count, (double)sk_random_unit(random)) - 1;
    return sk_bayesian_point(deme, deme->order[(uint32_t)rank]);
}

SK_INLINE double sk_draw_gene(sk_domain domain, sk_random *random) {
    const double unit = sk_random_word(random) * 0x1p-32;
    return sk_bayesian_nearest(domain, domain.low + unit * (domain.high - domain.low));
}

/* Changes one gene, or about three, or steps along the difference of two good points. The scale of
 * a step is drawn from many octaves. */
SK_INLINE void sk_bayesian_vary(const sk_bayesian_deme *deme, double *point, uint32_t held,
                                sk_random *random) {
    const uint32_t n = deme->genes, kind = sk_random_below(random, 4);
    const uint32_t sure = sk_random_below(random, n);
    const double scale = 1.0 / (1u << sk_random_below(random, kind == 3 ? 3 : 10));
    const double *plus = sk_draw_good_point(deme, random);
    const double *minus = sk_draw_good_point(deme, random);
    for (uint32_t i = 0; i < n; i++) {
        const sk_domain domain = deme->domains[i];
        const bool changes = i == sure || (kind == 2 && sk_random_below(random, n) < 2);
        if (i == held)
            continue;
        if (kind == 3 && domain.kind != SK_CATEGORICAL) {
            point[i] = sk_bayesian_nearest(domain, point[i] + scale * (plus[i] - minus[i]));
        } else if (changes && domain.kind == SK_CATEGORICAL) {
            point[i] = sk_draw_gene(domain, random);
        } else if (changes) {
            const double reach = SK_MAX(scale * (domain.high - domain.low),
                                        domain.kind == SK_ORDINAL ? 1.49 : 0),
                         step = reach * (2 * (double)sk_random_unit(random) - 1);
            point[i] = sk_bayesian_nearest(domain, point[i] + step);
        }
    }
}

/* The points of a deme's slots, `stride` apart. */
typedef struct {
    double *first;
    size_t stride;
} sk_proposals;

/* Whether the archive or an earlier slot has the point. */
SK_INLINE bool sk_is_known_point(const sk_bayesian_deme *deme, sk_proposals slots, uint32_t slot,
                                 const double *point) {
    for (uint32_t k = 0; k < *deme->count + slot; k++) {
        const double *other =
            k < slot ? slots.first + k * slots.stride : sk_bayesian_point(deme, k - slot);
        uint32_t same = 0;
        while (same < deme->genes && other[same] == point[same])
            same++;
        if (same == deme->genes)
            return true;
    }
    return false;
}

/* A choice that did badly once may only have had the wrong company, which the process cannot know.
 * So some points are made to try a random choice, with the best values for the other genes. Gives
 * the gene, or SK_NO_GENE. */
SK_INLINE uint32_t sk_force_choice(const sk_bayesian_deme *deme, double *point, sk_random *random) {
    uint32_t held = SK_NO_GENE;
    if (!sk_random_chance(random, 0.25f))
        return held;
    for (uint32_t i = 0, seen = 0; i < deme->genes; i++)
        if (deme->domains[i].kind == SK_CATEGORICAL && sk_random_below(random, ++seen) == 0)
            held = i;
    if (held != SK_NO_GENE)
        point[held] = sk_draw_gene(deme->domains[held], random);
    return held;
}

/* Slots differ in where they start and in how much they value doubt. */
SK_INLINE void sk_bayesian_propose(const sk_bayesian_deme *deme, sk_process_fit fit,
                                   sk_proposals slots, uint32_t slot, sk_random *random) {
    const uint32_t n = deme->genes;
    double *point = slots.first + slot * slots.stride, least = HUGE_VAL;
    memcpy(point, sk_draw_good_point(deme, random), n * sizeof *point);
    const uint32_t held = sk_force_choice(deme, point, random);
    const double deviations = 1.2 * sk_random_below(random, 4);
    for (uint32_t turn = 0; turn < sk_bayesian_turns(n); turn++) {
        memcpy(deme->trial, point, n * sizeof *point);
        sk_bayesian_vary(deme, deme->trial, held, random);
        const bool is_known = sk_is_known_point(deme, slots, slot, deme->trial);
        const double bound =
            is_known ? HUGE_VAL : sk_process_bound(deme, fit, deme->trial, deviations);
        if (bound <= least) {
            least = bound;
            memcpy(point, deme->trial, n * sizeof *point);
        }
    }
}

SK_INLINE sk_proposals sk_proposals_of(const sk_bayesian_args *args, uint32_t local) {
    const sk_proposals slots = {(double *)sk_pool_genes(&args->pool, local * args->batch.size),
                                args->pool.row.words[SK_GENES] / 2};
    return slots;
}

SK_INLINE void sk_bayesian_ask_item(const sk_bayesian_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item].local, size = args->batch.size;
    const sk_bayesian_deme deme = sk_bayesian_deme_of(args, local);
    const sk_proposals slots = sk_proposals_of(args, local);
    const sk_process_fit fit = sk_process_fit_to(&deme);
    for (uint32_t slot = 0; slot < size; slot++) {
        sk_random random = sk_batch_random(&args->batch, item * size + slot, SK_DRAW_BREED);
        if (*deme.count >= sk_bayesian_warm_up(deme.genes))
            sk_bayesian_propose(&deme, fit, slots, slot, &random);
        else
            for (uint32_t i = 0; i < deme.genes; i++)
                slots.first[slot * slots.stride + i] = sk_draw_gene(deme.domains[i], &random);
    }
}

SK_INLINE void sk_bayesian_tell_item(const sk_bayesian_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item].local, size = args->batch.size;
    const sk_bayesian_deme deme = sk_bayesian_deme_of(args, local);
    const sk_proposals slots = sk_proposals_of(args, local);
    for (uint32_t slot = 0; slot < size; slot++)
        sk_bayesian_archive(&deme, slots.first + slot * slots.stride,
                            sk_pool_score(&args->pool, local * size + slot));
    if (*deme.count >= sk_bayesian_warm_up(deme.genes))
        for (uint32_t step = 0; step < SK_MIN(1 + size / 4, 8u); step++)
            sk_process_learn(&deme);
}

/* A donation is the best of a deme's archive: its fitness, its violation and then its point. */
SK_INLINE double *sk_bayesian_donation(const sk_exchange *exchange, uint32_t source) {
    return (double *)(exchange->donations + source * exchange->bytes);
}

SK_INLINE void sk_bayesian_donate_item(const sk_bayesian_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item].local;
    const sk_bayesian_deme deme = sk_bayesian_deme_of(args, local);
    double *donation = sk_bayesian_donation(&args->exchange, local);
    sk_bayesian_sort(&deme);
    donation[0] = deme.scores[*deme.order].fitness;
    donation[1] = deme.scores[*deme.order].violation;
    memcpy(donation + 2, sk_bayesian_point(&deme, *deme.order), deme.genes * sizeof *donation);
}

SK_INLINE void sk_bayesian_receive_item(const sk_bayesian_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item].local;
    const sk_bayesian_deme deme = sk_bayesian_deme_of(args, local);
    const uint32_t *first = args->exchange.first + local;
    for (uint32_t donor = first[0]; donor < first[1]; donor++) {
        const double *donation =
            sk_bayesian_donation(&args->exchange, args->exchange.sources[donor]);
        const sk_score score = {donation[0], donation[1]};
        if (!sk_is_known_point(&deme, sk_proposals_of(args, local), 0, donation + 2))
            sk_bayesian_archive(&deme, donation + 2, score);
    }
}

#endif
