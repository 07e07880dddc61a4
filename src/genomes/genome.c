#include "genomes/genome.h"

#include "data/formula.h"

#include <stdlib.h>

/* Whether the job has already listed or defined a function of this name. */
static bool is_listed(const sk_genome *genome, const char *name) {
    for (uint32_t function = 0; function < SK_FIRST_USER_FUNCTION + SK_USER_FUNCTIONS; function++)
        if (genome->allowed >> function & 1 &&
            strcmp(name, function < SK_FIRST_USER_FUNCTION
                             ? sk_function_names[function]
                             : genome->definitions.names[function - SK_FIRST_USER_FUNCTION]) == 0)
            return true;
    return false;
}

static bool reads(sk_expression body, uint32_t operand) {
    for (uint32_t at = 0; at < body.count; at++)
        if (body.terms[at].kind == SK_TERM_NAME && body.terms[at].index == operand)
            return true;
    return false;
}

/* `node` is the value of `name: "formula"`. */
static sk_status define(sk_arena *arena, const sk_node *node, sk_genome *genome, sk_error *err) {
    const char *name = node->key;
    if (sk_is_built_in_name(name))
        return SK_NODE_FAIL(
            node, err,
            "a function needs a name that no other has, and %s is built in; call yours %s_", name,
            name);
    if (!*name || name[sk_plain_name_length(name)] || is_listed(genome, name))
        return SK_NODE_FAIL(node, err,
                            "a function needs a name of letters, digits and _ that no other has");
    const sk_vocabulary operands = {sk_operand_names, .name_count = 2};
    sk_expression body;
    if (sk_expression_parse(&body, arena, node->text, &operands, err) != SK_OK)
        return SK_NODE_FAIL(node, err, "%s", err->message);
    if (!reads(body, 0))
        return SK_NODE_FAIL(node, err, "must be a formula of a, or of a and b, such as a*a*a");
    const uint32_t first = reads(body, 1) ? SK_OWN_EACH : 0;
    uint32_t i = first;
    while (i < first + SK_OWN_EACH && genome->definitions.names[i])
        i++;
    if (i == first + SK_OWN_EACH)
        return SK_NODE_FAIL(node, err, "a job may define %d functions of a, and %d of a and b",
                            SK_OWN_EACH, SK_OWN_EACH);
    if (!genome->bounds.user_functions)
        genome->bounds.user_functions = SK_TRY_NEW(arena, sk_user_function, SK_USER_FUNCTIONS, err);
    if (sk_user_function_make((sk_user_function *)&genome->bounds.user_functions[i], body, err) !=
        SK_OK)
        return SK_NODE_FAIL(node, err, "%s", err->message);
    genome->definitions.names[i] = name;
    genome->definitions.bodies[i] = body;
    genome->allowed |= (sk_function_set)1 << (SK_FIRST_USER_FUNCTION + i);
    return SK_OK;
}

/* Says why a genome cannot have a function that others can. */
static sk_status refuse_function(const sk_node *node, sk_error *err) {
    for (uint32_t function = SK_FIRST_SHORTHAND; function <= SK_DIV_CONST; function++)
        if (strcmp(node->text, sk_function_names[function]) == 0)
            return SK_NODE_FAIL(node, err, "%s needs genome.type cgp", node->text);
    return SK_FAIL(err, SK_BAD_INPUT, "%s; or define one, as in {cube: a*a*a}", err->message);
}

bool sk_is_operator(const char *text, uint32_t *function) {
    static const struct {
        const char *sign;
        uint32_t function;
    } operators[] = {{"+", SK_ADD}, {"-", SK_SUB}, {"*", SK_MUL},
                     {"/", SK_DIV}, {"^", SK_POW}, {"**", SK_POW}};
    for (size_t i = 0; i < SK_LENGTH(operators); i++)
        if (strcmp(text, operators[i].sign) == 0) {
            *function = operators[i].function;
            return true;
        }
    return false;
}

static sk_status read_function(sk_arena *arena, const sk_node *node, sk_genome *genome,
                               sk_error *err) {
    if (node->kind == SK_NODE_MAP && node->count > 0) {
        SK_EACH_CHILD (child, node)
            SK_TRY(define(arena, child, genome, err));
        return SK_OK;
    }
    const char *names[SK_FIRST_USER_FUNCTION + 1] = {0};
    uint32_t numbers[SK_FIRST_USER_FUNCTION], count = 0, chosen;
    for (uint32_t function = 0; function < SK_FIRST_USER_FUNCTION; function++)
        if (function < SK_FUNCTION_COUNT || genome->type->extras >> function & 1) {
            numbers[count] = function;
            names[count++] = sk_function_names[function];
        }
    if (!sk_is_operator(node->text, &chosen) && sk_node_choice(node, names, &chosen, err) != SK_OK)
        return refuse_function(node, err);
    const uint32_t function = numbers[chosen];
    if (is_listed(genome, names[chosen]))
        return SK_NODE_FAIL(node, err, "%s is listed twice", names[chosen]);
    genome->allowed |= (sk_function_set)1 << function;
    return SK_OK;
}

sk_status sk_read_functions(sk_arena *arena, const sk_node *node, sk_function_list *list,
                            sk_genome *genome, sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count == 0)
        return SK_NODE_FAIL(node, err,
                            "must be a list of functions, such as " SK_DEFAULT_FUNCTIONS);
    SK_EACH_CHILD (child, node)
        SK_TRY(read_function(arena, child, genome, err));
    genome->bounds.functions = genome->allowed;
    list->count = 0;
    for (uint32_t function = 0; function < SK_FIRST_USER_FUNCTION + SK_USER_FUNCTIONS; function++)
        if (genome->allowed >> function & 1)
            list->items[list->count++] = (uint8_t)function;
    return SK_OK;
}

sk_row sk_genome_row(const sk_genome *genome) {
    const sk_signature *signature = genome->signature;
    const sk_goals goals = signature->goals;
    sk_row row = {.words = {[SK_SIZES] = 1,
                            [SK_FITNESS] = 2,
                            [SK_OBJECTIVES] = goals.objectives > 1 ? 2 * goals.objectives : 0,
                            [SK_VIOLATION] = goals.constraints ? 2 : 0,
                            [SK_HANDICAP] = genome->handicapped},
                  .types = {[SK_SIZES] = SK_U32,
                            [SK_FITNESS] = SK_F64,
                            [SK_OBJECTIVES] = SK_F64,
                            [SK_VIOLATION] = SK_F64,
                            [SK_HANDICAP] = SK_F32}};
    for (uint32_t i = 0; i < signature->field_count; i++) {
        const sk_field *field = &signature->fields[i];
        row.words[SK_GENES + i] = field->quads ? 4 * field->quads : genome->words;
        /* Released results give float32 genes as words. */
        row.types[SK_GENES + i] = field->type == SK_F32 ? SK_U32 : field->type;
    }
    return row;
}

sk_term sk_constant_term(uint32_t bits) {
    const double value = (double)sk_bits_float(bits);
    sk_text text = {0};
    sk_text_add_number(&text, value, true);
    const double brief = text.failed ? value : strtod(text.data, NULL);
    sk_text_free(&text);
    /* By way of float64, 7.038531e-26 rounds to another float32 than it does directly. */
    return (sk_term){SK_TERM_NUMBER, 0, (float)brief == (float)value ? brief : value};
}

sk_status sk_read_constant_range(const sk_node *node, float range[2], sk_error *err) {
    double ends[2];
    SK_TRY(sk_node_range(node, ends, err));
    range[0] = (float)ends[0];
    range[1] = (float)ends[1];
    return SK_OK;
}
