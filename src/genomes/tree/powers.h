/* Mutations that find the products of powers which most laws are made of. Fitting can move an
 * exponent from 0 to wherever it belongs, for several inputs at once, where adding the factors one
 * at a time would have to guess each. */
#ifndef SK_GENOMES_TREE_POWERS_H
#define SK_GENOMES_TREE_POWERS_H

#include "genomes/tree/graft.h"

/* Multiplies a subtree by small powers of some positive inputs. Says whether it did. */
SK_INLINE bool sk_graft_powers(sk_grafting *self) {
    const sk_tree_rules *rules = self->rules;
    const uint32_t anywhere = sk_random_below(self->random, self->size);
    const uint32_t root = sk_random_chance(self->random, 0.25f) ? self->size - 1 : anywhere;
    const uint32_t draws = 1u << sk_random_below(self->random, 4);
    sk_graft graft;
    graft.count = 0;
    for (uint32_t i = 0; i < draws && self->size + graft.count + 4 <= rules->max_nodes; i++) {
        const uint32_t input = sk_tree_draw_input(rules, self->random);
        bool wanted = self->offspring->cases.ranges[input].low > 0;
        for (uint32_t at = 0; at < graft.count; at += 4)
            wanted &= graft.nodes[at] != SK_TREE_INPUT + input;
        if (!wanted)
            continue;
        graft.nodes[graft.count++] = SK_TREE_INPUT + input;
        sk_graft_with(&graft, sk_graft_factor(self->random, 1) / 32, SK_POW);
        sk_graft_add(&graft, SK_MUL);
    }
    sk_graft_splice(self, root + 1, 0, graft.nodes, graft.count);
    return graft.count > 0;
}

/* Rounds each exponent that is near 0, 1/2, 1 or 2, of either sign, and writes that power as
 * arithmetic. A negative one must be of a factor, which then becomes a divisor. */
SK_INLINE void sk_round_powers(sk_grafting *self) {
    uint32_t *nodes = self->nodes;
    const float tolerance = 0.3f * sk_random_unit(self->random);
    for (uint32_t at = 2; at < self->size; at++) {
        if (nodes[at] != SK_TREE_FUNCTION + SK_POW || !sk_tree_is_constant(nodes[at - 1]))
            continue;
        const float exponent = sk_bits_float(nodes[at - 1]), size = fabsf(exponent);
        const float near = size < 0.25f ? 0.0f : size < 0.7f ? 0.5f : size < 1.5f ? 1.0f : 2.0f;
        const uint32_t next =
            at + 1 < self->size ? nodes[at + 1] - SK_TREE_FUNCTION : (uint32_t)SK_ADD;
        const bool is_factor = next == SK_MUL || (next == SK_DIV);
        const uint32_t function = near == 2 ? SK_SQUARE : SK_SQRT,
                       call = SK_TREE_FUNCTION + function;
        if (fabsf(size - near) > tolerance || (!is_factor && (exponent < 0 || near == 0)) ||
            (near != 0 && near != 1 && !sk_graft_may(self, function)) ||
            !sk_graft_may(self, SK_DIV))
            continue;
        if (near == 0) {
            const uint32_t span = sk_tree_span(nodes, at, SK_ALONE);
            sk_graft_splice(self, at + 1 - span, span + 1, NULL, 0);
            at -= span;
            continue;
        }
        if (exponent < 0)
            nodes[at + 1] = SK_TREE_FUNCTION + SK_MUL + SK_DIV - next;
        sk_graft_splice(self, at - 1, 2, &call, near != 1);
        at -= 2;
    }
}

#endif
