/* The grammar that all formulas share: sums, products, signs and powers, read into postfix terms.
 * Each kind of formula reads its own operands. */
#ifndef SK_DATA_INFIX_H
#define SK_DATA_INFIX_H

#include "base/notation.h"

typedef struct sk_infix {
    const char *text, *at;
    sk_expression terms; /* with room for two for each byte of the text */
    /* Reads a name, a call or a bracket, or else calls sk_infix_number(). */
    sk_status (*read_operand)(struct sk_infix *in);
    const void *context; /* for read_operand */
    int most_depth;
    sk_error *err;
    /* NULL, or for each byte of `text`, the number of the character that the user typed there. */
    const uint32_t *places;
    int depth;
} sk_infix;

/* Skips blanks, and then takes the token if it is next. */
bool sk_infix_take(sk_infix *in, const char *token);

/* Fails with a message that says what should have come next, and where. */
sk_status sk_infix_expected(const sk_infix *in, const char *what);

static inline void sk_infix_emit(sk_infix *in, sk_term term) {
    in->terms.terms[in->terms.count++] = term;
}

static inline void sk_infix_emit_function(sk_infix *in, uint32_t function) {
    sk_infix_emit(in, (sk_term){SK_TERM_FUNCTION, function, 0});
}

static inline void sk_infix_emit_number(sk_infix *in, double number) {
    sk_infix_emit(in, (sk_term){SK_TERM_NUMBER, 0, number});
}

sk_status sk_infix_number(sk_infix *in);

/* Reads + - * / and ^ or **, up to the first thing that cannot go on from them. MATLAB's .* ./ and
 * .^ mean the same. A minus before a number makes a negative number, and before anything else a
 * product with -1. */
sk_status sk_infix_sum(sk_infix *in);

#endif
