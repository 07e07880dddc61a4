/* Simplifying and polishing formulas. */
#include "base/precise.h"
#include "data/formula.h"
#include "model/model.h"
#include "model/polish.h"
#include "model/simplify.h"
#include "tests/unit/support.h"

enum { ROWS = 200, MOST_TERMS = 64 };

static const char *const names[] = {"x", "y", "z"};
static const sk_function_set all = ~(sk_function_set)0;

static sk_expression parse(sk_arena *arena, const char *text) {
    sk_expression formula;
    MUST(
        sk_expression_parse(&formula, arena, text, &(sk_vocabulary){names, .name_count = 3}, &err));
    return formula;
}

static const char *text_of(sk_arena *arena, sk_expression formula) {
    sk_text text = {0};
    sk_write_expression(&text, &formula, names, NULL, &sk_plain_notation);
    return sk_text_keep(&text, arena);
}

static void known_formulas_get_shorter(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"x + y - x", "y"},
        {"2 * (x * 3) + x", "7 * x"},
        {"x * y / x", "y"},
        {"(x + y) / (y + x)", "1"},
        {"(x * 1 + 0) * y", "x * y"},
        {"x + 0 * sin(y)", "x"},
        {"2 * x + 2 * y - 2 * z", "2 * (x + y - z)"},
        {"x * x * y * y / (z * z)", "square(x * y / z)"},
        {"(2 * x + 4) * (3 * y)", "6 * y * (x + 2)"},
        {"x + -3 * y + -1", "x - 3 * y - 1"},
        {"-(x - y) * z", "z * (y - x)"},
        {"1 / (1 / x)", "x"},
        {"exp(log(x)) + log(exp(y))", "x + y"},
        {"square(sqrt(x + y))", "x + y"},
        {"3 * sqrt(4 * x)", "6 * sqrt(x)"},
        {"cos(0 - x) - sin(0 - y)", "sin(y) + cos(x)"},
        {"y + cos(x - 3.141592653589793)", "y - cos(x)"},
        {"sin(x + 14.566370614359172)", "sin(x + 2)"},
        {"x^2 + y^0.5", "square(x) + sqrt(y)"},
        {"pdiv(x, 0) + pdiv(y, 2)", "0.5 * y"},
        {"pdiv(x, x)", "pdiv(x, x)"},
        {"x * x * x / (y * y * y)", "pow(x / y, 3)"},
        {"2 * x * sqrt(x)", "2 * pow(x, 1.5)"},
        {"3 * (4 * x)^1.5 / x^0.25", "24 * pow(x, 1.25)"},
        {"sqrt(square(x))", "sqrt(square(x))"},
        {"exp(1.5 * log(x) + y)", "pow(x, 1.5) * exp(y)"},
        {"log(x) + log(y) - 2 * log(z)", "log(x * y / square(z))"},
        {"max(x + 1, 1 + x)", "x + 1"}};
    sk_arena arena = {0};
    for (size_t i = 0; i < SK_LENGTH(pairs); i++) {
        sk_expression formula = parse(&arena, pairs[i][0]);
        sk_simplify(&formula, all);
        assert_string_equal(text_of(&arena, formula), pairs[i][1]);
    }
    sk_expression formula = parse(&arena, "x * x * 1");
    sk_simplify(&formula, 0);
    assert_string_equal(text_of(&arena, formula), "x * x");
    formula = parse(&arena, "sqrt(square(x) * y) + abs(x) + abs(z)");
    sk_simplify_given(&formula, all, (const bool[]){true, false, false});
    assert_string_equal(text_of(&arena, formula), "x + x * sqrt(y) + abs(z)");
    sk_arena_free(&arena);
}

/* Few names and numbers, so that much cancels. */
static void draw(sk_expression *formula, sk_random *random, uint32_t depth) {
    static const double numbers[] = {0, 1, -1, 2, 0.5, -3};
    const uint32_t function =
        sk_random_below(random, sk_random_chance(random, 0.7f) ? 4 : SK_FUNCTION_COUNT);
    const uint32_t leaf = sk_random_below(random, 12);
    sk_term term = {SK_TERM_FUNCTION, function, 0};
    if (depth == 0 || sk_random_chance(random, 0.1f))
        term = leaf < 6 ? (sk_term){SK_TERM_NUMBER, 0, numbers[leaf]}
                        : (sk_term){SK_TERM_NAME, leaf % 2, 0};
    for (uint32_t i = 0; term.kind == SK_TERM_FUNCTION && i < sk_function_arity(function); i++)
        draw(formula, random, depth - 1);
    formula->terms[formula->count++] = term;
}

/* Each step is made to err by `noise`. NaN if any step is not finite. */
static double value_at(sk_expression formula, const double *inputs, double noise) {
    double stack[MOST_TERMS] = {0}, *top = stack;
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        if (term->kind != SK_TERM_FUNCTION) {
            *top++ = term->kind == SK_TERM_NAME ? inputs[term->index] : term->number;
            continue;
        }
        const double last = top[-1];
        top -= sk_function_arity(term->index) - 1;
        top[-1] = sk_precise_apply(term->index, top[-1], last) * (1 + noise) + noise;
        if (!isfinite(top[-1]))
            return (double)NAN;
    }
    return stack[0];
}

static void simplifying_keeps_the_value_and_never_lengthens(void **state) {
    (void)state;
    uint32_t before = 0, after = 0, compared = 0;
    for (uint32_t seed = 0; seed < 20000; seed++) {
        sk_random random = sk_random_at(seed, 0, 0, 0, SK_DRAW_CREATE);
        sk_term terms[2][MOST_TERMS];
        sk_expression given = {terms[0], 0};
        draw(&given, &random, 2 + seed % 4);
        sk_expression simple = {memcpy(terms[1], terms[0], given.count * sizeof(sk_term)),
                                given.count};
        sk_simplify_given(&simple, seed % 3 ? all : 0, (const bool[]){seed % 2, seed % 5 > 0});
        assert_true(simple.count <= given.count);
        before += given.count;
        after += simple.count;
        const double inputs[] = {seed % 2 ? 0.731 : -1.37, 2.19},
                     wanted = value_at(given, inputs, 0);
        /* Where rounding alone would change the value, any rewriting may. */
        if (!(fabs(value_at(given, inputs, 1e-12) - wanted) < 1e-7 * (1 + fabs(wanted))))
            continue;
        compared++;
        if (!(fabs(value_at(simple, inputs, 0) - wanted) < 1e-6 * (1 + fabs(wanted)))) {
            sk_arena arena = {0};
            fail_msg("%s became %s", text_of(&arena, given), text_of(&arena, simple));
        }
    }
    assert_true(compared > 10000 && after < 0.85 * before);
}

static const char *polished(sk_arena *arena, const char *start, const char *truth, double noise) {
    double columns[5][ROWS];
    const double *const inputs[] = {columns[0], columns[1], columns[2]};
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_SAMPLE);
    for (size_t i = 0; i < (size_t)3 * ROWS; i++)
        columns[i / ROWS][i % ROWS] = 1 + 2 * (double)sk_random_unit(&random);
    MUST(sk_listing_evaluate(&(sk_listing){.value = parse(arena, truth)}, NULL, inputs, 3, ROWS,
                             columns[3], &err));
    for (uint32_t row = 0; row < ROWS; row++) {
        columns[3][row] += row % 2 ? noise : -noise;
        columns[4][row] = 1;
    }
    const sk_sample sample = {inputs,
                              3,
                              columns[3],
                              columns[4],
                              ROWS,
                              1.0 / ROWS,
                              &(sk_float64_loss){.kind = SK_LOSS_SQUARED},
                              .functions = NULL};
    sk_expression formula = parse(arena, start);
    MUST(sk_polish(&formula, &sample, (sk_price){2.0 / ROWS, .floor = 1e-11}, true, all, &err));
    return text_of(arena, formula);
}

static void polishing_finds_simple_constants_where_the_fit_allows(void **state) {
    (void)state;
    sk_arena arena = {0};
    assert_string_equal(polished(&arena, "0.98 * (2.6 * cos(1.01 * x) + square(y + 0.01)) - 0.4",
                                 "2.5382 * cos(x) + y^2 - 0.5", 0),
                        "square(y) + 2.5382 * cos(x) - 0.5");
    assert_string_equal(
        polished(&arena, "1.1 * x / (y + 0.3) + 0.01 * z + 0.1", "x / (y + 1 / 3)", 0),
        "x / (y + 0.3333333333333333)");
    assert_string_equal(polished(&arena, "2.1 * x + 0.4 * y * z", "2 * x + 0.5 * y * z", 0.1),
                        "2 * x + 0.5 * y * z");
    assert_string_equal(polished(&arena, "2 * x", "2.01 * x", 1e-4), "2.01 * x");
    assert_string_equal(polished(&arena, "1e-8 * x * (3e8 * y - sin(z))", "3 * x * y", 0),
                        "3 * x * y");
    assert_string_equal(polished(&arena, "3.1 * x^0.76", "pi * x^0.75", 1e-7),
                        "3.141592653589793 * pow(x, 0.75)");
    sk_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_formulas_get_shorter),
        cmocka_unit_test(simplifying_keeps_the_value_and_never_lengthens),
        cmocka_unit_test(polishing_finds_simple_constants_where_the_fit_allows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
