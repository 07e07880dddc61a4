#include "data/written_form.h"

#include "data/infix.h"

#include <math.h>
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
} output;

static const output *output_of(const sk_infix *in) { return in->context; }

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
static sk_status make_plain(sk_infix *in, const char *text) {
    const size_t room = 2 * strlen(text) + 1;
    char *plain = SK_TRY_NEW(output_of(in)->arena, char, room, in->err), *to = plain;
    uint32_t *places = SK_TRY_NEW(output_of(in)->arena, uint32_t, room, in->err), place = 1;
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

/* Takes an opening bracket of any kind, and gives the one that closes it; or NULL. */
static const char *take_bracket(sk_infix *in) {
    return sk_infix_take(in, "(")   ? ")"
           : sk_infix_take(in, "[") ? "]"
           : sk_infix_take(in, "{") ? "}"
                                    : NULL;
}

static sk_status expected_operator(const sk_infix *in, const char *close) {
    if (sk_plain_name_length(in->at) || (*in->at && strchr("([{`0123456789", *in->at)))
        return sk_infix_expected(in, "an operator, such as the * of a product,");
    return sk_infix_expected(in, !close          ? "an operator"
                                 : *close == ')' ? "an operator or ')'"
                                 : *close == ']' ? "an operator or ']'"
                                                 : "an operator or '}'");
}

/* Moves the terms from `first` on into a formula of their own. */
static sk_status cut(sk_infix *in, uint32_t first, sk_expression *formula) {
    const uint32_t count = in->terms.count - first;
    *formula = (sk_expression){SK_TRY_NEW(output_of(in)->arena, sk_term, count, in->err), count};
    memcpy(formula->terms, in->terms.terms + first, count * sizeof(sk_term));
    in->terms.count = first;
    return SK_OK;
}

/* Its text stays NULL if no name comes next. A plain one may have dots, as R's have. */
static sk_status read_name(sk_infix *in, sk_written_name *name) {
    *name = (sk_written_name){.is_quoted = sk_infix_take(in, "`")};
    const char *start = in->at;
    name->place = in->places[start - in->text - name->is_quoted];
    in->at += name->is_quoted ? strcspn(start, "`") : sk_plain_name_length(start);
    while (!name->is_quoted && in->at > start && *in->at == '.' && sk_plain_name_length(in->at + 1))
        in->at += 1 + sk_plain_name_length(in->at + 1);
    if (in->at > start)
        name->text = SK_TRY_ALLOC(
            sk_arena_format(output_of(in)->arena, "%.*s", (int)(in->at - start), start), in->err);
    return !name->is_quoted || (name->text && sk_infix_take(in, "`"))
               ? SK_OK
               : sk_infix_expected(in, "a name and '`'");
}

static void emit_name(sk_infix *in, sk_written_name name) {
    sk_written_form *form = output_of(in)->form;
    uint32_t index = 0;
    while (index < form->name_count && strcmp(form->names[index].text, name.text) != 0)
        index++;
    if (index == form->name_count)
        form->names[form->name_count++] = name;
    if (name.subscript)
        form->names[index].subscript = name.subscript;
    sk_infix_emit(in, (sk_term){SK_TERM_NAME, index, 0});
}

static sk_status parse_function(sk_infix *in, uint32_t function, const char *close) {
    SK_TRY(sk_infix_sum(in));
    if (function == LOG10) {
        sk_infix_emit_function(in, SK_LOG);
        sk_infix_emit_number(in, M_LN10);
        function = SK_DIV;
    } else if (sk_function_arity(function) == 2) {
        if (!sk_infix_take(in, ","))
            return sk_infix_expected(in, "a comma and a second argument");
        SK_TRY(sk_infix_sum(in));
    }
    sk_infix_emit_function(in, function);
    return sk_infix_take(in, close) ? SK_OK : expected_operator(in, close);
}

static sk_status parse_part(sk_infix *in, sk_written_name name, const char *close) {
    size_t most = 1;
    for (const char *at = in->at; *at; at++)
        most += *at == ',';
    sk_written_call call = {name, 0,
                            SK_TRY_NEW(output_of(in)->arena, sk_expression, most, in->err)};
    do {
        const uint32_t first = in->terms.count;
        SK_TRY(sk_infix_sum(in));
        SK_TRY(cut(in, first, &call.arguments[call.count++]));
    } while (sk_infix_take(in, ","));
    sk_written_form *form = output_of(in)->form;
    sk_infix_emit(in, (sk_term){SK_TERM_NAME, SK_FIRST_CALL + form->call_count, 0});
    form->calls[form->call_count++] = call;
    return sk_infix_take(in, close) ? SK_OK : expected_operator(in, close);
}

static sk_status parse_named(sk_infix *in, sk_written_name name) {
    const char *close = take_bracket(in), *inside = in->at;
    if (close && !name.is_quoted && sk_names_function(name.text))
        return parse_function(in, function_named(name.text), close);
    if (close) {
        sk_written_name subscript;
        SK_TRY(read_name(in, &subscript));
        name.subscript = *close == ']' && sk_infix_take(in, close) ? subscript.text : NULL;
    }
    if (close && !name.subscript) {
        in->at = inside;
        return parse_part(in, name, close);
    }
    emit_name(in, name);
    return SK_OK;
}

static sk_status parse_operand(sk_infix *in) {
    const char *close = take_bracket(in);
    if (close) {
        SK_TRY(sk_infix_sum(in));
        return sk_infix_take(in, close) ? SK_OK : expected_operator(in, close);
    }
    sk_written_name name;
    SK_TRY(read_name(in, &name));
    if (name.text)
        return parse_named(in, name);
    if (strncasecmp(in->at, "0x", 2) != 0)
        return sk_infix_number(in);
    in->at++; /* a product without its sign, which would otherwise be read as hexadecimal */
    return expected_operator(in, NULL);
}

sk_status sk_written_form_parse(sk_written_form *form, sk_arena *arena, const char *text,
                                sk_error *err) {
    const size_t length = strlen(text);
    if (length > SK_MOST_FORM_BYTES)
        return SK_FAIL(err, SK_BAD_INPUT, "a form may have %d bytes, and this has %zu",
                       SK_MOST_FORM_BYTES, length);
    *form = (sk_written_form){.names = SK_TRY_NEW(arena, sk_written_name, length + 1, err),
                              .calls = SK_TRY_NEW(arena, sk_written_call, length + 1, err)};
    const output to = {form, arena};
    sk_infix in = {.terms.terms = SK_TRY_NEW(arena, sk_term, 2 * length + 1, err),
                   .read_operand = parse_operand,
                   .context = &to,
                   .most_depth = MOST_DEPTH,
                   .err = err};
    SK_TRY(make_plain(&in, text));
    SK_TRY(sk_infix_sum(&in));
    if (sk_infix_take(&in, "==") || sk_infix_take(&in, "=") || sk_infix_take(&in, "~")) {
        if (in.terms.count == 1 && form->call_count == 1) {
            in.terms.count = form->name_count = form->call_count = 0;
            emit_name(&in, form->calls->name);
        }
        SK_TRY(cut(&in, 0, &form->left));
        SK_TRY(sk_infix_sum(&in));
    }
    return *in.at ? expected_operator(&in, NULL) : cut(&in, 0, &form->right);
}
