/* What each node adds to a formula's description length, in nats. Arithmetic is cheap, and a
 * function is dear if laws seldom have it, or if it can readily be bent to fit noise. */
#ifndef SK_BASE_PRICES_H
#define SK_BASE_PRICES_H

#include "base/functions.h"

/* A number costs its precision besides. */
#define SK_NUMBER_PRICE 0.3f
#define SK_USUAL_PRECISION 1.5f

/* The best of N inputs gains about ln N nats on noise; less if they are few, and so alike. */
SK_INLINE float sk_input_price(uint32_t inputs) {
    const float choice = sk_log((float)SK_MAX(inputs, 1u));
    return 0.5f + sk_max(0.7f * choice, choice - 1);
}

SK_INLINE float sk_function_price(uint32_t function) {
    switch (function) {
    case SK_ADD:
    case SK_SUB:
    case SK_MUL:
        return 0.5f;
    case SK_DIV:
    case SK_PDIV:
        return 1.0f;
    case SK_SQUARE:
        return 1.5f;
    case SK_SQRT:
    case SK_EXP:
    case SK_LOG:
    case SK_POW:
        return 2.0f;
    case SK_ABS:
    case SK_TANH:
    case SK_MINIMUM:
    case SK_MAXIMUM:
        return 3.0f;
    case SK_SIN:
    case SK_COS:
        return 3.5f;
    default: /* a job defines a function because it expects to need it */
        return function < SK_FIRST_USER_FUNCTION ? 4.0f : 1.5f;
    }
}

#endif
