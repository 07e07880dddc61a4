/* The few columns of a linear model that explain a target best, by a beam search on their inner
 * products. */
#ifndef SK_PROBLEMS_DYNAMICS_SUBSETS_H
#define SK_PROBLEMS_DYNAMICS_SUBSETS_H

#include "base/arena.h"

enum { SK_LARGEST_SUBSET = 7 };

typedef struct {
    uint32_t count;   /* of columns */
    double *products; /* count + 1 by count + 1; the target is last */
    double *prices;   /* of each column, in nats; infinite if it may not be taken */
    double rows;      /* that the target's errors count as */
    double floor;     /* a sum of their squares that is as good as none */
} sk_linear_model;

typedef struct {
    uint32_t count, columns[SK_LARGEST_SUBSET];
    double coefficients[SK_LARGEST_SUBSET];
    double squares, nats; /* the second is the description length, errors included */
} sk_subset;

/* Takes what a column explains out of all the others and the target. */
void sk_project_out(const sk_linear_model *self, uint32_t column);

/* Gives the best `each` subsets of every size from 1 to `largest`, in the arena, with the shortest
 * description first. */
sk_status sk_best_subsets(const sk_linear_model *self, uint32_t largest, uint32_t each,
                          sk_arena *arena, sk_subset **subsets, uint32_t *count, sk_error *err);

#endif
