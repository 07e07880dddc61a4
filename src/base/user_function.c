#include "base/user_function.h"

sk_status sk_user_function_make(sk_user_function *body, sk_expression expression, sk_error *err) {
    if (expression.count > SK_USER_FUNCTION_STEPS)
        return SK_FAIL(err, SK_BAD_INPUT, "it has %u nodes, and may have %d", expression.count,
                       SK_USER_FUNCTION_STEPS);
    *body = (sk_user_function){.count = expression.count};
    for (uint32_t at = 0, depth = 0; at < expression.count; at++) {
        const sk_term *term = &expression.terms[at];
        if (term->kind == SK_TERM_FUNCTION) {
            body->steps[at] = (uint8_t)term->index;
            depth -= sk_function_arity(term->index) - 1;
            continue;
        }
        if (++depth > SK_USER_FUNCTION_DEPTH)
            return SK_FAIL(err, SK_BAD_INPUT, "it is nested more than %d deep",
                           SK_USER_FUNCTION_DEPTH);
        if (fabs(term->number) > 0x1.fffffep127)
            return SK_FAIL(err, SK_BAD_INPUT, "%g is beyond float32", term->number);
        body->steps[at] = (uint8_t)(term->kind == SK_TERM_NAME ? SK_USER_STEP_A + term->index
                                                               : SK_USER_STEP_NUMBER);
        body->numbers[at] = (float)term->number;
    }
    return SK_OK;
}
