#include "model/constraints.h"

#include "base/dimensions.h"
#include "base/precise.h"

uint32_t sk_formula_size(const sk_function_limits *limits, sk_expression formula) {
    uint32_t size = formula.count;
    for (const sk_term *term = formula.terms; limits && term < formula.terms + formula.count;
         term++)
        size += term->kind == SK_TERM_FUNCTION ? limits->extra_nodes[term->index] : 0;
    return size;
}

const sk_nesting_limit *sk_broken_nesting(const sk_function_limits *limits, sk_expression formula) {
    uint32_t depths[SK_MOST_CONSTRAINED_TERMS] = {0};
    for (uint32_t i = 0; limits && i < limits->limit_count; i++) {
        sk_nesting nesting = {depths, 0, formula.count > SK_MOST_CONSTRAINED_TERMS};
        for (uint32_t at = 0; at < formula.count && !nesting.is_broken; at++)
            if (formula.terms[at].kind == SK_TERM_FUNCTION)
                sk_nesting_call(&nesting, limits->limits[i], formula.terms[at].index);
            else
                sk_nesting_leaf(&nesting);
        if (nesting.is_broken)
            return &limits->limits[i];
    }
    return NULL;
}

sk_function_set sk_unlimited_functions(const sk_function_limits *limits) {
    sk_function_set limited = 0;
    for (uint32_t function = 0; limits && function < SK_FUNCTION_NUMBERS; function++)
        limited |= (sk_function_set)(limits->extra_nodes[function] > 0) << function;
    for (uint32_t i = 0; limits && i < limits->limit_count; i++)
        limited |= (sk_function_set)1 << limits->limits[i].outer | (sk_function_set)1
                                                                       << limits->limits[i].inner;
    return ~limited;
}

/* Roots of primes have no rational relation, and for small exponents no near one. */
float sk_unit_dimension(const sk_unit *unit) {
    static const double primes[SK_UNIT_BASES] = {2,  3,  5,  7,  11, 13, 17, 19,
                                                 23, 29, 31, 37, 41, 43, 47};
    double sum = 0;
    for (int base = 0; base < SK_UNIT_BASES; base++)
        sum += unit->exponents[base] * sqrt(primes[base]);
    return (float)sum;
}

/* The coordinates that an analysis can follow are the bases, and then these. */
enum { SCALE = SK_UNIT_BASES, WEIGHTED_SUM };

static float coordinate_of(const sk_unit *unit, int coordinate) {
    return coordinate == WEIGHTED_SUM ? sk_unit_dimension(unit)
           : coordinate == SCALE      ? (float)(sk_precise_apply(SK_LOG, unit->scale, 0) / 4)
                                      : (float)unit->exponents[coordinate];
}

static void analyse_term(const sk_term *term, float dimension, sk_dimension_node *nodes,
                         uint32_t at) {
    if (term->kind == SK_TERM_FUNCTION)
        sk_dimension_call(nodes, at, term->index);
    else if (term->kind == SK_TERM_NAME)
        sk_dimension_input(nodes, at, dimension);
    else /* one that is too small for float32 is still not 0 */
        sk_dimension_number(nodes, at,
                            term->number != 0 && fabs(term->number) < 1e-30 ? 1e-30f
                                                                            : (float)term->number);
}

/* Both passes, for one coordinate. Gives what sk_dimensions_assign() does. */
static uint32_t analyse(const sk_column_units *units, sk_expression formula, int coordinate,
                        sk_dimension_node *nodes) {
    for (uint32_t at = 0; at < formula.count; at++) {
        const sk_term *term = &formula.terms[at];
        analyse_term(
            term,
            term->kind == SK_TERM_NAME ? coordinate_of(units->inputs[term->index], coordinate) : 0,
            nodes, at);
    }
    return sk_dimensions_assign(nodes, formula.count, coordinate_of(units->target, coordinate));
}

static bool can_analyse(sk_expression formula) {
    return formula.count > 0 && formula.count <= SK_MOST_CONSTRAINED_TERMS;
}

static bool calls(sk_expression formula, uint32_t at, uint32_t function) {
    return at < formula.count && formula.terms[at].kind == SK_TERM_FUNCTION &&
           formula.terms[at].index == function;
}

static bool is_logarithm(sk_expression formula, uint32_t at) {
    return calls(formula, at, SK_LOG) || calls(formula, at, SK_LOG2);
}

bool sk_is_reference_factor(sk_expression formula, uint32_t at) {
    const sk_term *terms = formula.terms;
    if (terms[at].kind != SK_TERM_NUMBER || terms[at].number != 1)
        return false;
    for (uint32_t end = at + 2; end < formula.count; end++)
        if (calls(formula, end, SK_MUL) && sk_operand_of(terms + end, 0) == terms + at)
            return is_logarithm(formula, end + 1);
    return false;
}

double sk_unit_nats(const sk_column_units *units, sk_expression formula) {
    sk_dimension_node nodes[SK_MOST_CONSTRAINED_TERMS];
    uint32_t count =
        units && can_analyse(formula) ? analyse(units, formula, WEIGHTED_SUM, nodes) : 0;
    for (uint32_t at = 0; at < formula.count && count > 1; at++)
        count -= sk_is_reference_factor(formula, at)
                     ? sk_has_dimension(nodes[at].dimension)
                     : sk_has_dimension(nodes[at].gap) && is_logarithm(formula, at + 1);
    return (double)SK_UNIT_PRICE * count;
}

double sk_odd_power_nats(const sk_column_units *units, sk_expression formula) {
    sk_dimension_node nodes[SK_MOST_CONSTRAINED_TERMS];
    double nats = 0;
    if (!units || !can_analyse(formula))
        return 0;
    analyse(units, formula, WEIGHTED_SUM, nodes);
    for (const sk_dimension_node *node = nodes; node < nodes + formula.count; node++) {
        const double twelfths = 12 * (double)node->value;
        if (node->rule == SK_OF_POWER && sk_has_dimension(node->dimension))
            nats += fabs(twelfths - floor(twelfths + 0.5)) > 1e-5;
    }
    return nats;
}

bool sk_is_dimensioned(const sk_column_units *units, sk_expression formula, uint32_t at) {
    sk_dimension_node nodes[SK_MOST_CONSTRAINED_TERMS];
    return units && can_analyse(formula) && analyse(units, formula, WEIGHTED_SUM, nodes) > 0 &&
           sk_has_dimension(nodes[at].dimension);
}

/* The last term of the first part that lacks a number to take its unit; or the count of terms. */
static uint32_t first_gap(const sk_column_units *units, sk_expression formula) {
    sk_dimension_node nodes[SK_MOST_CONSTRAINED_TERMS];
    uint32_t first = formula.count;
    for (int coordinate = 0; coordinate <= SCALE; coordinate++) {
        analyse(units, formula, coordinate, nodes);
        for (uint32_t at = 0; at < first; at++)
            first = sk_has_dimension(nodes[at].gap) ? at : first;
    }
    return first;
}

bool sk_keeps_units(const sk_column_units *units, sk_expression formula) {
    return !units || (can_analyse(formula) && first_gap(units, formula) == formula.count);
}

sk_status sk_insert_unit_factors(const sk_column_units *units, sk_expression *formula,
                                 double factor, sk_arena *arena, sk_error *err) {
    const uint32_t room = 3 * formula->count;
    sk_term *terms = SK_TRY_NEW(arena, sk_term, room, err);
    formula->terms = memcpy(terms, formula->terms, formula->count * sizeof *terms);
    while (units && can_analyse(*formula) && formula->count + 2 <= room) {
        const uint32_t last = first_gap(units, *formula);
        if (last == formula->count)
            break;
        const uint32_t start = (uint32_t)(sk_operand_start(terms + last) - terms);
        const double value = is_logarithm(*formula, last + 1) ? 1 : factor;
        memmove(terms + last + 3, terms + last + 1, (formula->count - last - 1) * sizeof *terms);
        memmove(terms + start + 1, terms + start, (last + 1 - start) * sizeof *terms);
        terms[start] = (sk_term){SK_TERM_NUMBER, 0, value};
        terms[last + 2] = (sk_term){SK_TERM_FUNCTION, SK_MUL, 0};
        formula->count += 2;
    }
    return SK_OK;
}

/* Multiplies each number's unit by the power of one column's that it has. The target is the column
 * UINT32_MAX. */
static void add_column(const sk_unit *unit, uint32_t column, sk_expression formula,
                       sk_dimension_node *nodes, sk_unit *found) {
    for (uint32_t at = 0; at < formula.count; at++) {
        const sk_term *term = &formula.terms[at];
        const bool is_column = term->kind == SK_TERM_NAME && term->index == column;
        analyse_term(term, is_column ? 1.0f : 0.0f, nodes, at);
    }
    sk_dimensions_assign(nodes, formula.count, column == UINT32_MAX ? 1.0f : 0.0f);
    for (uint32_t at = 0; at < formula.count; at++)
        if (formula.terms[at].kind == SK_TERM_NUMBER && nodes[at].dimension != 0)
            sk_unit_multiply(&found[at], unit, (double)nodes[at].dimension);
}

static bool is_first_use(sk_expression formula, uint32_t at) {
    bool is_first = formula.terms[at].kind == SK_TERM_NAME;
    for (const sk_term *term = formula.terms; term < formula.terms + at; term++)
        is_first &= term->kind != SK_TERM_NAME || term->index != formula.terms[at].index;
    return is_first;
}

sk_status sk_name_units(const sk_column_units *units, sk_expression formula, const char **texts,
                        sk_arena *arena, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    if (!units)
        return SK_OK;
    sk_dimension_node *nodes = SK_TRY_NEW(&scratch, sk_dimension_node, formula.count, err);
    sk_unit *found = SK_TRY_NEW(&scratch, sk_unit, formula.count, err);
    for (uint32_t at = 0; at < formula.count; at++)
        found[at] = SK_PURE_NUMBER;
    add_column(units->target, UINT32_MAX, formula, nodes, found);
    for (uint32_t at = 0; at < formula.count; at++)
        if (is_first_use(formula, at))
            add_column(units->inputs[formula.terms[at].index], formula.terms[at].index, formula,
                       nodes, found);
    for (uint32_t at = 0; at < formula.count; at++) {
        sk_text text = {0};
        if (formula.terms[at].kind != SK_TERM_NUMBER)
            continue;
        sk_unit_write(&text, sk_unit_is_one(&found[at]) ? &SK_PURE_NUMBER : &found[at], units->own);
        texts[at] = SK_TRY_ALLOC(sk_text_keep(&text, arena), err);
    }
    return SK_OK;
}
