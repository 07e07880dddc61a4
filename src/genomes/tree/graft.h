/* Mutations for trees whose constants are fitted. They look at a few random training rows, so that
 * new constants suit the sizes of the values that they meet, whatever the data's units. */
#ifndef SK_GENOMES_TREE_GRAFT_H
#define SK_GENOMES_TREE_GRAFT_H

#include "genomes/tree/draw.h"

enum { SK_GRAFT_ROWS = 3 };

typedef struct {
    const sk_tree_rules *rules;
    const sk_offspring *offspring;
    sk_random *random;
    float *stack; /* room for a value for each leaf; for symmetry.h, each node and one more */
    uint32_t rows[SK_GRAFT_ROWS];
    uint32_t *nodes, size;
    uint32_t used; /* the most that `size` has been */
} sk_grafting;

SK_INLINE float sk_graft_leaf(const sk_grafting *self, uint32_t node, uint32_t which) {
    return sk_tree_is_input(node) ? sk_cases_column(&self->offspring->cases, sk_tree_number(node),
                                                    0)[self->rows[which]]
                                  : sk_bits_float(node);
}

/* A subtree's value on one of the rows. */
SK_APART float sk_graft_value_on(const sk_grafting *self, const uint32_t *nodes, uint32_t count,
                                 uint32_t which) {
    float top = 0;
    for (uint32_t at = 0, depth = 0; at < count; at++) {
        const uint32_t node = nodes[at], arity = sk_tree_arity(node);
        if (arity > 0) {
            const float first = arity == 2 ? self->stack[--depth] : top;
            top =
                sk_call(self->offspring->programs.user_functions, sk_tree_number(node), first, top);
            continue;
        }
        self->stack[depth++] = top;
        top = sk_graft_leaf(self, node, which);
    }
    return top;
}

SK_INLINE float sk_graft_value(const sk_grafting *self, const uint32_t *nodes, uint32_t count) {
    return sk_graft_value_on(self, nodes, count, 0);
}

/* A size that is safe to divide by. An input that is 0 on the row is judged by its range. */
SK_INLINE float sk_graft_size(const sk_grafting *self, const uint32_t *nodes, uint32_t count) {
    float size = fabsf(sk_graft_value(self, nodes, count));
    if (size == 0 && sk_tree_is_input(nodes[0])) {
        const sk_range range = self->offspring->cases.ranges[sk_tree_number(nodes[0])];
        size = 0.25f * (range.high - range.low);
    }
    return size > 1e-15f && size < 1e15f ? size : 1;
}

SK_INLINE bool sk_graft_may(const sk_grafting *self, uint32_t function) {
    return self->rules->allowed >> function & 1;
}

/* Replaces `old` nodes at `start` with `count` others. */
SK_INLINE void sk_graft_splice(sk_grafting *self, uint32_t start, uint32_t old,
                               const uint32_t *fresh, uint32_t count) {
    sk_tree_shift(self->nodes, self->size, start, old, count, SK_ALONE);
    sk_tree_copy(self->nodes + start, fresh, count, SK_ALONE);
    self->size += count - old;
    self->used = SK_MAX(self->used, self->size);
}

/* Replaces a function with one of its operands, or a small subtree with its value. */
SK_INLINE void sk_graft_prune(sk_grafting *self) {
    uint32_t *nodes = self->nodes;
    uint32_t root = sk_tree_pick(nodes, self->size, SK_PICK_FUNCTION, self->random, SK_ALONE);
    const uint32_t span = sk_tree_span(nodes, root, SK_ALONE), start = root + 1 - span;
    if (span == 1)
        return;
    const uint32_t last = sk_tree_span(nodes, root - 1, SK_ALONE), first = span - 1 - last;
    const float way = sk_random_unit(self->random);
    if (way < 0.2f && span < self->size && self->rules->constant_share > 0) {
        const uint32_t value = sk_float_bits(sk_graft_value(self, nodes + start, span));
        if (sk_tree_is_constant(value)) {
            sk_graft_splice(self, start, span, &value, 1);
            return;
        }
    }
    /* The larger operand is the likelier to stay. */
    const bool keep_first = sk_random_below(self->random, span - 1) < first;
    sk_graft_splice(self, root, 1, NULL, 0);
    sk_graft_splice(self, keep_first ? start + first : start, keep_first ? last : first, NULL, 0);
}

enum { SK_SCION_NODES = 23, SK_GRAFT_NODES = SK_SCION_NODES + 14 };

/* What is put after a subtree, to make it an operand. */
typedef struct {
    uint32_t count, nodes[SK_GRAFT_NODES];
} sk_graft;

SK_INLINE void sk_graft_add(sk_graft *graft, uint32_t function) {
    graft->nodes[graft->count++] = SK_TREE_FUNCTION + function;
}

/* Combines what comes last with a constant. */
SK_INLINE void sk_graft_with(sk_graft *graft, float constant, uint32_t function) {
    graft->nodes[graft->count++] = sk_float_bits(constant);
    sk_graft_add(graft, function);
}

/* A random sign, and a size from 1/2^octaves to 2. */
SK_INLINE float sk_graft_factor(sk_random *random, uint32_t octaves) {
    const uint32_t word = sk_random_word(random);
    return sk_bits_float((word & 0x807FFFFFu) | (127 - sk_random_below(random, octaves + 1)) << 23);
}

/* The scion: an input, a small new tree, or a small part of the donor. */
SK_INLINE void sk_graft_scion(sk_grafting *self, sk_graft *graft, const uint32_t *donor,
                              uint32_t donor_size) {
    const sk_tree_rules *rules = self->rules;
    const float way = sk_random_unit(self->random);
    if (way < 0.12f) {
        uint32_t root = sk_tree_pick(donor, donor_size, SK_PICK_FUNCTION, self->random, SK_ALONE);
        graft->count = sk_tree_descend(self->random, donor, &root, SK_SCION_NODES, SK_ALONE);
        sk_tree_copy(graft->nodes, donor + root + 1 - graft->count, graft->count, SK_ALONE);
    } else if (way < 0.27f) {
        const uint32_t depth = 2 + sk_random_below(self->random, 2);
        graft->count =
            sk_tree_regrow(rules, self->random, depth, false, graft->nodes, 0, 0, 0, 7, SK_ALONE);
    } else {
        graft->count = 1;
        graft->nodes[0] = SK_TREE_INPUT + sk_tree_draw_input(rules, self->random);
    }
}

/* Whether a function can bend a value: it has one operand, or a constant makes sense as its second.
 */
SK_INLINE bool sk_graft_bends(uint32_t function) {
    return sk_function_arity(function) == 1 || function == SK_POW || function == SK_MINIMUM ||
           function == SK_MAXIMUM;
}

/* Near 1, for fitting to move; or small; or whole, as it must be for a negative base. */
SK_INLINE float sk_graft_exponent(float base, float factor, float way) {
    if (way >= 0.7f || base < 0)
        return factor > 0       ? (factor < 1.4f ? 3.0f : 4.0f)
               : factor > -1    ? -1.0f
               : factor > -1.6f ? -2.0f
                                : -3.0f;
    return way < 0.45f ? 1 + factor / 16 : factor / 2;
}

/* Applies a function that bends to what comes last, which is the subtree `nodes`. Most often, its
 * operand is first moved or scaled, so that the function's curve lies across the values. */
SK_INLINE void sk_graft_bend(sk_grafting *self, sk_graft *graft, uint32_t function,
                             const uint32_t *nodes, uint32_t count) {
    const float size = sk_graft_size(self, nodes, count), here = sk_graft_value(self, nodes, count);
    const float apart = fabsf(here - sk_graft_value_on(self, nodes, count, 1));
    const float spread = apart > 1e-4f * size && apart < 1e15f ? apart : size,
                centre = fabsf(here) < 1e15f ? here : 0;
    const float factor = sk_graft_factor(self->random, 1), way = sk_random_unit(self->random);
    const bool scaleless =
        function == SK_LOG || function == SK_SQRT || function == SK_SQUARE || function == SK_ABS;
    if (sk_function_arity(function) == 2) {
        sk_graft_with(graft, function == SK_POW ? sk_graft_exponent(here, factor, way) : centre,
                      function);
        return;
    }
    if (scaleless) {
        if (way < 0.5f)
            sk_graft_with(graft,
                          function == SK_SQUARE || function == SK_ABS ? -centre : factor * size,
                          SK_ADD);
    } else if (function == SK_ASIN || function == SK_ACOS) {
        if (way >= 0.3f) /* few values may be beyond 1 */
            sk_graft_with(graft, factor / (16 * size), SK_MUL);
    } else if (way < 0.55f || function == SK_EXP) {
        if (way >= 0.15f)
            sk_graft_with(graft, factor / (way < 0.3f ? size : spread), SK_MUL);
    } else {
        sk_graft_with(graft, -centre, SK_ADD);
        sk_graft_with(graft, factor / spread, SK_MUL);
    }
    sk_graft_add(graft, function);
}

/* Joins a scion g to the subtree s that it follows: s + c g, s (1 + c g) or s (g + c), with c such
 * that s changes little, or only in scale. Fitting then finds what g is good for. `whole` says that
 * s is the whole tree. */
SK_INLINE void sk_graft_join(sk_grafting *self, sk_graft *graft, float stock, bool whole) {
    const sk_tree_rules *rules = self->rules;
    uint32_t bend = sk_draw_function(&rules->functions, self->random);
    bend = sk_graft_bends(bend) ? bend : sk_draw_function(&rules->functions, self->random);
    if (sk_graft_bends(bend))
        sk_graft_bend(self, graft, bend, graft->nodes, graft->count);
    const uint32_t switches = rules->switches;
    const float size = sk_graft_size(self, graft->nodes, graft->count);
    const float small = sk_graft_factor(self->random, 3) * 0.0625f;
    const bool adds = sk_random_chance(self->random, 0.62f);
    const bool over = sk_random_chance(self->random, 0.35f) && sk_graft_may(self, SK_DIV);
    if (switches && adds && whole) {
        /* s + c g, or s + c (g + d), on the rows of one switch alone */
        if (over)
            sk_graft_with(graft, 16 * small * size, SK_ADD);
        sk_graft_with(graft, small * stock / size, SK_MUL);
        graft->nodes[graft->count++] =
            SK_TREE_INPUT + rules->inputs + sk_random_below(self->random, switches);
        sk_graft_add(graft, SK_MUL);
    } else if (adds && over) {
        for (uint32_t at = graft->count; at > 0; at--)
            graft->nodes[at] = graft->nodes[at - 1];
        graft->nodes[0] = sk_float_bits(small * stock * size);
        graft->count++;
        sk_graft_add(graft, SK_DIV);
    } else if (adds) {
        sk_graft_with(graft, small * stock / size, SK_MUL);
    } else if (sk_random_chance(self->random, 0.6f)) {
        sk_graft_with(graft, small / size, SK_MUL);
        sk_graft_with(graft, 1, SK_ADD);
    } else {
        sk_graft_with(graft, size / (8 * small), SK_ADD);
    }
    sk_graft_add(graft, adds ? SK_ADD : over ? SK_DIV : SK_MUL);
}

/* Has the effect of multiplying the subtree at `root` by `factor`, if it is part of a product that
 * has a constant or that is the whole of a scaled tree, and says so. */
SK_INLINE bool sk_graft_rescale(sk_grafting *self, uint32_t root, float factor) {
    uint32_t *nodes = self->nodes;
    for (uint32_t at = root, above = 0; at < self->size; at++) {
        /* `above` counts the values on the stack above the product's. */
        const uint32_t arity = sk_tree_arity(nodes[at]), function = sk_tree_number(nodes[at]);
        const bool product = arity == 2 && (function == SK_MUL || function == SK_DIV);
        if (at == root ? !product : arity <= above) {
            above += at == root ? 0 : 1 - arity;
            continue;
        }
        if (!product)
            return false;
        const uint32_t other =
            above || at == root ? at - 1 : at - 1 - sk_tree_span(nodes, at - 1, SK_ALONE);
        if (sk_tree_is_constant(nodes[other])) {
            const float old = sk_bits_float(nodes[other]);
            const uint32_t value = sk_float_bits(function == SK_DIV ? old / factor : old * factor);
            nodes[other] = sk_tree_is_constant(value) ? value : nodes[other];
            return true;
        }
        factor = function == SK_DIV && !above && at > root ? 1 / factor : factor;
        above = 0;
    }
    return self->rules->linear_scaling;
}

/* Makes a subtree an operand of something new. The root is the likeliest. */
SK_INLINE void sk_graft_grow(sk_grafting *self, const uint32_t *donor, uint32_t donor_size) {
    const sk_tree_rules *rules = self->rules;
    const uint32_t anywhere = sk_random_below(self->random, self->size);
    const uint32_t root =
        sk_random_chance(self->random, rules->switches ? 0.1f : 0.3f) ? self->size - 1 : anywhere;
    const uint32_t span = sk_tree_span(self->nodes, root, SK_ALONE), start = root + 1 - span;
    const float stock = sk_graft_size(self, self->nodes + start, span);
    const bool constants =
        rules->constant_share > 0 && sk_graft_may(self, SK_ADD) && sk_graft_may(self, SK_MUL);
    const uint32_t function = sk_draw_function(&rules->functions, self->random);
    const float way = sk_random_unit(self->random);
    sk_graft graft;
    graft.count = 0;
    if (constants && way < 0.12f) {
        const bool times = sk_random_chance(self->random, 0.5f);
        sk_graft_with(&graft, times ? 1 : 0.01f * stock, times ? SK_MUL : SK_ADD);
    } else if (constants && way < 0.6f) {
        sk_graft_scion(self, &graft, donor, donor_size);
        sk_graft_join(self, &graft, stock, span == self->size);
    } else if (constants && sk_graft_bends(function)) {
        sk_graft_bend(self, &graft, function, self->nodes + start, span);
    } else if (sk_function_arity(function) == 1) {
        sk_graft_add(&graft, function);
    } else {
        sk_graft_scion(self, &graft, donor, donor_size);
        sk_graft_add(&graft, function);
    }
    if (self->size + graft.count > rules->max_nodes)
        return;
    sk_graft_splice(self, root + 1, 0, graft.nodes, graft.count);
}

/* Finds the least subtree that holds all that differs from the mother, and gives it the value that
 * it had on the row, by a constant that is there or a new one. */
SK_INLINE void sk_graft_compensate(sk_grafting *self, const uint32_t *mother, uint32_t size) {
    const uint32_t *nodes = self->nodes, shorter = SK_MIN(size, self->size);
    uint32_t head = 0, tail = 0;
    while (head < shorter && nodes[head] == mother[head])
        head++;
    while (tail + 1 < shorter && nodes[self->size - 1 - tail] == mother[size - 1 - tail])
        tail++;
    for (; tail > 0; tail--) {
        const uint32_t root = self->size - 1 - tail, span = sk_tree_span(nodes, root, SK_ALONE),
                       start = root + 1 - span;
        if (start > head || start + tail >= size ||
            sk_tree_span(mother, size - 1 - tail, SK_ALONE) != size - tail - start)
            continue;
        const float factor = sk_graft_value(self, mother + start, size - tail - start) /
                             sk_graft_value(self, nodes + start, span);
        const uint32_t product[] = {sk_float_bits(factor), SK_TREE_FUNCTION + SK_MUL};
        if (!(fabsf(factor) > 1e-20f && fabsf(factor) < 1e20f) ||
            sk_tree_is_constant(nodes[root]) || sk_graft_rescale(self, root, factor))
            return;
        if (self->size + 2 <= self->rules->max_nodes && self->rules->constant_share > 0 &&
            sk_graft_may(self, SK_MUL) && fabsf(factor - 1) > 0.3f &&
            sk_random_chance(self->random, 0.3f))
            sk_graft_splice(self, root + 1, 0, product, 2);
        return;
    }
}

/* Replaces each function of constants alone with its value. */
SK_INLINE void sk_graft_fold(sk_grafting *self) {
    uint32_t *nodes = self->nodes, kept = 0;
    for (uint32_t at = 0; at < self->size; at++) {
        const uint32_t arity = sk_tree_arity(nodes[at]);
        nodes[kept++] = nodes[at];
        if (arity == 0 || !sk_tree_is_constant(nodes[kept - 2]) ||
            !sk_tree_is_constant(nodes[kept - 1 - arity]))
            continue;
        const uint32_t value =
            sk_float_bits(sk_graft_value(self, nodes + kept - 1 - arity, arity + 1));
        if (sk_tree_is_constant(value)) {
            kept -= arity;
            nodes[kept - 1] = value;
        }
    }
    self->size = kept;
}

#endif
