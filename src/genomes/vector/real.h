/* Reals within bounds: Deb's simulated binary crossover (SBX) and polynomial mutation. A gene that
 * would leave its bounds stops at them. */
#ifndef SK_GENOMES_VECTOR_REAL_H
#define SK_GENOMES_VECTOR_REAL_H

#include "genomes/vector/child.h"

/* Adding 0 leaves one zero. */
SK_INLINE uint32_t sk_within(sk_range bounds, float value) {
    return sk_float_bits(SK_MIN(SK_MAX(value, bounds.low), bounds.high) + 0.0f);
}

/* A uniform number in (0, 1] to a power of at most 1 in size. The word's lowest eight bits are not
 * used. A draw needs only three digits, in its distance from 1 too, and these polynomials take half
 * the time of sk_log() and sk_exp(). They have no fma, which on a CPU would be a call. */
SK_INLINE float sk_power_of_draw(uint32_t word, float power) {
    const uint32_t root_half = 0x3F3504F3u,
                   bits = sk_float_bits(1 - sk_unit_of(word)) + (0x3F800000u - root_half);
    const float f = sk_bits_float((bits & 0x007FFFFFu) + root_half) - 1,
                exponent = sk_bits_float((bits >> 23) + SK_ROUNDER_BITS) - (SK_ROUNDER + 127);
    const float twos =
        power * (exponent + f * (1.442317f + f * (-0.7247995f + f * (0.5099f - f * 0.3213302f))));
    const float rounded = twos + SK_ROUNDER, r = twos - (rounded - SK_ROUNDER);
    const float value = 1 + r * (0.6931886f + r * (0.2420253f + r * 0.05542062f));
    return sk_bits_float(sk_float_bits(value) + (sk_float_bits(rounded) << 23));
}

/* Changes the sign if a word has this bit. */
SK_INLINE float sk_signed_by(float value, uint32_t word, uint32_t bit) {
    return sk_bits_float(sk_float_bits(value) ^ word >> bit << 31);
}

/* Of a word's lowest eight bits, it uses only the first. */
SK_INLINE float sk_polynomial_step(sk_range bounds, uint32_t word, float reach) {
    return sk_signed_by((1 - sk_power_of_draw(word, reach)) * (bounds.high - bounds.low), word, 0);
}

/* How far a child of SBX is from its first parent, in halves of the way to the second. */
SK_INLINE float sk_sbx_factor(uint32_t word, float spread) {
    return 1 + sk_signed_by(sk_power_of_draw(word, sk_signed_by(spread, word, 1)), word, 2);
}

/* Half of the genes cross. Such a gene is either of SBX's two children, which are nearer together
 * than the parents as often as they are further apart. Branches here would be coin tosses. */
SK_INLINE uint32_t sk_sbx(uint32_t own, uint32_t other, uint32_t word, float spread,
                          sk_range bounds) {
    const float a = sk_bits_float(own), half = (sk_bits_float(other) - a) * 0.5f;
    const uint32_t crossed = sk_within(bounds, a + half * sk_sbx_factor(word, spread));
    return own ^ ((own ^ crossed) & (0u - (word & 1)));
}

SK_INLINE void sk_real_create_item(const sk_vector_args *args, uint32_t item, sk_team team) {
    const sk_child child = sk_child_at(&args->offspring, item, SK_DRAW_CREATE, team);
    SK_TEAM_FOR (quad, team, args->offspring.field.quads) {
        sk_quad own = sk_draw_quad(&child, quad);
        SK_EACH_OF_QUAD (i) {
            const sk_range bounds = args->offspring.field.bounds[4 * quad + i];
            own.words[i] = sk_within(bounds, bounds.low + (bounds.high - bounds.low) *
                                                              sk_unit_of(own.words[i]));
        }
        sk_quad_put(child.genes, quad, own);
    }
}

SK_INLINE void sk_real_vary(const sk_vector_args *args, uint32_t item, sk_child child,
                            sk_team team) {
    (void)item;
    SK_TEAM_FOR (quad, team, args->offspring.field.quads) {
        sk_quad own = sk_quad_of(child.first, quad);
        const sk_quad other = sk_quad_of(child.second, quad);
        if (sk_quads_differ(own, other)) {
            const sk_quad drawn = sk_draw_quad(&child, quad);
            SK_EACH_OF_QUAD (i)
                own.words[i] =
                    sk_sbx(own.words[i], other.words[i], drawn.words[i], args->rules.spread,
                           sk_bounds_of(&args->offspring.field, 4 * quad + i));
        }
        sk_quad_put(child.genes, quad, own);
    }
    sk_team_sync(team);
    SK_EACH_MUTANT (gene, args, child) {
        const uint32_t word = sk_random_word(&child.random);
        const sk_range range = sk_bounds_of(&args->offspring.field, gene);
        const float step = sk_polynomial_step(range, word, args->rules.reach);
        if (team.lane == 0)
            child.genes[gene] = sk_within(range, sk_bits_float(child.genes[gene]) + step);
    }
}

SK_BREEDING(sk_real, sk_real_create_item)

#endif
