/* Small forms: a few functions applied in turn to an argument, as in 1 / (exp(c u) - 1). The steps
 * towards such a form fit the data worse than an approximation of the same size, so changing one
 * node at a time seldom reaches it. These mutations draw the whole form at once. */
#ifndef SK_GENOMES_TREE_FORMS_H
#define SK_GENOMES_TREE_FORMS_H

#include "genomes/tree/graft.h"

enum { SK_MOST_ARGUMENTS = 4, SK_ARGUMENT_NODES = 16, SK_FORM_NODES = 64 };

/* The functions that forms cannot do without. */
#define SK_FORM_FUNCTIONS SK_FUNCTION_RANGE(SK_ADD, SK_DIV)

/* A tree that is being written. Once `count` is over SK_FORM_NODES it is void. */
typedef struct {
    uint32_t count, nodes[SK_FORM_NODES];
} sk_draft;

/* The subtrees that a form is made of. */
typedef struct {
    uint32_t count, sizes[SK_MOST_ARGUMENTS], nodes[SK_MOST_ARGUMENTS][SK_ARGUMENT_NODES];
} sk_arguments;

SK_INLINE void sk_draft_add(sk_draft *draft, uint32_t node) {
    if (draft->count < SK_FORM_NODES)
        draft->nodes[draft->count] = node;
    draft->count++;
}

SK_INLINE void sk_draft_call(sk_draft *draft, uint32_t function) {
    sk_draft_add(draft, SK_TREE_FUNCTION + function);
}

/* Joins the last two subtrees by add, sub, mul or div. */
SK_INLINE void sk_draft_arithmetic(sk_grafting *self, sk_draft *draft) {
    sk_draft_call(draft, SK_ADD + sk_random_below(self->random, 4));
}

SK_INLINE void sk_draft_append(sk_draft *draft, const uint32_t *nodes, uint32_t count) {
    for (uint32_t at = 0; at < count; at++)
        sk_draft_add(draft, nodes[at]);
}

/* Says whether there was room. */
SK_INLINE bool sk_arguments_add(sk_arguments *arguments, const uint32_t *nodes, uint32_t count) {
    if (arguments->count == SK_MOST_ARGUMENTS || count > SK_ARGUMENT_NODES)
        return false;
    arguments->sizes[arguments->count] =
        sk_tree_copy(arguments->nodes[arguments->count], nodes, count, SK_ALONE);
    arguments->count++;
    return true;
}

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
        if (way == 0) {
            sk_tree_shift(draft->nodes, draft->count++, start, 0, 1, SK_ALONE);
            draft->nodes[start] = sk_float_bits(constant);
            sk_graft_add(&graft, SK_SUB);
        } else {
            sk_graft_with(&graft, constant, way == 1 ? SK_SUB : SK_ADD);
        }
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

/* Appends a form that uses every argument. Each step either changes what there is so far, or joins
 * an argument to it by arithmetic. */
SK_APART void sk_form_draw(sk_grafting *self, sk_draft *draft, const sk_arguments *arguments) {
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

/* Puts the draft in place of `old` nodes at `start`, and says whether it fitted. */
SK_INLINE bool sk_draft_splice(sk_grafting *self, uint32_t start, uint32_t old,
                               const sk_draft *draft) {
    if (draft->count > SK_FORM_NODES || self->size - old + draft->count > self->rules->max_nodes)
        return false;
    sk_graft_splice(self, start, old, draft->nodes, draft->count);
    return true;
}

/* Replaces the subtree of `span` nodes at `start` with a new form of one of its own parts, or joins
 * such a form to it. Says whether that could be done. */
SK_APART bool sk_form_of_part(sk_grafting *self, uint32_t start, uint32_t span) {
    uint32_t part = start + sk_random_below(self->random, span);
    part += span > 1 && sk_tree_is_constant(self->nodes[part]);
    const uint32_t count = sk_tree_span(self->nodes, part, SK_ALONE);
    sk_arguments arguments;
    sk_draft draft;
    arguments.count = draft.count = 0;
    if (!sk_arguments_add(&arguments, self->nodes + part + 1 - count, count))
        return false;
    const bool keeps = sk_random_chance(self->random, 0.3f);
    if (keeps)
        sk_draft_append(&draft, self->nodes + start, span);
    sk_form_draw(self, &draft, &arguments);
    if (keeps)
        sk_draft_arithmetic(self, &draft);
    return sk_draft_splice(self, start, span, &draft);
}

#endif
