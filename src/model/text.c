/* A model's text, written and read back. docs/models.md describes it. */
#include "model/model.h"

#include "base/constants.h"
#include "data/formula.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 1000000 };

static const char *const signatures[] = {"(a) = ", "(a, b) = "};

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

uint32_t sk_listing_terms(const sk_listing *listing) {
    uint32_t terms = listing->value.count;
    for (uint32_t i = 0; i < listing->step_count; i++)
        terms += listing->steps[i].count;
    return terms;
}

sk_function_set sk_model_functions(const sk_model *model) {
    sk_function_set set = 0;
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        set |= sk_expression_functions(&model->listings[k].value);
        for (uint32_t i = 0; i < model->listings[k].step_count; i++)
            set |= sk_expression_functions(&model->listings[k].steps[i]);
    }
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (set >> (SK_FIRST_USER_FUNCTION + i) & 1)
            set |= sk_expression_functions(&model->functions->bodies[i]);
    return set;
}

static void flag_inputs(sk_expression formula, uint32_t inputs, bool *read) {
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++)
        if (term->kind == SK_TERM_NAME && term->index < inputs)
            read[term->index] = true;
}

void sk_model_inputs(const sk_model *model, bool *read) {
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        flag_inputs(model->listings[k].value, model->schema->input_count, read);
        for (uint32_t i = 0; i < model->listings[k].step_count; i++)
            flag_inputs(model->listings[k].steps[i], model->schema->input_count, read);
    }
}

static void write_heading(sk_text *out, const sk_schema *schema, uint32_t listing) {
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

/* What precedes a value, if it is a derivative or there are several targets. A name that could be a
 * step's is quoted. */
static void write_target(sk_text *out, const sk_schema *schema, uint32_t target) {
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

static void write_repeat(sk_text *out, const sk_listing *listing) {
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
        write_repeat(out, listing);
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
    write_target(out, model->schema, k);
    sk_write_value(out, model->listings[k].value, names, model->schema, model->functions);
}

void sk_model_write(sk_text *out, const sk_model *model) {
    SK_SCOPED(sk_arena) arena = {0};
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        sk_text_add(out, "%s", k ? "\n" : "");
        if (model->schema->class_count) {
            write_heading(out, model->schema, k);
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
                        signatures[i / SK_OWN_EACH]);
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

typedef struct {
    sk_arena *arena;
    const sk_schema *schema;
    sk_definitions *functions;
    char **lines; /* without their indents; an empty one follows the last */
    uint32_t count, at;
    const char *target; /* what write_target() puts before the value that comes next */
    sk_error *err;
} reader;

static sk_status split_lines(reader *in, const char *text) {
    size_t count = 1;
    for (const char *at = text; *at; at++)
        count += *at == '\n';
    char *copy = SK_TRY_ALLOC(sk_arena_copy(in->arena, text), in->err);
    in->lines = SK_TRY_NEW(in->arena, char *, count + 1, in->err);
    for (char *line; (line = strsep(&copy, "\n"));)
        in->lines[in->count++] = line + strspn(line, " ");
    in->lines[in->count] = "";
    return SK_OK;
}

/* The parser bounds the nesting of brackets, but not the length of a sum. */
static sk_status check_height(const reader *in, const sk_expression *expression) {
    uint32_t *heights = SK_TRY_NEW(in->arena, uint32_t, expression->count, in->err), count = 0;
    for (uint32_t i = 0; i < expression->count; i++) {
        const sk_term *term = &expression->terms[i];
        uint32_t below = 0;
        for (uint32_t j = 0; j < sk_term_arity(term); j++) {
            count--;
            below = SK_MAX(below, heights[count]);
        }
        heights[count++] = below + 1;
    }
    if (heights[0] > SK_MAX_HEIGHT)
        return SK_FAIL(in->err, SK_BAD_INPUT, "it is nested more than %d deep", SK_MAX_HEIGHT);
    return SK_OK;
}

static sk_status read_formula(const reader *in, const char *text, const sk_vocabulary *known,
                              sk_expression *expression) {
    SK_TRY(sk_expression_parse(expression, in->arena, text, known, in->err));
    return check_height(in, expression);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_definition(const char *line) {
    return starts_with(line, "where ") && sk_plain_name_length(line + strlen("where "));
}

static sk_status read_definition(const reader *in, char *line) {
    char *name = line + strlen("where "), *rest = name + sk_plain_name_length(name);
    const uint32_t arity = starts_with(rest, signatures[0]) ? 1 : 2;
    if (!starts_with(rest, signatures[arity - 1]))
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected '%s' or '%s' after the function's name",
                       signatures[0], signatures[1]);
    *rest = '\0';
    if (sk_is_built_in_name(name))
        return SK_FAIL(in->err, SK_BAD_INPUT, "%s is the name of a built-in function", name);
    uint32_t slot = (arity - 1) * SK_OWN_EACH;
    while (in->functions->names[slot])
        if (++slot == arity * SK_OWN_EACH)
            return SK_FAIL(in->err, SK_BAD_INPUT,
                           "there are more than %d functions of %u operand%s", SK_OWN_EACH, arity,
                           sk_plural(arity));
    in->functions->names[slot] = name;
    return read_formula(in, rest + strlen(signatures[arity - 1]),
                        &(sk_vocabulary){sk_operand_names, .name_count = arity},
                        &in->functions->bodies[slot]);
}

/* Reads the `where` lines, which come last, and removes them from the text. */
static sk_status read_definitions(reader *in) {
    uint32_t first = in->count;
    while (first > 0 && is_definition(in->lines[first - 1]))
        first--;
    for (in->at = first; in->at < in->count; in->at++)
        SK_TRY(read_definition(in, in->lines[in->at]));
    in->lines[in->count = first] = "";
    in->at = 0;
    return SK_OK;
}

/* Consumes the next line, which must equal `wanted`. It frees `wanted`. */
static sk_status take_line(reader *in, sk_text *wanted) {
    const char *line = SK_TRY_ALLOC(sk_text_keep(wanted, in->arena), in->err);
    if (strcmp(in->lines[in->at], line) != 0)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected '%s'", line);
    in->at++;
    return SK_OK;
}

static sk_status read_repeat(reader *in, sk_listing *listing) {
    const char *line = in->lines[in->at];
    if (!starts_with(line, "repeat ") || !isdigit((unsigned char)line[strlen("repeat ")]))
        return SK_OK;
    const unsigned long count = strtoul(line + strlen("repeat "), NULL, 10);
    if (count < 1 || count > MOST_ITERATIONS)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected from 1 to %d repeats", MOST_ITERATIONS);
    listing->iterations = (uint32_t)count;
    listing->registers = strstr(line, "line by line") != NULL;
    sk_text wanted = {0};
    write_repeat(&wanted, listing);
    return take_line(in, &wanted);
}

static bool is_value(const reader *in, const char *line) {
    return *in->target && starts_with(line, in->target);
}

static bool is_step(const reader *in, const char *line) {
    return line[0] == 'n' && !is_value(in, line) &&
           starts_with(line + sk_plain_name_length(line), " = ");
}

static sk_status read_labels(reader *in, sk_listing *listing) {
    while (is_step(in, in->lines[in->at + listing->step_count]))
        listing->step_count++;
    if (listing->registers && listing->step_count == 0)
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected a step");
    listing->steps = SK_TRY_NEW(in->arena, sk_expression, listing->step_count, in->err);
    listing->labels = SK_TRY_NEW(in->arena, uint32_t, listing->step_count, in->err);
    for (uint32_t i = 0; i < listing->step_count; i++) {
        const char *line = in->lines[in->at + i];
        listing->labels[i] = (uint32_t)strtoul(line + 1 + strspn(line + 1, "_"), NULL, 10);
        for (uint32_t j = 0; j < i; j++)
            if (listing->labels[j] == listing->labels[i]) {
                in->at += i;
                return SK_FAIL(in->err, SK_BAD_INPUT, "an earlier step has the same name");
            }
    }
    return SK_OK;
}

static sk_status read_steps(reader *in, sk_listing *listing) {
    SK_TRY(read_repeat(in, listing));
    SK_TRY(read_labels(in, listing));
    const uint32_t inputs = in->schema->input_count, all = inputs + listing->step_count;
    const char **names = SK_TRY_ALLOC(sk_listing_names(listing, in->schema, in->arena), in->err);
    for (uint32_t i = inputs; i < all; i++, in->at++) {
        const char *line = in->lines[in->at];
        const size_t length = sk_plain_name_length(line);
        if (length != strlen(names[i]) || !starts_with(line, names[i]))
            return SK_FAIL(in->err, SK_BAD_INPUT, "expected a step's name, such as %s", names[i]);
        const sk_vocabulary known = {names, listing->iterations ? all : i, in->functions,
                                     SK_GATES | (sk_function_set)listing->registers
                                                    << SK_IF_NEGATIVE};
        SK_TRY(
            read_formula(in, line + length + strlen(" = "), &known, &listing->steps[i - inputs]));
    }
    return SK_OK;
}

static sk_status read_listing(reader *in, sk_listing *listings, uint32_t k) {
    sk_listing *listing = &listings[k];
    sk_text target = {0};
    write_target(&target, in->schema, k);
    in->target = SK_TRY_ALLOC(sk_text_keep(&target, in->arena), in->err);
    if (k > 0 && is_value(in, in->lines[in->at]))
        *listing = listings[k - 1];
    else
        SK_TRY(read_steps(in, listing));
    if (!starts_with(in->lines[in->at], in->target))
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected '%s'", in->target);
    const sk_vocabulary known = {
        SK_TRY_ALLOC(sk_listing_names(listing, in->schema, in->arena), in->err),
        in->schema->input_count + listing->step_count, in->functions, SK_GATES};
    SK_TRY(read_formula(in, in->lines[in->at] + strlen(in->target), &known, &listing->value));
    in->at++;
    return SK_OK;
}

static sk_status read_model(reader *in, sk_listing *listings) {
    SK_TRY(read_definitions(in));
    for (uint32_t k = 0; k < sk_model_listings(in->schema); k++) {
        if (in->schema->class_count) {
            sk_text wanted = {0};
            write_heading(&wanted, in->schema, k);
            SK_TRY(take_line(in, &wanted));
        }
        SK_TRY(read_listing(in, listings, k));
    }
    return in->at == in->count ? SK_OK : SK_FAIL(in->err, SK_BAD_INPUT, "expected the end");
}

sk_status sk_model_parse_literally(sk_model *model, sk_arena *arena, const sk_schema *schema,
                                   const char *text, sk_error *err) {
    reader in = {arena, schema, SK_TRY_NEW(arena, sk_definitions, 1, err), .err = err};
    *model = (sk_model){schema, in.functions,
                        SK_TRY_NEW(arena, sk_listing, sk_model_listings(schema), err)};
    SK_TRY(split_lines(&in, text));
    const sk_status status = read_model(&in, model->listings);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "line %u of the model: %s", in.at + 1, err->message);
    return status;
}

sk_status sk_model_parse(sk_model *model, sk_arena *arena, const sk_schema *schema,
                         const char *text, sk_error *err) {
    SK_TRY(sk_model_parse_literally(model, arena, schema, text, err));
    for (uint32_t k = 0; k < sk_model_listings(schema); k++)
        sk_gather_constants(&model->listings[k].value);
    return SK_OK;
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
        for (; *end && !is_definition(end + 1); end = strchrnul(value, '\n'))
            value = end + 1;
        sk_text_add(&out, "%s%.*s", k ? "\n" : "", (int)(value - texts[k]), texts[k]);
        write_target(&out, schema, k);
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
