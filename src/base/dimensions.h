/* Dimensional analysis of a formula whose numbers may have units.
 *
 * A unit is a vector of exponents, and the analysis is linear in it, so it follows one coordinate
 * at a time: the power of one base unit, or a weighted sum of all. A first pass, from the leaves
 * up, takes every number to be pure. A second, from the root down, gives the numbers the units that
 * make the formula right. It moves as few numbers as it can see how to, and none if the formula is
 * right as it is. */
#ifndef SK_BASE_DIMENSIONS_H
#define SK_BASE_DIMENSIONS_H

#include "base/functions.h"

/* How a node's dimension follows from its operands'. */
typedef enum {
    SK_OF_INPUT,
    SK_OF_NUMBER,
    SK_OF_LIKE_TERMS,
    SK_OF_PRODUCT,
    SK_OF_QUOTIENT,
    SK_OF_POWER,
    SK_OF_PURE_NUMBERS
} sk_dimension_rule;

/* There is one for each node, in reverse Polish order. */
typedef struct {
    float dimension;
    /* Of a number, its value; of a power, its exponent; and after the second pass, of a subtree
     * that has no number to take the unit that it needs, the dimension that it lacks. */
    float value, gap;
    uint16_t start; /* of its subtree */
    uint8_t rule;
    uint8_t
        numbers; /* that would need units if the subtree were to change its own; 0 if it cannot */
} sk_dimension_node;

SK_INLINE bool sk_has_dimension(float dimension) { return !(fabsf(dimension) < 1e-4f); }

SK_INLINE void sk_dimension_input(sk_dimension_node *nodes, uint32_t at, float dimension) {
    const sk_dimension_node node = {dimension, 0, 0, (uint16_t)at, SK_OF_INPUT, 0};
    nodes[at] = node;
}

SK_INLINE void sk_dimension_number(sk_dimension_node *nodes, uint32_t at, float value) {
    const sk_dimension_node node = {0, value, 0, (uint16_t)at, SK_OF_NUMBER, 1};
    nodes[at] = node;
}

/* The power that a function of one operand raises its unit to; 0 if it needs a pure number. */
SK_INLINE float sk_unit_power(uint32_t function) {
    return function == SK_SQUARE  ? 2.0f
           : function == SK_SQRT  ? 0.5f
           : function == SK_ABS   ? 1.0f
           : function == SK_RSQRT ? -0.5f
           : function == SK_CBRT  ? 1.0f / 3
                                  : 0.0f;
}

SK_INLINE bool sk_joins_like_terms(uint32_t function) {
    return function == SK_ADD || function == SK_SUB || function == SK_MINIMUM ||
           function == SK_MAXIMUM;
}

/* The root of the first operand of the call at `at`. The last operand's is at - 1. */
SK_INLINE uint32_t sk_first_operand(const sk_dimension_node *nodes, uint32_t at) {
    return nodes[at - 1].start > nodes[at].start ? nodes[at - 1].start - 1u : at - 1;
}

SK_INLINE void sk_dimension_call(sk_dimension_node *nodes, uint32_t at, uint32_t function) {
    const sk_dimension_node b = nodes[at - 1],
                            a = sk_function_arity(function) == 2 ? nodes[b.start - 1] : b;
    const float power =
        function == SK_POW && b.rule == SK_OF_NUMBER ? b.value : sk_unit_power(function);
    sk_dimension_node node = {0, 0, 0, a.start, SK_OF_PURE_NUMBERS, 0};
    if (sk_joins_like_terms(function)) {
        node.rule = SK_OF_LIKE_TERMS;
        node.dimension =
            a.numbers && (!b.numbers || b.rule == SK_OF_NUMBER) ? b.dimension : a.dimension;
        node.numbers = (uint8_t)(a.numbers && b.numbers ? SK_MIN(a.numbers + b.numbers, 255) : 0);
    } else if (function == SK_MUL || function == SK_DIV || function == SK_PDIV) {
        node.rule = function == SK_MUL ? SK_OF_PRODUCT : SK_OF_QUOTIENT;
        node.dimension = function == SK_MUL ? a.dimension + b.dimension : a.dimension - b.dimension;
        node.numbers =
            a.numbers && b.numbers ? SK_MIN(a.numbers, b.numbers) : a.numbers | b.numbers;
    } else if (power != 0) {
        node.rule = SK_OF_POWER;
        node.value = power;
        node.dimension = power * a.dimension;
        node.numbers = a.numbers;
    }
    nodes[at] = node;
}

SK_INLINE void sk_dimension_demand(sk_dimension_node *node, float wanted) {
    if (node->numbers)
        node->dimension = wanted;
    else
        node->gap = wanted - node->dimension;
}

/* Of two factors, the one that changes fewer numbers takes what the product lacks. Of equals, that
 * is a lone number, or else the first. */
SK_INLINE void sk_dimension_share(const sk_dimension_node *product, sk_dimension_node *a,
                                  sk_dimension_node *b) {
    const float sign = product->rule == SK_OF_PRODUCT ? 1.0f : -1.0f;
    if (!product->numbers)
        return;
    if (a->numbers != product->numbers || (b->rule == SK_OF_NUMBER && a->rule != SK_OF_NUMBER))
        b->dimension = sign * (product->dimension - a->dimension);
    else
        a->dimension = product->dimension - sign * b->dimension;
}

/* The second pass, for a formula that is to have the dimension `wanted`. Each number then has its
 * own. It counts the numbers that need a unit, with one more for each gap. Zero suits any unit. */
SK_INLINE uint32_t sk_dimensions_assign(sk_dimension_node *nodes, uint32_t count, float wanted) {
    uint32_t dimensioned = 0;
    sk_dimension_demand(&nodes[count - 1], wanted);
    for (uint32_t at = count; at-- > 0;) {
        const sk_dimension_node *node = &nodes[at];
        dimensioned +=
            sk_has_dimension(node->gap) ||
            (node->rule == SK_OF_NUMBER && node->value != 0 && sk_has_dimension(node->dimension));
        if (node->rule <= SK_OF_NUMBER)
            continue;
        sk_dimension_node *a = &nodes[sk_first_operand(nodes, at)], *b = &nodes[at - 1];
        if (node->rule == SK_OF_POWER) {
            if (node->numbers)
                a->dimension = node->dimension / node->value;
        } else if (node->rule == SK_OF_PRODUCT || node->rule == SK_OF_QUOTIENT) {
            sk_dimension_share(node, a, b);
        } else {
            sk_dimension_demand(a, node->dimension);
            sk_dimension_demand(b, node->dimension);
        }
    }
    return dimensioned;
}

#endif
