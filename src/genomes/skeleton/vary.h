/* Creating and breeding skeletons. These change the parts, by the tree genome's operators, and say
 * what each child needs. The evaluator, which has the rows, draws and fits the constants. */
#ifndef SK_GENOMES_SKELETON_VARY_H
#define SK_GENOMES_SKELETON_VARY_H

#include "genomes/skeleton/genes.h"
#include "genomes/tree/vary.h"

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_tree_rules rules;
    sk_skeleton_shape shape;
} sk_skeleton_args;

/* Sets what follows from the trees, once they are final. */
SK_INLINE void sk_skeleton_settle(const sk_skeleton_args *args, uint32_t index, uint32_t need) {
    const sk_skeleton_shape *shape = &args->shape;
    const uint32_t *genes = sk_pool_genes(&args->offspring.pool, index);
    uint32_t size = shape->parts == 0;
    for (uint32_t part = 0; part < shape->parts; part++)
        size += *sk_part_of(shape, genes, part);
    args->offspring.pool.sizes[index] = size;
    sk_skeleton_head *head = sk_head_of(genes);
    head->need = need;
    head->constants = SK_MIN(sk_first_number(shape, genes, shape->parts), shape->constants);
    head->varies &= shape->may_vary & sk_all_constants(head->constants);
}

/* Every tree ends with `* slope + offset`. */
SK_INLINE void sk_skeleton_create_item(const sk_skeleton_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    if (sk_is_bred(offspring, item))
        return;
    const uint32_t index = sk_batch_index(&offspring->batch, item);
    const uint32_t scaling[] = {sk_float_bits(1), SK_TREE_FUNCTION + SK_MUL, sk_float_bits(0),
                                SK_TREE_FUNCTION + SK_ADD};
    uint32_t *genes = sk_pool_genes(&offspring->pool, index);
    memset(genes, 0, offspring->pool.row.words[SK_GENES] * sizeof *genes);
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_CREATE);
    sk_tree_rules rules = args->rules;
    for (uint32_t part = 0; part < args->shape.parts; part++) {
        uint32_t *tree = sk_part_of(&args->shape, genes, part);
        const uint32_t depth =
            rules.initial_depth[0] +
            sk_random_below(&random, rules.initial_depth[1] - rules.initial_depth[0] + 1);
        rules.inputs = args->shape.arguments[part];
        const uint32_t size =
            sk_tree_regrow(&rules, &random, depth, false, tree + 1, 0, 0, 0, rules.max_nodes, team);
        tree[0] = size + sk_tree_copy(tree + 1 + size, scaling, SK_SCALING_NODES, team);
    }
    const sk_constant_set some = sk_random_word(&random);
    const bool all = item % offspring->batch.size % 2 == 0;
    sk_head_of(genes)->varies =
        args->shape.must_vary | (all ? ~(sk_constant_set)0 : some << 32 | some);
    sk_skeleton_settle(args, index, SK_IS_CREATED);
}

/* Makes one of the child's trees as the tree genome would, from the parents' trees of that part. */
SK_INLINE void sk_vary_part(const sk_skeleton_args *args, sk_random *random, uint32_t part,
                            uint32_t *child, const uint32_t *mother, const uint32_t *father,
                            sk_team team) {
    const uint32_t first = args->shape.first_input[part],
                   mother_size = *mother++ - SK_SCALING_NODES,
                   father_size = *father++ - SK_SCALING_NODES;
    sk_tree_rules rules = args->rules;
    sk_offspring offspring = args->offspring;
    rules.inputs = args->shape.arguments[part];
    offspring.cases.columns = sk_cases_column(&offspring.cases, first, 0);
    offspring.cases.ranges += first;
    uint32_t *nodes = child + 1, size = mother_size;
    if (sk_random_chance(random, rules.crossover))
        size = sk_tree_cross(&rules, random, nodes, mother, mother_size, father, father_size, team);
    size = sk_tree_mutate(&rules, random, nodes, size, team);
    sk_grafting self = {&rules,    &offspring, random, (float *)team.scratch,
                        {0, 0, 0}, nodes,      size,   size};
    sk_tree_mutate_fitted(&self, mother, mother_size, father, father_size);
    child[0] =
        self.size + sk_tree_copy(nodes + self.size, mother + mother_size, SK_SCALING_NODES, team);
    for (uint32_t at = child[0]; at < args->shape.part_nodes; at++)
        nodes[at] = 0;
}

/* The constant that a number is in a part of these genes, by its bits; or UINT32_MAX. The search
 * begins as far from the tree's end as `behind`, where a number that has not moved would be. */
SK_INLINE uint32_t sk_find_number(const sk_skeleton_shape *shape, const uint32_t *genes,
                                  uint32_t part, uint32_t bits, uint32_t behind) {
    const uint32_t *tree = sk_part_of(shape, genes, part), size = tree[0];
    for (uint32_t turn = 0; turn < size; turn++) {
        const uint32_t at = size - 1 - (behind + turn) % size;
        if (tree[1 + at] == bits)
            return sk_first_number(shape, genes, part) + sk_count_numbers(tree + 1, at);
    }
    return UINT32_MAX;
}

/* Each number that the child has from its mother keeps its values in all groups. A new one starts
 * with one value in all, and may come to vary. */
SK_INLINE void sk_inherit_numbers(const sk_skeleton_shape *shape, sk_random *random,
                                  uint32_t *child, const uint32_t *mother) {
    sk_constant_set varies = sk_head_of(mother)->varies & sk_all_constants(shape->named);
    uint32_t c = shape->named;
    for (uint32_t part = 0; part < shape->parts; part++) {
        const uint32_t *tree = sk_part_of(shape, child, part);
        for (uint32_t at = 0; at < tree[0] && c < shape->constants; at++) {
            if (!sk_tree_is_constant(tree[1 + at]))
                continue;
            const uint32_t old =
                sk_find_number(shape, mother, part, tree[1 + at], tree[0] - 1 - at);
            const bool is_new = old >= shape->constants;
            if (is_new ? sk_random_chance(random, 0.5f) : sk_head_of(mother)->varies >> old & 1)
                varies |= SK_CONSTANT(c);
            for (uint32_t group = 0; group < shape->groups; group++)
                sk_gene_values(shape, child, group)[c] =
                    is_new ? (double)sk_bits_float(tree[1 + at])
                           : sk_gene_values(shape, mother, group)[old];
            c++;
        }
    }
    for (uint32_t group = 0; group < shape->groups; group++)
        for (uint32_t unused = c; unused < shape->constants; unused++)
            sk_gene_values(shape, child, group)[unused] = 0;
    sk_head_of(child)->varies = varies;
}

/* It needs the scratch of an sk_grafting's stack. A child starts with its mother's fitness. */
SK_INLINE void sk_skeleton_breed_item(const sk_skeleton_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const sk_skeleton_shape *shape = &args->shape;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   *parents = offspring->parents + 2 * (size_t)item;
    sk_pool_copy(&offspring->pool, index, &offspring->before, parents[0], team);
    if (parents[1] == SK_CLONE)
        return;
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_BREED);
    if (shape->parts == 0 || sk_random_chance(&random, shape->groups > 1 ? 0.2f : 0.08f)) {
        sk_skeleton_settle(args, index, SK_NEEDS_NEW_VALUES);
        return;
    }
    uint32_t *child = sk_pool_genes(&offspring->pool, index);
    const uint32_t *mother = sk_pool_genes(&offspring->before, parents[0]),
                   *father = sk_pool_genes(&offspring->before, parents[1]),
                   part = sk_random_below(&random, shape->parts);
    sk_vary_part(args, &random, part, sk_part_of(shape, child, part),
                 sk_part_of(shape, mother, part), sk_part_of(shape, father, part), team);
    sk_inherit_numbers(shape, &random, child, mother);
    sk_skeleton_settle(args, index, SK_HAS_NEW_PART);
}

#endif
