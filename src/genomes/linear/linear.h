/* The two genomes that are lists of instructions for a register machine. */
#ifndef SK_GENOMES_LINEAR_LINEAR_H
#define SK_GENOMES_LINEAR_LINEAR_H

#include "genomes/genome.h"

/* Lewis's Tweaking Mutation Behaviour Learning: a fixed length, conditions, and no crossover. */
extern const sk_genome_type sk_tmbl_genome;

/* Classic linear GP: three addresses, a length that varies, and two-point crossover. */
extern const sk_genome_type sk_linear_genome;

#endif
