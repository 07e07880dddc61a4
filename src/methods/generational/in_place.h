/* Breeding in place, on the CPU engine: one pool, whose children take over their parents' rows.
 * Each deme has its own run of rows, a few more than its individuals. See births.h. */
#ifndef SK_METHODS_GENERATIONAL_IN_PLACE_H
#define SK_METHODS_GENERATIONAL_IN_PLACE_H

#include "genomes/genome.h"
#include "methods/generational/births.h"

/* All is in engine memory, deme after deme. */
typedef struct {
    uint32_t size;
    sk_pool pool;
    uint32_t *vacant; /* SK_SPARE_ROWS for each deme */
    sk_couple *couples;
    sk_birth *births;
    uint32_t *scratch;
} sk_in_place_pool;

/* For `demes` demes of `size`. A failure is the engine's. */
sk_in_place_pool sk_in_place_pool_new(sk_engine *engine, uint32_t demes, uint32_t size, sk_row row);

/* Does what the genome's breed would, a deme to a thread, but for demes that are to be created
 * afresh. Both of the offspring's pools are this one, and the genome has `alter`. */
void sk_breed_in_place(const sk_in_place_pool *in_place, const sk_genome *genome, sk_engine *engine,
                       sk_offspring offspring, const uint32_t *parents);

/* Moves a deme's genes so that they follow each other in slot order, until it next breeds. */
void sk_in_place_pool_tidy(const sk_in_place_pool *in_place, uint32_t local);

#endif
