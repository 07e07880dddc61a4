/* A model as LaTeX for math mode, with amsmath. */
#include "model/export/export.h"

#include "base/constants.h"
#include "data/formula.h"
#include "model/export/latex_names.h"
#include "model/export/spellings.h"

#include <stdlib.h>

static sk_binding write_digits(sk_text *out, const char *text) {
    const char *exponent = strchr(text, 'e');
    if (!exponent)
        sk_text_add(out, "%s", text);
    else
        sk_text_add(out, "%.*s \\times 10^{%ld}", (int)(exponent - text), text,
                    strtol(exponent + 1, NULL, 10));
    return exponent ? SK_BINDS_POWER : SK_BINDS_ATOM;
}

static sk_binding number(sk_text *out, double value) {
    SK_SCOPED(sk_text) digits = {0};
    sk_text_add_number(&digits, value, false);
    const sk_binding binding = write_digits(out, sk_text_get(&digits));
    out->failed |= digits.failed;
    return signbit(value) ? SK_BINDS_NEGATIVE : binding;
}

#define CALL(name) SK_ENCLOSING("\\operatorname{" name "}", SK_BINDS_POWER)

static const sk_spellings spellings = {
    [SK_MUL] = {"@a \\cdot @b", SK_BINDS_PRODUCT, {SK_BINDS_PRODUCT, SK_BINDS_PRODUCT}},
    [SK_DIV] = SK_ENCLOSING("\\frac{@a}{@b}", SK_BINDS_POWER),
    [SK_SQUARE] = {"@a^{2}", SK_BINDS_POWER, {SK_BINDS_ATOM}},
    [SK_POW] = {"@a^{@b}", SK_BINDS_POWER, {SK_BINDS_ATOM}},
    [SK_AND] = CALL("and"),
    [SK_OR] = CALL("or"),
    [SK_NAND] = CALL("nand"),
    [SK_NOR] = CALL("nor"),
    [SK_XOR] = CALL("xor"),
    [SK_NOT] = CALL("not"),
    [SK_IF] = CALL("if"),
    [SK_IF_NEGATIVE] = CALL("ifneg")};

enum { PAGE_LINES = 36 };

typedef struct {
    const sk_export *to;
    const char *own[SK_USER_FUNCTIONS];
    uint32_t lines;
    sk_spellings spellings;
    sk_notation notation;
    sk_latex_names names;
} page;

/* Counts the names that may appear, and lists them if there is room for that. */
static void list_name(sk_latex_names *names, const char *name) {
    if (names->each)
        names->each[names->count].name = name;
    names->count++;
}

static sk_status list_names(const sk_export *to, uint32_t forms, sk_latex_names *names) {
    const sk_schema *schema = to->model->schema;
    for (uint32_t i = 0; i < schema->input_count; i++)
        list_name(names, schema->names[i]);
    if (schema->time)
        list_name(names, schema->time);
    for (uint32_t k = 0; k < sk_model_listings(schema); k++) {
        const sk_listing *listing = &to->model->listings[k];
        if (!schema->class_count)
            list_name(names, sk_target_name(schema, k));
        for (uint32_t i = 0; i < listing->step_count && !sk_shares_steps(to->model, k); i++)
            list_name(names,
                      SK_TRY_ALLOC(sk_step_name(schema, listing->labels[i], to->arena), to->err));
    }
    for (uint32_t k = 0; k < forms; k++)
        for (uint32_t i = 0; i < to->forms[k].count; i++)
            list_name(names, to->forms[k].constants[i].name);
    return SK_OK;
}

/* With the constants of so many forms. The symbols for pi and e are used only if no name has them.
 */
static sk_status open_page(page *on, const sk_export *to, uint32_t forms) {
    sk_latex_names counted = {0};
    SK_TRY(list_names(to, forms, &counted));
    *on = (page){.to = to,
                 .names.each = SK_TRY_NEW(to->arena, sk_latex_name, counted.count + 1, to->err)};
    SK_TRY(list_names(to, forms, &on->names));
    SK_TRY(sk_latex_names_choose(&on->names, to->arena, to->err));
    const bool has_pi =
        sk_latex_names_find(&on->names, "π") || sk_latex_names_find(&on->names, "pi");
    const char *e = sk_latex_names_find(&on->names, "e") ? NULL : "\\mathrm{e}";
    sk_spell_functions(on->spellings, spellings, SK_TO_LATEX);
    on->notation = (sk_notation){on->spellings,
                                 number,
                                 NULL,
                                 "\\left(",
                                 "\\right)",
                                 true,
                                 {true, has_pi ? NULL : "\\pi", e}};
    return SK_OK;
}

static void write_name(const page *on, const char *name) {
    sk_text_add(on->to->out, "%s", sk_latex_names_find(&on->names, name));
}

/* Puts each name's LaTeX in its place. */
static void set_names(const page *on, const char **names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        names[i] = sk_latex_names_find(&on->names, names[i]);
}

static const char **names_in(const page *on, const sk_listing *listing) {
    const sk_schema *schema = on->to->model->schema;
    const char **names = sk_listing_names(listing, schema, on->to->arena);
    if (names)
        set_names(on, names, schema->input_count + listing->step_count);
    return names;
}

static void start_line(page *on) {
    sk_text_add(on->to->out, on->lines++ ? " \\\\\n" : "\\begin{aligned}\n");
}

static void write_value(const page *on, const sk_expression *expression, const char *const *names) {
    sk_text_add(on->to->out, " &= ");
    sk_write_expression(on->to->out, expression, names, on->own, &on->notation);
}

static void write_steps(page *on, const sk_listing *listing, const char *const *names) {
    sk_text *out = on->to->out;
    const sk_schema *schema = on->to->model->schema;
    if (listing->iterations) {
        start_line(on);
        sk_text_add(out, "&\\text{repeat %u time%s, from zeros, %s:}", listing->iterations,
                    sk_plural(listing->iterations),
                    listing->registers ? "line by line, in float32" : "all at once");
    }
    for (uint32_t i = 0; i < listing->step_count; i++) {
        start_line(on);
        sk_text_add(out, "%s", names[schema->input_count + i]);
        sk_text_add(out, listing->iterations ? " &\\leftarrow " : " &= ");
        sk_write_expression(out, &listing->steps[i], names, on->own, &on->notation);
    }
}

static void write_target(const page *on, uint32_t k) {
    sk_text *out = on->to->out;
    const sk_schema *schema = on->to->model->schema;
    if (!schema->time) {
        write_name(on, sk_target_name(schema, k));
        return;
    }
    sk_text_add(out, "\\frac{\\mathrm{d} ");
    write_name(on, schema->names[k]);
    sk_text_add(out, "}{\\mathrm{d} ");
    write_name(on, schema->time);
    sk_text_add(out, "}");
}

static sk_status write_listing(page *on, uint32_t k) {
    sk_text *out = on->to->out;
    const sk_schema *schema = on->to->model->schema;
    const sk_listing *listing = &on->to->model->listings[k];
    const char **names = SK_TRY_ALLOC(names_in(on, listing), on->to->err);
    if (!sk_shares_steps(on->to->model, k))
        write_steps(on, listing, names);
    start_line(on);
    if (schema->class_count) {
        sk_text_add(out, "\\operatorname{logit} P\\left(");
        sk_latex_text(out, schema->classes[schema->class_count == 2 ? 1 : k]);
        sk_text_add(out, "\\right)");
    } else {
        write_target(on, k);
    }
    write_value(on, &listing->value, names);
    return SK_OK;
}

static void write_definitions(page *on, sk_function_set called) {
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (on->own[i]) {
            start_line(on);
            sk_text_add(on->to->out, "%s(a%s)", on->own[i],
                        sk_function_arity(SK_FIRST_USER_FUNCTION + i) == 2 ? ", b" : "");
            write_value(on, &on->to->model->functions->bodies[i], sk_operand_names);
        }
    if (called >> SK_PDIV & 1) {
        start_line(on);
        sk_text_add(on->to->out, "\\operatorname{pdiv}(a, b) &= \\begin{cases} 0 & b = 0 \\\\ "
                                 "a / b & b \\neq 0 \\end{cases}");
    }
    if (called >> SK_IF_NEGATIVE & 1) {
        start_line(on);
        sk_text_add(on->to->out, "\\operatorname{ifneg}(t, a, b) &= \\begin{cases} a & t < 0 \\\\ "
                                 "b & \\text{otherwise} \\end{cases}");
    }
}

static sk_status name_functions(page *on, sk_function_set called) {
    const sk_export *to = on->to;
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (called >> (SK_FIRST_USER_FUNCTION + i) & 1) {
            sk_text name = {0};
            sk_latex_text(&name, to->model->functions->names[i]);
            on->own[i] = SK_TRY_ALLOC(sk_text_keep(&name, to->arena), to->err);
        }
    return SK_OK;
}

static sk_status write_model(const sk_export *to) {
    const sk_model *model = to->model;
    const sk_function_set called = sk_model_functions(model);
    page on;
    SK_TRY(open_page(&on, to, 0));
    if (!model->schema->class_count && !model->schema->target_count && !model->schema->time &&
        !model->listings->step_count && !(called >> SK_PDIV & 1) &&
        !(called >> SK_FIRST_USER_FUNCTION)) {
        const char **names = SK_TRY_ALLOC(names_in(&on, model->listings), to->err);
        sk_write_expression(to->out, &model->listings->value, names, NULL, &on.notation);
        sk_text_add(to->out, "\n");
        return SK_OK;
    }
    SK_TRY(name_functions(&on, called));
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++)
        SK_TRY(write_listing(&on, k));
    write_definitions(&on, called);
    sk_text_add(to->out, "\n\\end{aligned}\n");
    if (on.lines > PAGE_LINES)
        sk_note(to->listener,
                "these %u lines may not fit a page; to let them break, use \\allowdisplaybreaks, "
                "and align* in place of both aligned and the display around it",
                on.lines);
    return SK_OK;
}

sk_status sk_export_latex(const sk_export *to) {
    SK_TRY(write_model(to));
    /* In UTF-8, the Latin alphabets end where this first byte starts. */
    const unsigned char beyond_latin = 0xC6, *at = (const unsigned char *)sk_text_get(to->out);
    while (*at && *at < beyond_latin)
        at++;
    if (*at)
        sk_note(to->listener, "a name has characters that pdfLaTeX may lack; use LuaLaTeX or "
                              "XeLaTeX, with a font that has them");
    return SK_OK;
}

/* The right-hand side of one of a system's equations, each of which has a line; or NULL. */
static const char *right_side(const char *text, uint32_t equation, sk_arena *arena) {
    for (; text && equation > 0; equation--)
        text = strchr(text + 1, '\n');
    while (text && *text && *text != '=')
        text = sk_token_end(text);
    return text && *text ? sk_arena_text(arena, text + 1, strcspn(text + 1, "\n")) : NULL;
}

/* Writes target k's formula, if the text is one of the inputs and its constants. */
static bool write_form(page *on, const sk_fitted_form *form, const char *text, uint32_t k) {
    const sk_export *to = on->to;
    const sk_schema *schema = to->model->schema;
    const char **names = SK_NEW(to->arena, const char *, (size_t)schema->input_count + form->count);
    sk_vocabulary known = {names, schema->input_count, .functions = to->model->functions};
    sk_expression formula;
    if (!names || !text || schema->class_count)
        return false;
    memcpy(names, schema->names, schema->input_count * sizeof *names);
    for (uint32_t i = 0; i < form->count; i++)
        if (!sk_is_among(form->constants[i].name, names, known.name_count))
            names[known.name_count++] = form->constants[i].name;
    if (sk_expression_parse(&formula, to->arena, text, &known, to->err) != SK_OK)
        return false;
    sk_gather_constants(&formula);
    start_line(on);
    write_target(on, k);
    set_names(on, names, known.name_count);
    write_value(on, &formula, names);
    return true;
}

static void write_constant(page *on, const sk_fitted_form *form, uint32_t k) {
    sk_text *out = on->to->out;
    const sk_fitted_constant *constant = &form->constants[k];
    const double error = sk_fitted_error(form, k);
    const sk_rounded rounded = sk_round_to_error(constant->value, error);
    start_line(on);
    write_name(on, constant->name);
    for (int i = 0; i < 2; i++)
        if (i ? constant->group : constant->target) {
            sk_text_add(out, "[");
            sk_latex_text(out, i ? constant->group : constant->target);
            sk_text_add(out, "]");
        }
    sk_text_add(out, " &= %s", constant->unit ? "(" : "");
    write_digits(out, rounded.value);
    if (!isnan(error)) {
        sk_text_add(out, " \\pm ");
        write_digits(out, isinf(error) ? "\\infty" : rounded.error);
    }
    if (constant->unit) {
        sk_text_add(out, ")\\,");
        sk_latex_text(out, constant->unit);
    }
}

sk_status sk_export_latex_errors(const sk_export *to) {
    const sk_function_set called = sk_model_functions(to->model);
    page on;
    SK_TRY(open_page(&on, to, to->form_count));
    SK_TRY(name_functions(&on, called));
    const uint32_t each = sk_model_listings(to->model->schema) / to->form_count;
    for (uint32_t k = 0; k < to->form_count; k++) {
        for (uint32_t i = 0; i < each; i++) {
            const char *text = to->model->schema->time ? right_side(to->forms[k].text, i, to->arena)
                               : each == 1             ? to->forms[k].text
                                                       : NULL;
            if (!write_form(&on, &to->forms[k], text, k * each + i))
                SK_TRY(write_listing(&on, k * each + i));
        }
        for (uint32_t i = 0; i < to->forms[k].count; i++)
            write_constant(&on, &to->forms[k], i);
        if (to->forms[k].note)
            sk_note(to->listener, "%s", to->forms[k].note);
    }
    write_definitions(&on, called);
    sk_text_add(to->out, "\n\\end{aligned}\n");
    return SK_OK;
}
