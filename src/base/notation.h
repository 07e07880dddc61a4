/* Formulas as people write them. */
#ifndef SK_BASE_NOTATION_H
#define SK_BASE_NOTATION_H

#include "base/functions.h"
#include "base/text.h"

/* One step of a formula in reverse Polish. */
typedef struct {
    enum { SK_TERM_FUNCTION, SK_TERM_NAME, SK_TERM_NUMBER } kind;
    uint32_t index; /* of the function, or of the name */
    double number;
} sk_term;

/* A whole formula in reverse Polish. */
typedef struct {
    sk_term *terms;
    uint32_t count;
} sk_expression;

/* The functions that a job defines. Function SK_FIRST_OWN + i is number i here, and has no name if
 * the job does not use that number. A body calls built-in functions alone, and its names 0 and 1
 * are the operands `a` and `b`. */
typedef struct {
    const char *names[SK_OWN_FUNCTIONS];
    sk_expression bodies[SK_OWN_FUNCTIONS];
} sk_definitions;

/* A program as formulas. Its names number the inputs, and then the steps. With no iterations, the
 * steps run once, in order, and read only earlier ones. With them, all steps start at zero, and
 * each iteration reads only the values of the one before. A plain formula has no steps. */
typedef struct {
    uint32_t step_count, iterations;
    sk_expression *steps;
    uint32_t *labels; /* step i is printed as n and labels[i] */
    sk_expression value;
} sk_listing;

/* Adds a whole formula in infix, with the brackets that keep its order of evaluation. Numbers are
 * written as float32. */
void sk_write_formula(sk_text *out, const sk_term *terms, uint32_t count, const char *const *names);

/* The length of the plain name that `text` starts with: letters, digits and _, not led by a digit.
 * Any other name is written between backticks. */
size_t sk_plain_name_length(const char *text);

#endif
