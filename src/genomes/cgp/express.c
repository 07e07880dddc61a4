#include "genomes/cgp/express.h"

/* Nodes that are used twice are written twice, so a formula can be exponentially long. */
enum { LONGEST_FORMULA = 120 };

enum { MOST_NESTED = 4, NO_STEP = UINT16_MAX };

typedef struct {
    const sk_cgp_rules *rules;
    const uint32_t *genes;
    sk_term *terms;
    uint32_t count, visited;
    const uint16_t *step_of; /* NULL, or for each node, the step that stands for it or NO_STEP */
} expansion;

static sk_term terminal(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t node,
                        uint32_t source) {
    if (source < rules->inputs)
        return (sk_term){SK_TERM_NAME, source, 0};
    return sk_constant_term(sk_cgp_number(rules, genes, node, source));
}

/* Whether a call only passes its operand on, as that of a shorthand may. */
static bool is_copy(const uint32_t *genes, uint32_t node, sk_cgp_call call) {
    return call.function == SK_MINIMUM && sk_cgp_node(genes, node)[0] != SK_MINIMUM;
}

static bool expand(expansion *formula, uint32_t reader, uint32_t source);

static bool expand_node(expansion *formula, uint32_t node) {
    const sk_cgp_call call = sk_cgp_call_of(formula->rules, formula->genes, node);
    if (is_copy(formula->genes, node, call))
        return expand(formula, node, call.sources[0]);
    for (uint32_t i = 0; i < sk_function_arity(call.function); i++)
        if (!expand(formula, node, call.sources[i]))
            return false;
    formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, call.function, 0};
    return true;
}

/* Appends the formula of one source of the node `reader`, and says whether it is still short
 * enough. */
static bool expand(expansion *formula, uint32_t reader, uint32_t source) {
    if (++formula->visited > LONGEST_FORMULA)
        return false;
    const uint32_t node = source - sk_cgp_terminals(formula->rules);
    if (!sk_cgp_is_node(formula->rules, source))
        formula->terms[formula->count++] = terminal(formula->rules, formula->genes, reader, source);
    else if (formula->step_of && formula->step_of[node] != NO_STEP)
        formula->terms[formula->count++] =
            (sk_term){SK_TERM_NAME, formula->rules->inputs + formula->step_of[node], 0};
    else
        return expand_node(formula, node);
    return true;
}

/* Gives what has been appended, and begins another formula after it. */
static sk_expression take_formula(expansion *formula) {
    const sk_expression taken = {formula->terms, formula->count};
    formula->terms += formula->count;
    formula->count = formula->visited = 0;
    return taken;
}

/* An active node is written out where it is read, if that is once and it makes no more than
 * `most_nested` calls with those within it. The others become steps. */
static void choose_steps(const sk_cgp_rules *rules, const uint32_t *genes, const uint16_t *readers,
                         uint32_t most_nested, uint16_t *step_of, sk_listing *listing) {
    uint16_t nested[SK_CGP_MAX_NODES] = {0};
    for (uint32_t node = 0; node < rules->nodes; node++) {
        const uint32_t *own = sk_cgp_node(genes, node);
        uint32_t calls = 1;
        for (uint32_t i = 1; readers[node] && i <= sk_operand_count(own[0]); i++)
            calls += sk_cgp_is_node(rules, own[i]) ? nested[own[i] - sk_cgp_terminals(rules)] : 0;
        const bool is_step = readers[node] > 1 || (readers[node] && calls > most_nested);
        nested[node] = is_step || !readers[node] ? 0 : (uint16_t)calls;
        step_of[node] = is_step ? (uint16_t)listing->step_count : NO_STEP;
        if (is_step)
            listing->labels[listing->step_count++] = node;
    }
}

static sk_status list_steps(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t outputs,
                            uint32_t most_nested, sk_arena *arena, sk_listing *listing,
                            sk_error *err) {
    uint16_t readers[SK_CGP_MAX_NODES], step_of[SK_CGP_MAX_NODES];
    const uint32_t count = sk_cgp_count_readers(rules, genes, outputs, readers, step_of);
    expansion formula = {rules, genes, SK_TRY_NEW(arena, sk_term, 3 * (size_t)count + outputs, err),
                         .step_of = step_of};
    *listing = (sk_listing){.iterations = rules->iterations,
                            .steps = SK_TRY_NEW(arena, sk_expression, count, err),
                            .labels = SK_TRY_NEW(arena, uint32_t, count, err),
                            .outputs = SK_TRY_NEW(arena, sk_expression, outputs, err)};
    choose_steps(rules, genes, readers, most_nested, step_of, listing);
    for (uint32_t step = 0; step < listing->step_count; step++) {
        expand_node(&formula, listing->labels[step]);
        listing->steps[step] = take_formula(&formula);
    }
    for (uint32_t output = 0; output < outputs; output++) {
        expand(&formula, 0, genes[sk_cgp_gene_of_output(rules, output)]);
        listing->outputs[output] = take_formula(&formula);
    }
    listing->value = listing->outputs[0];
    return SK_OK;
}

sk_status sk_cgp_express(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    expansion formula = {rules, genes, .terms = SK_TRY_NEW(arena, sk_term, LONGEST_FORMULA, err)};
    if (rules->iterations || !expand(&formula, 0, genes[sk_cgp_output_gene(rules)]))
        return list_steps(rules, genes, 1, 0, arena, listing, err);
    *listing = (sk_listing){.value = take_formula(&formula)};
    return SK_OK;
}

sk_status sk_cgp_express_outputs(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t outputs,
                                 sk_arena *arena, sk_listing *listing, sk_error *err) {
    return list_steps(rules, genes, outputs, rules->iterations ? 0 : MOST_NESTED, arena, listing,
                      err);
}
