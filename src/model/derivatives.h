/* A formula's values, and its derivatives by its named constants, in float64 and with the same bits
 * on every machine. The derivatives come from the chain rule, and not from differences. */
#ifndef SK_MODEL_DERIVATIVES_H
#define SK_MODEL_DERIVATIVES_H

#include "base/notation.h"

typedef struct sk_differentiator sk_differentiator;

/* Prepares a formula whose names number `inputs` inputs, and then `constants` constants. A constant
 * may occur any number of times. `functions` are the job's own, and may be NULL if it calls none.
 * It may call no gate. The result is in the arena, and serves one thread. */
sk_status sk_differentiator_open(sk_differentiator **opened, sk_expression formula,
                                 const sk_definitions *functions, uint32_t inputs,
                                 uint32_t constants, sk_arena *arena, sk_error *err);

/* Gives the value on each of `rows` rows, where input i of row r is inputs[i][first + r]. Only the
 * inputs that the formula names are read. Unless `jacobian` is NULL, it gets each row's derivatives
 * by all the constants, row after row. Where one is infinite at a finite value, as sqrt's is at 0,
 * it is given as 0. */
void sk_differentiate(sk_differentiator *self, const double *const *inputs, size_t first,
                      size_t rows, const double *constants, double *values, double *jacobian);

#endif
