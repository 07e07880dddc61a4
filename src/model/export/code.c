#include "model/export/code.h"

#include <stdio.h>

/* Compilers and Python refuse brackets nested some hundreds deep. */
enum { HEIGHT = 32 };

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
        const char *name = to->model->functions->names[i], *prefix = float32 ? "own32_" : "own_";
        code->own[float32][i] = SK_TRY_ALLOC(name[strspn(name, safe)]
                                                 ? sk_arena_format(to->arena, "%s%u", prefix, i)
                                                 : sk_arena_format(to->arena, "%s%s", prefix, name),
                                             to->err);
    }
    return SK_OK;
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
        const char *name = target;
        if (!last)
            name = names[code->name_count + i] =
                SK_TRY_ALLOC(sk_arena_format(to->arena, "t%u", code->temporaries++), to->err);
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

static sk_status write_functions(sk_code *code, bool float32) {
    const sk_export *to = code->to;
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++) {
        if (!code->own[float32][i])
            continue;
        const uint32_t arity = sk_function_arity(SK_FIRST_USER_FUNCTION + i);
        sk_text_add(to->out, code->language->skeleton->functions[arity - 1], code->own[float32][i]);
        SK_TRY(start_function(code, 2));
        memcpy(code->names, sk_operand_names, sizeof sk_operand_names);
        SK_TRY(assign(code, "    ", "return ", &to->model->functions->bodies[i],
                      float32 ? SK_IN_FLOAT32 : SK_IN_FLOAT64));
        sk_text_add(to->out, "%s", code->language->dialect.close);
    }
    return SK_OK;
}

/* Each step is set once: in `n`, or if they run at once, in `next`. */
static sk_status write_steps(sk_code *code, const sk_listing *listing) {
    const sk_skeleton *skeleton = code->language->skeleton;
    sk_text *out = code->to->out;
    const bool loop = listing->iterations, at_once = sk_steps_at_once(listing);
    sk_text_add(out, skeleton->steps, listing->step_count);
    if (loop)
        sk_text_add(out, skeleton->loop, listing->iterations);
    if (at_once)
        sk_text_add(out, skeleton->next, listing->step_count);
    for (uint32_t i = 0; i < listing->step_count; i++) {
        char target[32];
        snprintf(target, sizeof target, "%s[%u] = ", at_once ? "next" : "n", i);
        SK_TRY(assign(code, loop ? "        " : "    ", target, &listing->steps[i],
                      sk_step_precision(listing, i, code->to->model->schema->input_count)));
    }
    sk_text_add(out, "%s%s", at_once ? skeleton->take_next : "", loop ? skeleton->end_loop : "");
    return SK_OK;
}

static sk_status write_listing(sk_code *code, uint32_t k) {
    const sk_export *to = code->to;
    const sk_listing *listing = &to->model->listings[k];
    const uint32_t inputs = to->model->schema->input_count;
    const uint32_t targets = to->model->schema->target_count;
    const sk_skeleton *skeleton = code->language->skeleton;
    sk_text_add(to->out, targets ? skeleton->targets : skeleton->listing, k);
    SK_TRY(start_function(code, inputs + listing->step_count));
    for (uint32_t i = 0; i < code->name_count; i++)
        code->names[i] = SK_TRY_ALLOC(i < inputs ? sk_arena_format(to->arena, "x[%u]", i)
                                                 : sk_arena_format(to->arena, "n[%u]", i - inputs),
                                      to->err);
    if (listing->step_count)
        SK_TRY(write_steps(code, listing));
    do {
        char place[32] = "return ";
        if (targets)
            snprintf(place, sizeof place, "y[%u] = ", k);
        SK_TRY(assign(code, "    ", place, &to->model->listings[k].value, SK_IN_FLOAT64));
    } while (++k < targets && sk_shares_steps(to->model, k));
    sk_text_add(to->out, "%s", code->language->dialect.close);
    return SK_OK;
}

sk_status sk_code_write(sk_code *code, const sk_export *to, const sk_language *language) {
    *code = (sk_code){.to = to, .language = language};
    sk_spell_functions(code->spellings[false], language->notation.spellings, language->target);
    memcpy(code->spellings[true], code->spellings[false], sizeof(sk_spellings));
    sk_spell_elementary(code->spellings[true]);
    for (int float32 = 0; float32 < 2; float32++) {
        SK_TRY(name_functions(code, float32));
        SK_TRY(write_functions(code, float32));
    }
    for (uint32_t k = 0; k < sk_model_listings(to->model->schema); k++)
        if (!sk_shares_steps(to->model, k))
            SK_TRY(write_listing(code, k));
    return SK_OK;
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
