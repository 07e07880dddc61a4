/* OneMax: as many ones as can be. */
#ifndef SK_PROBLEMS_ONEMAX_ONEMAX_H
#define SK_PROBLEMS_ONEMAX_ONEMAX_H

#include "genomes/objective.h"

SK_INLINE void sk_onemax_score_item(const sk_objective_args *args, uint32_t item, sk_team team) {
    item = sk_last_first(args, item);
    if (sk_is_clone(args, item))
        return;
    const uint32_t *genes = sk_item_genes(args, item);
    uint32_t ones = 0;
    SK_TEAM_FOR (quad, team, args->field.quads) {
        const sk_quad own = sk_quad_of(genes, quad);
        SK_EACH_OF_QUAD (i)
            ones += sk_count_bits(own.words[i]);
    }
    sk_set_objective(args, item, 0, -(double)sk_team_total(team, ones), team);
}

#endif
