/* What the kernels of all vector genomes share. An item is a child, and a team shares its genes.
 *
 * Draws that belong to genes come from SK_DRAW_GENES, a quad at a time, so they may be skipped
 * where they would change nothing. All other draws are the team's. */
#ifndef SK_GENOMES_VECTOR_CHILD_H
#define SK_GENOMES_VECTOR_CHILD_H

#include "genomes/prefetch.h"

typedef enum { SK_UNIFORM, SK_TWO_POINT, SK_PROPORTIONAL } sk_recombination;
typedef enum { SK_BY_ORDER, SK_BY_EDGES } sk_permutation_recombination;

typedef struct {
    uint32_t recombination;
    float crossover;
    float gap;                 /* 1 / log of the chance that a gene does not mutate; 0 if all do */
    bool mutates;              /* any gene may */
    float creep;               /* of choices */
    float reversal, insertion; /* of permutations */
    float spread, reach;       /* of reals: 1 / (index + 1), for crossover and for mutation */
} sk_variation;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_variation rules;
} sk_vector_args;

typedef struct {
    uint32_t *genes;
    const uint32_t *first, *second; /* the same if it is no cross */
    sk_random random;               /* the team's */
    sk_random of_genes;
    bool crosses;
} sk_child;

SK_INLINE bool sk_quads_differ(sk_quad a, sk_quad b) {
    return ((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]) | (a.words[2] ^ b.words[2]) |
            (a.words[3] ^ b.words[3])) != 0;
}

SK_INLINE sk_quad sk_draw_quad(const sk_child *child, uint32_t quad) {
    sk_random random = sk_random_for_gene(child->of_genes, quad);
    sk_quad drawn;
    SK_EACH_OF_QUAD (i)
        drawn.words[i] = sk_random_word(&random);
    return drawn;
}

SK_INLINE sk_child sk_child_at(const sk_offspring *offspring, uint32_t item, sk_purpose purpose,
                               sk_team team) {
    const uint32_t index = sk_batch_index(&offspring->batch, item);
    if (team.lane == 0)
        offspring->pool.sizes[index] = offspring->field.length;
    const sk_child child = {
        sk_pool_genes(&offspring->pool, index),
        NULL,
        NULL,
        sk_random_for_team(sk_batch_random(&offspring->batch, item, purpose), team),
        sk_batch_random(&offspring->batch, item, SK_DRAW_GENES),
        false};
    return child;
}

/* Finds the parents, and says whether the child is still to be varied. A clone is finished here. */
SK_INLINE bool sk_begin_child(const sk_vector_args *args, uint32_t item, sk_team team,
                              sk_child *child) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t first = offspring->parents[2 * (size_t)item],
                   second = offspring->parents[2 * item + 1];
    sk_prefetch_later_parents(offspring, item);
    *child = sk_child_at(offspring, item, SK_DRAW_BREED, team);
    child->first = child->second = sk_pool_genes(&offspring->before, first);
    sk_team_prefetch(team, child->first, offspring->pool.row.words[SK_GENES]);
    if (second != SK_CLONE) {
        sk_team_prefetch(team, sk_pool_genes(&offspring->before, second),
                         offspring->pool.row.words[SK_GENES]);
        child->crosses = sk_random_chance(&child->random, args->rules.crossover);
        if (child->crosses)
            child->second = sk_pool_genes(&offspring->before, second);
        return true;
    }
    SK_TEAM_FOR (quad, team, offspring->pool.row.words[SK_GENES] / 4)
        sk_quad_put(child->genes, quad, sk_quad_of(child->first, quad));
    sk_pool_copy_cells(&offspring->pool, sk_batch_index(&offspring->batch, item),
                       &offspring->before, first, SK_FITNESS, team);
    return false;
}

/* After creation, puts the known points in the place of random ones. */
SK_INLINE void sk_plant_starts_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t *start = sk_start_of(offspring, item);
    if (start)
        sk_team_copy(team, sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item)),
                     start, offspring->pool.row.words[SK_GENES]);
}

/* Defines name_breed_item(). In a deme that is renewed it creates the child. Otherwise it copies a
 * clone, or leaves the child to name_vary(). */
#define SK_BREEDING(name, create)                                                                  \
    SK_INLINE void name##_breed_item(const sk_vector_args *args, uint32_t item, sk_team team) {    \
        sk_child child;                                                                            \
        if (!sk_is_bred(&args->offspring, item))                                                   \
            create(args, item, team);                                                              \
        else if (sk_begin_child(args, item, team, &child))                                         \
            name##_vary(args, item, child, team);                                                  \
    }

SK_INLINE sk_index_range sk_draw_segment(sk_random *random, uint32_t genes) {
    const uint32_t a = sk_random_below(random, genes), b = sk_random_below(random, genes);
    const sk_index_range segment = {SK_MIN(a, b), SK_MAX(a, b) + 1};
    return segment;
}

/* Uniform or two-point crossover, for all of the team to see. */
SK_INLINE void sk_mix(const sk_vector_args *args, sk_child *child, bool packed, sk_team team) {
    const bool in_one_piece = args->rules.recombination == SK_TWO_POINT;
    const sk_index_range segment = sk_draw_segment(&child->random, args->offspring.field.length);
    SK_TEAM_FOR (quad, team, args->offspring.field.quads) {
        sk_quad own = sk_quad_of(child->first, quad), masks;
        const sk_quad other = sk_quad_of(child->second, quad);
        if (sk_quads_differ(own, other)) {
            if (in_one_piece) {
                SK_EACH_OF_QUAD (i)
                    masks.words[i] = sk_index_range_mask(segment, 4 * quad + i, packed);
            } else {
                masks = sk_draw_quad(child, quad);
            }
            SK_EACH_OF_QUAD (i)
                own.words[i] ^= (own.words[i] ^ other.words[i]) &
                                (packed ? masks.words[i] : 0u - (masks.words[i] & 1));
        }
        sk_quad_put(child->genes, quad, own);
    }
    sk_team_sync(team);
}

/* The next gene to mutate, from `gene` on; or a number beyond all. The gaps are geometric, so each
 * gene has its own even chance at the cost of one draw a mutation. */
SK_INLINE uint32_t sk_next_mutant(const sk_variation *rules, sk_random *random, uint32_t gene) {
    const float gap = sk_log(1 - sk_random_unit(random)) * rules->gap;
    return rules->mutates && gap < SK_MOST_GENES ? gene + (uint32_t)gap : UINT32_MAX;
}

#define SK_EACH_MUTANT(gene, args, child)                                                          \
    for (uint32_t gene = 0; ((gene) = sk_next_mutant(&(args)->rules, &(child).random, gene)) <     \
                            (args)->offspring.field.length;                                        \
         (gene)++)

#endif
