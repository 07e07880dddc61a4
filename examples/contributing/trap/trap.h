/* Deceptive traps. The bits are cut into blocks. A block of all ones scores its length, and any
 * other scores one less than its zeros, which leads a search away from the optimum. */
#ifndef SK_PROBLEMS_TRAP_TRAP_H
#define SK_PROBLEMS_TRAP_TRAP_H

#include "genomes/objective.h"

enum { SK_TRAP_ORDER }; /* its place among the objective's parameters */

SK_INLINE void sk_trap_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    if (sk_is_clone(args, item))
        return;
    const uint32_t *genes = sk_item_genes(args, item);
    const uint32_t order = (uint32_t)args->parameters[SK_TRAP_ORDER];
    uint32_t score = 0;
    SK_TEAM_FOR (block, team, args->field.length / order) {
        uint32_t ones = 0;
        for (uint32_t i = 0; i < order; i++)
            ones += sk_bit_of(genes, block * order + i);
        score += ones == order ? order : order - 1 - ones;
    }
    sk_set_objective(args, item, 0, -(double)sk_team_total(team, score), team);
}

#endif
