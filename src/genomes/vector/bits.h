/* Packed bits: uniform and two-point crossover, and flips. */
#ifndef SK_GENOMES_VECTOR_BITS_H
#define SK_GENOMES_VECTOR_BITS_H

#include "genomes/vector/child.h"

SK_INLINE void sk_bits_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_child child = sk_child_at(&args->offspring, item, SK_DRAW_CREATE, team);
    const sk_index_range all = {0, args->offspring.field.length};
    SK_TEAM_FOR (quad, team, args->offspring.field.quads) {
        sk_quad own = sk_draw_quad(&child, quad);
        SK_EACH_OF_QUAD (i)
            own.words[i] &= sk_index_range_mask(all, 4 * quad + i, true);
        sk_quad_put(child.genes, quad, own);
    }
}

SK_INLINE void sk_bits_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                            sk_team team) {
    (void)item;
    sk_mix(args, &child, true, team);
    SK_EACH_MUTANT (gene, args, child)
        if (team.lane == 0)
            sk_team_flip(team, &child.genes[gene / 32], 1u << gene % 32);
}

SK_BREEDING(sk_bits, sk_bits_create_item)

#endif
