/* Drawing new trees, and parts of old ones. */
#ifndef SK_GENOMES_TREE_DRAW_H
#define SK_GENOMES_TREE_DRAW_H

#include "genomes/tree/nodes.h"

/* In a grown tree, the chance that a node below the root is a leaf before the depth demands it. */
#define SK_TREE_EARLY_LEAF 0.35f

SK_INLINE uint32_t sk_tree_draw_input(const sk_tree_rules *rules, sk_random *random) {
    const sk_selected_features list = rules->selected_features;
    const uint32_t choices = list.count ? list.count + rules->unlisted : rules->inputs;
    const uint32_t drawn = sk_random_below(random, choices);
    return drawn < list.count ? list.inputs[drawn] : rules->inputs - (choices - drawn);
}

SK_INLINE uint32_t sk_tree_draw_leaf(const sk_tree_rules *rules, sk_random *random) {
    if (sk_random_chance(random, rules->constant_share))
        return sk_float_bits(sk_draw_constant(rules->constant_range, random));
    return SK_TREE_INPUT + sk_tree_draw_input(rules, random);
}

/* Draws a tree of at most `room` nodes from the root down, and gives its size. It is written
 * backwards from `end`, if there is one; the same draws without `end` say how much room to make. */
SK_INLINE uint32_t sk_tree_draw(const sk_tree_rules *rules, sk_random *random, uint32_t depth,
                                bool full, uint32_t room, uint32_t *end) {
    uint32_t count = 0, open = 1, level = 1;
    uint64_t waiting = 0; /* two bits for each level: how many of its nodes are still to come */
    for (; open > 0; count++) {
        const uint32_t function = sk_draw_function(&rules->functions, random);
        const uint32_t arity = sk_operand_count(function);
        const bool early = !full && level > 1 && sk_random_chance(random, SK_TREE_EARLY_LEAF);
        uint32_t node = SK_TREE_FUNCTION + function;
        if (early || level >= depth || count + open + arity > room) {
            node = sk_tree_draw_leaf(rules, random);
            open--;
            while (level > 0 && !(waiting >> 2 * level & 3))
                level--;
            waiting -= (uint64_t)(level > 0) << 2 * level;
        } else {
            open += arity - 1;
            level++;
            waiting |= (uint64_t)(arity - 1) << 2 * level;
        }
        if (end)
            *(end - 1 - count) = node;
    }
    return count;
}

/* Moves what follows the `old` nodes at `start`, so that there is room for `fresh` instead. */
SK_INLINE void sk_tree_shift(uint32_t *nodes, uint32_t size, uint32_t start, uint32_t old,
                             uint32_t fresh, sk_team team) {
    const uint32_t tail = size - start - old;
    SK_TEAM_ROUNDS (i, team, tail) {
        const uint32_t at = start + (fresh < old ? i : tail - 1 - i);
        const uint32_t node = i < tail ? nodes[at + old] : 0;
        sk_team_sync(team);
        if (i < tail)
            nodes[at + fresh] = node;
    }
    sk_team_sync(team);
}

/* Replaces the `old` nodes at `start` with a new tree, and gives the new size of the whole, which
 * is at most `most`. */
SK_INLINE uint32_t sk_tree_regrow(const sk_tree_rules *rules, sk_random *random, uint32_t depth,
                                  bool full, uint32_t *nodes, uint32_t size, uint32_t start,
                                  uint32_t old, uint32_t most, sk_team team) {
    const uint32_t room = most - (size - old);
    sk_random rehearsal = *random;
    const uint32_t fresh = sk_tree_draw(rules, &rehearsal, depth, full, room, NULL);
    sk_tree_shift(nodes, size, start, old, fresh, team);
    sk_tree_draw(rules, random, depth, full, room, team.lane == 0 ? nodes + start + fresh : NULL);
    sk_team_sync(team);
    return size - old + fresh;
}

typedef enum { SK_PICK_FUNCTION, SK_PICK_LEAF, SK_PICK_CONSTANT } sk_tree_kind;

SK_INLINE bool sk_tree_is(uint32_t node, sk_tree_kind kind) {
    return kind == SK_PICK_CONSTANT ? sk_tree_is_constant(node)
                                    : sk_tree_is_function(node) == (kind == SK_PICK_FUNCTION);
}

/* The lanes whose node, `at`, is of a kind. */
SK_INLINE uint32_t sk_tree_find(const uint32_t *nodes, uint32_t size, uint32_t at,
                                sk_tree_kind kind, sk_team team) {
    return sk_team_vote(team,
                        (at < size) & sk_tree_is(nodes[sk_team_within(team, at, size)], kind));
}

/* Any one node of a kind, with equal chances; the root if there is none. */
SK_INLINE uint32_t sk_tree_pick(const uint32_t *nodes, uint32_t size, sk_tree_kind kind,
                                sk_random *random, sk_team team) {
    uint32_t count = 0;
    SK_TEAM_ROUNDS (at, team, size)
        count += sk_team_count(team, sk_tree_find(nodes, size, at, kind, team));
    uint32_t skip = sk_random_below(random, count);
    SK_TEAM_ROUNDS (at, team, size) {
        const uint32_t found = sk_tree_find(nodes, size, at, kind, team);
        const uint32_t past =
            sk_team_vote(team, sk_team_count(team, sk_team_so_far(team, found)) > skip);
        if (past)
            return at - team.lane + sk_team_first(team, past);
        skip -= sk_team_count(team, found);
    }
    return size - 1;
}

SK_INLINE uint32_t sk_tree_pick_subtree(const sk_tree_rules *rules, const uint32_t *nodes,
                                        uint32_t size, sk_random *random, sk_team team) {
    const bool function = sk_random_chance(random, rules->function_bias);
    return sk_tree_pick(nodes, size, function ? SK_PICK_FUNCTION : SK_PICK_LEAF, random, team);
}

/* The team must sync before it reads the copy. */
SK_INLINE uint32_t sk_tree_copy(uint32_t *__restrict__ to, const uint32_t *from, uint32_t count,
                                sk_team team) {
    SK_TEAM_FOR (i, team, count)
        to[i] = from[i];
    return count;
}

/* Moves from the subtree at `root` to one of its operands until it has at most `room` nodes, and
 * gives its nodes. */
SK_INLINE uint32_t sk_tree_descend(sk_random *random, const uint32_t *nodes, uint32_t *root,
                                   uint32_t room, sk_team team) {
    uint32_t span = sk_tree_span(nodes, *root, team);
    while (span > room) {
        if (nodes[*root] == SK_TREE_FUNCTION + SK_IF) {
            --*root;
            for (uint32_t later = sk_random_below(random, 3); later > 0; later--)
                *root -= sk_tree_span(nodes, *root, team);
            span = sk_tree_span(nodes, *root, team);
            continue;
        }
        const uint32_t last = sk_tree_span(nodes, *root - 1, team);
        const bool first = last < span - 1 && sk_random_chance(random, 0.5f);
        *root -= first ? 1 + last : 1;
        span = first ? span - 1 - last : last;
    }
    return span;
}

/* Draws a function with as many operands as `fallback`, or gives that if the job has none. */
SK_INLINE uint32_t sk_tree_draw_like(const sk_tree_rules *rules, sk_random *random,
                                     uint32_t fallback) {
    const uint32_t arity = sk_operand_count(fallback);
    while (rules->arities >> arity & 1) {
        const uint32_t function = sk_draw_function(&rules->functions, random);
        if (sk_operand_count(function) == arity)
            return function;
    }
    return fallback;
}

#endif
