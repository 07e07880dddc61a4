/* Scoring a skeleton is fitting its constants. One thread does that for an individual. */
#ifndef SK_EVALUATORS_SKELETON_SCORE_H
#define SK_EVALUATORS_SKELETON_SCORE_H

#include "genomes/skeleton/draw.h"
#include "genomes/skeleton/genes.h"

/* All is in engine memory. An item has one fitter's memory, and takes individuals in turn. */
typedef struct {
    uint32_t items, individuals;
    sk_batch batch;
    sk_pool pool;
    uint64_t *work; /* for each individual */
    sk_skeleton_shape shape;
    const sk_formula_node *nodes;
    uint32_t size;
    const sk_constant_rule *rules;
    sk_fitted_rows rows;
    const sk_function_limits *limits;
    sk_fitter_room room;
    double *memory;
    size_t doubles; /* for each item */
} sk_skeleton_scoring;

/* Appends a part's tree, and gives the constants that are its slope and offset. */
SK_INLINE sk_constant_set sk_append_part(const sk_skeleton_shape *shape, const uint32_t *genes,
                                         sk_formula_node call, sk_fitter *fitter) {
    const uint32_t *tree = sk_part_of(shape, genes, call.index);
    uint32_t c = sk_first_number(shape, genes, call.index);
    for (uint32_t at = 1; at <= tree[0]; at++) {
        const uint32_t node = tree[at];
        if (sk_tree_is_function(node))
            sk_fitter_append(fitter, sk_tree_number(node), 0, 0);
        else if (sk_tree_is_input(node))
            sk_fitter_append(fitter, SK_NODE_COLUMN, call.first + sk_tree_number(node), 0);
        else if (c++ < shape->constants)
            sk_fitter_append(fitter, SK_NODE_CONSTANT, c - 1, 0);
        else
            sk_fitter_append(fitter, SK_NODE_NUMBER, 0, (double)sk_bits_float(node));
    }
    return fitter->nodes[fitter->size - 2].reads | fitter->nodes[fitter->size - 4].reads;
}

/* Gives the fitter an individual's formula and values, and gives the parts' slopes and offsets. */
SK_INLINE sk_constant_set sk_load_individual(const sk_skeleton_scoring *args, const uint32_t *genes,
                                             sk_fitter *fitter) {
    sk_constant_set scalings = 0;
    for (uint32_t at = 0; at < args->size; at++) {
        const sk_formula_node node = args->nodes[at];
        if (node.kind == SK_NODE_PART)
            scalings |= sk_append_part(&args->shape, genes, node, fitter);
        else
            sk_fitter_append(fitter, node.kind, node.index, node.number);
    }
    fitter->constants = sk_head_of(genes)->constants;
    fitter->varies = sk_head_of(genes)->varies;
    for (uint32_t group = 0; group < args->shape.groups; group++)
        for (uint32_t c = 0; c < fitter->constants; c++)
            sk_group_values(fitter, group)[c] = sk_gene_values(&args->shape, genes, group)[c];
    sk_find_linear(fitter, scalings);
    return scalings;
}

/* The trees get the first group's values. */
SK_INLINE void sk_store_individual(const sk_skeleton_shape *shape, const sk_fitter *fitter,
                                   uint32_t *genes) {
    sk_head_of(genes)->need = SK_IS_FITTED;
    sk_head_of(genes)->varies = fitter->varies;
    for (uint32_t group = 0; group < shape->groups; group++)
        for (uint32_t c = 0; c < fitter->constants; c++)
            sk_gene_values(shape, genes, group)[c] = sk_group_values(fitter, group)[c];
    for (uint32_t part = 0, c = shape->named; part < shape->parts; part++) {
        uint32_t *tree = sk_part_of(shape, genes, part);
        for (uint32_t at = 1; at <= tree[0] && c < fitter->constants; at++)
            if (sk_tree_is_constant(tree[at])) {
                const double value = fitter->values[c++];
                tree[at] = sk_float_bits((float)SK_MIN(SK_MAX(value, -1e37), 1e37));
            }
    }
}

/* The first of each deme keeps any starts that the user gave. */
SK_INLINE void sk_start_values(const sk_skeleton_scoring *args, const uint32_t *genes,
                               sk_fitter *fitter, sk_random *random, sk_constant_set scalings,
                               uint32_t slot) {
    const sk_skeleton_shape *shape = &args->shape;
    const sk_group_range groups = sk_all_groups(fitter);
    sk_constant_set drawn = scalings;
    for (uint32_t c = 0; c < shape->named; c++) {
        const bool has_start = sk_is_finite(args->rules[c].start);
        sk_set_constant(fitter, groups, c, has_start ? args->rules[c].start : 1);
        drawn |= has_start && slot == 0 ? 0 : SK_CONSTANT(c);
    }
    for (uint32_t part = 0, c = shape->named; part < shape->parts; part++) {
        const uint32_t *tree = sk_part_of(shape, genes, part);
        for (uint32_t at = 1; at <= tree[0] && c < fitter->constants; at++)
            if (sk_tree_is_constant(tree[at]))
                sk_set_constant(fitter, groups, c++, (double)sk_bits_float(tree[at]));
    }
    const uint32_t draws = 1u << 2 * sk_random_below(random, shape->parts ? 2 : 3);
    sk_screen_draws(fitter, random, groups, drawn, sk_all_constants(fitter->constants), draws);
}

/* Makes a constant shared or not, or tries other values: in all groups at once, or in each. */
SK_INLINE void sk_change_values(const sk_skeleton_shape *shape, sk_fitter *fitter,
                                sk_random *random, sk_effort effort) {
    const sk_constant_set all = sk_all_constants(fitter->constants),
                          open = all & shape->may_vary & ~shape->must_vary;
    const sk_group_range groups = sk_all_groups(fitter);
    const float way = sk_random_unit(random);
    if (open && way < (shape->parts ? 0.7f : 0.25f)) {
        const uint32_t c = sk_draw_member(random, open);
        fitter->varies ^= SK_CONSTANT(c);
        if (!(fitter->varies >> c & 1))
            sk_set_constant(fitter, groups, c,
                            sk_group_values(fitter, sk_random_below(random, groups.to))[c]);
    } else if (fitter->varies & ~fitter->linear && way < 0.85f) {
        for (uint32_t group = 0; group < groups.to; group++)
            sk_retry_group(fitter, random, group, sk_loss_of(fitter, sk_one_group(group)),
                           groups.to, effort);
    } else if (all & ~fitter->linear) {
        sk_redraw_subtree(fitter, random, groups, all);
    }
}

/* The parts' nodes, with each function at its cost; or 0 if one is too large by that count, or
 * nests functions too deeply. `room` has a word for each node of a tree. */
SK_INLINE uint32_t sk_size_within_limits(const sk_skeleton_scoring *args, const uint32_t *genes,
                                         uint32_t *room) {
    const sk_function_limits *limits = args->limits;
    uint32_t total = args->shape.parts == 0;
    for (uint32_t part = 0; part < args->shape.parts; part++) {
        const uint32_t *tree = sk_part_of(&args->shape, genes, part);
        uint32_t size = tree[0];
        for (uint32_t at = 1; at + SK_SCALING_NODES <= tree[0]; at++)
            size +=
                sk_tree_is_function(tree[at]) ? limits->extra_nodes[sk_tree_number(tree[at])] : 0;
        for (uint32_t i = 0; i < limits->limit_count; i++) {
            sk_nesting nesting = {room, 0, false};
            for (uint32_t at = 1; at + SK_SCALING_NODES <= tree[0]; at++)
                if (sk_tree_is_function(tree[at]))
                    sk_nesting_call(&nesting, limits->limits[i], sk_tree_number(tree[at]));
                else
                    sk_nesting_leaf(&nesting);
            if (nesting.is_broken)
                return 0;
        }
        if (size > args->shape.part_nodes)
            return 0;
        total += size;
    }
    return total;
}

SK_INLINE void sk_score_skeleton(const sk_skeleton_scoring *args, uint32_t item,
                                 sk_fitter *fitter) {
    const uint32_t index = sk_batch_index(&args->batch, item);
    uint32_t *genes = sk_pool_genes(&args->pool, index);
    const uint32_t need = sk_head_of(genes)->need;
    if (need == SK_IS_FITTED)
        return;
    const uint32_t size = sk_size_within_limits(args, genes, (uint32_t *)fitter->adjoints);
    if (size == 0) {
        sk_head_of(genes)->need = SK_IS_FITTED;
        args->pool.fitness[index] = HUGE_VAL;
        args->pool.handicap[index] = 0;
        return;
    }
    args->pool.sizes[index] = size;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_FIT);
    const sk_constant_set scalings = sk_load_individual(args, genes, fitter);
    const bool has_parts = args->shape.parts > 0;
    const sk_effort effort = {has_parts ? 10u : 60u, has_parts ? 1e-4 : 1e-7,
                              need == SK_IS_CREATED || !has_parts ? HUGE_VAL
                                                                  : 2 * args->pool.fitness[index]};
    if (need == SK_IS_CREATED)
        sk_start_values(args, genes, fitter, &random, scalings, sk_batch_slot(&args->batch, item));
    else if (need == SK_NEEDS_NEW_VALUES)
        sk_change_values(&args->shape, fitter, &random, effort);
    const double loss = sk_fit_groups(fitter, sk_all_constants(fitter->constants), effort);
    const double nats = loss < HUGE_VAL ? sk_variation_nats(fitter) + sk_pole_nats(fitter) : 0;
    sk_store_individual(&args->shape, fitter, genes);
    args->pool.fitness[index] = sk_canonical_fitness(loss);
    args->pool.handicap[index] =
        (float)(sk_precise_apply(SK_EXP, SK_MIN(2 * nats / args->rows.count, 80.0), 0) - 1);
}

SK_INLINE void sk_skeleton_score_item(const sk_skeleton_scoring *args, uint32_t item,
                                      sk_team team) {
    (void)team;
    sk_fitter fitter;
    fitter.rows = args->rows;
    fitter.rules = args->rules;
    fitter.named = args->shape.named;
    for (uint32_t individual = item; individual < args->individuals; individual += args->items) {
        sk_fitter_open(&fitter, args->memory + item * args->doubles, args->room);
        sk_score_skeleton(args, individual, &fitter);
        args->work[individual] = fitter.work;
    }
}

#endif
