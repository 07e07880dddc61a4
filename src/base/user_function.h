/* A user function is a job's own function or loss, as code that both engines run: a short formula
 * of two operands, in reverse Polish. */
#ifndef SK_BASE_USER_FUNCTION_H
#define SK_BASE_USER_FUNCTION_H

#include "base/slopes.h"

enum { SK_USER_FUNCTION_STEPS = 96, SK_USER_FUNCTION_DEPTH = 12 };

/* A step is a built-in function, or one of these. */
enum { SK_USER_STEP_A = 64, SK_USER_STEP_B, SK_USER_STEP_NUMBER };

typedef struct {
    uint32_t count;
    uint8_t steps[SK_USER_FUNCTION_STEPS];
    float numbers[SK_USER_FUNCTION_STEPS]; /* for each step */
} sk_user_function;

/* sk_function_apply() for a function that is not known when compiling. */
SK_APART sk_real sk_any_function(uint32_t function, sk_real a, sk_real b) {
    return sk_function_apply(function, a, b);
}

SK_INLINE sk_real sk_user_function_leaf(const sk_user_function *body, uint32_t at, sk_real a,
                                        sk_real b) {
    const uint32_t step = body->steps[at];
    return step == SK_USER_STEP_A ? a : step == SK_USER_STEP_B ? b : sk_splat(body->numbers[at]);
}

SK_APART sk_real sk_user_function_value(const sk_user_function *body, sk_real a, sk_real b) {
    sk_real stack[SK_USER_FUNCTION_DEPTH], top = a;
    uint32_t depth = 0;
    for (uint32_t at = 0; at < body->count; at++) {
        const uint32_t step = body->steps[at];
        if (step >= SK_USER_STEP_A) {
            stack[depth++] = top;
            top = sk_user_function_leaf(body, at, a, b);
        } else {
            const bool binary = sk_function_arity(step) == 2 && depth > 0;
            top = sk_any_function(step, binary ? stack[--depth] : top, top);
        }
    }
    return top;
}

SK_APART sk_sloped sk_user_function_slopes(const sk_user_function *body, sk_real a, sk_real b) {
    sk_sloped stack[SK_USER_FUNCTION_DEPTH], top = {a, a, a};
    uint32_t depth = 0;
    for (uint32_t at = 0; at < body->count; at++) {
        const uint32_t step = body->steps[at];
        if (step >= SK_USER_STEP_A) {
            stack[depth++] = top;
            top.value = sk_user_function_leaf(body, at, a, b);
            top.by_a = sk_splat(step == SK_USER_STEP_A ? 1.0f : 0.0f);
            top.by_b = sk_splat(step == SK_USER_STEP_B ? 1.0f : 0.0f);
            continue;
        }
        const sk_sloped first = sk_function_arity(step) == 2 && depth > 0 ? stack[--depth] : top;
        const sk_real value = sk_any_function(step, first.value, top.value);
        const sk_helper helper = sk_slope_helper(step, first.value, top.value, value);
        const sk_sloped own =
            sk_function_slopes(step, first.value, top.value, value,
                               sk_any_function(helper.function, helper.a, helper.b));
        top.value = own.value;
        top.by_a = sk_times_or_zero(first.by_a, own.by_a) + sk_times_or_zero(top.by_a, own.by_b);
        top.by_b = sk_times_or_zero(first.by_b, own.by_a) + sk_times_or_zero(top.by_b, own.by_b);
    }
    return top;
}

/* Any function, given the job's SK_USER_FUNCTIONS user functions. */
SK_INLINE sk_real sk_call(const sk_user_function *user_functions, uint32_t function, sk_real a,
                          sk_real b) {
    return function >= SK_FIRST_USER_FUNCTION
               ? sk_user_function_value(user_functions + (function - SK_FIRST_USER_FUNCTION), a, b)
               : sk_any_function(function, a, b);
}

#ifndef __CUDACC__
#include "base/notation.h"

/* From an expression of built-in functions, whose names 0 and 1 are the operands. */
sk_status sk_user_function_make(sk_user_function *body, sk_expression expression, sk_error *err);
#endif

#endif
