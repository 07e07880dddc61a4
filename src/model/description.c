#include "model/description.h"

#include "base/constants.h"
#include "base/prices.h"
#include "model/cholesky.h"

double sk_mean_node_nats(uint32_t inputs) { return 1.3 + (double)sk_input_price(inputs) / 3; }

double sk_structure_nats(sk_expression formula, uint32_t inputs, double explained) {
    sk_pricing pricing = {0};
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++)
        if (term->kind == SK_TERM_FUNCTION)
            sk_price_call(&pricing, term->index);
        else
            sk_price_leaf(&pricing, term->kind == SK_TERM_NAME);
    return (double)sk_price_total(&pricing, inputs, (float)SK_MIN(explained, 1e30));
}

double sk_cost_nats(const sk_function_limits *limits, sk_expression formula, uint32_t inputs) {
    return (sk_formula_size(limits, formula) - formula.count) * sk_mean_node_nats(inputs);
}

bool sk_is_exponent(sk_expression formula, uint32_t at) {
    const sk_term *next = formula.terms + at + 1;
    return at + 1 < formula.count && next->kind == SK_TERM_FUNCTION && next->index == SK_POW;
}

bool sk_is_exact_number(double value) {
    sk_simple_constant simple;
    if (fabs(value) <= 4 && 2 * value == floor(2 * value))
        return true;
    return sk_with_digits(value, 9) != value && sk_simple_constant_is(value, &simple);
}

/* The call that the leaf at `at` is an operand of; or NULL. */
static const sk_term *call_on(sk_expression formula, uint32_t at) {
    for (uint32_t above = 0; ++at < formula.count;) {
        const uint32_t arity = sk_term_arity(&formula.terms[at]);
        if (arity > above)
            return &formula.terms[at];
        above += 1 - arity;
    }
    return NULL;
}

bool sk_act_alike(sk_expression formula, uint32_t first, uint32_t second) {
    const sk_term *a = call_on(formula, first), *b = call_on(formula, second);
    if (!a || !b || a->index > SK_MUL || b->index > SK_MUL ||
        (a->index == SK_MUL) != (b->index == SK_MUL))
        return false;
    a = sk_operand_of(a, a - 1 != formula.terms + first);
    b = sk_operand_of(b, b - 1 != formula.terms + second);
    for (const sk_term *start = sk_operand_start(a);; a--, b--) {
        if (a->kind != b->kind || a->index != b->index || a->number != b->number)
            return false;
        if (a == start)
            return true;
    }
}

uint32_t sk_first_use(sk_expression formula, uint32_t at) {
    const sk_term *terms = formula.terms;
    for (uint32_t first = 0; terms[at].kind == SK_TERM_NUMBER && first < at; first++)
        if (terms[first].kind == SK_TERM_NUMBER &&
            fabs(terms[first].number) == fabs(terms[at].number) &&
            sk_act_alike(formula, first, at) && !sk_is_exact_number(terms[at].number))
            return first;
    return at;
}

sk_status sk_precision_nats(const sk_sample *sample, sk_expression formula, sk_price price,
                            double *nats, double *leverages, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    size_t n = 0;
    double *units = SK_TRY_NEW(&scratch, double, formula.count, err);
    bool *named = SK_TRY_NEW(&scratch, bool, formula.count, err);
    for (uint32_t at = 0; at < formula.count; at++)
        if (formula.terms[at].kind == SK_TERM_NUMBER) {
            named[n] = sk_first_use(formula, at) < at;
            units[n++] = formula.terms[at].number;
        }
    double *normal = SK_TRY_NEW(&scratch, double, (n + 1) * n, err),
           *factor = SK_TRY_NEW(&scratch, double, n *n, err),
           *jacobian = SK_TRY_NEW(&scratch, double, n * sample->rows, err);
    SK_TRY(sk_sample_curvature(sample, formula, (uint32_t)n, normal, jacobian, err));
    const double root =
        sqrt(SK_MAX(sk_nat_worth(price, sk_sample_fitness(sample, formula)), 1e-307));
    *nats = 0;
    for (size_t i = 0; i < n; i++) {
        sk_simple_constant simple = {.nats = 1};
        const double value = units[i];
        units[i] /= root;
        for (size_t j = 0; j <= i; j++)
            normal[i * n + j] = normal[i * n + j] * units[i] * units[j] + (i == j);
        named[i] |= sk_is_exact_number(value) && sk_simple_constant_is(value, &simple) &&
                    !(sk_precise_apply(SK_LOG, normal[i * n + i], 0) / 2 < simple.nats);
        *nats += named[i] ? simple.nats : 0;
    }
    sk_cholesky(normal, n, 0, named, factor);
    for (size_t i = 0; i < n; i++) {
        /* Where rounding has spoilt the factor, a number is taken to have all the digits of one. */
        const double inverse = factor[i * n + i];
        *nats += named[i] ? 0 : inverse > 0 ? SK_MAX(-sk_precise_apply(SK_LOG, inverse, 0), 0) : 16;
    }
    for (size_t row = 0; row < sample->rows; row++) {
        double *slopes = jacobian + row * n, sum = 0;
        for (size_t i = 0; i < n; i++)
            slopes[i] *= units[i];
        sk_cholesky_forward(factor, n, slopes);
        for (size_t i = 0; i < n; i++)
            sum += slopes[i] * slopes[i];
        leverages[row] = sum < 1 ? sum : 1;
    }
    return SK_OK;
}
