/* Float64 genes, each of which is varied as its sk_domain requires. Numbers are varied as in real.h
 * and differential.h. A choice is inherited from a parent, and mutates to any other. A permutation
 * is inherited whole, and mutates by a reversal, an insertion or a swap. */
#ifndef SK_GENOMES_VECTOR_FLOAT64_H
#define SK_GENOMES_VECTOR_FLOAT64_H

#include "genomes/vector/assignment.h"
#include "genomes/vector/differential.h"

SK_INLINE void sk_float64_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_field *field = &args->offspring.field;
    const sk_child child = sk_child_at(&args->offspring, item, SK_DRAW_CREATE, team);
    SK_TEAM_FOR (gene, team, field->length) {
        const sk_domain domain = field->domains[gene];
        const sk_quad drawn = sk_draw_quad(&child, gene);
        const double unit = (drawn.words[0] + drawn.words[1] * 0x1p-32) * 0x1p-32;
        sk_set_real_gene(field, child.genes, gene, domain.low + (domain.high - domain.low) * unit);
    }
}

/* Rearranges the keys from one gene to another of the same permutation. */
SK_INLINE void sk_rearrange_keys(const sk_domain *domains, sk_float64_gene *keys, uint32_t gene,
                                 uint32_t word) {
    uint32_t first = gene;
    while (domains[first].span == 0)
        first--;
    const uint32_t other = first + sk_other_choice(gene - first, domains[first].span, false, word);
    const bool inserts = (word & 3) == 0, swaps = (word & 3) == 1;
    const uint32_t ahead = other > gene ? 1 : UINT32_MAX, distance = (other - gene) * ahead,
                   exchanges = inserts ? distance
                               : swaps ? 1
                                       : (distance + 1) / 2;
    for (uint32_t i = 0; i < exchanges; i++) {
        const uint32_t a = gene + i * ahead, b = inserts ? a + ahead : other - i * ahead;
        const double held = keys[a];
        keys[a] = keys[b];
        keys[b] = held;
    }
}

SK_INLINE double sk_float64_jump(sk_domain domain, uint32_t word, float reach) {
    const sk_range unit = {0, 1};
    return (double)sk_polynomial_step(unit, word, reach) * (domain.high - domain.low);
}

/* Which of its values a discrete gene stands for. */
SK_INLINE double sk_level_of(sk_domain domain, double gene) {
    return SK_MIN(floor(gene), domain.high - 1);
}

/* For one lane. A discrete gene that has several values is sure to get another. */
SK_INLINE void sk_float64_mutate(const sk_field *field, uint32_t *genes, uint32_t gene,
                                 uint32_t word, float reach) {
    const sk_domain domain = field->domains[gene];
    const double old = sk_real_gene(field, genes, gene), level = sk_level_of(domain, old);
    if (domain.kind == SK_RANKED) {
        sk_rearrange_keys(field->domains, (sk_float64_gene *)genes, gene, word);
        return;
    }
    sk_set_real_gene(field, genes, gene,
                     domain.kind == SK_CATEGORICAL
                         ? sk_other_choice((uint32_t)level, (uint32_t)domain.high, false, word) +
                               0.5
                         : old + sk_float64_jump(domain, word, reach));
    if (domain.kind == SK_ORDINAL && sk_level_of(domain, sk_real_gene(field, genes, gene)) == level)
        sk_set_real_gene(field, genes, gene,
                         level == 0 || (word & 1 && level + 1 < domain.high) ? level + 1.5
                                                                             : level - 0.5);
}

/* Whether a gene with no order comes from the other parent. All keys follow the child's own draw,
 * which keeps each permutation whole. */
SK_INLINE bool sk_takes_other(sk_domain domain, uint32_t of_gene, uint32_t of_child) {
    return (domain.kind == SK_RANKED ? of_child : of_gene) & 1;
}

SK_INLINE void sk_float64_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                               sk_team team) {
    (void)item;
    const sk_field *field = &args->offspring.field;
    const uint32_t of_child = sk_random_word(&child.random);
    SK_TEAM_FOR (gene, team, field->length) {
        const sk_domain domain = field->domains[gene];
        const uint32_t word = sk_draw_quad(&child, gene).words[0];
        const double own = sk_real_gene(field, child.first, gene),
                     other = sk_real_gene(field, child.second, gene),
                     crossed = domain.kind >= SK_CATEGORICAL
                                   ? other
                                   : own + (other - own) * 0.5 *
                                               (double)sk_sbx_factor(word, args->rules.spread);
        sk_set_real_gene(field, child.genes, gene,
                         sk_takes_other(domain, word, of_child) ? crossed : own);
    }
    sk_team_sync(team);
    SK_EACH_MUTANT (gene, args, child) {
        const uint32_t word = sk_random_word(&child.random);
        if (team.lane == 0)
            sk_float64_mutate(field, child.genes, gene, word, args->rules.reach);
    }
}

SK_BREEDING(sk_float64, sk_float64_create_item)

/* Where differential evolution takes a number, which bounces as in sk_bounce(). */
SK_INLINE double sk_float64_move(const sk_field *field, const sk_move_plan *plan, uint32_t gene,
                                 double from, uint32_t word) {
    const sk_domain domain = field->domains[gene];
    const double to =
        from + (plan->jumps ? sk_float64_jump(domain, word, 0.2f)
                            : (double)plan->pull * (sk_real_gene(field, plan->guide, gene) - from) +
                                  (double)plan->scale * (sk_real_gene(field, plan->plus, gene) -
                                                         sk_real_gene(field, plan->minus, gene)));
    const double stopped = SK_MIN(SK_MAX(to, domain.low), domain.high);
    return stopped == to || (word & 6) == 0 ? stopped : from + (stopped - from) * 0.5;
}

/* Choices and permutations have no differences. So every child takes about half of them from the
 * good parent, and the gene that is sure to move mutates if it is one of them. */
SK_INLINE void sk_float64_differential_vary(const sk_vector_args *args, uint32_t item,
                                            sk_child child, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const sk_field *field = &offspring->field;
    const uint32_t *good = sk_pool_genes(&offspring->before, offspring->parents[2 * item + 1]);
    const sk_move_plan plan = sk_plan_move(offspring, item, &child.random);
    const uint32_t of_child = sk_random_word(&child.random),
                   of_mutation = sk_random_word(&child.random);
    SK_TEAM_FOR (gene, team, field->length) {
        const sk_domain domain = field->domains[gene];
        const uint32_t word = sk_draw_quad(&child, gene).words[0];
        double value = sk_real_gene(field, child.first, gene);
        if (domain.kind >= SK_CATEGORICAL)
            value =
                sk_takes_other(domain, word, of_child) ? sk_real_gene(field, good, gene) : value;
        else if (gene == plan.sure || sk_unit_of(word) < plan.share)
            value = sk_float64_move(field, &plan, gene, value, word);
        sk_set_real_gene(field, child.genes, gene, value);
    }
    sk_team_sync(team);
    if (team.lane == 0 && field->domains[plan.sure].kind >= SK_CATEGORICAL)
        sk_float64_mutate(field, child.genes, plan.sure, of_mutation, 0);
}

SK_BREEDING(sk_float64_differential, sk_float64_create_item)

#endif
