/* Trees to stack code. Of two operands the larger goes first, which keeps the stack to a few slots.
 * A leaf then comes just before its function, and is part of that one's instruction. */
#ifndef SK_GENOMES_TREE_LOWER_H
#define SK_GENOMES_TREE_LOWER_H

#include "eval/stack/stack.h"
#include "genomes/tree/nodes.h"

/* The most nodes that a tree has, once each if is written as two. */
static inline uint32_t sk_tree_most_lowered(const sk_tree_rules *rules, uint32_t nodes) {
    return nodes + (rules->allowed >> SK_IF & 1 ? nodes / 3 : 0);
}

/* A team's scratch. */
static inline size_t sk_tree_lowering_bytes(const sk_tree_rules *rules, uint32_t nodes) {
    return sizeof(uint32_t) * (2 + (rules->allowed >> SK_IF & 1)) *
           sk_tree_most_lowered(rules, nodes);
}

/* Marks a function whose operands have changed places. */
enum { SK_TREE_SWAPPED = 1 << 8 };

/* The most slots that a tree of `nodes` can need: one more takes two of the last such tree. */
static inline uint32_t sk_tree_most_slots(uint32_t nodes) {
    uint32_t slots = 0;
    for (uint32_t least = 5; least <= nodes; least = 2 * least + 1)
        slots++;
    return slots;
}

/* Copies a tree with each if as two functions of two operands, and gives the copy's size. */
SK_INLINE uint32_t sk_tree_split_ifs(const uint32_t *nodes, uint32_t size, uint32_t *copy,
                                     sk_team team) {
    uint32_t added = 0;
    SK_TEAM_ROUNDS (at, team, size) {
        const uint32_t node = nodes[sk_team_within(team, at, size)];
        const bool splits = (at < size) & (node == SK_TREE_FUNCTION + SK_IF);
        const uint32_t splitting = sk_team_vote(team, splits);
        const uint32_t place = at + added + sk_team_count(team, sk_team_so_far(team, splitting));
        if (splits)
            copy[place - 1] = SK_TREE_FUNCTION + SK_BRANCHES;
        if (at < size)
            copy[place] = splits ? SK_TREE_FUNCTION + SK_SELECT : node;
        added += sk_team_count(team, splitting);
    }
    sk_team_sync(team);
    return size + added;
}

/* Finds where each node's subtree starts: at the last leaf that left as many values waiting as the
 * node does. `latest` is room for the last leaf of each such height. */
SK_INLINE void sk_tree_find_starts(const uint32_t *nodes, uint32_t size, uint32_t *starts,
                                   uint32_t *latest, sk_team team) {
    uint32_t waiting = 0, coming = nodes[SK_MIN(team.lane, size - 1)];
    SK_TEAM_ROUNDS (at, team, size) {
        const uint32_t arity = sk_tree_arity(coming);
        coming = nodes[SK_MIN(at + team.lanes, size - 1)];
        const uint32_t leaves = sk_team_vote(team, (at < size) & (arity == 0));
        const uint32_t pairs = sk_team_vote(team, (at < size) & (arity == 2));
        const uint32_t height = waiting + sk_team_count(team, sk_team_so_far(team, leaves)) -
                                sk_team_count(team, sk_team_so_far(team, pairs)) - 1;
        const uint32_t level = sk_team_alike(team, height),
                       near = sk_team_so_far(team, level & leaves);
        const uint32_t earlier = latest[height];
        const uint32_t start = near ? at - team.lane + sk_team_last(team, near) : earlier;
        sk_team_sync(team);
        if (at < size)
            starts[at] = start;
        if (team.lane == sk_team_last(team, level))
            latest[height] = start;
        waiting += sk_team_count(team, leaves) - sk_team_count(team, pairs);
        sk_team_sync(team);
    }
}

/* A swap moves two runs of nodes. Each entry of `moves`, which begin as 0, gets twice how much
 * further its node moves than the one before it does, plus 1 if the node's operands swap. */
SK_INLINE void sk_tree_plan_swaps(const uint32_t *starts, uint32_t size, uint32_t *moves,
                                  sk_team team) {
    SK_TEAM_FOR (before, team, size - 1) {
        const uint32_t at = before + 1, start = starts[at], middle = starts[before];
        const uint32_t left = middle - start, right = at - middle;
        if (start >= middle || right <= left)
            continue;
        sk_team_add(team, &moves[start], 2 * right);
        sk_team_add(team, &moves[middle], 0 - 2 * (left + right));
        sk_team_add(team, &moves[at], 2 * left + 1);
    }
    sk_team_sync(team);
}

SK_INLINE void sk_tree_reorder(const uint32_t *nodes, uint32_t size, const uint32_t *moves,
                               uint32_t *ordered, sk_team team) {
    uint32_t total = 0;
    SK_TEAM_ROUNDS (at, team, size) {
        const uint32_t move = at < size ? moves[at] : 0;
        const uint32_t place = (2 * at + sk_team_accumulate(team, &total, move & ~1u)) / 2;
        if (at < size)
            ordered[place] = nodes[at] + (move & 1) * SK_TREE_SWAPPED;
    }
    sk_team_sync(team);
}

SK_INLINE bool sk_tree_is_pair(uint32_t node) {
    return sk_tree_arity(node & ~SK_TREE_SWAPPED) == 2;
}

/* For a node that is no part of the next one's instruction. */
SK_INLINE sk_instruction sk_tree_instruction(uint32_t node, uint32_t before) {
    const bool function = sk_tree_is_function(node);
    const uint32_t leaf = function ? before : node;
    const uint32_t source = sk_tree_is_input(leaf)      ? SK_STACK_COLUMN
                            : sk_tree_is_function(leaf) ? SK_STACK_POP
                                                        : SK_STACK_CONSTANT;
    /* The accumulator is the earlier of a function's operands, unless that one is popped. */
    const bool swapped = ((node & SK_TREE_SWAPPED) != 0) != (source == SK_STACK_POP);
    const uint32_t action = sk_stack_action(node & (SK_TREE_SWAPPED - 1));
    const sk_instruction instruction = {!function ? SK_STACK_LOAD + source
                                        : sk_tree_is_pair(node)
                                            ? action + source + (swapped ? SK_STACK_SWAPPED : 0)
                                            : action,
                                        sk_tree_is_input(leaf) ? sk_tree_number(leaf) : leaf};
    return instruction;
}

/* Gives the number of instructions. */
SK_INLINE uint32_t sk_tree_emit(const uint32_t *ordered, uint32_t size, sk_instruction *code,
                                sk_team team) {
    uint32_t count = 0;
    SK_TEAM_ROUNDS (at, team, size) {
        const uint32_t own = sk_team_within(team, at, size), node = ordered[own];
        const bool leaf = !sk_tree_is_function(node),
                   before_pair = sk_tree_is_pair(ordered[SK_MIN(at + 1, size - 1)]);
        const bool emits = (at < size) & !(leaf & before_pair);
        const uint32_t emitting = sk_team_vote(team, emits);
        const uint32_t place = count + sk_team_count(team, sk_team_so_far(team, emitting));
        if (emits)
            code[place] = sk_tree_instruction(node, ordered[own - (own > 0)]);
        count += sk_team_count(team, emitting);
    }
    return count;
}

SK_INLINE bool sk_tree_is_at(const sk_pool *pool, uint32_t index, const uint32_t *nodes,
                             uint32_t size, sk_team team) {
    if (pool->sizes[index] != size)
        return false;
    SK_TEAM_ROUNDS (at, team, size)
        if (sk_team_vote(team, at < size && sk_pool_genes(pool, index)[at] != nodes[at]))
            return false;
    return true;
}

SK_INLINE void sk_tree_lower_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   size = offspring->pool.sizes[index];
    const uint32_t *nodes = sk_pool_genes(&offspring->pool, index);
    for (uint32_t i = 0; i < 2 && offspring->parents; i++) {
        const uint32_t parent = offspring->parents[2 * (size_t)item + i];
        if (parent != SK_CLONE &&
            (!offspring->cases.sampler || offspring->before.fitness[parent] == 0) &&
            sk_tree_is_at(&offspring->before, parent, nodes, size, team)) {
            if (team.lane == 0)
                sk_offspring_inherit(offspring, item, parent);
            return;
        }
    }
    uint32_t *moves = (uint32_t *)team.scratch, count = size;
    if (args->rules.allowed >> SK_IF & 1) {
        count = sk_tree_split_ifs(nodes, size, moves, team);
        nodes = moves;
        moves += count;
    }
    /* Scratch limits the warps that run at once, so each half serves twice. */
    uint32_t *starts = moves + count, *ordered = starts;
    sk_tree_find_starts(nodes, count, starts, moves, team);
    SK_TEAM_FOR (at, team, count)
        moves[at] = 0;
    sk_team_sync(team);
    sk_tree_plan_swaps(starts, count, moves, team);
    sk_tree_reorder(nodes, count, moves, ordered, team);
    sk_instruction *code = sk_program_code(&offspring->programs, item);
    const sk_instruction header = {sk_tree_emit(ordered, count, code, team), 0};
    if (team.lane == 0) {
        code[0] = header;
        offspring->programs.work[item] = (uint64_t)size * offspring->cases.rows;
    }
}

#endif
