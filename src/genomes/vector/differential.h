/* Differential evolution of reals. The first parent is the slot's own individual, which the child
 * is to challenge, and the second a good one.
 *
 * Half of the children move in nearly all genes: towards the good one, and along the difference of
 * two others. That follows curved valleys. The rest change one gene, which suits variables that are
 * independent: to another's value plus such a difference, or by a jump, since differences vanish
 * once a deme agrees. */
#ifndef SK_GENOMES_VECTOR_DIFFERENTIAL_H
#define SK_GENOMES_VECTOR_DIFFERENTIAL_H

#include "genomes/vector/real.h"

/* A gene that would leave its bounds goes half of the way, or in one case of four stops at them. */
SK_INLINE uint32_t sk_bounce(sk_range bounds, float from, float to, uint32_t word) {
    const float stopped = SK_MIN(SK_MAX(to, bounds.low), bounds.high);
    return sk_within(bounds,
                     stopped == to || (word & 3) == 0 ? stopped : from + (stopped - from) * 0.5f);
}

typedef struct {
    const uint32_t *guide, *plus, *minus;
    float scale, pull;
    float share; /* of the genes that move, besides `sure` */
    uint32_t sure;
    bool jumps;
} sk_move_plan;

SK_INLINE sk_move_plan sk_plan_move(const sk_offspring *offspring, uint32_t item,
                                    sk_random *random) {
    const uint32_t size = offspring->batch.size,
                   start = sk_batch_index(&offspring->batch, item) - item % size;
    const uint32_t plus = sk_random_below(random, size),
                   minus = (plus + 1 + sk_random_below(random, size - 1)) % size,
                   any = sk_random_below(random, size),
                   sure = sk_random_below(random, offspring->field.length);
    const float scale = 0.5f + 0.4f * sk_random_unit(random), kind = sk_random_unit(random);
    const bool moves_all = kind < 0.5f;
    const sk_move_plan plan = {
        sk_pool_genes(&offspring->before,
                      moves_all ? offspring->parents[2 * item + 1] : start + any),
        sk_pool_genes(&offspring->before, start + plus),
        sk_pool_genes(&offspring->before, start + minus),
        scale,
        moves_all ? scale : 1,
        moves_all ? 0.95f : 0,
        sure,
        kind >= 0.85f};
    return plan;
}

SK_INLINE void sk_differential_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                                    sk_team team) {
    const sk_offspring *offspring = &args->offspring;

    const sk_move_plan plan = sk_plan_move(offspring, item, &child.random);
    SK_TEAM_FOR (quad, team, offspring->field.quads) {
        sk_quad own = sk_quad_of(child.first, quad);
        if (plan.share > 0 || quad == plan.sure / 4) {
            const sk_quad drawn = sk_draw_quad(&child, quad), guide = sk_quad_of(plan.guide, quad),
                          plus = sk_quad_of(plan.plus, quad), minus = sk_quad_of(plan.minus, quad);
            SK_EACH_OF_QUAD (i) {
                const sk_range bounds = sk_bounds_of(&offspring->field, 4 * quad + i);
                const uint32_t word = drawn.words[i];
                const float x = sk_bits_float(own.words[i]);
                const float step = plan.jumps ? sk_polynomial_step(bounds, word, 0.2f)
                                              : plan.pull * (sk_bits_float(guide.words[i]) - x) +
                                                    plan.scale * (sk_bits_float(plus.words[i]) -
                                                                  sk_bits_float(minus.words[i]));
                if (4 * quad + i == plan.sure || sk_unit_of(word) < plan.share)
                    own.words[i] = sk_bounce(bounds, x, x + step, word >> 1);
            }
        }
        sk_quad_put(child.genes, quad, own);
    }
}

SK_BREEDING(sk_differential, sk_real_create_item)

#endif
