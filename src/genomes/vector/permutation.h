/* Permutations: order crossover, swaps and reversals. Breeding needs a word of scratch for each
 * gene. */
#ifndef SK_GENOMES_VECTOR_PERMUTATION_H
#define SK_GENOMES_VECTOR_PERMUTATION_H

#include "genomes/vector/child.h"

/* A gene's value is the rank of its draw, which a team can count where it could not shuffle. */
SK_INLINE void sk_permutation_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_child child = sk_child_at(&args->offspring, item, SK_DRAW_CREATE, team);
    const uint32_t genes = args->offspring.field.length;
    uint32_t *draws = (uint32_t *)team.scratch;
    SK_TEAM_FOR (quad, team, args->offspring.field.quads)
        sk_quad_put(draws, quad, sk_draw_quad(&child, quad));
    sk_team_sync(team);
    SK_TEAM_FOR (gene, team, genes) {
        uint32_t rank = 0;
        for (uint32_t other = 0; other < genes; other++)
            rank += (uint64_t)draws[other] < (uint64_t)draws[gene] + (other < gene);
        child.genes[gene] = rank;
    }
}

/* The first parent's segment stays where it is. The other places take the remaining values from
 * left to right, in the order that the second parent has them. */
SK_INLINE void sk_order_crossover(const sk_child *child, sk_index_range kept, uint32_t genes,
                                  sk_team team) {
    uint32_t *is_kept = (uint32_t *)team.scratch, placed = 0;
    SK_TEAM_FOR (gene, team, genes) {
        const uint32_t value = child->first[gene];
        is_kept[value] = sk_index_range_mask(kept, gene, false);
        if (is_kept[value])
            child->genes[gene] = value;
    }
    sk_team_sync(team);
    SK_TEAM_ROUNDS (gene, team, genes) {
        const uint32_t value = child->second[sk_team_within(team, gene, genes)];
        const bool comes = gene < genes && !is_kept[value];
        const uint32_t coming = sk_team_vote(team, comes);
        const uint32_t place = placed + sk_team_count(team, sk_team_so_far(team, coming)) - 1;
        if (comes)
            child->genes[place < kept.from ? place : place + kept.to - kept.from] = value;
        placed += sk_team_count(team, coming);
    }
    sk_team_sync(team);
}

SK_INLINE void sk_permutation_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                                   sk_team team) {
    const uint32_t genes = args->offspring.field.length;
    (void)item;
    sk_order_crossover(&child, sk_draw_segment(&child.random, genes), genes, team);
    if (sk_random_chance(&child.random, args->rules.reversal)) {
        const sk_index_range turned = sk_draw_segment(&child.random, genes);
        SK_TEAM_FOR (i, team, (turned.to - turned.from) / 2)
            sk_swap_genes(child.genes, turned.from + i, turned.to - 1 - i);
        sk_team_sync(team);
    }
    SK_EACH_MUTANT (gene, args, child) {
        const uint32_t other = (gene + 1 + sk_random_below(&child.random, genes - 1)) % genes;
        if (team.lane == 0)
            sk_swap_genes(child.genes, gene, other);
    }
}

SK_BREEDING(sk_permutation, sk_permutation_create_item)

#endif
