/* CGP genomes as text. */
#ifndef SK_GENOMES_CGP_PRINT_H
#define SK_GENOMES_CGP_PRINT_H

#include "genomes/cgp/genes.h"

/* One formula if the graph is acyclic and that is short; otherwise a line for each active node.
 * See sk_genome_type.print. */
void sk_cgp_print(const sk_cgp_rules *rules, const uint32_t *genes, const char *const *names,
                  sk_text *steps, sk_text *value);

#endif
