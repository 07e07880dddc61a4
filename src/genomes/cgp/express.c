#include "genomes/cgp/express.h"

/* Nodes that are used twice are written twice, so a formula can be exponentially long. */
enum { LONGEST_FORMULA = 120 };

typedef struct {
    const sk_cgp_rules *rules;
    const uint32_t *genes;
    sk_term *terms;
    uint32_t count, visited;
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

/* Appends the formula of one source of the node `reader`, and says whether it is still short
 * enough. */
static bool expand(expansion *formula, uint32_t reader, uint32_t source) {
    if (++formula->visited > LONGEST_FORMULA)
        return false;
    if (!sk_cgp_is_node(formula->rules, source)) {
        formula->terms[formula->count++] = terminal(formula->rules, formula->genes, reader, source);
        return true;
    }
    const uint32_t node = source - sk_cgp_terminals(formula->rules);
    const sk_cgp_call call = sk_cgp_call_of(formula->rules, formula->genes, node);
    if (is_copy(formula->genes, node, call))
        return expand(formula, node, call.sources[0]);
    for (uint32_t i = 0; i < sk_function_arity(call.function); i++)
        if (!expand(formula, node, call.sources[i]))
            return false;
    formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, call.function, 0};
    return true;
}

static sk_status list_nodes(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                            sk_listing *listing, sk_error *err) {
    uint16_t step_of[SK_CGP_MAX_NODES], queue[SK_CGP_MAX_NODES];
    const uint32_t count = sk_cgp_find_active(rules, genes, step_of, queue),
                   terminals = sk_cgp_terminals(rules);
    sk_term *terms = SK_TRY_NEW(arena, sk_term, 3 * (size_t)count + 1, err);
    *listing = (sk_listing){0,
                            rules->iterations,
                            SK_TRY_NEW(arena, sk_expression, count, err),
                            SK_TRY_NEW(arena, uint32_t, count, err),
                            {terms, 1},
                            false};
    for (uint32_t node = 0; node < rules->nodes; node++)
        if (step_of[node]) {
            step_of[node] = (uint16_t)listing->step_count;
            listing->labels[listing->step_count++] = node;
        }
    *terms++ = (sk_term){SK_TERM_NAME,
                         rules->inputs + step_of[genes[sk_cgp_output_gene(rules)] - terminals], 0};
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t node = listing->labels[step];
        const sk_cgp_call call = sk_cgp_call_of(rules, genes, node);
        const bool copies = is_copy(genes, node, call);
        const uint32_t arity = copies ? 1 : sk_function_arity(call.function);
        listing->steps[step] = (sk_expression){terms, arity + !copies};
        for (const uint32_t *source = call.sources; source < call.sources + arity; source++)
            *terms++ =
                sk_cgp_is_node(rules, *source)
                    ? (sk_term){SK_TERM_NAME, rules->inputs + step_of[*source - terminals], 0}
                    : terminal(rules, genes, node, *source);
        if (!copies)
            *terms++ = (sk_term){SK_TERM_FUNCTION, call.function, 0};
    }
    return SK_OK;
}

sk_status sk_cgp_express(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    expansion formula = {rules, genes, SK_TRY_NEW(arena, sk_term, LONGEST_FORMULA, err), 0, 0};
    if (rules->iterations || !expand(&formula, 0, genes[sk_cgp_output_gene(rules)]))
        return list_nodes(rules, genes, arena, listing, err);
    *listing = (sk_listing){.value = {formula.terms, formula.count}};
    return SK_OK;
}
