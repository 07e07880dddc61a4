/* A subtree that a mutation writes apart from its tree, and splices in if it fits. */
#ifndef SK_GENOMES_TREE_DRAFT_H
#define SK_GENOMES_TREE_DRAFT_H

#include "genomes/tree/graft.h"

enum { SK_MOST_ARGUMENTS = 4, SK_ARGUMENT_NODES = 16, SK_FORM_NODES = 64 };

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

/* Combines the last subtree with a constant. */
SK_INLINE void sk_draft_with(sk_draft *draft, float constant, uint32_t function) {
    sk_draft_add(draft, sk_float_bits(constant));
    sk_draft_call(draft, function);
}

/* Subtracts the subtree that runs from `start` to the draft's end from a constant. */
SK_INLINE void sk_draft_take_from(sk_draft *draft, uint32_t start, float constant) {
    if (draft->count < SK_FORM_NODES) {
        sk_tree_shift(draft->nodes, draft->count, start, 0, 1, SK_ALONE);
        draft->nodes[start] = sk_float_bits(constant);
    }
    draft->count++;
    sk_draft_call(draft, SK_SUB);
}

/* The value of that subtree on a row; or 1, if the draft is too long for any tree. */
SK_INLINE float sk_draft_value(const sk_grafting *self, const sk_draft *draft, uint32_t start) {
    return draft->count > SK_MIN((uint32_t)SK_FORM_NODES, self->rules->max_nodes)
               ? 1
               : sk_graft_value(self, draft->nodes + start, draft->count - start);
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

/* Puts the draft in place of `old` nodes at `start`, and says whether it fitted. */
SK_INLINE bool sk_draft_splice(sk_grafting *self, uint32_t start, uint32_t old,
                               const sk_draft *draft) {
    if (draft->count > SK_FORM_NODES || self->size - old + draft->count > self->rules->max_nodes)
        return false;
    sk_graft_splice(self, start, old, draft->nodes, draft->count);
    return true;
}

#endif
