/* Register programs as listings. */
#ifndef SK_GENOMES_LINEAR_EXPRESS_H
#define SK_GENOMES_LINEAR_EXPRESS_H

#include "genomes/linear/genes.h"

/* A line for each input that is read, and then for each live instruction. */
sk_status sk_linear_express(const sk_linear_rules *rules, const uint32_t *words, sk_arena *arena,
                            sk_listing *listing, sk_error *err);

#endif
