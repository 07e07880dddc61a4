/* Trees to stack code. Leaves become operands, and of two subtrees the one that needs more slots
 * goes first (Sethi and Ullman), which keeps the stack to a few slots. */
#ifndef SK_GENOMES_TREE_LOWER_H
#define SK_GENOMES_TREE_LOWER_H

#include "base/kernel.h"
#include "eval/stack/stack.h"
#include "genomes/tree/nodes.h"

/* What is known of the subtree at one node. */
typedef struct {
    uint32_t span : 13;
  uint32_t slots : 6;
    /* On the way up, its instructions. On the way down, where its last one goes: 0 for a leaf that
     * is part of its parent's instruction. */
    uint32_t code : 13;
} sk_subtree;

/* The most slots that a tree of `nodes` can need: one more takes two of the last such tree. */
static inline uint32_t sk_tree_most_slots(uint32_t nodes) {
    uint32_t slots = 0;
    for (uint32_t least = 5; least <= nodes; least = 2 * least + 1)
        slots++;
    return slots;
}

SK_INLINE bool sk_tree_left_goes_first(sk_subtree left, sk_subtree right) {
    return right.span == 1 || (left.span > 1 && left.slots >= right.slots);
}

SK_INLINE void sk_tree_measure(const uint32_t *nodes, uint32_t size, sk_subtree *subtrees) {
    for (uint32_t at = 0; at < size; at++) {
        const uint32_t arity = sk_tree_arity(nodes[at]);
        sk_subtree own = {0, 0, 0};
        if (arity > 0)
            own = subtrees[at - 1];
        if (arity == 2) {
            const sk_subtree right = own, left = subtrees[at - 1 - right.span];
            const bool in_order = sk_tree_left_goes_first(left, right);
            const sk_subtree second = in_order ? right : left;
            own = in_order ? left : right;
            own.span += second.span;
            if (second.span > 1) {
                own.slots += own.slots == second.slots;
                own.code += second.code;
            }
        }
        own.span++;
        own.code++;
        subtrees[at] = own;
    }
}

SK_INLINE sk_instruction sk_tree_with_leaf(uint32_t action, uint32_t leaf) {
    const bool input = sk_tree_is_input(leaf);
    const sk_instruction instruction = {action | (input ? SK_STACK_COLUMN : SK_STACK_CONSTANT),
                                        input ? sk_tree_number(leaf) : leaf};
    return instruction;
}

/* Gives the instruction of the function at `at`, and tells its operands where theirs go. */
SK_INLINE sk_instruction sk_tree_lower_function(const uint32_t *nodes, uint32_t at,
                                                sk_subtree *subtrees) {
    sk_instruction instruction = {sk_stack_action(sk_tree_number(nodes[at])), 0};
    uint32_t first = at - 1, end = subtrees[at].code - 1;
    if (sk_tree_arity(nodes[at]) == 2) {
        const uint32_t right = at - 1, left = right - subtrees[right].span;
        const bool in_order = sk_tree_left_goes_first(subtrees[left], subtrees[right]);
        const uint32_t second = in_order ? right : left;
        first = in_order ? left : right;
        if (subtrees[second].span == 1) {
            instruction = sk_tree_with_leaf(instruction.head + (in_order ? 0 : SK_STACK_SWAPPED),
                                            nodes[second]);
            subtrees[second].code = 0;
        } else {
            instruction.head += SK_STACK_POP + (in_order ? SK_STACK_SWAPPED : 0);
            const uint32_t length = subtrees[second].code;
            subtrees[second].code = end;
            end -= length;
        }
    }
    subtrees[first].code = end;
    return instruction;
}

/* Needs an sk_subtree of scratch for each node. */
SK_INLINE void sk_tree_lower_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    const sk_brood *brood = &args->brood;
    const uint32_t index = sk_batch_index(&brood->batch, item), size = brood->pool.sizes[index];
    const uint32_t *nodes = sk_pool_genes(&brood->pool, index);
    sk_subtree *subtrees = (sk_subtree *)team.scratch;
    sk_instruction *code = sk_program_code(&brood->programs, item);
    sk_tree_measure(nodes, size, subtrees);
    const sk_instruction header = {subtrees[size - 1].code, 0};
    code[0] = header;
    for (uint32_t at = size; at-- > 0;) {
        const uint32_t place = subtrees[at].code;
        if (place > 0)
            code[place] = sk_tree_is_function(nodes[at])
                              ? sk_tree_lower_function(nodes, at, subtrees)
                              : sk_tree_with_leaf(SK_STACK_LOAD, nodes[at]);
    }
    brood->programs.work[item] = size;
}

#endif
