#include "genomes/cgp/express.h"

/* Nodes that are used twice are written twice, so a formula can be exponentially long. */
enum { LONGEST_FORMULA = 120 };

typedef struct {
    const sk_cgp_rules *rules;
    const uint32_t *genes;
    sk_term *terms;
    uint32_t count, visited;
} expansion;

static sk_term terminal(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t source) {
    if (source < rules->inputs)
        return (sk_term){SK_TERM_NAME, source, 0};
    return sk_constant_term(sk_cgp_constant(rules, genes, source));
}

/* Says whether the formula of a source is short enough. */
static bool expand(expansion *formula, uint32_t source) {
    if (++formula->visited > LONGEST_FORMULA)
        return false;
    const uint32_t terminals = sk_cgp_terminals(formula->rules);
    if (source < terminals) {
        formula->terms[formula->count++] = terminal(formula->rules, formula->genes, source);
        return true;
    }
    const uint32_t *node = sk_cgp_node(formula->genes, source - terminals);
    for (uint32_t i = 1; i <= sk_function_arity(node[0]); i++)
        if (!expand(formula, node[i]))
            return false;
    formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, node[0], 0};
    return true;
}

static sk_status list_nodes(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                            sk_listing *listing, sk_error *err) {
    uint16_t step_of[SK_CGP_MAX_NODES], queue[SK_CGP_MAX_NODES];
    const uint32_t count = sk_cgp_find_active(rules, genes, step_of, queue),
                   terminals = sk_cgp_terminals(rules);
    sk_term *terms = SK_NEW(arena, sk_term, 3 * (size_t)count + 1);
    *listing = (sk_listing){0,
                            rules->iterations,
                            SK_NEW(arena, sk_expression, count),
                            SK_NEW(arena, uint32_t, count),
                            {terms, 1},
                            false};
    if (!terms || !listing->steps || !listing->labels)
        return SK_NO_MEMORY(err);
    for (uint32_t node = 0; node < rules->nodes; node++)
        if (step_of[node]) {
            step_of[node] = (uint16_t)listing->step_count;
            listing->labels[listing->step_count++] = node;
        }
    *terms++ = (sk_term){SK_TERM_NAME,
                         rules->inputs + step_of[genes[sk_cgp_output_gene(rules)] - terminals], 0};
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t *node = sk_cgp_node(genes, listing->labels[step]),
                       arity = sk_function_arity(node[0]);
        listing->steps[step] = (sk_expression){terms, arity + 1};
        for (uint32_t i = 1; i <= arity; i++)
            *terms++ =
                node[i] < terminals
                    ? terminal(rules, genes, node[i])
                    : (sk_term){SK_TERM_NAME, rules->inputs + step_of[node[i] - terminals], 0};
        *terms++ = (sk_term){SK_TERM_FUNCTION, node[0], 0};
    }
    return SK_OK;
}

sk_status sk_cgp_express(const sk_cgp_rules *rules, const uint32_t *genes, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    expansion formula = {rules, genes, SK_NEW(arena, sk_term, LONGEST_FORMULA), 0, 0};
    if (!formula.terms)
        return SK_NO_MEMORY(err);
    if (rules->iterations || !expand(&formula, genes[sk_cgp_output_gene(rules)]))
        return list_nodes(rules, genes, arena, listing, err);
    *listing = (sk_listing){.value = {formula.terms, formula.count}};
    return SK_OK;
}
