/* Formulas as people write them. */
#ifndef SK_BASE_NOTATION_H
#define SK_BASE_NOTATION_H

#include "base/text.h"

/* One step of a formula in reverse Polish. */
typedef struct {
    enum { SK_TERM_FUNCTION, SK_TERM_NAME, SK_TERM_NUMBER } kind;
    uint32_t index; /* of the function, or of the name */
    double number;
} sk_term;

/* Adds a whole formula in infix, with the brackets that keep its order of evaluation. Numbers are
 * written as float32. */
void sk_write_formula(sk_text *out, const sk_term *terms, uint32_t count, const char *const *names);

/* The length of the plain name that `text` starts with: letters, digits and _, not led by a digit.
 * Any other name is written between backticks. */
size_t sk_plain_name_length(const char *text);

#endif
