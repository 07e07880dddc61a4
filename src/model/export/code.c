#include "model/export/code.h"

/* Compilers and Python refuse brackets nested some hundreds deep. */
enum { HEIGHT = 32 };

static const char *numbered(const sk_code *code, const char *before, uint32_t number,
                            const char *after) {
    sk_text text = {0};
    sk_text_add(&text, "%s%u%s", before, number, after);
    return sk_text_keep(&text, code->to->arena);
}

/* The functions that the model's float32 formulas call; or if not `float32`, those that its other
 * formulas call. */
static sk_function_set called_in(const sk_model *model, bool float32) {
    sk_function_set sets[2] = {0, 0};
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        const sk_listing *listing = &model->listings[k];
        sets[false] |= sk_expression_functions(&listing->value);
        for (uint32_t i = 0; i < listing->step_count; i++)
            sets[sk_step_precision(listing, i, model->schema->input_count) == SK_IN_FLOAT32] |=
                sk_expression_functions(&listing->steps[i]);
    }
    return sets[float32];
}

static sk_status name_functions(sk_code *code, bool float32) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const sk_export *to = code->to;
    const sk_function_set called = called_in(to->model, float32);
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++) {
        if (!(called >> (SK_FIRST_USER_FUNCTION + i) & 1))
            continue;
        const char *name = to->model->functions->names[i];
        sk_text text = {0};
        sk_text_add(&text, float32 ? "own32_" : "own_");
        if (name[strspn(name, safe)])
            sk_text_add(&text, "%u", i);
        else
            sk_text_add(&text, "%s", name);
        code->own[float32][i] = SK_TRY_ALLOC(sk_text_keep(&text, to->arena), to->err);
    }
    return SK_OK;
}

sk_status sk_code_start(sk_code *code, const sk_export *to, const sk_language *language) {
    *code = (sk_code){.to = to, .language = language};
    sk_spell_functions(code->spellings[false], language->notation.spellings, language->target);
    memcpy(code->spellings[true], code->spellings[false], sizeof(sk_spellings));
    sk_spell_elementary(code->spellings[true]);
    SK_TRY(name_functions(code, false));
    return name_functions(code, true);
}

/* Adds `target` and the formula, after a statement for each piece of it that is too deep. */
static sk_status assign(sk_code *code, const char *indent, const char *target,
                        const sk_expression *expression, sk_precision precision) {
    const sk_export *to = code->to;
    const sk_language *language = code->language;
    const bool float32 = precision == SK_IN_FLOAT32;
    sk_notation notation = language->notation;
    notation.spellings = code->spellings[float32];
    sk_expression spelt = *expression;
    sk_pieces pieces;
    SK_TRY(sk_write_out_formulas(&spelt, to->arena, language->target, float32, to->err));
    SK_TRY(sk_spell_roundings(&spelt, to->arena, &spelt, precision, to->err));
    SK_TRY(
        sk_cut_formula(&pieces, to->arena, &spelt, precision, HEIGHT, code->name_count, to->err));
    const char **names = code->names;
    if (pieces.count > 1) { /* the pieces have names too */
        names =
            SK_TRY_NEW(to->arena, const char *, (size_t)code->name_count + pieces.count, to->err);
        memcpy(names, code->names, code->name_count * sizeof *names);
    }
    for (uint32_t i = 0; i < pieces.count; i++) {
        const sk_expression *piece = &pieces.items[i];
        const bool last = i + 1 == pieces.count;
        const char *name = last ? target : numbered(code, "t", code->temporaries++, "");
        if (!name)
            return SK_NO_MEMORY(to->err);
        if (!last)
            names[code->name_count + i] = name;
        code->called |= sk_expression_functions(piece);
        code->called_narrow |= float32 ? sk_expression_functions(piece) : 0;
        const bool wrap =
            language->constant && piece->terms[piece->count - 1].kind == SK_TERM_NUMBER;
        sk_text_add(to->out, "%s%s%s%s%s%s", indent, last ? "" : language->dialect.declare, name,
                    last ? "" : " = ", wrap ? language->constant : "", wrap ? "(" : "");
        sk_write_expression(to->out, piece, names, code->own[float32], &notation);
        sk_text_add(to->out, "%s%s\n", wrap ? ")" : "", language->dialect.end);
    }
    return SK_OK;
}

static sk_status start_function(sk_code *code, uint32_t names) {
    code->names = SK_NEW(code->to->arena, const char *, names);
    code->name_count = names;
    code->temporaries = 0;
    return code->names ? SK_OK : SK_NO_MEMORY(code->to->err);
}

sk_status sk_code_body(sk_code *code, uint32_t index, bool float32) {
    const sk_expression *body = &code->to->model->functions->bodies[index];
    SK_TRY(start_function(code, 2));
    memcpy(code->names, sk_operand_names, sizeof sk_operand_names);
    return assign(code, "    ", "return ", body, float32 ? SK_IN_FLOAT32 : SK_IN_FLOAT64);
}

sk_status sk_code_steps(sk_code *code, const sk_listing *listing) {
    const uint32_t inputs = code->to->model->schema->input_count;
    SK_TRY(start_function(code, inputs + listing->step_count));
    for (uint32_t i = 0; i < code->name_count; i++)
        if (!(code->names[i] =
                  numbered(code, i < inputs ? "x[" : "n[", i < inputs ? i : i - inputs, "]")))
            return SK_NO_MEMORY(code->to->err);
    const bool loop = listing->iterations;
    for (uint32_t i = 0; i < listing->step_count; i++)
        SK_TRY(assign(code, loop ? "        " : "    ",
                      numbered(code, sk_steps_at_once(listing) ? "next[" : "n[", i, "] = "),
                      &listing->steps[i], sk_step_precision(listing, i, inputs)));
    return SK_OK;
}

sk_status sk_code_return(sk_code *code, const sk_listing *listing) {
    return assign(code, "    ", "return ", &listing->value, SK_IN_FLOAT64);
}

sk_binding sk_code_number(sk_text *out, double value, const char *infinity, const char *nan) {
    const size_t start = out->length;
    if (isfinite(value))
        sk_text_add_number(out, value, false);
    else
        sk_text_add(out, "%s%s", value < 0 ? "-" : "", isnan(value) ? nan : infinity);
    if (isfinite(value) && !strpbrk(sk_text_get(out) + start, ".e"))
        sk_text_add(out, ".0");
    return sk_text_get(out)[start] == '-' ? SK_BINDS_NEGATIVE : SK_BINDS_ATOM;
}

void sk_code_c_string(sk_text *out, const char *text) {
    sk_text_add(out, "\"");
    /* Bytes left to escape of a character from the range that holds the bidirectional controls. */
    int hidden = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        hidden = at[0] == 0xE2 && (at[1] & 0xFE) == 0x80 ? 3 : hidden - (hidden > 0);
        if (hidden || *at < ' ' || *at == 0x7F)
            sk_text_add(out, "\\%03o", *at);
        else /* question marks are escaped too, since two could start a trigraph */
            sk_text_add(out, strchr("\"\\?", *at) ? "\\%c" : "%c", *at);
    }
    sk_text_add(out, "\"");
}

void sk_code_python_string(sk_text *out, const char *text, char quote) {
    sk_text_add(out, "%c", quote);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7F)
            sk_text_add(out, "\\x%02x", *at);
        else
            sk_text_add(out, *at == (unsigned char)quote || *at == '\\' ? "\\%c" : "%c", *at);
    sk_text_add(out, "%c", quote);
}
