/* Permutations: order and edge crossover, reversals, insertions and swaps. Breeding needs a word of
 * scratch for each gene. */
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

/* Reverses the genes from `from` to before `to`, for all of the team to see. */
SK_INLINE void sk_reverse(uint32_t *genes, uint32_t from, uint32_t to, sk_team team) {
    SK_TEAM_FOR (i, team, (to - from) / 2)
        sk_swap_genes(genes, from + i, to - 1 - i);
    sk_team_sync(team);
}

/* The team has finished reading when this returns. */
SK_INLINE uint32_t sk_place_of(const uint32_t *genes, uint32_t count, uint32_t value,
                               sk_team team) {
    uint32_t place = 0;
    SK_TEAM_ROUNDS (gene, team, count) {
        const uint32_t found = sk_team_vote(team, gene < count && genes[gene] == value);
        if (found) {
            place = gene - team.lane + sk_team_first(team, found);
            break;
        }
    }
    sk_team_sync(team);
    return place;
}

/* After Tao and Michalewicz's inver-over. The child is the first parent as a closed tour, into
 * which a path of the second is copied by a chain of reversals. Each reversal removes the new edge
 * that the last one left, so the child has only one edge that neither parent need have. The path
 * starts at an edge that the first parent lacks, and ends at one that the child has already.
 *
 * It gives false if the parents are the same tour. */
SK_INLINE bool sk_edge_crossover(sk_child *child, uint32_t genes, sk_team team) {
    uint32_t *tour = child->genes;
    sk_team_copy(team, tour, child->first, genes);
    const uint32_t start = sk_random_below(&child->random, genes),
                   turn = sk_random_word(&child->random), stride = turn & 1 ? 1 : genes - 1;
    bool is_changed = false, goes_up = turn & 2;
    uint32_t here = sk_place_of(tour, genes, child->second[start], team);
    for (uint32_t step = 1; child->crosses && step <= genes; step++) {
        const uint32_t there =
            sk_place_of(tour, genes, child->second[(start + step * stride) % genes], team);
        const uint32_t low = SK_MIN(here, there), high = SK_MAX(here, there);
        const bool is_joined = high - low <= 1 || high - low == genes - 1;
        if (is_joined && is_changed)
            break;
        if (is_joined) {
            here = there;
            continue;
        }
        /* The edge that is cut at `here` is on the side that the path goes to. */
        sk_reverse(tour, low + goes_up, high + goes_up, team);
        const bool moves_there = goes_up == (here < there);
        here = !moves_there ? there : goes_up ? here + 1 : here - 1;
        goes_up = goes_up == moves_there;
        is_changed = true;
    }
    return is_changed;
}

/* Moves up to three neighbours to another place, half of the time in reverse. */
SK_INLINE void sk_insert(sk_child *child, uint32_t genes, sk_team team) {
    const sk_index_range range = sk_draw_segment(&child->random, genes);
    const uint32_t word = sk_random_word(&child->random),
                   moved = SK_MIN(1 + (word >> 2) % 3, range.to - range.from),
                   cut = word & 1 ? range.from + moved : range.to - moved;
    if ((word & 3) != 3) /* only the part that is moved may stay reversed */
        sk_reverse(child->genes, range.from, cut, team);
    if ((word & 3) != 2)
        sk_reverse(child->genes, cut, range.to, team);
    sk_reverse(child->genes, range.from, range.to, team);
}

SK_INLINE void sk_permutation_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                                   sk_team team) {
    const uint32_t genes = args->offspring.field.length;
    (void)item;
    if (args->rules.recombination == SK_BY_ORDER)
        sk_order_crossover(&child, sk_draw_segment(&child.random, genes), genes, team);
    else if (sk_edge_crossover(&child, genes, team))
        return;
    const float move = sk_random_unit(&child.random);
    if (move < args->rules.reversal) {
        const sk_index_range turned = sk_draw_segment(&child.random, genes);
        sk_reverse(child.genes, turned.from, turned.to, team);
    } else if (move < args->rules.reversal + args->rules.insertion) {
        sk_insert(&child, genes, team);
    }
    SK_EACH_MUTANT (gene, args, child) {
        const uint32_t other = (gene + 1 + sk_random_below(&child.random, genes - 1)) % genes;
        if (team.lane == 0)
            sk_swap_genes(child.genes, gene, other);
    }
}

SK_BREEDING(sk_permutation, sk_permutation_create_item)

#endif
