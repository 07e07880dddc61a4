/* Breeding with units. By Buckingham's theorem, a law is a product of powers that has the target's
 * dimension, times a function of dimensionless groups. These mutations draw such functions, and
 * repair supplies the product. They follow the usual breeding, in a kernel of their own. */
#ifndef SK_GENOMES_TREE_GROUPS_H
#define SK_GENOMES_TREE_GROUPS_H

#include "genomes/tree/repair.h"
#include "genomes/tree/vary.h"

/* Half of the demes take only trees that plainly meet the constraints. The others keep in reach the
 * laws that need dimensioned constants, or whose shape is hard to prove. Deme 0 is one of those,
 * and both kinds have every strength of parsimony. */
SK_INLINE bool sk_is_strict(const sk_offspring *offspring, uint32_t item) {
    const uint32_t deme = offspring->batch.members[item / offspring->batch.size].deme -
                          offspring->cases.constraints.first_deme;
    return (deme ^ deme >> 1 ^ deme >> 3) & 1;
}

/* Appends a dimensionless group, made by completing one or two random inputs. */
SK_APART void sk_draft_group(sk_grafting *self, sk_draft *draft) {
    const sk_case_constraints *constraints = sk_constraints_of(self);
    sk_monomial group;
    for (uint32_t tries = 0; tries < 4; tries++) {
        sk_coordinates lack = {{0}};
        group.count = 0;
        for (uint32_t seeds = sk_random_chance(self->random, 0.25f) ? 2 : 1; seeds > 0; seeds--) {
            const uint32_t input = sk_tree_draw_input(self->rules, self->random);
            const float power = sk_random_chance(self->random, 0.75f) ? 1.0f : -1.0f;
            sk_monomial_times(&group, input, power);
            for (uint32_t k = 0; k < constraints->rank; k++)
                lack.at[k] -= power * constraints->columns[input].coordinates[k];
        }
        if (sk_monomial_complete(self, &group, &lack) && group.powers[0] != 0)
            break;
    }
    sk_draft_monomial(self, draft, &group, false);
}

/* Appends a small form of one to three groups, and says whether there was room. */
SK_APART bool sk_draft_form_of_groups(sk_grafting *self, sk_draft *draft) {
    const float way = sk_random_unit(self->random);
    const uint32_t start = draft->count;
    sk_arguments arguments;
    arguments.count = 0;
    for (uint32_t left = way < 0.6f ? 1 : way < 0.9f ? 2 : 3; left > 0; left--) {
        sk_draft_group(self, draft);
        if (draft->count > SK_FORM_NODES ||
            !sk_arguments_add(&arguments, draft->nodes + start, draft->count - start))
            return false;
        draft->count = start;
    }
    sk_form_draw(self, draft, &arguments);
    return true;
}

/* Multiplies or divides a subtree, most often the whole law, by a form of groups; or puts one in
 * its place, for repair to give it its factors. */
SK_INLINE void sk_graft_groups(sk_grafting *self, bool replaces) {
    const uint32_t logarithm =
                       sk_leading_logarithm(&self->offspring->cases, self->nodes, self->size),
                   anywhere = sk_random_below(self->random, self->size);
    const uint32_t root = sk_random_chance(self->random, 0.4f) ? anywhere
                          : logarithm == SK_NO_NODE            ? self->size - 1
                                                               : logarithm - 1;
    const uint32_t old = replaces ? sk_tree_span(self->nodes, root, SK_ALONE) : 0;
    const bool divides = sk_random_chance(self->random, 0.4f);
    sk_draft draft;
    draft.count = 0;
    if (replaces && divides)
        sk_draft_add(&draft, sk_float_bits(1));
    if (!sk_draft_form_of_groups(self, &draft))
        return;
    if (!replaces || divides)
        sk_draft_call(&draft, divides ? SK_DIV : SK_MUL);
    sk_draft_splice(self, root + 1 - old, old, &draft);
}

/* Turns an input into its sum with, or difference from, another of its dimension; or swaps it for
 * that. Says whether there was another. */
SK_INLINE bool sk_graft_alike(sk_grafting *self) {
    const uint32_t at = sk_tree_pick(self->nodes, self->size, SK_PICK_LEAF, self->random, SK_ALONE),
                   node = self->nodes[at];
    if (!sk_tree_is_input(node))
        return false;
    const uint32_t other = SK_TREE_INPUT + sk_draw_alike(self, sk_tree_number(node)),
                   way = sk_random_below(self->random, 3);
    const uint32_t sum[] = {other, SK_TREE_FUNCTION + (way == 1 ? SK_ADD : SK_SUB)};
    if (way == 0)
        self->nodes[at] = other;
    else if (other != node && self->size + 2 <= self->rules->max_nodes)
        sk_graft_splice(self, at + 1, 0, sum, 2);
    return other != node;
}

/* Some children are made again, from their mothers. */
SK_INLINE void sk_vary_by_groups(sk_grafting *self, uint32_t item) {
    const sk_offspring *offspring = self->offspring;
    const sk_tree_rules *rules = self->rules;
    const bool is_bred = sk_is_bred(offspring, item);
    if ((rules->allowed & SK_FORM_FUNCTIONS) != SK_FORM_FUNCTIONS || !(rules->constant_share > 0) ||
        !sk_random_chance(self->random, is_bred ? 0.3f : 0.7f))
        return;
    if (!is_bred) {
        sk_graft_groups(self, true);
        return;
    }
    const uint32_t parent = offspring->parents[2 * (size_t)item],
                   size = offspring->before.sizes[parent] - sk_tree_scaling_nodes(rules);
    const uint32_t *mother = sk_pool_genes(&offspring->before, parent);
    self->size = sk_tree_copy(self->nodes, mother, size, SK_ALONE);
    self->used = SK_MAX(self->used, size);
    if (!(sk_random_chance(self->random, 0.25f) && sk_graft_alike(self)))
        sk_graft_groups(self, sk_random_chance(self->random, 0.4f));
    sk_graft_compensate(self, mother, size);
}

/* For a child that has just been bred or created. It needs an sk_dimension_node of scratch for each
 * node. */
SK_INLINE void sk_tree_mend(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   tail = sk_tree_scaling_nodes(&args->rules),
                   size = offspring->pool.sizes[index] - tail;
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index), scaling[SK_SCALING_NODES];
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_UNITS);
    if (!sk_is_strict(offspring, item) && !sk_random_chance(&random, 0.2f))
        return;
    sk_grafting self = {&args->rules, offspring, &random, (float *)team.scratch,
                        {0, 0, 0},    nodes,     size,    size};
    sk_tree_copy(scaling, nodes + size, tail, team);
    for (uint32_t i = 0; i < SK_GRAFT_ROWS; i++)
        self.rows[i] = sk_random_below(&random, offspring->cases.rows);
    sk_vary_by_groups(&self, item);
    sk_repair_units(&self);
    sk_graft_fold(&self);
    sk_tree_settle(args, index, self.size, self.used, scaling, team);
}

SK_INLINE void sk_tree_mend_bred_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    if (sk_is_bred(&args->offspring, item) &&
        args->offspring.parents[2 * (size_t)item + 1] != SK_CLONE)
        sk_tree_mend(args, item, team);
}

/* The user's starting formulas stay as they are. */
SK_INLINE void sk_tree_mend_created_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    if (!sk_is_bred(&args->offspring, item) &&
        item % args->offspring.batch.size >= args->offspring.start_count)
        sk_tree_mend(args, item, team);
}

#endif
