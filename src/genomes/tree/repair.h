/* Repairing a tree's units. Where it adds unlike things, gives a function more than a pure number,
 * or lacks the target's dimension, the subtree at fault is multiplied by powers of the inputs. So
 * any mutation makes a child that is right without a dimensioned constant. */
#ifndef SK_GENOMES_TREE_REPAIR_H
#define SK_GENOMES_TREE_REPAIR_H

#include "base/dimensions.h"
#include "genomes/tree/monomials.h"

enum { SK_MOST_REPAIRS = 8, SK_NO_NODE = SK_TREE_MAX_NODES };

/* Marks the place of a factor that has been taken out. As a constant, it is nearly 1. */
#define SK_TREE_NO_FACTOR 0x3F800001u

/* The same scratch serves for grafting's stack, so any value that is worked out spoils these. */
SK_INLINE sk_dimension_node *sk_analysis_of(const sk_grafting *self) {
    return (sk_dimension_node *)self->stack;
}

/* The first pass of base/dimensions.h, for one node. It follows a coordinate, or if that is
 * SK_MOST_DIMENSIONS, the weighted sum. */
SK_APART void sk_tree_analyse(const sk_column_constraints *columns, sk_dimension_node *analysis,
                              uint32_t at, uint32_t node, uint32_t coordinate) {
    const uint32_t number = sk_tree_number(node);
    if (sk_tree_is_function(node))
        sk_dimension_call(analysis, at, number);
    else if (sk_tree_is_constant(node))
        sk_dimension_number(analysis, at, sk_bits_float(node));
    else
        sk_dimension_input(analysis, at,
                           coordinate < SK_MOST_DIMENSIONS ? columns[number].coordinates[coordinate]
                                                           : columns[number].dimension);
}

/* Where the target's logarithm is searched for: the logarithm that is the body's first term, and
 * whose operand is thus a factor of the target. Otherwise SK_NO_NODE. */
SK_INLINE uint32_t sk_leading_logarithm(const sk_cases *cases, const uint32_t *nodes,
                                        uint32_t size) {
    uint32_t at = size - 1;
    while (cases->logarithmic &&
           (nodes[at] == SK_TREE_FUNCTION + SK_ADD || nodes[at] == SK_TREE_FUNCTION + SK_SUB))
        at -= 1 + sk_tree_span(nodes, at - 1, SK_ALONE);
    return cases->logarithmic && nodes[at] == SK_TREE_FUNCTION + SK_LOG ? at : (uint32_t)SK_NO_NODE;
}

/* Adds `sign` times the dimension of the subtree at `root`, and leaves that subtree's analysis. */
SK_APART void sk_add_dimension(const sk_grafting *self, uint32_t root, float sign,
                               sk_coordinates *sum) {
    const sk_case_constraints *constraints = sk_constraints_of(self);
    const uint32_t span = sk_tree_span(self->nodes, root, SK_ALONE);
    for (uint32_t k = 0; k < constraints->rank; k++) {
        for (uint32_t at = root + 1 - span; at <= root; at++)
            sk_tree_analyse(constraints->columns, sk_analysis_of(self), at, self->nodes[at], k);
        sum->at[k] += sign * sk_analysis_of(self)[root].dimension;
    }
}

/* Gathers the inputs that are factors of the analysed subtree at `root`. Each is left with its
 * power as its `gap`. */
SK_INLINE void sk_gather_factors(const sk_grafting *self, uint32_t root, sk_monomial *monomial) {
    sk_dimension_node *analysis = sk_analysis_of(self);
    monomial->count = 0;
    analysis[root].gap = 1;
    for (uint32_t at = root + 1; at-- > analysis[root].start;) {
        sk_dimension_node *node = &analysis[at];
        if (node->rule == SK_OF_PRODUCT || node->rule == SK_OF_QUOTIENT) {
            analysis[sk_first_operand(analysis, at)].gap = node->gap;
            analysis[at - 1].gap = node->rule == SK_OF_PRODUCT ? node->gap : -node->gap;
        } else if (node->rule == SK_OF_POWER && self->nodes[at] != SK_TREE_FUNCTION + SK_ABS) {
            analysis[sk_first_operand(analysis, at)].gap = node->gap * node->value;
        } else if (node->rule == SK_OF_INPUT) {
            node->gap = sk_is_half_or_whole(node->gap) ? sk_nearest_half(node->gap) : 0;
            sk_monomial_times(monomial, sk_tree_number(self->nodes[at]), node->gap);
        }
    }
}

/* Takes the gathered factors out of the subtree from `start` to `root`, and gives its new root. */
SK_INLINE uint32_t sk_remove_factors(sk_grafting *self, uint32_t start, uint32_t root) {
    uint32_t *nodes = self->nodes;
    for (uint32_t at = start; at <= root; at++)
        if (sk_tree_is_input(nodes[at]) && sk_analysis_of(self)[at].gap != 0)
            nodes[at] = SK_TREE_NO_FACTOR;
    for (uint32_t at = start; at <= root; at++) {
        const uint32_t function = sk_tree_number(nodes[at]), size = self->size;
        if (!sk_tree_is_function(nodes[at]))
            continue;
        const uint32_t first =
            at - 1 - (sk_tree_arity(nodes[at]) == 2) * sk_tree_span(nodes, at - 1, SK_ALONE);
        if (nodes[at - 1] == SK_TREE_NO_FACTOR && (function == SK_MUL || function == SK_DIV)) {
            sk_graft_splice(self, at - 1, 2, NULL, 0);
        } else if (nodes[first] == SK_TREE_NO_FACTOR && function == SK_MUL) {
            sk_graft_splice(self, at, 1, NULL, 0);
            sk_graft_splice(self, first, 1, NULL, 0);
        } else if (nodes[first] == SK_TREE_NO_FACTOR &&
                   (function == SK_POW || sk_unit_power(function) != 0)) {
            sk_graft_splice(self, first + 1, at - first, NULL, 0);
        }
        at -= size - self->size;
        root -= size - self->size;
    }
    return root;
}

/* Gives the subtree at `root` the dimension `lack`, by writing its factors anew with some more.
 * Where a constant can make up for the change in its size, that does. Says whether all went well.
 */
SK_APART bool sk_repair_subtree(sk_grafting *self, uint32_t root, sk_coordinates lack) {
    sk_monomial monomial;
    sk_add_dimension(self, root, -1, &lack);
    sk_gather_factors(self, root, &monomial);
    const uint32_t start = sk_analysis_of(self)[root].start;
    if (!sk_monomial_complete(self, &monomial, &lack))
        return false;
    sk_draft draft;
    draft.count = 0;
    sk_draft_append(&draft, self->nodes + start, root + 1 - start);
    root = sk_remove_factors(self, start, root);
    const float old =
        draft.count <= SK_FORM_NODES ? sk_graft_value(self, draft.nodes, draft.count) : NAN;
    const bool is_left = self->nodes[root] != SK_TREE_NO_FACTOR;
    draft.count = 0;
    sk_draft_monomial(self, &draft, &monomial, is_left);
    if (!sk_draft_splice(self, root + is_left, !is_left, &draft))
        return false;
    const uint32_t count = root + is_left + draft.count - start;
    const float factor = old / sk_graft_value(self, self->nodes + start, count);
    if (!(fabsf(factor) > 1e-15f && fabsf(factor) < 1e15f))
        return true;
    if (is_left && sk_tree_is_constant(self->nodes[root])) {
        const uint32_t value = sk_float_bits(sk_bits_float(self->nodes[root]) * factor);
        self->nodes[root] = sk_tree_is_constant(value) ? value : self->nodes[root];
    } else {
        sk_graft_rescale(self, is_left ? root : start + count - 1, factor);
    }
    return true;
}

/* A subtree, and the dimension that it should have. */
typedef struct {
    uint32_t root;
    sk_coordinates wanted;
} sk_unit_fault;

/* Of two unlike terms, the smaller is the likelier to change. */
SK_INLINE void sk_blame_term(sk_grafting *self, uint32_t a, uint32_t b, sk_unit_fault *fault) {
    const uint32_t first = a + 1 - sk_analysis_of(self)[a].start, second = b - a;
    const bool has_number =
        sk_tree_is_constant(self->nodes[a]) || sk_tree_is_constant(self->nodes[b]);
    const bool changes_first = sk_random_chance(self->random, has_number || first == second ? 0.5f
                                                              : first < second              ? 0.85f
                                                                               : 0.15f);
    fault->root = changes_first ? a : b;
    sk_add_dimension(self, changes_first ? b : a, 1, &fault->wanted);
}

/* Fitting would move any exponent. So one of an input that is near a half is to be written as
 * arithmetic, and any other needs a pure base. */
SK_INLINE void sk_blame_power(sk_grafting *self, uint32_t at, uint32_t base, sk_unit_fault *fault) {
    const float exponent = sk_bits_float(self->nodes[at - 1]), near = sk_nearest_half(exponent);
    fault->root = base;
    if (!sk_tree_is_input(self->nodes[base]) || near == 0 || !(fabsf(exponent - near) < 0.15f))
        return;
    self->nodes[at - 1] = sk_float_bits(near);
    fault->root = at;
    sk_add_dimension(self, at, 1, &fault->wanted);
}

/* The first fault from the leaves up; its root is SK_NO_NODE if there is none. */
SK_APART sk_unit_fault sk_find_unit_fault(sk_grafting *self) {
    const sk_cases *cases = &self->offspring->cases;
    const sk_column_constraints *columns = cases->constraints.columns,
                                *target = columns + cases->inputs;
    const uint32_t logarithm = sk_leading_logarithm(cases, self->nodes, self->size),
                   law = cases->logarithmic ? logarithm - 1 : self->size - 1;
    sk_dimension_node *analysis = sk_analysis_of(self);
    sk_unit_fault fault = {SK_NO_NODE, {{0}}};
    for (uint32_t at = 0; at < self->size && fault.root == SK_NO_NODE; at++) {
        sk_tree_analyse(columns, analysis, at, self->nodes[at], SK_MOST_DIMENSIONS);
        const sk_dimension_node node = analysis[at];
        const uint32_t b = node.rule > SK_OF_NUMBER ? at - 1 : at,
                       a = node.rule > SK_OF_NUMBER ? sk_first_operand(analysis, at) : at;
        const bool is_pure = node.rule == SK_OF_PURE_NUMBERS && at != logarithm;
        if (node.rule == SK_OF_LIKE_TERMS &&
            sk_has_dimension(analysis[a].dimension - analysis[b].dimension)) {
            sk_blame_term(self, a, b, &fault);
        } else if (is_pure && sk_has_dimension(analysis[a].dimension)) {
            fault.root = a;
        } else if (is_pure && sk_has_dimension(analysis[b].dimension)) {
            fault.root = b;
        } else if (self->nodes[at] == SK_TREE_FUNCTION + SK_POW &&
                   sk_has_dimension(node.dimension)) {
            sk_blame_power(self, at, a, &fault);
        } else if (at == law && cases->constraints.reaches_target &&
                   sk_has_dimension(node.dimension - target->dimension)) {
            fault.root = at;
            memcpy(fault.wanted.at, target->coordinates, sizeof fault.wanted.at);
        } else if (at + 1 == self->size && cases->logarithmic && sk_has_dimension(node.dimension)) {
            fault.root = at;
        }
    }
    return fault;
}

/* The tree stays a valid one, even where a repair fails half way. */
SK_INLINE void sk_repair_units(sk_grafting *self) {
    for (uint32_t repairs = 0; repairs < SK_MOST_REPAIRS; repairs++) {
        const sk_unit_fault fault = sk_find_unit_fault(self);
        if (fault.root == SK_NO_NODE || !sk_repair_subtree(self, fault.root, fault.wanted))
            return;
    }
}

#endif
