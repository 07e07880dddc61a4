/* What is recorded of one deme in one generation. */
#ifndef SK_BASE_DEME_STATS_H
#define SK_BASE_DEME_STATS_H

#include <stdbool.h>

typedef struct {
    double best;      /* fitness; infinite if no individual has a finite one */
    double mean;      /* of the finite fitnesses */
    double size;      /* mean nodes in use */
    double diversity; /* distinct fitnesses, over individuals */
    double gp_ops;
    double seconds;  /* when it was scored, since the run began */
    bool is_refuted; /* the deme has proved that there is no solution */
} sk_deme_stats;

#endif
