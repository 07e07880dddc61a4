/* A model's text, read back. docs/models.md describes it. */
#include "base/constants.h"
#include "data/formula.h"
#include "model/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 1000000 };

typedef struct {
    sk_arena *arena;
    const sk_schema *schema;
    sk_definitions *functions;
    char **lines; /* without their indents; an empty one follows the last */
    uint32_t count, at;
    const char *target; /* what sk_write_target() puts before the value that comes next */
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

static sk_status read_definition(const reader *in, char *line) {
    char *name = line + strlen("where "), *rest = name + sk_plain_name_length(name);
    const uint32_t arity = starts_with(rest, sk_signatures[0]) ? 1 : 2;
    if (!starts_with(rest, sk_signatures[arity - 1]))
        return SK_FAIL(in->err, SK_BAD_INPUT, "expected '%s' or '%s' after the function's name",
                       sk_signatures[0], sk_signatures[1]);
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
    return read_formula(in, rest + strlen(sk_signatures[arity - 1]),
                        &(sk_vocabulary){sk_operand_names, .name_count = arity},
                        &in->functions->bodies[slot]);
}

/* Reads the `where` lines, which come last, and removes them from the text. */
static sk_status read_definitions(reader *in) {
    uint32_t first = in->count;
    while (first > 0 && sk_is_definition(in->lines[first - 1]))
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
    sk_write_repeat(&wanted, listing);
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
    sk_write_target(&target, in->schema, k);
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
            sk_write_heading(&wanted, in->schema, k);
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
