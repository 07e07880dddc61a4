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

SK_INLINE uint32_t sk_place_of(const uint32_t *genes, uint32_t count, uint32_t value,
                               sk_team team) {
    SK_TEAM_ROUNDS (gene, team, count) {
        const uint32_t found = sk_team_vote(team, gene < count && genes[gene] == value);
        if (found)
            return gene - team.lane + sk_team_first(team, found);
    }
    return 0;
}

SK_INLINE uint32_t sk_next_place(uint32_t place, bool goes_up, uint32_t count) {
    return goes_up ? (place + 1 < count ? place + 1 : 0) : (place ? place : count) - 1;
}

/* Whether two places are neighbours in a closed tour. */
SK_INLINE bool sk_are_adjacent(uint32_t a, uint32_t b, uint32_t count) {
    return sk_next_place(a, true, count) == b || sk_next_place(b, true, count) == a;
}

/* A child as a closed tour, and the second parent that gives it edges. */
typedef struct {
    uint32_t *tour;
    const uint32_t *donor, *places; /* of each value in the donor */
    uint32_t count;
    bool goes_up; /* the edge of a place is the one to the next place; otherwise to the last */
} sk_edge_cross;

SK_INLINE bool sk_donor_lacks_edge(const sk_edge_cross *self, uint32_t place) {
    const uint32_t next = sk_next_place(place, self->goes_up, self->count);
    return !sk_are_adjacent(self->places[self->tour[place]], self->places[self->tour[next]],
                            self->count);
}

/* The place that a reversal can join to `here` by an edge of the donor, without cutting another
 * such edge; or `here` if there is none. */
SK_INLINE uint32_t sk_place_to_join(const sk_edge_cross *self, uint32_t here, bool side,
                                    sk_team team) {
    for (uint32_t turn = 0; turn < 2 && sk_donor_lacks_edge(self, here); turn++, side = !side) {
        const uint32_t value =
            self->donor[sk_next_place(self->places[self->tour[here]], side, self->count)];
        const uint32_t there = sk_place_of(self->tour, self->count, value, team);
        if (!sk_are_adjacent(here, there, self->count) && sk_donor_lacks_edge(self, there))
            return there;
    }
    return here;
}

/* The child begins as the first parent, and takes edges of the second by a chain of reversals, as
 * in Lin and Kernighan's search. Each reversal makes two edges: one of the second parent, and one
 * that the next reversal cuts. So the child keeps every edge that its parents share, and has at
 * most one that neither has. It gives whether the child differs from the first parent. */
SK_INLINE bool sk_edge_crossover(sk_child *child, uint32_t genes, sk_team team) {
    uint32_t *places = (uint32_t *)team.scratch;
    SK_TEAM_FOR (gene, team, genes)
        places[child->second[gene]] = gene;
    sk_team_copy(team, child->genes, child->first, genes);
    uint32_t here = sk_random_below(&child->random, genes);
    const uint32_t word = sk_random_word(&child->random);
    sk_edge_cross self = {child->genes, child->second, places, genes, (word & 1) != 0};
    uint32_t reversals = 0;
    for (uint32_t passed = 0; child->crosses && passed < genes;) {
        const uint32_t there =
            sk_place_to_join(&self, here, word >> (1 + reversals % 31) & 1, team);
        sk_team_sync(team);
        if (there == here && reversals > 0)
            break;
        if (there == here) {
            here = sk_next_place(here, true, genes);
            passed++;
            continue;
        }
        sk_reverse(self.tour, SK_MIN(here, there) + self.goes_up,
                   SK_MAX(here, there) + self.goes_up, team);
        reversals++;
        if (self.goes_up == (here < there)) { /* then the edge to cut next is at the far end */
            here = sk_next_place(there, self.goes_up, genes);
            self.goes_up = !self.goes_up;
        }
    }
    return reversals > 0;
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
