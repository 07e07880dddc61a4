/* Formulas that users write in a job, such as "x^2 + sin(y)". */
#ifndef SK_DATA_FORMULA_H
#define SK_DATA_FORMULA_H

#include "base/notation.h"

/* What a formula may name. */
typedef struct {
    const char *const *names;
    uint32_t name_count;
    const sk_definitions *functions; /* the job's own; may be NULL */
    sk_function_set extras;          /* which of the gates and ifneg it may call */
} sk_vocabulary;

/* Reads the operators of data/infix.h, brackets, numbers, pi, the built-in functions and the
 * vocabulary. The message says where in the text; the caller adds where the text is. */
sk_status sk_expression_parse(sk_expression *expression, sk_arena *arena, const char *text,
                              const sk_vocabulary *vocabulary, sk_error *err);

/* What the functions numbered from `first` stand for, as formulas of their operands. */
typedef struct {
    const sk_expression *items;
    uint32_t first, count;
} sk_bodies;

static inline sk_bodies sk_user_bodies(const sk_definitions *functions) {
    return (sk_bodies){functions->bodies, SK_FIRST_USER_FUNCTION, SK_USER_FUNCTIONS};
}

/* A copy with each call of those functions replaced by its body. An operand is repeated as
 * often as the body names it; a result of more than `most` terms is refused as bad input. */
sk_status sk_expression_inline(sk_expression *inlined, sk_arena *arena,
                               const sk_expression *expression, sk_bodies bodies, uint32_t most,
                               sk_error *err);

/* The value of a formula of built-in functions, which is the same on every machine: arithmetic,
 * square roots and whole powers are float64, and the other functions are the float32 ones that
 * programs use. `stack` is room for as many numbers as it has terms. */
double sk_formula_value(sk_expression formula, const double *inputs, double *stack);

#endif
