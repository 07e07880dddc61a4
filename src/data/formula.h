/* Formulas that users write in a job, such as "x^2 + sin(y)". */
#ifndef SK_DATA_FORMULA_H
#define SK_DATA_FORMULA_H

#include "base/notation.h"

typedef struct {
    sk_term *terms;
    uint32_t count;
    double *stack;
} sk_formula;

/* Reads + - * /, ^ or **, brackets, numbers, pi, the names given and the functions of the function
 * table. The message says where in the text; the caller adds where the text is. */
sk_status sk_formula_parse(sk_formula *formula, sk_arena *arena, const char *text,
                           const char *const *names, uint32_t name_count, sk_error *err);

/* The same on every machine: arithmetic, square roots and whole powers are float64, and the other
 * functions are the float32 ones that programs use. Not for two threads at once. */
double sk_formula_value(const sk_formula *formula, const double *inputs);

#endif
