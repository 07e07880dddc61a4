/* Creating, crossing and mutating trees. A warp can share a child, unless it is grafted. */
#ifndef SK_GENOMES_TREE_VARY_H
#define SK_GENOMES_TREE_VARY_H

#include "base/kernel.h"
#include "genomes/prefetch.h"
#include "genomes/tree/powers.h"
#include "genomes/tree/symmetry.h"

/* The mother, with one subtree replaced by one of the father's. A subtree that would not fit gives
 * way to one of its operands, so that crossover never fails. */
SK_INLINE uint32_t sk_tree_cross(const sk_tree_rules *rules, sk_random *random, uint32_t *child,
                                 const uint32_t *mother, uint32_t mother_size,
                                 const uint32_t *father, uint32_t father_size, sk_team team) {
    const uint32_t cut = sk_tree_pick_subtree(rules, mother, mother_size, random, team);
    const uint32_t old = sk_tree_span(mother, cut, team),
                   room = rules->max_nodes - (mother_size - old);
    uint32_t root = sk_tree_pick_subtree(rules, father, father_size, random, team);
    const uint32_t span = sk_tree_descend(random, father, &root, room, team);
    uint32_t size = sk_tree_copy(child, mother, cut + 1 - old, team);
    size += sk_tree_copy(child + size, father + root + 1 - span, span, team);
    return size + sk_tree_copy(child + size, mother + cut + 1, mother_size - cut - 1, team);
}

SK_INLINE void sk_tree_set(uint32_t *nodes, uint32_t at, uint32_t node, sk_team team) {
    sk_team_sync(team);
    if (team.lane == 0)
        nodes[at] = node;
    sk_team_sync(team);
}

SK_INLINE uint32_t sk_tree_mutate(const sk_tree_rules *rules, sk_random *random, uint32_t *nodes,
                                  uint32_t size, sk_team team) {
    if (sk_random_chance(random, rules->subtree_mutation)) {
        const uint32_t root = sk_random_below(random, size), old = sk_tree_span(nodes, root, team);
        const uint32_t depth = 1 + sk_random_below(random, rules->mutation_depth);
        size = sk_tree_regrow(rules, random, depth, false, nodes, size, root + 1 - old, old,
                              rules->max_nodes, team);
    }
    if (sk_random_chance(random, rules->point_mutation)) {
        const uint32_t at = sk_random_below(random, size);
        sk_tree_set(nodes, at,
                    sk_tree_is_function(nodes[at])
                        ? SK_TREE_FUNCTION +
                              sk_tree_draw_like(rules, random, sk_tree_number(nodes[at]))
                        : sk_tree_draw_leaf(rules, random),
                    team);
    }
    if (sk_random_chance(random, rules->constant_mutation)) {
        const uint32_t at = sk_tree_pick(nodes, size, SK_PICK_CONSTANT, random, team);
        if (sk_tree_is_constant(nodes[at]))
            sk_tree_set(nodes, at,
                        sk_float_bits(sk_nudge_constant(sk_bits_float(nodes[at]), random)), team);
    }
    return size;
}

/* Puts a scaling after a body of `size`, if trees have one; sets the size; and clears what is left
 * of the slot's last tree or of `used` scratch nodes. */
SK_INLINE void sk_tree_settle(const sk_tree_args *args, uint32_t index, uint32_t size,
                              uint32_t used, const uint32_t *scaling, sk_team team) {
    const sk_pool *pool = &args->offspring.pool;
    uint32_t *nodes = sk_pool_genes(pool, index);
    size += sk_tree_copy(nodes + size, scaling, sk_tree_scaling_nodes(&args->rules), team);
    used = SK_MAX(used, pool->sizes[index]);
    for (uint32_t at = size + team.lane; at < used; at += team.lanes)
        nodes[at] = 0;
    sk_team_sync(team);
    if (team.lane == 0)
        pool->sizes[index] = size;
}

enum { SK_SWITCHED_NODES = 8 };

/* The sum of (c x + d) s over as many switches s as fit, each with a random input x. */
SK_INLINE uint32_t sk_tree_draw_switched(const sk_tree_args *args, sk_random *random,
                                         uint32_t *nodes) {
    const sk_tree_rules *rules = &args->rules;
    const uint32_t first = sk_random_below(random, rules->switches),
                   times = SK_TREE_FUNCTION + SK_MUL, plus = SK_TREE_FUNCTION + SK_ADD;
    uint32_t size = 0;
    for (uint32_t k = 0; k < rules->switches && size + SK_SWITCHED_NODES <= rules->max_nodes; k++) {
        const uint32_t input = sk_tree_draw_input(rules, random);
        const sk_range range = args->offspring.cases.ranges[input];
        const uint32_t term[] = {SK_TREE_INPUT + input,
                                 sk_float_bits(0.01f / (range.high - range.low + 1e-6f)),
                                 times,
                                 sk_float_bits(sk_graft_factor(random, 0)),
                                 plus,
                                 SK_TREE_INPUT + rules->inputs + (first + k) % rules->switches,
                                 times,
                                 plus};
        size += sk_tree_copy(nodes + size, term, SK_SWITCHED_NODES - (k == 0), SK_ALONE);
    }
    return size;
}

/* Ramped half-and-half: slots take the depths in turn, each once full and once grown. In the first
 * generation, the first slots go to the starting trees. */
SK_INLINE void sk_tree_create_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_tree_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    if (sk_is_bred(offspring, item))
        return;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   slot = item % offspring->batch.size;
    const uint32_t depths = rules->initial_depth[1] - rules->initial_depth[0] + 1;
    const uint32_t scaling[] = {sk_float_bits(1), SK_TREE_FUNCTION + SK_MUL, sk_float_bits(0),
                                SK_TREE_FUNCTION + SK_ADD};
    const uint32_t *start =
        slot < offspring->start_count
            ? offspring->starts + (size_t)slot * (offspring->pool.row.words[SK_GENES] + 1)
            : NULL;
    uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_CREATE);
    uint32_t size =
        start ? sk_tree_copy(nodes, start + 1, start[0], team)
        : rules->switches && rules->max_nodes >= SK_SWITCHED_NODES
            ? sk_tree_draw_switched(args, &random, nodes)
            : sk_tree_regrow(rules, &random, rules->initial_depth[0] + slot / 2 % depths,
                             slot % 2 == 0, nodes, 0, 0, 0, rules->max_nodes, team);
    /* Inside a logarithm, a tree is the user's own formula, and can grow as that would. */
    if (offspring->cases.logarithmic && rules->allowed >> SK_LOG & 1 && !start &&
        size < rules->max_nodes && sk_random_chance(&random, 0.8f))
        nodes[size++] = SK_TREE_FUNCTION + SK_LOG;
    sk_tree_settle(args, index, size, 0, scaling, team);
}

/* One step from the mother: most often a graft, with or without pruning first. */
SK_INLINE void sk_tree_step(sk_grafting *self, const uint32_t *father, uint32_t father_size) {
    const sk_tree_rules *rules = self->rules;
    const bool grows = sk_random_chance(self->random, rules->graft_mutation);
    if (sk_random_chance(self->random, rules->prune_mutation) ||
        (grows && self->size + 4 > rules->max_nodes))
        sk_graft_prune(self);
    const bool raises =
        sk_graft_may(self, SK_POW) && sk_graft_may(self, SK_MUL) && rules->constant_share > 0;
    if (raises && sk_random_chance(self->random, 0.3f))
        sk_round_powers(self);
    if (grows && !(raises && sk_random_chance(self->random, 0.2f) && sk_graft_powers(self)))
        sk_graft_grow(self, father, father_size);
}

/* The mutations that look at rows. The parents' sizes leave out any scaling. */
SK_INLINE void sk_tree_mutate_fitted(sk_grafting *self, const uint32_t *mother,
                                     uint32_t mother_size, const uint32_t *father,
                                     uint32_t father_size) {
    const sk_tree_rules *rules = self->rules;
    const bool has_forms = (rules->allowed & SK_FORM_FUNCTIONS) == SK_FORM_FUNCTIONS &&
                           rules->constant_share > 0 && !rules->switches;
    for (uint32_t i = 0; i < SK_GRAFT_ROWS; i++)
        self->rows[i] = sk_random_below(self->random, self->offspring->cases.rows);
    if (!(has_forms && sk_random_chance(self->random, rules->symmetry_mutation) &&
          sk_symmetry_mutation(self, father, father_size + sk_tree_scaling_nodes(rules)))) {
        if (!(has_forms && sk_random_chance(self->random, rules->form_mutation) &&
              sk_form_mutation(self)))
            sk_tree_step(self, father, father_size);
        sk_graft_compensate(self, mother, mother_size);
    }
    sk_graft_fold(self);
}

/* With `grafts`, it needs the scratch of an sk_grafting's stack. */
SK_INLINE void sk_tree_make_child(const sk_tree_args *args, uint32_t item, sk_team team,
                                  bool grafts) {
    const sk_tree_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    const sk_pool *before = &offspring->before;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   *parents = offspring->parents + 2 * (size_t)item;
    sk_prefetch_later_parents(offspring, item);
    const bool clone = parents[1] == SK_CLONE;
    const uint32_t *mother = sk_pool_genes(before, parents[0]),
                   *father = sk_pool_genes(before, parents[!clone]);
    const uint32_t mother_size = before->sizes[parents[0]] - sk_tree_scaling_nodes(rules);
    const uint32_t father_size = before->sizes[parents[!clone]] - sk_tree_scaling_nodes(rules);
    uint32_t *child = sk_pool_genes(&offspring->pool, index);
    sk_random random =
        sk_random_for_team(sk_batch_random(&offspring->batch, item, SK_DRAW_BREED), team);
    sk_grafting self = {rules, offspring, &random, (float *)team.scratch, {0, 0, 0}, child, 0, 0};
    self.used =
        !clone && sk_random_chance(&random, rules->crossover)
            ? sk_tree_cross(rules, &random, child, mother, mother_size, father, father_size, team)
            : sk_tree_copy(child, mother, mother_size, team);
    sk_team_sync(team);
    self.size = clone ? self.used : sk_tree_mutate(rules, &random, child, self.used, team);
    if (grafts && !clone) {
        self.used = SK_MAX(self.used, self.size);
        sk_tree_mutate_fitted(&self, mother, mother_size, father, father_size);
    }
    sk_tree_settle(args, index, self.size, self.used, mother + mother_size, team);
}

SK_INLINE void sk_tree_breed_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    sk_tree_make_child(args, item, team, false);
}

SK_INLINE void sk_tree_graft_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    sk_tree_make_child(args, item, team, true);
}

#endif
