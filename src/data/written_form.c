#include "data/written_form.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_DEPTH = 200, LOG10 = SK_FUNCTION_COUNT, NO_FUNCTION };

static const struct {
    const char *name;
    uint32_t function;
} aliases[] = {{"ln", SK_LOG},      {"log10", LOG10},        {"arcsin", SK_ASIN},
               {"arccos", SK_ACOS}, {"arctan", SK_ATAN},     {"power", SK_POW},
               {"fabs", SK_ABS},    {"minimum", SK_MINIMUM}, {"maximum", SK_MAXIMUM}};

/* What a paper or a word processor has in place of plain signs. */
static const char *const typeset[][2] = {
    {"\u2212", "-"}, {"\u2013", "-"},  {"\u00D7", "*"},  {"\u00B7", "*"}, {"\u22C5", "*"},
    {"\u00F7", "/"}, {"\u00B2", "^2"}, {"\u00B3", "^3"}, {"\u00A0", " "}, {"\u221A", "sqrt"}};

typedef struct {
    sk_written_form *form;
    sk_arena *arena;
    const char *text, *at;
    const uint32_t *places; /* for each byte of `text`, the character that the user typed there */
    sk_expression terms;
    int depth;
    sk_error *err;
} parser;

static uint32_t function_named(const char *name) {
    const char *dot = strrchr(name, '.'); /* as in np.exp */
    name = dot ? dot + 1 : name;
    for (size_t i = 0; i < SK_LENGTH(aliases); i++)
        if (strcasecmp(name, aliases[i].name) == 0)
            return aliases[i].function;
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        if (strcasecmp(name, sk_function_names[function]) == 0)
            return function;
    return NO_FUNCTION;
}

bool sk_names_function(const char *name) { return function_named(name) != NO_FUNCTION; }

sk_speller sk_nearest_function(const char *name) {
    sk_speller speller = {.wanted = name};
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        sk_speller_offer(&speller, sk_function_names[function]);
    for (size_t i = 0; i < SK_LENGTH(aliases); i++)
        sk_speller_offer(&speller, aliases[i].name);
    return speller;
}

/* Gives the parser a copy of the text with plain signs, but for what is between backticks. */
static sk_status make_plain(parser *in, const char *text) {
    const size_t room = 2 * strlen(text) + 1;
    char *plain = SK_TRY_NEW(in->arena, char, room, in->err), *to = plain;
    uint32_t *places = SK_TRY_NEW(in->arena, uint32_t, room, in->err), place = 1;
    for (bool quoted = false; *text; place++) {
        size_t taken = SK_MAX(sk_utf8_length(text), 1), length = taken;
        const char *from = text;
        quoted ^= *text == '`';
        for (size_t i = 0; !quoted && i < SK_LENGTH(typeset); i++)
            if (strncmp(text, typeset[i][0], strlen(typeset[i][0])) == 0)
                length = strlen(from = typeset[i][1]);
        for (size_t i = 0; i < length; i++) {
            places[to - plain] = place;
            *to++ = from[i];
        }
        text += taken;
    }
    in->text = in->at = plain;
    in->places = places;
    return SK_OK;
}

static void emit(parser *in, sk_term term) { in->terms.terms[in->terms.count++] = term; }

static void emit_function(parser *in, uint32_t function) {
    emit(in, (sk_term){SK_TERM_FUNCTION, function, 0});
}

static bool take(parser *in, const char *token) {
    in->at += strspn(in->at, " \t\r\n");
    const bool found = strncmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

/* Takes an opening bracket of any kind, and gives the one that closes it; or NULL. */
static const char *take_bracket(parser *in) {
    return take(in, "(") ? ")" : take(in, "[") ? "]" : take(in, "{") ? "}" : NULL;
}

static sk_status expected(const parser *in, const char *what) {
    if (!*in->at)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at the end", what);
    int shown = 0;
    while (in->at[shown] && (shown < 12 || (in->at[shown] & 0xC0) == 0x80))
        shown++;
    return SK_FAIL(in->err, SK_BAD_INPUT, "expected %s at character %u ('%.*s')", what,
                   in->places[in->at - in->text], shown, in->at);
}

static sk_status expected_operator(const parser *in, const char *close) {
    if (sk_plain_name_length(in->at) || (*in->at && strchr("([{`0123456789", *in->at)))
        return expected(in, "an operator, such as the * of a product,");
    return expected(in, !close          ? "an operator"
                        : *close == ')' ? "an operator or ')'"
                        : *close == ']' ? "an operator or ']'"
                                        : "an operator or '}'");
}

/* Moves the terms from `first` on into a formula of their own. */
static sk_status cut(parser *in, uint32_t first, sk_expression *formula) {
    const uint32_t count = in->terms.count - first;
    *formula = (sk_expression){SK_TRY_NEW(in->arena, sk_term, count, in->err), count};
    memcpy(formula->terms, in->terms.terms + first, count * sizeof(sk_term));
    in->terms.count = first;
    return SK_OK;
}

/* Its text stays NULL if no name comes next. A plain one may have dots, as R's have. */
static sk_status read_name(parser *in, sk_written_name *name) {
    *name = (sk_written_name){.is_quoted = take(in, "`")};
    const char *start = in->at;
    name->place = in->places[start - in->text - name->is_quoted];
    in->at += name->is_quoted ? strcspn(start, "`") : sk_plain_name_length(start);
    while (!name->is_quoted && in->at > start && *in->at == '.' && sk_plain_name_length(in->at + 1))
        in->at += 1 + sk_plain_name_length(in->at + 1);
    if (in->at > start)
        name->text =
            SK_TRY_ALLOC(sk_arena_format(in->arena, "%.*s", (int)(in->at - start), start), in->err);
    return !name->is_quoted || (name->text && take(in, "`")) ? SK_OK
                                                             : expected(in, "a name and '`'");
}

static void emit_name(parser *in, sk_written_name name) {
    sk_written_form *form = in->form;
    uint32_t index = 0;
    while (index < form->name_count && strcmp(form->names[index].text, name.text) != 0)
        index++;
    if (index == form->name_count)
        form->names[form->name_count++] = name;
    if (name.subscript)
        form->names[index].subscript = name.subscript;
    emit(in, (sk_term){SK_TERM_NAME, index, 0});
}

static sk_status parse_sum(parser *in);

static sk_status parse_function(parser *in, uint32_t function, const char *close) {
    SK_TRY(parse_sum(in));
    if (function == LOG10) {
        emit_function(in, SK_LOG);
        emit(in, (sk_term){SK_TERM_NUMBER, 0, M_LN10});
        function = SK_DIV;
    } else if (sk_function_arity(function) == 2) {
        if (!take(in, ","))
            return expected(in, "a comma and a second argument");
        SK_TRY(parse_sum(in));
    }
    emit_function(in, function);
    return take(in, close) ? SK_OK : expected_operator(in, close);
}

static sk_status parse_part(parser *in, sk_written_name name, const char *close) {
    size_t most = 1;
    for (const char *at = in->at; *at; at++)
        most += *at == ',';
    sk_written_call call = {name, 0, SK_TRY_NEW(in->arena, sk_expression, most, in->err)};
    do {
        const uint32_t first = in->terms.count;
        SK_TRY(parse_sum(in));
        SK_TRY(cut(in, first, &call.arguments[call.count++]));
    } while (take(in, ","));
    emit(in, (sk_term){SK_TERM_NAME, SK_FIRST_CALL + in->form->call_count, 0});
    in->form->calls[in->form->call_count++] = call;
    return take(in, close) ? SK_OK : expected_operator(in, close);
}

static sk_status parse_named(parser *in, sk_written_name name) {
    const char *close = take_bracket(in), *inside = in->at;
    if (close && !name.is_quoted && sk_names_function(name.text))
        return parse_function(in, function_named(name.text), close);
    if (close) {
        sk_written_name subscript;
        SK_TRY(read_name(in, &subscript));
        name.subscript = *close == ']' && take(in, close) ? subscript.text : NULL;
    }
    if (close && !name.subscript) {
        in->at = inside;
        return parse_part(in, name, close);
    }
    emit_name(in, name);
    return SK_OK;
}

static sk_status parse_atom(parser *in) {
    const char *close = take_bracket(in);
    if (close) {
        SK_TRY(parse_sum(in));
        return take(in, close) ? SK_OK : expected_operator(in, close);
    }
    sk_written_name name;
    SK_TRY(read_name(in, &name));
    if (name.text)
        return parse_named(in, name);
    char *end;
    const double number = strtod(in->at, &end);
    if (end == in->at || !isfinite(number) || tolower((unsigned char)in->at[1]) == 'x')
        return end > in->at && isfinite(number) ? (in->at++, expected_operator(in, NULL))
                                                : expected(in, "a number, a name or '('");
    in->at = end;
    emit(in, (sk_term){SK_TERM_NUMBER, 0, number});
    return SK_OK;
}

static sk_status parse_factor(parser *in) {
    if (++in->depth > MOST_DEPTH)
        return SK_FAIL(in->err, SK_BAD_INPUT, "it is nested more than %d deep", MOST_DEPTH);
    if (take(in, "-")) {
        const uint32_t sign = in->terms.count;
        emit(in, (sk_term){SK_TERM_NUMBER, 0, -1});
        SK_TRY(parse_factor(in));
        const sk_term last = in->terms.terms[in->terms.count - 1];
        if (last.kind == SK_TERM_NUMBER)
            in->terms.count = sign;
        emit(in, last.kind == SK_TERM_NUMBER ? (sk_term){SK_TERM_NUMBER, 0, -last.number}
                                             : (sk_term){SK_TERM_FUNCTION, SK_MUL, 0});
    } else if (take(in, "+")) {
        SK_TRY(parse_factor(in));
    } else {
        SK_TRY(parse_atom(in));
        if (take(in, "^") || take(in, "**") || take(in, ".^")) {
            SK_TRY(parse_factor(in));
            emit_function(in, SK_POW);
        }
    }
    in->depth--;
    return SK_OK;
}

static sk_status parse_product(parser *in) {
    SK_TRY(parse_factor(in));
    for (bool times;
         (times = take(in, "*") || take(in, ".*")) || take(in, "/") || take(in, "./");) {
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

sk_status sk_written_form_parse(sk_written_form *form, sk_arena *arena, const char *text,
                                sk_error *err) {
    const size_t length = strlen(text);
    if (length > SK_MOST_FORM_BYTES)
        return SK_FAIL(err, SK_BAD_INPUT, "a form may have %d bytes, and this has %zu",
                       SK_MOST_FORM_BYTES, length);
    *form = (sk_written_form){.names = SK_TRY_NEW(arena, sk_written_name, length + 1, err),
                              .calls = SK_TRY_NEW(arena, sk_written_call, length + 1, err)};
    parser in = {form, arena, .terms.terms = SK_TRY_NEW(arena, sk_term, 2 * length + 1, err),
                 .err = err};
    SK_TRY(make_plain(&in, text));
    SK_TRY(parse_sum(&in));
    if (take(&in, "==") || take(&in, "=") || take(&in, "~")) {
        if (in.terms.count == 1 && form->call_count == 1) {
            in.terms.count = form->name_count = form->call_count = 0;
            emit_name(&in, form->calls->name);
        }
        SK_TRY(cut(&in, 0, &form->left));
        SK_TRY(parse_sum(&in));
    }
    return *in.at ? expected_operator(&in, NULL) : cut(&in, 0, &form->right);
}
