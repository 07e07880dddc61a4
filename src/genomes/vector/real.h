/* Reals within bounds: Deb's simulated binary crossover (SBX) and polynomial mutation. A gene that
 * would leave its bounds stops at them. */
#ifndef SK_GENOMES_VECTOR_REAL_H
#define SK_GENOMES_VECTOR_REAL_H

#include "genomes/vector/child.h"

/* Adding 0 leaves one zero. */
SK_INLINE uint32_t sk_within(sk_range bounds, float value) {
    return sk_float_bits(SK_MIN(SK_MAX(value, bounds.low), bounds.high) + 0.0f);
}

/* A uniform number in (0, 1] to a power. The word's lowest eight bits are not used. */
SK_INLINE float sk_power_of_draw(uint32_t word, float power) {
    sk_real exponent;
    const sk_real rest = sk_log_reduce(1 - sk_unit_of(word), &exponent);
    return sk_exp(sk_add_scaled(sk_log_series(rest), exponent, SK_LN2_HIGH) * power);
}

/* Half of the genes cross. Such a gene is either of SBX's two children, which are nearer together
 * than the parents as often as they are further apart. */
SK_INLINE uint32_t sk_sbx(uint32_t own, uint32_t other, uint32_t word, float spread,
                          const sk_range *bounds) {
    if (own == other || word & 1)
        return own;
    const float a = sk_bits_float(own), half = (sk_bits_float(other) - a) * 0.5f;
    const float beta = sk_power_of_draw(word, word & 2 ? spread : -spread);
    return sk_within(*bounds, a + half * (1 + (word & 4 ? beta : -beta)));
}

SK_INLINE void sk_real_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    if (sk_brood_spares(&args->brood, item))
        return;
    const sk_child child = sk_child_at(&args->brood, item, SK_DRAW_CREATE, team);
    SK_TEAM_FOR (quad, team, args->brood.layout.quads) {
        sk_quad own = sk_draw_quad(&child, quad);
        SK_EACH_OF_QUAD (i) {
            const sk_range bounds = args->brood.layout.bounds[4 * quad + i];
            own.words[i] = sk_within(bounds, bounds.low + (bounds.high - bounds.low) *
                                                              sk_unit_of(own.words[i]));
        }
        sk_quad_put(child.genes, quad, own);
    }
}

SK_INLINE void sk_real_breed_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_range *bounds = args->brood.layout.bounds;
    sk_child child;
    if (!sk_conceive(args, item, team, &child))
        return;
    SK_TEAM_FOR (quad, team, args->brood.layout.quads) {
        sk_quad own = sk_quad_of(child.first, quad);
        const sk_quad other = sk_quad_of(child.second, quad);
        if (sk_quads_differ(own, other)) {
            const sk_quad drawn = sk_draw_quad(&child, quad);
            SK_EACH_OF_QUAD (i)
                own.words[i] = sk_sbx(own.words[i], other.words[i], drawn.words[i],
                                      args->rules.spread, &bounds[4 * quad + i]);
        }
        sk_quad_put(child.genes, quad, own);
    }
    sk_team_sync(team);
    SK_EACH_MUTANT (gene, args, child) {
        const uint32_t word = sk_random_word(&child.random);
        const sk_range range = bounds[gene];
        const float step =
            (1 - sk_power_of_draw(word, args->rules.reach)) * (range.high - range.low);
        if (team.lane == 0)
            child.genes[gene] =
                sk_within(range, sk_bits_float(child.genes[gene]) + (word & 1 ? step : -step));
    }
}

#endif
