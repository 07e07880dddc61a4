/* The quadratic assignment problem: the least sum of A[i][j] * B[p[i]][p[j]]. */
#ifndef SK_PROBLEMS_QAP_QAP_H
#define SK_PROBLEMS_QAP_QAP_H

#include "genomes/objective.h"

/* A matrix's entries [i][j] and [j][i], so that a team reads a column as it reads a row. */
typedef struct __attribute__((aligned(8))) {
    int32_t out, back;
} sk_both_ways;

enum { SK_QAP_A, SK_QAP_B };

SK_INLINE const sk_both_ways *sk_qap_row(const sk_objective_args *args, uint32_t matrix,
                                         uint32_t row) {
    return (const sk_both_ways *)args->tables[matrix] + (size_t)(row * args->field.length);
}

SK_INLINE void sk_qap_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const uint32_t *p = sk_item_genes(args, item), n = args->field.length;
    int64_t cost = 0;
    for (uint32_t i = 0; i < n; i++) {
        const sk_both_ways *a = sk_qap_row(args, SK_QAP_A, i),
                           *b = sk_qap_row(args, SK_QAP_B, p[i]);
        SK_TEAM_FOR (j, team, n)
            cost += (int64_t)a[j].out * b[p[j]].out;
    }
    sk_set_objective(args, item, 0, (double)sk_team_total(team, cost), team);
}

/* Entry [third][own] of a matrix, or its mirror image, which does as well in sk_swap_term(). A warp
 * has neighbouring values of `own`, and a lone thread goes on to the next third. */
SK_INLINE sk_both_ways sk_qap_pair(const sk_objective_args *args, uint32_t matrix, uint32_t own,
                                   uint32_t third, sk_team team) {
    return SK_IN_WARP(team, sk_qap_row(args, matrix, third)[own],
                      sk_qap_row(args, matrix, own)[third]);
}

/* What a swap of r and s does to their terms with k. */
SK_INLINE int64_t sk_swap_term(const sk_objective_args *args, const uint32_t *p, uint32_t r,
                               uint32_t s, uint32_t k, sk_team team) {
    const sk_both_ways ar = sk_qap_pair(args, SK_QAP_A, r, k, team),
                       as = sk_qap_pair(args, SK_QAP_A, s, k, team),
                       br = sk_qap_pair(args, SK_QAP_B, p[r], p[k], team),
                       bs = sk_qap_pair(args, SK_QAP_B, p[s], p[k], team);
    return (int64_t)(ar.out - as.out) * (bs.out - br.out) +
           (int64_t)(ar.back - as.back) * (bs.back - br.back);
}

/* The change in cost. The loop takes r and s for thirds too, which spares it a branch; the product
 * before it puts that right. */
SK_INLINE int64_t sk_swap_cost(const sk_objective_args *args, const uint32_t *p, uint32_t r,
                               uint32_t s, sk_team team) {
    const uint32_t pr = p[r], ps = p[s];
    const sk_both_ways *ar = sk_qap_row(args, SK_QAP_A, r), *br = sk_qap_row(args, SK_QAP_B, pr);
    const int64_t a = (int64_t)ar[r].out + sk_qap_row(args, SK_QAP_A, s)[s].out - ar[s].out -
                      ar[s].back,
                  b = (int64_t)br[pr].out + sk_qap_row(args, SK_QAP_B, ps)[ps].out - br[ps].out -
                      br[ps].back;
    int64_t change = a * b;
    SK_UNROLLED_BY(4) for (uint32_t k = 0; k < args->field.length; k++) {
        change += sk_swap_term(args, p, r, s, k, team);
    }
    return change;
}

/* 2-opt, with a word of scratch for each gene. Each place in turn makes its best swap with one of
 * the next half of the places, round the end, until no swap gains. A step is a sweep over all. */
SK_INLINE void sk_qap_search_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const uint32_t n = args->field.length;
    uint32_t *p = (uint32_t *)team.scratch, *genes = sk_item_genes(args, item);
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SEARCH);
    uint32_t r = sk_random_below(&random, n), idle = 0;
    sk_team_copy(team, p, genes, n);
    for (uint64_t turns = (uint64_t)args->local_search * n; turns > 0 && idle < n; turns--) {
        sk_bid best = {0, 0};
        SK_TEAM_FOR (ahead, team, n / 2) {
            const uint32_t s = (r + 1 + ahead) % n;
            best = sk_better_bid(best, sk_swap_cost(args, p, r, s, team), s);
        }
        best = sk_team_best(team, best);
        idle = best.cost < 0 ? 0 : idle + 1;
        sk_team_sync(team);
        if (best.cost < 0 && team.lane == 0)
            sk_swap_genes(p, r, best.number);
        sk_team_sync(team);
        r = (r + 1) % n;
    }
    sk_team_copy(team, genes, p, n);
}

#endif
