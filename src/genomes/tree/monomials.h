/* Products of powers of the inputs that have a wanted dimension, as in Buckingham's theorem. */
#ifndef SK_GENOMES_TREE_MONOMIALS_H
#define SK_GENOMES_TREE_MONOMIALS_H

#include "genomes/tree/forms.h"

enum { SK_MOST_FACTORS = 12 };

/* Its powers are wholes and halves. It is void once `count` is over SK_MOST_FACTORS. */
typedef struct {
    uint32_t count, inputs[SK_MOST_FACTORS];
    float powers[SK_MOST_FACTORS];
} sk_monomial;

/* A dimension, as powers of those of the first basis. */
typedef struct {
    float at[SK_MOST_DIMENSIONS];
} sk_coordinates;

SK_INLINE const sk_case_constraints *sk_constraints_of(const sk_grafting *self) {
    return &self->offspring->cases.constraints;
}

SK_INLINE float sk_nearest_half(float power) {
    return sk_nearest_whole(2 * fabsf(power)) * (power < 0 ? -0.5f : 0.5f);
}

SK_INLINE bool sk_is_odd_half(float power) {
    return fabsf(power) != sk_nearest_whole(fabsf(power));
}

SK_INLINE bool sk_is_half_or_whole(float power) {
    return fabsf(power - sk_nearest_half(power)) < 1e-3f && fabsf(power) <= 8;
}

SK_INLINE float sk_monomial_power(const sk_monomial *monomial, uint32_t input) {
    for (uint32_t i = 0; i < SK_MIN(monomial->count, (uint32_t)SK_MOST_FACTORS); i++)
        if (monomial->inputs[i] == input)
            return monomial->powers[i];
    return 0;
}

SK_APART void sk_monomial_times(sk_monomial *monomial, uint32_t input, float power) {
    if (monomial->count > SK_MOST_FACTORS || power == 0)
        return;
    uint32_t i = 0;
    while (i < monomial->count && monomial->inputs[i] != input)
        i++;
    if (i == monomial->count) {
        if (monomial->count++ == SK_MOST_FACTORS)
            return;
        monomial->inputs[i] = input;
        monomial->powers[i] = 0;
    }
    monomial->powers[i] += power;
}

/* Any input that has the dimension of this one, which may be itself. */
SK_INLINE uint32_t sk_draw_alike(sk_grafting *self, uint32_t input) {
    const sk_column_constraints *columns = sk_constraints_of(self)->columns;
    for (uint32_t steps = sk_random_below(self->random, columns[input].alike_count); steps > 0;
         steps--)
        input = columns[input].next_alike;
    return input;
}

/* Multiplies the monomial by powers of the inputs of a random basis, which add `lack` to its
 * dimension. Gives the size of that change, which is large if a power is awkward. Cancelling a
 * factor counts for much, since it would most often undo a mutation. */
SK_INLINE float sk_monomial_try(sk_grafting *self, sk_monomial *monomial,
                                const sk_coordinates *lack) {
    const sk_case_constraints *constraints = sk_constraints_of(self);
    const sk_input_basis *basis =
        &constraints->bases[sk_random_below(self->random, constraints->basis_count)];
    float size = 0;
    for (uint32_t i = 0; i < constraints->rank; i++) {
        float power = 0;
        for (uint32_t k = 0; k < constraints->rank; k++)
            power += basis->exponents[i][k] * lack->at[k];
        if (!sk_is_half_or_whole(power))
            return INFINITY;
        power = sk_nearest_half(power);
        if (power == 0)
            continue;
        const uint32_t input = sk_draw_alike(self, basis->inputs[i]);
        size += 1 + fabsf(power) + (sk_is_odd_half(power) ? 1.0f : 0.0f) +
                (sk_monomial_power(monomial, input) == -power ? 20.0f : 0.0f);
        sk_monomial_times(monomial, input, power);
    }
    return size;
}

/* Makes the least of a few such changes, and says whether there was one. */
SK_APART bool sk_monomial_complete(sk_grafting *self, sk_monomial *monomial,
                                   const sk_coordinates *lack) {
    const sk_monomial given = *monomial;
    const uint32_t tries = 1 + sk_random_below(self->random, 6);
    float least = INFINITY;
    for (uint32_t done = 0; done < tries || (least >= 20 && done < 12); done++) {
        sk_monomial trial = given;
        const float size = sk_monomial_try(self, &trial, lack);
        if (size < least && trial.count <= SK_MOST_FACTORS) {
            least = size;
            *monomial = trial;
        }
    }
    return least < INFINITY;
}

/* Appends a whole power of an input, by squares and products, which leave no number to be fitted.
 */
SK_INLINE void sk_draft_whole_power(const sk_grafting *self, sk_draft *draft, uint32_t input,
                                    uint32_t power) {
    uint32_t squares = 0;
    while (sk_graft_may(self, SK_SQUARE) && power >> (squares + 1))
        squares++;
    sk_draft_add(draft, SK_TREE_INPUT + input);
    for (uint32_t level = squares + 1; level-- > 0;) {
        if (level < squares)
            sk_draft_call(draft, SK_SQUARE);
        for (uint32_t more = level < squares ? power >> level & 1 : (power >> level) - 1; more > 0;
             more--) {
            sk_draft_add(draft, SK_TREE_INPUT + input);
            sk_draft_call(draft, SK_MUL);
        }
    }
}

/* Multiplies the draft's last subtree, if one has `begun`, by the factors whose powers are whole;
 * or by the squares of the others. Says whether one has then begun. */
SK_APART bool sk_draft_factors(const sk_grafting *self, sk_draft *draft,
                               const sk_monomial *monomial, bool halves, bool begun) {
    for (uint32_t divides = 0; divides < 2; divides++)
        for (uint32_t i = 0; i < monomial->count; i++) {
            const float power = monomial->powers[i];
            if (power == 0 || (power < 0) != divides || sk_is_odd_half(power) != halves)
                continue;
            if (divides && !begun)
                sk_draft_add(draft, sk_float_bits(1));
            sk_draft_whole_power(self, draft, monomial->inputs[i],
                                 (uint32_t)(fabsf(power) * (halves ? 2.0f : 1.0f)));
            if (divides || begun)
                sk_draft_call(draft, divides ? SK_DIV : SK_MUL);
            begun = true;
        }
    return begun;
}

/* Multiplies what has `begun` by the monomial, or else appends that as a subtree. */
SK_APART void sk_draft_monomial(const sk_grafting *self, sk_draft *draft,
                                const sk_monomial *monomial, bool begun) {
    if (sk_draft_factors(self, draft, monomial, true, false)) {
        sk_draft_call(draft, SK_SQRT);
        if (!sk_graft_may(self, SK_SQRT))
            draft->count = SK_FORM_NODES + 1;
        if (begun)
            sk_draft_call(draft, SK_MUL);
        begun = true;
    }
    if (!sk_draft_factors(self, draft, monomial, false, begun))
        sk_draft_add(draft, sk_float_bits(1));
}

#endif
