/* Small forms of a few arguments, such as 1 / (exp(c u) - 1). The steps towards such a form fit the
 * data worse than an approximation of the same size, so changing one node at a time seldom reaches
 * it. These mutations draw the whole form at once. */
#ifndef SK_GENOMES_TREE_FORMS_H
#define SK_GENOMES_TREE_FORMS_H

#include "genomes/tree/draft.h"

/* The functions that forms cannot do without. */
#define SK_FORM_FUNCTIONS SK_FUNCTION_RANGE(SK_ADD, SK_DIV)

/* A function to apply in a form, or one of two operands if the step is to have a constant instead.
 * Laws seldom have min or max. */
SK_INLINE uint32_t sk_form_function(sk_grafting *self) {
    const uint32_t function = sk_draw_function(&self->rules->functions, self->random);
    return sk_graft_bends(function) && function != SK_MINIMUM && function != SK_MAXIMUM
               ? function
               : sk_draw_function(&self->rules->functions, self->random);
}

/* Turns the subtree s that runs from `start` to the draft's end into f(s), f(c s), s + c, s - c or
 * c - s. Most often c is 1 in the last three. */
SK_APART void sk_form_step(sk_grafting *self, sk_draft *draft, uint32_t start) {
    if (draft->count >= SK_FORM_NODES || draft->count > self->rules->max_nodes)
        return;
    const uint32_t *nodes = draft->nodes + start, count = draft->count - start;
    const uint32_t function = sk_form_function(self);
    sk_graft graft;
    graft.count = 0;
    if (sk_function_arity(function) == 1 && sk_random_chance(self->random, 0.4f)) {
        sk_graft_add(&graft, function);
    } else if (sk_graft_bends(function)) {
        sk_graft_bend(self, &graft, function, nodes, count);
    } else {
        const float other =
            fabsf(sk_graft_factor(self->random, 1)) * sk_graft_size(self, nodes, count);
        const float constant = sk_random_chance(self->random, 0.7f) ? 1 : other;
        const uint32_t way = sk_random_below(self->random, 3);
        if (way == 0)
            sk_draft_take_from(draft, start, constant);
        else
            sk_draft_with(draft, constant, way == 1 ? SK_SUB : SK_ADD);
    }
    sk_draft_append(draft, graft.nodes, graft.count);
}

/* Appends the sum of the arguments, or of one function of each, which is most often the square. */
SK_INLINE void sk_form_sum(sk_grafting *self, sk_draft *draft, const sk_arguments *arguments) {
    const uint32_t function = sk_random_chance(self->random, 0.5f) && sk_graft_may(self, SK_SQUARE)
                                  ? (uint32_t)SK_SQUARE
                                  : sk_draw_function(&self->rules->functions, self->random);
    for (uint32_t i = 0; i < arguments->count; i++) {
        sk_draft_append(draft, arguments->nodes[i], arguments->sizes[i]);
        if (sk_function_arity(function) == 1)
            sk_draft_call(draft, function);
        if (i > 0)
            sk_draft_call(draft, SK_ADD);
    }
}

/* Appends a chain of steps. Each either changes what there is so far, or joins an argument to it by
 * arithmetic. */
SK_APART void sk_form_chain(sk_grafting *self, sk_draft *draft, const sk_arguments *arguments) {
    const uint32_t start = draft->count;
    const bool is_sum = arguments->count > 1 && sk_random_chance(self->random, 0.2f);
    if (is_sum)
        sk_form_sum(self, draft, arguments);
    else
        sk_draft_append(draft, arguments->nodes[0], arguments->sizes[0]);
    uint32_t unused = is_sum ? 0 : arguments->count - 1;
    uint32_t steps = (is_sum ? 0 : arguments->count) + sk_random_below(self->random, 4 - is_sum);
    for (; steps > 0; steps--) {
        if (sk_random_below(self->random, steps) >= unused &&
            sk_random_chance(self->random, 0.8f)) {
            sk_form_step(self, draft, start);
            continue;
        }
        const uint32_t which = unused ? unused-- : sk_random_below(self->random, arguments->count),
                       operand = draft->count;
        sk_draft_append(draft, arguments->nodes[which], arguments->sizes[which]);
        if (sk_random_chance(self->random, 0.4f))
            sk_form_step(self, draft, operand);
        sk_draft_arithmetic(self, draft);
    }
}

/* Applies a function of one operand to the last subtree, if the job has it. */
SK_INLINE void sk_form_apply(const sk_grafting *self, sk_draft *draft, uint32_t function) {
    if (sk_function_arity(function) == 1 && sk_graft_may(self, function))
        sk_draft_call(draft, function);
}

/* A variable of a polynomial: an argument, with up to two functions. SK_ADD stands for none. */
typedef struct {
    const uint32_t *nodes;
    uint32_t size, inner, outer;
} sk_form_variable;

SK_APART void sk_form_append(const sk_grafting *self, sk_draft *draft,
                             const sk_form_variable *variable) {
    sk_draft_append(draft, variable->nodes, variable->size);
    sk_form_apply(self, draft, variable->inner);
    sk_form_apply(self, draft, variable->outer);
}

/* Adds a small multiple of one variable, or of its product with a `second`, to the last subtree. */
SK_INLINE void sk_form_term(sk_grafting *self, sk_draft *draft, const sk_form_variable *first,
                            const sk_form_variable *second) {
    const uint32_t start = draft->count;
    sk_form_append(self, draft, first);
    if (second == first && sk_graft_may(self, SK_SQUARE)) {
        sk_draft_call(draft, SK_SQUARE);
    } else if (second) {
        sk_form_append(self, draft, second);
        sk_draft_call(draft, SK_MUL);
    }
    /* A wave may be small on this row alone. */
    const float size = fabsf(sk_draft_value(self, draft, start)),
                factor = fabsf(sk_graft_factor(self->random, 1)) / 16;
    sk_draft_with(draft, size > 0.3f && size < 1e15f ? factor / size : factor, SK_MUL);
    sk_draft_call(draft, SK_ADD);
}

/* Appends 1 plus about four terms of a quadratic, or a power of that. Its variables are the
 * arguments, or their sines, cosines or squares. Fitting finds the factors of all terms at once,
 * and pruning takes out those that are not needed. */
SK_APART void sk_form_polynomial(sk_grafting *self, sk_draft *draft,
                                 const sk_arguments *arguments) {
    const uint32_t count = arguments->count;
    sk_form_variable variables[SK_MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) {
        const float way = sk_random_unit(self->random);
        variables[i].nodes = arguments->nodes[i];
        variables[i].size = arguments->sizes[i];
        variables[i].inner = way < 0.2f ? SK_COS : way < 0.3f ? SK_SIN : SK_ADD;
        variables[i].outer = sk_random_chance(self->random, 0.2f) ? SK_SQUARE : SK_ADD;
    }
    const float share = SK_MIN(8.0f / (float)(count * (count + 3)), 0.7f);
    sk_draft_add(draft, sk_float_bits(1));
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = i; j <= count; j++)
            if (sk_random_chance(self->random, share))
                sk_form_term(self, draft, &variables[i], j < count ? &variables[j] : NULL);
    const float way = sk_random_unit(self->random);
    if (way < 0.45f)
        sk_form_apply(self, draft, way < 0.35f ? SK_SQRT : SK_SQUARE);
    else if (way < 0.7f && sk_graft_may(self, SK_POW))
        sk_draft_with(draft, sk_graft_factor(self->random, 1), SK_POW);
}

SK_INLINE uint32_t sk_curve_function(sk_random *random) {
    const uint32_t which = sk_random_below(random, 8);
    return which < 2   ? SK_EXP
           : which < 4 ? SK_SQUARE
           : which < 6 ? SK_SIN
           : which < 7 ? SK_COS
                       : SK_TANH;
}

/* Appends a curve of the subtree u: f(c u); or, always for exp and square, its sum with 1 or its
 * distance from 1. */
SK_APART void sk_form_curve(sk_grafting *self, sk_draft *draft, uint32_t function,
                            const uint32_t *nodes, uint32_t count) {
    const uint32_t start = draft->count;
    const float factor = sk_graft_factor(self->random, 2) / sk_graft_size(self, nodes, count);
    sk_draft_append(draft, nodes, count);
    sk_draft_with(draft, function == SK_EXP ? factor : fabsf(factor), SK_MUL);
    sk_form_apply(self, draft, function);
    if (function != SK_EXP && function != SK_SQUARE && sk_random_chance(self->random, 0.8f))
        return;
    if (sk_random_chance(self->random, 0.45f))
        sk_draft_with(draft, 1, SK_ADD);
    else if (sk_draft_value(self, draft, start) > 1)
        sk_draft_with(draft, 1, SK_SUB);
    else
        sk_draft_take_from(draft, start, 1);
}

/* Appends a product of powers of the arguments and of their curves, such as (sin(c u) / u)^2. */
SK_APART void sk_form_product(sk_grafting *self, sk_draft *draft, const sk_arguments *arguments) {
    const bool may_raise = sk_graft_may(self, SK_POW);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const uint32_t function = sk_curve_function(self->random);
        sk_form_curve(self, draft, function, arguments->nodes[i], arguments->sizes[i]);
        if (sk_random_chance(self->random, 0.5f)) {
            sk_draft_append(draft, arguments->nodes[i], arguments->sizes[i]);
            if (may_raise && sk_random_chance(self->random, 0.5f))
                sk_draft_with(draft, 1, SK_POW);
            sk_draft_call(draft, SK_DIV);
        }
        const float way = sk_random_unit(self->random);
        if (way < 0.5f && may_raise)
            sk_draft_with(draft, fabsf(sk_graft_factor(self->random, 1)), SK_POW);
        else if (way < 0.75f)
            sk_form_apply(self, draft, SK_SQUARE);
        if (i > 0)
            sk_draft_call(draft, sk_random_chance(self->random, 0.5f) ? SK_MUL : SK_DIV);
    }
}

/* Appends a form of any of those kinds. */
SK_APART void sk_form_draw(sk_grafting *self, sk_draft *draft, const sk_arguments *arguments) {
    const float way = sk_random_unit(self->random);
    if (way < (arguments->count > 1 ? 0.3f : 0.1f))
        sk_form_polynomial(self, draft, arguments);
    else if (way < 0.75f)
        sk_form_chain(self, draft, arguments);
    else
        sk_form_product(self, draft, arguments);
}

/* Makes a random part of the subtree of `span` nodes at `start` the only argument, and says whether
 * there was room. */
SK_INLINE bool sk_take_part(sk_grafting *self, uint32_t start, uint32_t span,
                            sk_arguments *arguments) {
    uint32_t part = start + sk_random_below(self->random, span);
    part += span > 1 && sk_tree_is_constant(self->nodes[part]);
    const uint32_t count = sk_tree_span(self->nodes, part, SK_ALONE);
    arguments->count = 0;
    return sk_arguments_add(arguments, self->nodes + part + 1 - count, count);
}

/* Replaces the subtree of `span` nodes at `start` with a new form of one of its own parts, or joins
 * such a form to it. Says whether that could be done. */
SK_APART bool sk_form_of_part(sk_grafting *self, uint32_t start, uint32_t span) {
    sk_arguments arguments;
    sk_draft draft;
    draft.count = 0;
    if (!sk_take_part(self, start, span, &arguments))
        return false;
    const bool keeps = sk_random_chance(self->random, 0.3f);
    if (keeps)
        sk_draft_append(&draft, self->nodes + start, span);
    sk_form_draw(self, &draft, &arguments);
    if (keeps)
        sk_draft_arithmetic(self, &draft);
    return sk_draft_splice(self, start, span, &draft);
}

/* Replaces each of a subtree's inputs, throughout the tree, with its value on a row. */
SK_INLINE void sk_fix_inputs(sk_grafting *self, const uint32_t *nodes, uint32_t count) {
    for (const uint32_t *node = nodes; node < nodes + count; node++)
        for (uint32_t at = 0; sk_tree_is_input(*node) && at < self->size; at++)
            if (self->nodes[at] == *node)
                self->nodes[at] = sk_float_bits(sk_graft_value(self, node, 1));
    sk_graft_fold(self);
}

/* Gives the whole law a factor that is a form of a small part of it. Half of the time, that part's
 * inputs are first fixed. If they are separable, this takes out whatever approximated their factor,
 * however it was spread over the tree, and leaves the rest. Says whether it could be done. */
SK_APART bool sk_form_factor(sk_grafting *self) {
    sk_arguments arguments;
    sk_draft draft;
    draft.count = 0;
    if (!sk_take_part(self, 0, self->size, &arguments) || arguments.sizes[0] > 7)
        return false;
    if (sk_random_chance(self->random, 0.5f))
        sk_fix_inputs(self, arguments.nodes[0], arguments.sizes[0]);
    const bool ends_in_log = self->nodes[self->size - 1] == SK_TREE_FUNCTION + SK_LOG;
    /* Where the tree is the law's logarithm, the factor is a term. That may be so under any loss,
     * and it reaches laws whose exponentials overflow. */
    if (!ends_in_log && sk_graft_may(self, SK_LOG) &&
        (self->offspring->cases.logarithmic || sk_random_chance(self->random, 0.35f))) {
        const float small = sk_graft_factor(self->random, 3) / 16;
        const uint32_t function = sk_random_chance(self->random, 0.7f)
                                      ? (uint32_t)SK_EXP
                                      : sk_curve_function(self->random);
        sk_form_curve(self, &draft, function, arguments.nodes[0], arguments.sizes[0]);
        sk_draft_call(&draft, SK_LOG);
        sk_draft_with(&draft, small * sk_graft_size(self, self->nodes, self->size), SK_MUL);
        sk_draft_call(&draft, SK_ADD);
    } else {
        sk_form_draw(self, &draft, &arguments);
        sk_draft_call(&draft, sk_random_chance(self->random, 0.5f) ? SK_MUL : SK_DIV);
    }
    return sk_draft_splice(self, self->size - ends_in_log, 0, &draft);
}

#endif
