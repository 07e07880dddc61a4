/* What each node adds to a formula's description length, in nats. Arithmetic is cheap. A function
 * costs more if physical laws seldom use it, or if it can easily fit noise. */
#ifndef SK_BASE_PRICES_H
#define SK_BASE_PRICES_H

#include "base/functions.h"

/* A number costs the first of these, plus the nats of its precision. */
#define SK_NUMBER_PRICE 0.3f
#define SK_USUAL_PRECISION 1.5f

/* Choosing the best of N inputs gains about ln N nats even on noise. It gains less if they are few,
 * since they are then alike. */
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

/* Prices a formula's nodes, which it is given in reverse Polish order. It starts as zeros. */
typedef struct {
    float nats; /* of all but the inputs */
    uint32_t inputs;
    uint64_t varies; /* a bit for each value on the stack, the top's lowest: it reads an input */
    bool is_nonlinear;
} sk_pricing;

SK_INLINE void sk_price_leaf(sk_pricing *pricing, bool is_input) {
    pricing->nats += is_input ? 0 : SK_NUMBER_PRICE;
    pricing->inputs += is_input;
    pricing->varies = pricing->varies << 1 | is_input;
}

SK_INLINE void sk_price_call(sk_pricing *pricing, uint32_t function) {
    const bool is_binary = sk_function_arity(function) == 2;
    const uint32_t operands = pricing->varies & (is_binary ? 3 : 1);
    pricing->nats += sk_function_price(function);
    pricing->is_nonlinear |= function == SK_MUL   ? operands == 3
                             : function == SK_DIV ? operands & 1
                                                  : function > SK_SUB && operands;
    pricing->varies = pricing->varies >> is_binary | (operands != 0);
}

/* Linear formulas are a small family that is often right, and a search gains little on noise by
 * choosing among a few inputs. So after the first, a term of one is cheap. It costs more where the
 * formula's terms are strong, since a weak one beside them is then likely to be noise. `explained`
 * is the formula's gain in likelihood over a constant, in nats; 0 gives the least price. */
SK_INLINE float sk_price_total(const sk_pricing *pricing, uint32_t inputs, float explained) {
    const float input = sk_input_price(inputs), count = (float)pricing->inputs;
    const float general = pricing->nats + count * input;
    if (pricing->is_nonlinear || pricing->inputs < 2)
        return general;
    /* The logarithm of a usual term's size, in units of three standard errors. */
    const float strength = sk_log(sk_max(2 * explained / count / 9, 1)) / 2;
    const float term = sk_max(0.3f * input, input - 1.7f) + strength;
    return sk_min(general, 1.6f + input + (count - 1) * term);
}

#endif
