/* genome.costs and genome.nesting. */
#ifndef SK_GENOMES_LIMITS_H
#define SK_GENOMES_LIMITS_H

#include "genomes/genome.h"

/* Reads the two keys' values, either of which may be NULL, into a genome that has read its
 * functions. */
sk_status sk_read_function_limits(const sk_node *costs, const sk_node *nesting, sk_genome *genome,
                                  sk_error *err);

#endif
