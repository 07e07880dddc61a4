/* The Cartesian GP genome, acyclic or cyclic. */
#ifndef SK_GENOMES_CGP_CGP_H
#define SK_GENOMES_CGP_CGP_H

#include "genomes/genome.h"

extern const sk_genome_type sk_cgp_genome;

#endif
