#include "data/formula.h"

#include "base/constants.h"
#include "base/power.h"
#include "base/precise.h"
#include "data/infix.h"

#include <ctype.h>
#include <stdlib.h>

static const sk_vocabulary *vocabulary_of(const sk_infix *in) { return in->context; }

/* Compares inline, and not with strncmp(): each name in a listing meets those of thousands of
 * steps. */
static bool spells(const char *name, const char *text, size_t length) {
    size_t same = 0;
    while (same < length && name[same] == text[same])
        same++;
    return same == length && !name[same];
}

static sk_status unknown(const sk_infix *in, const char *kind, const char *name, size_t length,
                         const char *const *known, uint32_t count) {
    SK_SCOPED(sk_text) list = {0};
    for (uint32_t i = 0; i < count; i++)
        if (known[i])
            sk_text_add(&list, "%s%s", list.length ? ", " : "", known[i]);
    return SK_FAIL(in->err, SK_BAD_INPUT, "unknown %s '%.*s' at character %td; the %ss are %s",
                   kind, (int)SK_MIN(length, 80), name, name - in->text + 1, kind,
                   sk_text_get(&list));
}

/* It is not inlined, to keep the stack frame of the recursive parse_call() small. */
__attribute__((noinline)) static sk_status find_function(const sk_infix *in, const char *name,
                                                         size_t length, uint32_t *function) {
    const char *known[SK_FIRST_USER_FUNCTION + SK_USER_FUNCTIONS] = {0};
    memcpy(known, sk_function_names, SK_FUNCTION_COUNT * sizeof *known);
    for (uint32_t extra = SK_FUNCTION_COUNT; extra < SK_FIRST_USER_FUNCTION; extra++)
        known[extra] = vocabulary_of(in)->extras >> extra & 1 ? sk_function_names[extra] : NULL;
    if (vocabulary_of(in)->functions)
        memcpy(known + SK_FIRST_USER_FUNCTION, vocabulary_of(in)->functions->names,
               SK_USER_FUNCTIONS * sizeof *known);
    for (*function = 0; *function < SK_LENGTH(known); ++*function)
        if (known[*function] && spells(known[*function], name, length))
            return SK_OK;
    return unknown(in, "function", name, length, known, SK_LENGTH(known));
}

static sk_status parse_call(sk_infix *in, const char *name, size_t length) {
    uint32_t function;
    SK_TRY(find_function(in, name, length, &function));
    for (uint32_t given = 0; given < sk_call_arity(function); given++) {
        if (given && !sk_infix_take(in, ","))
            return sk_infix_expected(in, given == 1 ? "a comma and a second argument"
                                                    : "a comma and a third argument");
        SK_TRY(sk_infix_sum(in));
    }
    sk_infix_emit_function(in, function);
    return sk_infix_take(in, ")") ? SK_OK : sk_infix_expected(in, "')'");
}

static sk_status emit_name(sk_infix *in, uint32_t index) {
    sk_infix_emit(in, (sk_term){SK_TERM_NAME, index, 0});
    return SK_OK;
}

static sk_status parse_name(sk_infix *in, const char *name, size_t length) {
    for (uint32_t i = 0; i < vocabulary_of(in)->name_count; i++)
        if (spells(vocabulary_of(in)->names[i], name, length))
            return emit_name(in, i);
    if (!spells("pi", name, length))
        return unknown(in, "input", name, length, vocabulary_of(in)->names,
                       vocabulary_of(in)->name_count);
    sk_infix_emit_number(in, SK_PI);
    return SK_OK;
}

/* The length of `name` and a closing backtick at the start of `text`; 0 if they are not there. */
static size_t quoted_length(const char *text, const char *name, bool escapes) {
    const char *at = text;
    for (; *name; name++) {
        int letter = (unsigned char)*at++;
        if (escapes && letter == '`')
            return 0;
        if (escapes && letter == '\\') {
            letter = *at == 'n' ? '\n' : (unsigned char)*at;
            if (*at++ == 'x' && isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1])) {
                letter = (int)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
                at += 2;
            }
        }
        if (letter != (unsigned char)*name)
            return 0;
    }
    return *at == '`' ? (size_t)(at - text) + 1 : 0;
}

/* After the opening backtick. The name may be escaped, as sk_write_quoted_name() does, or bare. */
__attribute__((noinline)) static sk_status parse_quoted(sk_infix *in) {
    for (int escapes = 1; escapes >= 0; escapes--)
        for (uint32_t i = 0; i < vocabulary_of(in)->name_count; i++) {
            const size_t length = quoted_length(in->at, vocabulary_of(in)->names[i], escapes);
            in->at += length;
            if (length)
                return emit_name(in, i);
        }
    const char *name = in->at;
    const size_t length = strcspn(name, "`");
    in->at += length;
    return sk_infix_take(in, "`") ? parse_name(in, name, length) : sk_infix_expected(in, "'`'");
}

static sk_status parse_operand(sk_infix *in) {
    if (sk_infix_take(in, "(")) {
        SK_TRY(sk_infix_sum(in));
        return sk_infix_take(in, ")") ? SK_OK : sk_infix_expected(in, "an operator or ')'");
    }
    const char *start = in->at;
    if (sk_infix_take(in, "`"))
        return parse_quoted(in);
    const size_t length = sk_plain_name_length(start);
    if (length) {
        in->at += length;
        return sk_infix_take(in, "(") ? parse_call(in, start, length)
                                      : parse_name(in, start, length);
    }
    return sk_infix_number(in);
}

sk_status sk_expression_parse(sk_expression *expression, sk_arena *arena, const char *text,
                              const sk_vocabulary *vocabulary, sk_error *err) {
    const size_t most = 2 * strlen(text) + 1; /* a minus sign makes two terms */
    sk_infix in = {text,          text,       {SK_TRY_NEW(arena, sk_term, most, err), 0},
                   parse_operand, vocabulary, SK_MAX_HEIGHT,
                   .err = err};
    SK_TRY(sk_infix_sum(&in));
    *expression = in.terms;
    return *in.at ? sk_infix_expected(&in, "an operator") : SK_OK;
}

/* Replaces the operands at the end of `out` with the body, if that leaves at most `most` terms. */
static bool inline_call(sk_expression *out, const sk_expression *body, uint32_t arity,
                        uint32_t most) {
    sk_term *const end = out->terms + out->count, *at = end;
    const sk_term *starts[3] = {NULL, end, end};
    for (uint32_t i = arity; i-- > 0;)
        starts[i] = sk_operand_start(starts[i + 1] - 1);
    const size_t first = (size_t)(starts[0] - out->terms);
    for (const sk_term *term = body->terms; term < body->terms + body->count; term++) {
        const bool operand = term->kind == SK_TERM_NAME;
        const sk_term *from = operand ? starts[term->index] : term;
        const size_t count = operand ? (size_t)(starts[term->index + 1] - from) : 1;
        if (first + (size_t)(at - end) + count > most)
            return false;
        memcpy(at, from, count * sizeof *at);
        at += count;
    }
    memmove(out->terms + first, end, (size_t)(at - end) * sizeof *at);
    out->count = (uint32_t)(first + (size_t)(at - end));
    return true;
}

sk_status sk_expression_inline(sk_expression *inlined, sk_arena *arena,
                               const sk_expression *expression, sk_bodies bodies, uint32_t most,
                               sk_error *err) {
    /* A body is built after its operands, and then moved over them. */
    sk_expression work = {malloc((2 * (size_t)most + 1) * sizeof(sk_term)), 0};
    if (!work.terms)
        return SK_NO_MEMORY(err);
    bool fits = true;
    for (uint32_t i = 0; fits && i < expression->count; i++) {
        const sk_term *term = &expression->terms[i];
        if (term->kind == SK_TERM_FUNCTION && term->index - bodies.first < bodies.count)
            fits = inline_call(&work, &bodies.items[term->index - bodies.first],
                               sk_function_arity(term->index), most);
        else if ((fits = work.count < most))
            work.terms[work.count++] = *term;
    }
    sk_term *terms = fits ? SK_NEW(arena, sk_term, work.count) : NULL;
    if (terms)
        *inlined =
            (sk_expression){memcpy(terms, work.terms, work.count * sizeof *terms), work.count};
    free(work.terms);
    if (!fits)
        return SK_FAIL(err, SK_BAD_INPUT, "with its functions written out, it has over %u terms",
                       most);
    return terms ? SK_OK : SK_NO_MEMORY(err);
}

static double apply(uint32_t function, double a, double b) {
    if (function == SK_SQRT || sk_function_is(function, SK_CHEAP))
        return sk_precise_apply(function, a, b);
    if (function == SK_POW && fabs(b) <= 1024 && b == (int)b) {
        const double power = sk_whole_power(a, (uint32_t)fabs(b));
        return b < 0 ? 1 / power : power;
    }
    return (double)sk_function_apply(function, (float)a, (float)b);
}

double sk_formula_value(sk_expression formula, const double *inputs, double *stack) {
    double *top = stack;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        if (term->kind != SK_TERM_FUNCTION) {
            *top++ = term->kind == SK_TERM_NAME ? inputs[term->index] : term->number;
            continue;
        }
        const double last = top[-1];
        top -= sk_function_arity(term->index) - 1;
        top[-1] = apply(term->index, top[-1], last);
    }
    return stack[0];
}
