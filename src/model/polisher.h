/* A formula whose numbers are pinned one by one, while the others are fitted again. The steps of
 * polish.h are built on it. */
#ifndef SK_MODEL_POLISHER_H
#define SK_MODEL_POLISHER_H

#include "model/float64_loss.h"
#include "model/price.h"

/* What making a number simple may cost, in nats. */
#define SK_TO_BE_SIMPLE 2.0

typedef struct {
    sk_expression *formula;
    const sk_sample *sample;
    sk_price price;
    bool refit;
    bool unchecked; /* a change is judged by the curvature alone */
    double fitness;
    uint32_t count;
    uint32_t *places;        /* of the numbers, in the formula */
    bool *pinned;            /* for each of those */
    double *normal, *factor; /* see sk_sample_curvature() and sk_cholesky() */
    double *vector, *kept, *start;
    double *moves; /* scratch, of two for each term and four more */
    sk_term *copy; /* room for the formula */
    sk_error *err;
} sk_polisher;

double *sk_polisher_number(const sk_polisher *self, uint32_t k);

/* These copy all the numbers out, and back in. */
void sk_polisher_save(const sk_polisher *self, double *values);
void sk_polisher_restore(const sk_polisher *self, const double *values);

/* Works out the curvature at the present numbers. */
sk_status sk_polisher_look(sk_polisher *self);

/* These factorise it without the pinned numbers, and then solve by it, in place. */
void sk_polisher_factorise(const sk_polisher *self, double damping);
void sk_polisher_solve(const sk_polisher *self, double *vector);

/* The rise in fitness that costs so many nats. */
double sk_polisher_worth(const sk_polisher *self, double nats);

/* Levenberg and Marquardt's method, until fitness is at most `enough`. */
sk_status sk_polisher_descend(sk_polisher *self, int trials, double enough);

/* How far number k can move at a cost in fitness of 1, when the others follow it. For each of them,
 * `vector` gets how far it goes for each unit. */
double sk_polisher_freedom(const sk_polisher *self, uint32_t k);

/* Pins number k at `value`, unless that costs more than `allowance`. */
sk_status sk_polisher_try(sk_polisher *self, uint32_t k, double value, double allowance);

/* Lists the numbers, none of them pinned, and works out the fitness. */
void sk_polisher_find_numbers(sk_polisher *self);

/* Makes room for the formula, which must not grow afterwards. */
sk_status sk_polisher_open(sk_polisher *self, sk_arena *arena);

#endif
