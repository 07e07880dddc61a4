#include "data/infix.h"

#include <math.h>
#include <stdlib.h>

bool sk_infix_take(sk_infix *in, const char *token) {
    in->at += strspn(in->at, " \t\r\n");
    const bool found = strncmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

sk_status sk_infix_expected(const sk_infix *in, const char *what) {
    if (!*in->at)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at the end", what);
    const size_t byte = (size_t)(in->at - in->text);
    int shown = 0;
    while (in->at[shown] && (shown < 12 || (shown < 15 && (in->at[shown] & 0xC0) == 0x80)))
        shown++;
    return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at character %zu ('%.*s')", what,
                   in->places ? in->places[byte] : byte + 1, shown, in->at);
}

sk_status sk_infix_number(sk_infix *in) {
    char *end;
    const double number = strtod(in->at, &end);
    if (end == in->at || !isfinite(number))
        return sk_infix_expected(in, "a number, a name or '('");
    in->at = end;
    sk_infix_emit_number(in, number);
    return SK_OK;
}

static sk_status read_factor(sk_infix *in);

static sk_status read_negated(sk_infix *in) {
    const uint32_t sign = in->terms.count;
    sk_infix_emit_number(in, -1);
    SK_TRY(read_factor(in));
    const sk_term last = in->terms.terms[in->terms.count - 1];
    if (last.kind == SK_TERM_NUMBER) {
        in->terms.count = sign;
        sk_infix_emit_number(in, -last.number);
    } else {
        sk_infix_emit_function(in, SK_MUL);
    }
    return SK_OK;
}

/* A power binds tighter than a sign on its left, and groups from the right: -2^3^2 is -512. */
static sk_status read_factor(sk_infix *in) {
    if (++in->depth > in->most_depth)
        return SK_FAIL(in->err, SK_BAD_INPUT, "it is nested more than %d deep", in->most_depth);
    if (sk_infix_take(in, "-")) {
        SK_TRY(read_negated(in));
    } else if (sk_infix_take(in, "+")) {
        SK_TRY(read_factor(in));
    } else {
        SK_TRY(in->read_operand(in));
        if (sk_infix_take(in, "^") || sk_infix_take(in, "**") || sk_infix_take(in, ".^")) {
            SK_TRY(read_factor(in));
            sk_infix_emit_function(in, SK_POW);
        }
    }
    in->depth--;
    return SK_OK;
}

static sk_status read_product(sk_infix *in) {
    SK_TRY(read_factor(in));
    for (;;) {
        const bool times = sk_infix_take(in, "*") || sk_infix_take(in, ".*");
        if (!times && !sk_infix_take(in, "/") && !sk_infix_take(in, "./"))
            return SK_OK;
        SK_TRY(read_factor(in));
        sk_infix_emit_function(in, times ? SK_MUL : SK_DIV);
    }
}

sk_status sk_infix_sum(sk_infix *in) {
    SK_TRY(read_product(in));
    for (bool plus; (plus = sk_infix_take(in, "+")) || sk_infix_take(in, "-");) {
        SK_TRY(read_product(in));
        sk_infix_emit_function(in, plus ? SK_ADD : SK_SUB);
    }
    return SK_OK;
}
