/* Creating and mutating CGP genomes, gene by gene. */
#ifndef SK_GENOMES_CGP_VARY_H
#define SK_GENOMES_CGP_VARY_H

#include "base/kernel.h"
#include "genomes/cgp/genes.h"

/* Any terminal, or any node within the levels, with equal chances. */
SK_INLINE uint32_t sk_cgp_draw_source(const sk_cgp_rules *rules, uint32_t node, sk_random *random) {
    const uint32_t terminals = sk_cgp_terminals(rules);
    const uint32_t back = SK_MIN(rules->levels_back, node);
    const uint32_t forward = SK_MIN(rules->levels_forward, rules->nodes - 1 - node);
    const uint32_t choice = sk_random_below(random, terminals + back + rules->self_loops + forward);
    if (choice < terminals)
        return choice;
    const bool past_self = !rules->self_loops && choice >= terminals + back;
    return choice + (node - back) + past_self;
}

SK_INLINE uint32_t sk_cgp_draw_gene(const sk_cgp_rules *rules, uint32_t gene, sk_random *random) {
    if (gene > sk_cgp_output_gene(rules))
        return sk_float_bits(sk_draw_constant(rules->constant_range, random));
    if (gene == sk_cgp_output_gene(rules))
        return sk_cgp_terminals(rules) + sk_random_below(random, rules->nodes);
    if (gene % SK_CGP_NODE_GENES == 0)
        return sk_draw_function(&rules->functions, random);
    return sk_cgp_draw_source(rules, gene / SK_CGP_NODE_GENES, random);
}

SK_INLINE void sk_cgp_create_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    if (sk_is_bred(offspring, item))
        return;
    uint32_t *genes = sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item));
    const sk_random fresh = sk_batch_random(&offspring->batch, item, SK_DRAW_CREATE);
    SK_TEAM_FOR (gene, team, offspring->pool.row.words[SK_GENES]) {
        sk_random random = sk_random_for_gene(fresh, gene);
        genes[gene] = sk_cgp_draw_gene(&args->rules, gene, &random);
    }
}

/* There is no crossover. A gene that mutates is drawn again, but a constant is nudged. The parent
 * may lie where the child is to be. */
SK_INLINE void sk_cgp_mutate(const sk_cgp_rules *rules, const sk_offspring *offspring,
                             uint32_t item, const uint32_t *parent, uint32_t *genes, sk_team team) {
    const bool clone = offspring->parents[2 * (size_t)item + 1] == SK_CLONE;
    const sk_random fresh = sk_batch_random(&offspring->batch, item, SK_DRAW_BREED);
    SK_TEAM_FOR (gene, team, offspring->pool.row.words[SK_GENES]) {
        sk_random random = sk_random_for_gene(fresh, gene);
        uint32_t value = parent[gene];
        if (!clone && sk_random_chance(&random, rules->mutation))
            value = gene > sk_cgp_output_gene(rules)
                        ? sk_float_bits(sk_nudge_constant(sk_bits_float(value), &random))
                        : sk_cgp_draw_gene(rules, gene, &random);
        genes[gene] = value;
    }
}

SK_INLINE void sk_cgp_breed_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    sk_cgp_mutate(&args->rules, offspring, item,
                  sk_pool_genes(&offspring->before, offspring->parents[2 * (size_t)item]),
                  sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item)), team);
}

#endif
