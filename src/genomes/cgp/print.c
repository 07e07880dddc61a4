#include "genomes/cgp/print.h"

#include "base/notation.h"

#include <stdio.h>

/* Nodes that are used twice are written twice, so a formula can be exponentially long. */
enum { LONGEST_FORMULA = 120, NAME_BYTES = 32 };

typedef struct {
    const sk_cgp_rules *rules;
    const uint32_t *genes;
    sk_term terms[LONGEST_FORMULA];
    uint32_t count, visited;
} expansion;

static sk_term terminal(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t source) {
    if (source < rules->inputs)
        return (sk_term){SK_TERM_NAME, source, 0};
    return (sk_term){SK_TERM_NUMBER, 0,
                     (double)sk_bits_float(sk_cgp_constant(rules, genes, source))};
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

/* Nodes are n0, n1, ..., with as many underscores after the n as keep them apart from the inputs.
 */
static void name_node(char name[NAME_BYTES], uint32_t node, int underscores) {
    snprintf(name, NAME_BYTES, "n%.*s%u", underscores, "________________", node);
}

static int underscores_needed(const char *const *names, uint32_t count) {
    size_t needed = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (names[i][0] != 'n')
            continue;
        const size_t own = strspn(names[i] + 1, "_");
        const char *rest = names[i] + 1 + own;
        if (*rest && !rest[strspn(rest, "0123456789")])
            needed = SK_MAX(needed, own + 1);
    }
    return (int)needed;
}

static void print_node(const sk_cgp_rules *rules, const uint32_t *genes, const uint32_t *node,
                       const char *const *names, int underscores, sk_text *out) {
    const uint32_t terminals = sk_cgp_terminals(rules), arity = sk_function_arity(node[0]);
    char node_names[2][NAME_BYTES];
    const char *operands[2] = {node_names[0], node_names[1]};
    sk_term terms[3];
    for (uint32_t i = 0; i < arity; i++) {
        const uint32_t source = node[1 + i];
        terms[i] = (sk_term){SK_TERM_NAME, i, 0};
        if (source >= terminals)
            name_node(node_names[i], source - terminals, underscores);
        else if (source < rules->inputs)
            operands[i] = names[source];
        else
            terms[i] = terminal(rules, genes, source);
    }
    terms[arity] = (sk_term){SK_TERM_FUNCTION, node[0], 0};
    sk_write_formula(out, terms, arity + 1, operands);
}

void sk_cgp_print(const sk_cgp_rules *rules, const uint32_t *genes, const char *const *names,
                  sk_text *steps, sk_text *value) {
    const uint32_t output = genes[sk_cgp_output_gene(rules)];
    expansion formula = {.rules = rules, .genes = genes};
    if (!rules->iterations && expand(&formula, output)) {
        sk_write_formula(value, formula.terms, formula.count, names);
        return;
    }
    uint16_t active[SK_CGP_MAX_NODES], queue[SK_CGP_MAX_NODES];
    sk_cgp_find_active(rules, genes, active, queue);
    const int underscores = underscores_needed(names, rules->inputs);
    char name[NAME_BYTES];
    if (rules->iterations)
        sk_text_add(steps, "repeat %u time%s, from zeros, all lines at once:\n", rules->iterations,
                    sk_plural(rules->iterations));
    for (uint32_t node = 0; node < rules->nodes; node++)
        if (active[node]) {
            name_node(name, node, underscores);
            sk_text_add(steps, "%s%s = ", rules->iterations ? "  " : "", name);
            print_node(rules, genes, sk_cgp_node(genes, node), names, underscores, steps);
            sk_text_add(steps, "\n");
        }
    name_node(name, output - sk_cgp_terminals(rules), underscores);
    sk_text_add(value, "%s", name);
}
