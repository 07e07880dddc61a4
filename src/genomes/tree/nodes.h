/* Trees in reverse Polish, one word a node.
 *
 * A word that is a finite float32 is that constant. The bit patterns of +infinity and above are the
 * functions, and those of -infinity and above the inputs. With linear scaling, every tree ends with
 * the four nodes of `* slope + offset`, and only the body before them is varied. */
#ifndef SK_GENOMES_TREE_NODES_H
#define SK_GENOMES_TREE_NODES_H

#include "genomes/genome.h"

#define SK_TREE_FUNCTION 0x7F800000u
#define SK_TREE_INPUT 0xFF800000u

enum { SK_TREE_MAX_NODES = 4096, SK_TREE_MAX_DEPTH = 24, SK_SCALING_NODES = 4 };

typedef struct {
    sk_function_list functions;
    sk_function_set allowed;
    uint32_t arities;          /* of those functions: bit n for n operands */
    uint32_t inputs, switches; /* that leaves are drawn from, and that follow those */
    sk_selected_features selected_features;
    uint32_t unlisted;  /* the last so many of `inputs`, which are switches, need not be on it */
    uint32_t max_nodes; /* of a body */
    uint32_t initial_depth[2], mutation_depth; /* a lone leaf has depth 1 */
    float constant_share, constant_range[2];
    float crossover, function_bias;
    float subtree_mutation, point_mutation, constant_mutation;
    float graft_mutation, prune_mutation, form_mutation, symmetry_mutation, risk_penalty;
    bool linear_scaling, fit_constants;
    uint32_t fit_steps, fit_rows;
} sk_tree_rules;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_tree_rules rules;
} sk_tree_args;

SK_INLINE uint32_t sk_tree_scaling_nodes(const sk_tree_rules *rules) {
    return rules->linear_scaling ? SK_SCALING_NODES : 0;
}

SK_INLINE bool sk_tree_is_function(uint32_t node) {
    return (node & SK_TREE_INPUT) == SK_TREE_FUNCTION;
}

SK_INLINE bool sk_tree_is_input(uint32_t node) { return node >= SK_TREE_INPUT; }

SK_INLINE bool sk_tree_is_constant(uint32_t node) {
    return (node & SK_TREE_FUNCTION) != SK_TREE_FUNCTION;
}

/* Which function, or which input. */
SK_INLINE uint32_t sk_tree_number(uint32_t node) { return node & ~SK_TREE_INPUT; }

/* Without a branch, which a CPU could not predict. It gives 1 for an if, which has 3. */
SK_INLINE uint32_t sk_tree_arity(uint32_t node) {
    return sk_function_arity(node % 64) & (0u - sk_tree_is_function(node));
}

/* The nodes of the subtree whose root, and so whose last node, is at `root`. */
SK_INLINE uint32_t sk_tree_span(const uint32_t *nodes, uint32_t root, sk_team team) {
    for (uint32_t count = 0, open = 1;; count += team.lanes) {
        const uint32_t node = nodes[root - sk_team_within(team, count + team.lane, root + 1)],
                       arity = sk_tree_arity(node);
        const uint32_t leaves = sk_team_vote(team, arity == 0),
                       pairs = sk_team_vote(team, arity == 2),
                       triples = sk_team_vote(team, node == SK_TREE_FUNCTION + SK_IF);
        const uint32_t closed =
            sk_team_vote(team, open + sk_team_count(team, sk_team_so_far(team, pairs)) +
                                       2 * sk_team_count(team, sk_team_so_far(team, triples)) ==
                                   sk_team_count(team, sk_team_so_far(team, leaves)));
        if (closed)
            return count + sk_team_first(team, closed) + 1;
        open += sk_team_count(team, pairs) + 2 * sk_team_count(team, triples) -
                sk_team_count(team, leaves);
    }
}

#endif
