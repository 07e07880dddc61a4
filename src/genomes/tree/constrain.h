/* Holds fitted trees to a job's constraints. One that breaks its shape, a limit on nesting, or
 * max_nodes at the functions' costs becomes a constant, so that no deme ever holds it. Costs and
 * dimensioned constants add to the handicap of the rest. */
#ifndef SK_GENOMES_TREE_CONSTRAIN_H
#define SK_GENOMES_TREE_CONSTRAIN_H

#include "genomes/tree/groups.h"
#include "genomes/tree/shape_check.h"

typedef struct {
    uint32_t items;
    sk_tree_args tree;
    sk_function_limits limits;
} sk_constrain_args;

/* The scratch that any kernel for constraints needs, with room to align it for doubles. */
static inline size_t sk_constraint_scratch(uint32_t max_nodes) {
    return SK_MAX(max_nodes * sizeof(sk_dimension_node),
                  (max_nodes / 2 + 1) * sizeof(sk_enclosure)) +
           8;
}

/* Where the target's logarithm is searched for, the reported formula is the exponential of the
 * tree, which cancels a logarithm at the body's root. */
SK_INLINE bool sk_breaks_nesting(const sk_constrain_args *args, const uint32_t *nodes,
                                 uint32_t size, uint32_t *depths) {
    const bool logarithmic = args->tree.offspring.cases.logarithmic,
               cancels = logarithmic && nodes[size - 1] == SK_TREE_FUNCTION + SK_LOG;
    for (uint32_t i = 0; i < args->limits.limit_count; i++) {
        sk_nesting nesting = {depths, 0, false};
        for (uint32_t at = 0; at < size - cancels; at++)
            if (sk_tree_is_function(nodes[at]))
                sk_nesting_call(&nesting, args->limits.limits[i], sk_tree_number(nodes[at]));
            else
                sk_nesting_leaf(&nesting);
        if (logarithmic && !cancels)
            sk_nesting_call(&nesting, args->limits.limits[i], SK_EXP);
        if (nesting.is_broken)
            return true;
    }
    return false;
}

SK_INLINE uint32_t sk_tree_extra_nodes(const sk_function_limits *limits, const uint32_t *nodes,
                                       uint32_t size) {
    uint32_t extra = 0;
    for (uint32_t at = 0; at < size; at++)
        extra +=
            sk_tree_is_function(nodes[at]) ? limits->extra_nodes[sk_tree_number(nodes[at])] : 0u;
    return extra;
}

/* The constants that need a unit if some nodes are to have a dimension. The first node counts as a
 * pure number if it is a function. Fitting leaves an exponent near its true value, and not at it.
 */
SK_APART uint32_t sk_count_dimensioned(const sk_cases *cases, const uint32_t *nodes, uint32_t count,
                                       float wanted, sk_dimension_node *analysis) {
    for (uint32_t at = 0; at < count; at++) {
        if (at == 0 && sk_tree_is_function(nodes[0])) {
            sk_dimension_input(analysis, 0, 0);
            continue;
        }
        if (nodes[at] == SK_TREE_FUNCTION + SK_POW) {
            const float exponent = analysis[at - 1].value, near = sk_nearest_half(exponent);
            analysis[at - 1].value = fabsf(exponent - near) < 0.02f ? near : exponent;
        }
        sk_tree_analyse(cases->constraints.columns, analysis, at, nodes[at], SK_MOST_DIMENSIONS);
    }
    return sk_dimensions_assign(analysis, count, wanted);
}

/* A body's dimensioned constants. The scaling's offset is left out, since every tree has one, and
 * polishing drops it if it does not earn its price. */
SK_INLINE uint32_t sk_tree_dimensioned(const sk_cases *cases, const uint32_t *nodes, uint32_t size,
                                       sk_dimension_node *analysis) {
    const float target = cases->constraints.columns[cases->inputs].dimension;
    const uint32_t logarithm = sk_leading_logarithm(cases, nodes, size);
    if (!cases->logarithmic)
        return sk_count_dimensioned(cases, nodes, size, target, analysis);
    if (logarithm == SK_NO_NODE)
        return sk_count_dimensioned(cases, nodes, size, 0, analysis) + sk_has_dimension(target);
    const uint32_t inside = sk_count_dimensioned(cases, nodes, logarithm, target, analysis);
    return inside + sk_count_dimensioned(cases, nodes + logarithm, size - logarithm, 0, analysis);
}

/* A law that tends to 0 is fitted with an offset that is as often below 0 as above. So a tree that
 * must be positive gets a second chance, with none. */
SK_INLINE bool sk_keeps_shape(const sk_tree_args *args, uint32_t item, uint32_t *nodes,
                              uint32_t size, void *scratch) {
    const sk_offspring *offspring = &args->offspring;
    const sk_case_constraints *constraints = &offspring->cases.constraints;
    const sk_shape_check check = {offspring, nodes, size, scratch};
    const float none = offspring->cases.zero + 1e-6f * fabsf(offspring->cases.zero);
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_SHAPE);
    if (!(constraints->is_monotonic || constraints->is_positive) ||
        sk_has_shape(&check, sk_is_strict(offspring, item), &random))
        return true;
    if (!constraints->is_positive || !args->rules.linear_scaling ||
        sk_bits_float(nodes[size - 2]) >= none)
        return false;
    nodes[size - 2] = sk_float_bits(none);
    return sk_has_shape(&check, sk_is_strict(offspring, item), &random);
}

/* It needs sk_constraint_scratch(), and follows any interval check. */
SK_INLINE void sk_tree_constrain_item(const sk_constrain_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->tree.offspring;
    const sk_tree_rules *rules = &args->tree.rules;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index], body = size - sk_tree_scaling_nodes(rules);
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    char *scratch = (char *)team.scratch + ((uintptr_t)team.scratch & 4);
    const uint32_t extra = sk_tree_extra_nodes(&args->limits, nodes, body);
    if (body + extra > rules->max_nodes ||
        sk_breaks_nesting(args, nodes, body, (uint32_t *)scratch) ||
        !sk_keeps_shape(&args->tree, item, nodes, size, scratch)) {
        const uint32_t scaling[] = {sk_float_bits(1), SK_TREE_FUNCTION + SK_MUL, sk_float_bits(0),
                                    SK_TREE_FUNCTION + SK_ADD};
        nodes[0] = sk_float_bits(sk_max(offspring->cases.zero, 0.0f) + 1);
        sk_tree_settle(&args->tree, index, 1, 0, scaling, team);
        offspring->pool.handicap[index] = 0;
        return;
    }
    const float dimensioned = offspring->cases.constraints.has_units
                                  ? (float)sk_tree_dimensioned(&offspring->cases, nodes, body,
                                                               (sk_dimension_node *)scratch)
                                  : 0;
    /* As for the other nodes, a tree pays half of the nats, and about 1% for each node. */
    const float nats = 0.5f * (SK_UNIT_PRICE * dimensioned + 1.6f * (float)extra);
    const float logarithm = offspring->units.nat * nats + 0.01f * (float)extra +
                            (sk_is_strict(offspring, item) ? 3 * dimensioned : 0);
    const float before = rules->risk_penalty > 0 ? 1 + offspring->pool.handicap[index] : 1;
    offspring->pool.handicap[index] = sk_min(before * sk_exp(sk_min(logarithm, 20.0f)), 1e37f) - 1;
}

#endif
