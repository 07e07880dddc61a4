/* The keys of a job's `selection` section. */
#ifndef SK_METHODS_GENERATIONAL_SELECTION_H
#define SK_METHODS_GENERATIONAL_SELECTION_H

#include "genomes/genome.h"
#include "methods/generational/grid.h"

typedef enum {
    SK_GENERATIONAL,
    SK_STEADY_STATE,
    SK_CELLULAR,
    SK_DIFFERENTIAL,
    SK_NSGA2,
    SK_PDDR
} sk_scheme;

typedef struct {
    double tournament; /* a fraction if it comes from a pressure */
    uint32_t method;   /* an sk_scheme */
    uint32_t elite, restart;
    uint32_t front_parents;          /* children whose mother is from the front */
    uint32_t offspring;              /* in a steady state */
    uint32_t neighbourhood, columns; /* in a cellular deme */
    uint32_t archive;                /* with several objectives; otherwise 0 */
    bool replacement, duplicates, front, in_place;
    double parsimony[2]; /* the least and the greatest */
} sk_selection;

/* For demes of `size`. Individuals whose constants are fitted are costly, and soon converge, so
 * they get other defaults. */
sk_status sk_selection_read(sk_selection *selection, const char *method, sk_job *job,
                            sk_node *section, uint32_t size, const sk_genome *genome,
                            sk_error *err);

/* Gives 1 + parsimony for `count` demes, a power of two: geometric steps, in an order that spreads
 * any first few over the range. */
void sk_selection_growths(const sk_selection *selection, double *growths, uint32_t count);

#endif
