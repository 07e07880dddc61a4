/* Simple constants: a small fraction, of either sign, times or over one of 1, pi, pi^2, sqrt(pi),
 * sqrt(2 pi), e, and the square roots of 2, 3, 5, 6, 7 and 10. */
#ifndef SK_BASE_CONSTANTS_H
#define SK_BASE_CONSTANTS_H

#include "base/notation.h"

#define SK_PI 3.14159265358979323846

enum { SK_CONSTANT_TERMS = 9 };

typedef struct {
    double value; /* what its terms give in float64, each rounded to the nearest */
    /* Its description length, which is minus the logarithm of its prior probability: 2.4 for the
     * number 2, 4.7 for 1/3, and 9.3 for 4 pi / 3. */
    double nats;
    sk_term terms[SK_CONSTANT_TERMS]; /* its formula, whose numbers are whole or pi */
    uint32_t count;
} sk_simple_constant;

/* Gives the simplest constant within `slack` of a value, if there is one. Zero is the simplest of
 * all. The answer is the same on every machine. */
bool sk_simple_constant_near(double value, double slack, sk_simple_constant *found);

/* The same for a value that equals a simple constant to the last bit. */
bool sk_simple_constant_is(double value, sk_simple_constant *found);

/* Marks the numbers that are simple constants whose decimal digits never end, so that they are
 * written as formulas, such as pi / 3. */
void sk_mark_constants(sk_expression *expression);

/* The reverse: replaces each formula of a simple constant, in place, with one marked number. */
void sk_gather_constants(sk_expression *expression);

#endif
