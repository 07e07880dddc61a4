/* The genomes of genetic algorithms, whose problems give their layouts and score them. */
#ifndef SK_GENOMES_VECTOR_VECTOR_H
#define SK_GENOMES_VECTOR_VECTOR_H

#include "genomes/genome.h"

extern const sk_genome_type sk_bits_genome, sk_real_genome, sk_permutation_genome,
    sk_assignment_genome;

#endif
