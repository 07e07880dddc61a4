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

#define SK_PRICE_OF(id, name, operands, price, ...) (price),

/* A job's own function is cheap, since the job defines it because it expects to need it. */
SK_INLINE float sk_function_price(uint32_t function) {
    static const float prices[] = {SK_FUNCTIONS(SK_PRICE_OF)};
    return function < SK_FUNCTION_COUNT        ? prices[function]
           : function < SK_FIRST_USER_FUNCTION ? 4.0f
                                               : 1.5f;
}

#endif
