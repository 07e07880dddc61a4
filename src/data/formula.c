#include "data/formula.h"

#include "base/functions.h"
#include "base/power.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_DEPTH = 200 };

typedef struct {
    sk_formula *formula;
    const char *text, *at;
    const char *const *names;
    uint32_t name_count;
    int depth;
    sk_error *err;
} parser;

static void emit_function(parser *in, uint32_t function) {
    in->formula->terms[in->formula->count++] = (sk_term){SK_TERM_FUNCTION, function, 0};
}

static void emit_number(parser *in, double number) {
    in->formula->terms[in->formula->count++] = (sk_term){SK_TERM_NUMBER, 0, number};
}

static bool take(parser *in, const char *token) {
    in->at += strspn(in->at, " \t\r\n");
    const bool found = strncmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

static sk_status expected(const parser *in, const char *what) {
    if (!*in->at)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at the end", what);
    return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at character %td ('%.12s')", what,
                   in->at - in->text + 1, in->at);
}

static bool spells(const char *name, const char *text, size_t length) {
    return strlen(name) == length && memcmp(name, text, length) == 0;
}

static sk_status unknown(const parser *in, const char *kind, const char *name, size_t length,
                         const char *const *known, uint32_t count) {
    sk_text list = {0};
    for (uint32_t i = 0; i < count; i++)
        sk_text_add(&list, "%s%s", i ? ", " : "", known[i]);
    sk_error_set(in->err, "unknown %s '%.*s' at character %td; the %ss are %s", kind,
                 (int)SK_MIN(length, 80), name, name - in->text + 1, kind, sk_text_get(&list));
    sk_text_free(&list);
    return SK_BAD_INPUT;
}

static sk_status parse_sum(parser *in);

static sk_status parse_call(parser *in, const char *name, size_t length) {
    uint32_t function = 0;
    while (function < SK_FUNCTION_COUNT && !spells(sk_function_names[function], name, length))
        function++;
    if (function == SK_FUNCTION_COUNT)
        return unknown(in, "function", name, length, sk_function_names, SK_FUNCTION_COUNT);
    SK_TRY(parse_sum(in));
    if (sk_function_arity(function) == 2)
        SK_TRY(take(in, ",") ? parse_sum(in) : expected(in, "a comma and a second argument"));
    emit_function(in, function);
    return take(in, ")") ? SK_OK : expected(in, "')'");
}

static sk_status parse_name(parser *in, const char *name, size_t length) {
    for (uint32_t i = 0; i < in->name_count; i++)
        if (spells(in->names[i], name, length)) {
            in->formula->terms[in->formula->count++] = (sk_term){SK_TERM_NAME, i, 0};
            return SK_OK;
        }
    if (!spells("pi", name, length))
        return unknown(in, "input", name, length, in->names, in->name_count);
    emit_number(in, 3.14159265358979323846);
    return SK_OK;
}

static sk_status parse_atom(parser *in) {
    if (take(in, "(")) {
        SK_TRY(parse_sum(in));
        return take(in, ")") ? SK_OK : expected(in, "an operator or ')'");
    }
    const char *start = in->at;
    if (take(in, "`")) {
        in->at += strcspn(in->at, "`");
        const size_t length = (size_t)(in->at - start) - 1;
        return take(in, "`") ? parse_name(in, start + 1, length) : expected(in, "'`'");
    }
    const size_t length = sk_plain_name_length(start);
    if (length) {
        in->at += length;
        return take(in, "(") ? parse_call(in, start, length) : parse_name(in, start, length);
    }
    char *end;
    const double number = strtod(start, &end);
    if (end == start || !isfinite(number))
        return expected(in, "a number, a name or '('");
    in->at = end;
    emit_number(in, number);
    return SK_OK;
}

/* A power binds tighter than a sign on its left, and groups from the right: -2^3^2 is -512. */
static sk_status parse_factor(parser *in) {
    if (++in->depth > MAX_DEPTH)
        return SK_FAIL(in->err, SK_BAD_INPUT, "it is nested more than %d deep", MAX_DEPTH);
    if (take(in, "-")) {
        emit_number(in, -1);
        SK_TRY(parse_factor(in));
        emit_function(in, SK_MUL);
    } else if (take(in, "+")) {
        SK_TRY(parse_factor(in));
    } else {
        SK_TRY(parse_atom(in));
        if (take(in, "^") || take(in, "**")) {
            SK_TRY(parse_factor(in));
            emit_function(in, SK_POW);
        }
    }
    in->depth--;
    return SK_OK;
}

static sk_status parse_product(parser *in) {
    SK_TRY(parse_factor(in));
    for (bool times; (times = take(in, "*")) || take(in, "/");) {
        SK_TRY(parse_factor(in));
        emit_function(in, times ? SK_MUL : SK_DIV);
    }
    return SK_OK;
}

static sk_status parse_sum(parser *in) {
    SK_TRY(parse_product(in));
    for (bool plus; (plus = take(in, "+")) || take(in, "-");) {
        SK_TRY(parse_product(in));
        emit_function(in, plus ? SK_ADD : SK_SUB);
    }
    return SK_OK;
}

sk_status sk_formula_parse(sk_formula *formula, sk_arena *arena, const char *text,
                           const char *const *names, uint32_t name_count, sk_error *err) {
    const size_t most = 2 * strlen(text) + 1; /* a minus sign makes two terms */
    *formula = (sk_formula){SK_NEW(arena, sk_term, most), 0, SK_NEW(arena, double, most)};
    if (!formula->terms || !formula->stack)
        return SK_NO_MEMORY(err);
    parser in = {formula, text, text, names, name_count, 0, err};
    SK_TRY(parse_sum(&in));
    return *in.at ? expected(&in, "an operator") : SK_OK;
}

static double apply(uint32_t function, double a, double b) {
    switch (function) {
    case SK_ADD:
        return a + b;
    case SK_SUB:
        return a - b;
    case SK_MUL:
        return a * b;
    case SK_DIV:
        return a / b;
    case SK_PDIV:
        return b == 0 ? 0 : a / b;
    case SK_SQRT:
        return sqrt(a);
    case SK_SQUARE:
        return a * a;
    case SK_ABS:
        return fabs(a);
    case SK_MINIMUM:
        return a < b ? a : b;
    case SK_MAXIMUM:
        return a > b ? a : b;
    default:
        if (function == SK_POW && fabs(b) <= 1024 && b == (int)b) {
            const double power = sk_whole_power(a, (uint32_t)fabs(b));
            return b < 0 ? 1 / power : power;
        }
        return (double)sk_function_apply(function, (float)a, (float)b);
    }
}

double sk_formula_value(const sk_formula *formula, const double *inputs) {
    double *top = formula->stack;
    for (const sk_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        if (term->kind != SK_TERM_FUNCTION) {
            *top++ = term->kind == SK_TERM_NAME ? inputs[term->index] : term->number;
            continue;
        }
        const double last = top[-1];
        top -= sk_function_arity(term->index) - 1;
        top[-1] = apply(term->index, top[-1], last);
    }
    return formula->stack[0];
}
