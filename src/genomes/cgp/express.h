/* CGP genomes as formulas. */
#ifndef SK_GENOMES_CGP_EXPRESS_H
#define SK_GENOMES_CGP_EXPRESS_H

#include "genomes/cgp/outputs.h"

/* One formula if the graph is acyclic and that is short; otherwise a step for each active node. */
sk_status sk_cgp_express(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                         sk_listing *listing, sk_error *err);

/* A value for each output. In an acyclic graph, the steps are the nodes that are read more than
 * once, and those whose formulas would be long. */
sk_status sk_cgp_express_outputs(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t outputs,
                                 sk_arena *arena, sk_listing *listing, sk_error *err);

#endif
