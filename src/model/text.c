/* A model's text, as it is written. docs/models.md describes it. */
#include "model/text.h"

#include "base/constants.h"
#include "data/formula.h"

#include <stdlib.h>

const char *const sk_signatures[] = {"(a) = ", "(a, b) = "};

static size_t underscores_needed(const sk_schema *schema) {
    size_t needed = 0;
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const char *name = schema->names[i];
        if (name[0] != 'n')
            continue;
        const size_t own = strspn(name + 1, "_");
        const char *rest = name + 1 + own;
        if (*rest && !rest[strspn(rest, "0123456789")])
            needed = SK_MAX(needed, own + 1);
    }
    return needed;
}

const char *sk_step_name(const sk_schema *schema, uint32_t label, sk_arena *arena) {
    sk_text name = {0};
    sk_text_add(&name, "n");
    for (size_t left = underscores_needed(schema); left > 0; left--)
        sk_text_add(&name, "_");
    sk_text_add(&name, "%u", label);
    return sk_text_keep(&name, arena);
}

const char **sk_listing_names(const sk_listing *listing, const sk_schema *schema, sk_arena *arena) {
    const uint32_t inputs = schema->input_count;
    const char **names = SK_NEW(arena, const char *, (size_t)inputs + listing->step_count);
    if (!names)
        return NULL;
    memcpy(names, schema->names, inputs * sizeof *names);
    for (uint32_t i = 0; i < listing->step_count; i++)
        if (!(names[inputs + i] = sk_step_name(schema, listing->labels[i], arena)))
            return NULL;
    return names;
}

void sk_write_heading(sk_text *out, const sk_schema *schema, uint32_t listing) {
    const bool binary = schema->class_count == 2;
    sk_text_add(out, "log-odds of ");
    sk_write_quoted_name(out, schema->classes[binary ? 1 : listing]);
    sk_text_add(out, " against %s", binary ? "" : "the rest");
    if (binary)
        sk_write_quoted_name(out, schema->classes[0]);
    sk_text_add(out, ":");
}

static void write_differential(sk_text *out, const char *name, const char *after) {
    sk_text_add(out, "d");
    if (!*name || name[sk_plain_name_length(name)])
        sk_write_quoted_name(out, name);
    else
        sk_text_add(out, "%s", name);
    sk_text_add(out, "%s", after);
}

void sk_write_target(sk_text *out, const sk_schema *schema, uint32_t target) {
    if (schema->time) {
        write_differential(out, schema->names[target], "/");
        write_differential(out, schema->time, " = ");
        return;
    }
    if (!schema->target_count)
        return;
    const char *name = sk_target_name(schema, target);
    const bool is_like_step =
        name[0] == 'n' && name[1] && !name[1 + strspn(name + 1, "_0123456789")];
    if (is_like_step || !*name || name[sk_plain_name_length(name)])
        sk_write_quoted_name(out, name);
    else
        sk_text_add(out, "%s", name);
    sk_text_add(out, " = ");
}

void sk_write_repeat(sk_text *out, const sk_listing *listing) {
    sk_text_add(out, "repeat %u time%s, from zeros, %s:", listing->iterations,
                sk_plural(listing->iterations),
                listing->registers ? "line by line, in float32" : "all lines at once");
}

void sk_write_value(sk_text *out, sk_expression value, const char *const *names,
                    const sk_schema *schema, const sk_definitions *functions) {
    sk_notation notation = sk_plain_notation;
    notation.constants.pi = sk_is_among("pi", names, schema->input_count) ? NULL : "pi";
    sk_expression marked = {malloc(value.count * sizeof(sk_term)), value.count};
    out->failed |= !marked.terms;
    if (!marked.terms)
        return;
    memcpy(marked.terms, value.terms, value.count * sizeof(sk_term));
    sk_mark_constants(&marked);
    sk_write_expression(out, &marked, names, functions ? functions->names : NULL, &notation);
    free(marked.terms);
}

static void write_steps(sk_text *out, const sk_model *model, const sk_listing *listing,
                        const char *const *names, const char *indent) {
    const char *const *own = model->functions ? model->functions->names : NULL;
    if (listing->iterations && listing->step_count) {
        sk_text_add(out, "%s", indent);
        sk_write_repeat(out, listing);
        sk_text_add(out, "\n");
    }
    for (uint32_t i = 0; i < listing->step_count; i++) {
        sk_text_add(out, "%s%s%s = ", indent, listing->iterations ? "  " : "",
                    names[model->schema->input_count + i]);
        sk_write_expression(out, &listing->steps[i], names, own, &sk_plain_notation);
        sk_text_add(out, "\n");
    }
}

static void write_listing(sk_text *out, const sk_model *model, uint32_t k,
                          const char *const *names) {
    const char *indent = model->schema->class_count ? "  " : "";
    if (!sk_shares_steps(model, k))
        write_steps(out, model, &model->listings[k], names, indent);
    sk_text_add(out, "%s", indent);
    sk_write_target(out, model->schema, k);
    sk_write_value(out, model->listings[k].value, names, model->schema, model->functions);
}

void sk_model_write(sk_text *out, const sk_model *model) {
    SK_SCOPED(sk_arena) arena = {0};
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        sk_text_add(out, "%s", k ? "\n" : "");
        if (model->schema->class_count) {
            sk_write_heading(out, model->schema, k);
            sk_text_add(out, "\n");
        }
        const char **names = sk_listing_names(&model->listings[k], model->schema, &arena);
        out->failed |= !names;
        if (names)
            write_listing(out, model, k, names);
    }
    const sk_function_set called = sk_model_functions(model);
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (called >> (SK_FIRST_USER_FUNCTION + i) & 1) {
            sk_text_add(out, "\nwhere %s%s", model->functions->names[i],
                        sk_signatures[i / SK_OWN_EACH]);
            sk_write_expression(out, &model->functions->bodies[i], sk_operand_names, NULL,
                                &sk_plain_notation);
        }
}

sk_status sk_model_text(const sk_model *model, sk_arena *arena, const char **text, sk_error *err) {
    sk_text out = {0};
    sk_model_write(&out, model);
    *text = SK_TRY_ALLOC(sk_text_keep(&out, arena), err);
    return SK_OK;
}

bool sk_is_definition(const char *line) {
    return strncmp(line, "where ", strlen("where ")) == 0 &&
           sk_plain_name_length(line + strlen("where "));
}

/* Adds a definition, with the line break before it, unless it is there already. */
static void add_definition(sk_text *out, const char *line, size_t length) {
    if (!memmem(sk_text_get(out), out->length, line, length))
        sk_text_append(out, line, length);
}

sk_status sk_model_join(const sk_schema *schema, const char *const *texts, sk_arena *arena,
                        const char **text, sk_error *err) {
    SK_SCOPED(sk_text) definitions = {0};
    sk_text out = {0};
    for (uint32_t k = 0; k < schema->target_count; k++) {
        const char *value = texts[k], *end = strchrnul(value, '\n');
        for (; *end && !sk_is_definition(end + 1); end = strchrnul(value, '\n'))
            value = end + 1;
        sk_text_add(&out, "%s%.*s", k ? "\n" : "", (int)(value - texts[k]), texts[k]);
        sk_write_target(&out, schema, k);
        sk_text_append(&out, value, (size_t)(end - value));
        for (const char *line = end; *line; line = end) {
            end = strchrnul(line + 1, '\n');
            add_definition(&definitions, line, (size_t)(end - line));
        }
    }
    sk_text_add(&out, "%s", sk_text_get(&definitions));
    out.failed |= definitions.failed;
    *text = SK_TRY_ALLOC(sk_text_keep(&out, arena), err);
    return SK_OK;
}
