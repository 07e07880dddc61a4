#include "base/notation.h"

#include "base/constants.h"

#include <assert.h>
#include <ctype.h>

size_t sk_plain_name_length(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    size_t length = 0;
    while (at[length] == '_' || at[length] >= 0x80 || isalpha(at[length]) ||
           (length && isdigit(at[length])))
        length++;
    return length;
}

const char *sk_token_end(const char *at) {
    if (*at != '`')
        return at + SK_MAX(sk_plain_name_length(at), 1);
    for (at++; *at && *at != '`'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

void sk_write_quoted_name(sk_text *out, const char *name) {
    sk_text_add(out, "`");
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at == '\n')
            sk_text_add(out, "\\n");
        else if (*at < ' ' || *at == 0x7F)
            sk_text_add(out, "\\x%02x", *at);
        else
            sk_text_add(out, *at == '`' || *at == '\\' ? "\\%c" : "%c", *at);
    sk_text_add(out, "`");
}

/* Adds a name, between backticks unless it is plain. */
static void write_name(sk_text *out, const char *name) {
    if (*name && !name[sk_plain_name_length(name)])
        sk_text_add(out, "%s", name);
    else
        sk_write_quoted_name(out, name);
}

bool sk_is_built_in_name(const char *name) {
    for (uint32_t function = 0; function < SK_FIRST_USER_FUNCTION; function++)
        if (sk_function_names[function] && !(SK_SHORTHANDS >> function & 1) &&
            strcmp(name, sk_function_names[function]) == 0)
            return true;
    return false;
}

bool sk_is_among(const char *name, const char *const *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

sk_function_set sk_expression_functions(const sk_expression *expression) {
    sk_function_set set = 0;
    for (uint32_t i = 0; i < expression->count; i++)
        if (expression->terms[i].kind == SK_TERM_FUNCTION)
            set |= (sk_function_set)1 << expression->terms[i].index;
    return set;
}

const sk_term *sk_operand_start(const sk_term *last) {
    for (uint32_t open = 1;; last--) {
        open = open - 1 + sk_term_arity(last);
        if (open == 0)
            return last;
    }
}

const sk_term *sk_operand_of(const sk_term *call, uint32_t operand) {
    const sk_term *last = call - 1;
    for (uint32_t later = operand + 1; later < sk_term_arity(call); later++)
        last = sk_operand_start(last) - 1;
    return last;
}

typedef struct {
    sk_text *out;
    const char *const *names, *const *own;
    const sk_notation *notation;
    bool in_constant;
} writer;

/* A term `leads` if no operator stands before it. */
static void write_term(const writer *to, const sk_term *term, sk_binding needed, bool leads);

static void write_pattern(const writer *to, const sk_term *term, const sk_spelling *spelling,
                          bool leads) {
    const char *at = spelling->pattern;
    for (const char *mark; (mark = strchr(at, '@')); at = mark + 2) {
        const uint32_t operand = (uint32_t)(mark[1] - 'a');
        const sk_binding needed = spelling->operands[operand];
        sk_text_append(to->out, at, (size_t)(mark - at));
        write_term(to, sk_operand_of(term, operand), needed,
                   needed == SK_BINDS_NEGATIVE || (leads && mark == spelling->pattern));
    }
    sk_text_add(to->out, "%s", at);
}

static const char *name_of(const writer *to, uint32_t function) {
    if (function < SK_FIRST_USER_FUNCTION)
        return sk_function_names[function];
    assert(to->own);
    return to->own[function - SK_FIRST_USER_FUNCTION];
}

static void write_function(const writer *to, const sk_term *term, sk_binding needed, bool leads) {
    static const sk_spelling operators[] = {
        [SK_ADD] = {"@a + @b", SK_BINDS_SUM, {SK_BINDS_SUM, SK_BINDS_PRODUCT}},
        [SK_SUB] = {"@a - @b", SK_BINDS_SUM, {SK_BINDS_SUM, SK_BINDS_PRODUCT}},
        [SK_MUL] = {"@a * @b", SK_BINDS_PRODUCT, {SK_BINDS_PRODUCT, SK_BINDS_POWER}},
        [SK_DIV] = {"@a / @b", SK_BINDS_PRODUCT, {SK_BINDS_PRODUCT, SK_BINDS_POWER}}};
    static const sk_spelling calls[] = {
        {.pattern = "@a"}, {.pattern = "@a, @b"}, {.pattern = "@a, @b, @c"}};
    const uint32_t function = term->index;
    const sk_spelling *given = to->notation->spellings;
    const sk_spelling *spelling = given && given[function].pattern  ? &given[function]
                                  : function < SK_LENGTH(operators) ? &operators[function]
                                                                    : NULL;
    const bool loose = spelling && spelling->binding < needed;
    sk_text_add(to->out, "%s", loose ? to->notation->open : "");
    if (spelling && strchr(spelling->pattern, '@')) {
        write_pattern(to, term, spelling, leads || loose);
    } else {
        sk_text_add(to->out, "%s%s", spelling ? spelling->pattern : name_of(to, function),
                    to->notation->open);
        write_pattern(to, term, &calls[sk_term_arity(term) - 1], true);
        sk_text_add(to->out, "%s", to->notation->close);
    }
    sk_text_add(to->out, "%s", loose ? to->notation->close : "");
}

static void write_number(const writer *to, double number, sk_binding needed) {
    SK_SCOPED(sk_text) digits = {0};
    sk_binding binding = number < 0 ? SK_BINDS_NEGATIVE : SK_BINDS_ATOM;
    if (to->in_constant && to->notation->constants.pi && fabs(number) == SK_PI)
        sk_text_add(&digits, "%s%s", number < 0 ? "-" : "", to->notation->constants.pi);
    else
        binding = to->notation->number(&digits, number);
    const bool loose = binding < needed;
    sk_text_add(to->out, "%s%s%s", loose ? to->notation->open : "", sk_text_get(&digits),
                loose ? to->notation->close : "");
    to->out->failed |= digits.failed;
}

/* Writes a number as a formula if it is a simple constant, and says whether it was. It is not
 * inlined, to keep the stack frame of the recursive write_term() small. */
__attribute__((noinline)) static bool write_constant(const writer *to, double number,
                                                     sk_binding needed, bool leads) {
    sk_simple_constant found;
    if (!sk_simple_constant_is(number, &found))
        return false;
    writer inner = *to;
    inner.in_constant = true;
    write_term(&inner, found.terms + found.count - 1, needed, leads);
    return true;
}

static void write_term(const writer *to, const sk_term *term, sk_binding needed, bool leads) {
    if (term->kind == SK_TERM_NUMBER && term->index && to->notation->constants.as_formulas &&
        write_constant(to, term->number, needed, leads))
        return;
    const bool bare = leads && to->notation->bare_lead && needed <= SK_BINDS_PRODUCT;
    const char *e = to->in_constant ? to->notation->constants.e : NULL;
    if (term->kind == SK_TERM_FUNCTION && term->index == SK_EXP && e)
        sk_text_add(to->out, "%s", e);
    else if (term->kind == SK_TERM_FUNCTION)
        write_function(to, term, needed, leads);
    else if (term->kind == SK_TERM_NUMBER)
        write_number(to, term->number, bare ? SK_BINDS_NEGATIVE : needed);
    else if (to->notation->name)
        to->notation->name(to->out, to->names[term->index]);
    else
        sk_text_add(to->out, "%s", to->names[term->index]);
}

void sk_write_expression(sk_text *out, const sk_expression *expression, const char *const *names,
                         const char *const *own, const sk_notation *notation) {
    const writer to = {out, names, own, notation, false};
    write_term(&to, expression->terms + expression->count - 1, SK_BINDS_NEGATIVE, true);
}

static sk_binding plain_number(sk_text *out, double value) {
    if (!isfinite(value)) {
        sk_text_add(out, "%d / 0", (value > 0) - (value < 0));
        return SK_BINDS_NEGATIVE;
    }
    sk_text_add_number(out, value, false);
    return signbit(value) ? SK_BINDS_NEGATIVE : SK_BINDS_ATOM;
}

const sk_notation sk_plain_notation = {NULL, plain_number, write_name,        "(",
                                       ")",  false,        {true, NULL, NULL}};
