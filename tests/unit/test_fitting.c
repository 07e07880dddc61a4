/* Linear scaling, fitted constants, losses and handicaps, on every engine. */
#include "cpu/engine.h"
#include "data/formula.h"
#include "genomes/tree/nodes.h"
#include "tests/unit/support.h"

#include <stdio.h>

static const char *const names[] = {"x", "y"};

static sk_expression parse(bench *on, const char *text, const sk_definitions *functions) {
    sk_expression formula;
    MUST(sk_expression_parse(&formula, &on->arena, text,
                             &(sk_vocabulary){names, 2, .functions = functions}, &err));
    return formula;
}

/* x is in [1, 3] and y in [-1, 1]. */
static sk_cases cases_of(bench *on, const char *truth, uint32_t rows) {
    static const sk_range ranges[] = {{1, 3}, {-1, 1}};
    sk_expression formula;
    MUST(sk_expression_parse(&formula, &on->arena, truth, &(sk_vocabulary){names, .name_count = 2},
                             &err));
    double *stack = SK_NEW(&on->arena, double, formula.count);
    sk_cases cases = make_cases(on, 2, rows);
    sk_random random = sk_random_at(rows, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t row = 0; row < rows; row++) {
        const float x = column_of(&cases, 0)[row] = 1 + 2 * sk_random_unit(&random);
        const float y = column_of(&cases, 1)[row] = 2 * sk_random_unit(&random) - 1;
        column_of(&cases, 2)[row] =
            (float)sk_formula_value(formula, (double[]){(double)x, (double)y}, stack);
        column_of(&cases, 3)[row] = (float)(row % 3);
    }
    cases.ranges = ranges;
    return cases;
}

typedef struct {
    double fitness;
    uint32_t size;
} parent;

/* A first generation, improved and scored. Its first tree is `start`, if there is one. With a
 * mother, it is one tree, and is improved as her child. */
static sk_pool child_of(bench *on, const parent *mother, const char *yaml, const char *start,
                        const sk_cases *cases, uint32_t size) {
    sk_genome *genome = make_genome(on, yaml, 2);
    if (start) {
        uint32_t *words = SK_NEW(&on->arena, uint32_t, genome->words + 1);
        MUST(genome->type->plant(genome, parse(on, start, &genome->definitions), words, &err));
        genome->starts = words;
        genome->start_count = 1;
    }
    sk_interpreter *interpreter =
        open_interpreter(on, genome, cases, (sk_units){1.0 / cases->rows, .reach = 1}, size);
    const offspring made = {{SK_ENGINE_NEW(on->engine, sk_member, 1), 1, size, 1, .seed = 7},
                            sk_pool_new(on->engine, SK_ENGINE_MEMORY, size, sk_genome_row(genome))};
    sk_offspring work = sk_workspace_offspring(interpreter->workspace, &made.batch, &made.pool);
    genome->type->create(genome, on->engine, &work);
    if (mother) {
        work.parents = SK_ENGINE_NEW(on->engine, uint32_t, 2);
        work.before.fitness =
            (double *)sk_engine_share(on->engine, &mother->fitness, 1, sizeof(double));
        work.before.sizes =
            (uint32_t *)sk_engine_share(on->engine, &mother->size, 1, sizeof(uint32_t));
    }
    genome->type->improve(genome, on->engine, &work);
    score(interpreter, &made);
    return download_pool(on, &made);
}

static sk_pool improved(bench *on, const char *yaml, const char *start, const sk_cases *cases,
                        uint32_t size) {
    return child_of(on, NULL, yaml, start, cases, size);
}

enum { MOST_WANTED = 3 };

static void assert_constants(const sk_pool *pool, const double wanted[MOST_WANTED],
                             double tolerance, const char *what) {
    for (uint32_t at = 0, k = 0; at < pool->sizes[0] && k < MOST_WANTED; at++) {
        const double found = (double)sk_bits_float(pool->genes[0][at]);
        if (sk_tree_is_constant(pool->genes[0][at]) && !(fabs(found - wanted[k++]) <= tolerance))
            fail_msg("%s: a constant is %g, not %g", what, found, wanted[k - 1]);
    }
}

#define FITTED                                                                                     \
    "{linear_scaling: true, fit_constants: true, fit_steps: 30, functions: [add, {bump: a / (b + " \
    "a * a)}, {cube: a^3}]}"

static void a_constant_is_found_behind_every_function(void **state) {
    static const char *const shapes[][2] = {{"y / (x + %s)"},
                                            {"pdiv(y, x - %s)"},
                                            {"sqrt(x + %s)"},
                                            {"square(y - %s)"},
                                            {"abs(y - %s)"},
                                            {"min(y, %s)"},
                                            {"max(%s, y)"},
                                            {"exp(%s * y)"},
                                            {"log(x - %s)"},
                                            {"pow(x, %s)"},
                                            {"pow(%s, y)"},
                                            {"sin(%s * x)"},
                                            {"cos(%s * x)"},
                                            {"tanh(y + %s)"},
                                            {"asin(%s * y)"},
                                            {"acos(%s * y)"},
                                            {"atan(y + %s)"},
                                            {"tan(%s * y)"},
                                            {"erf(y + %s)"},
                                            {"sinh(y + %s)"},
                                            {"cosh(y + y + %s)"},
                                            {"bump(y, %s)", "y / (%s + y * y)"},
                                            {"cube(y - %s)", "(y - %s)^3"}};
    bench self = open_bench(state);
    for (size_t i = 0; i < SK_LENGTH(shapes); i++) {
        char start[64], body[64], truth[96];
        snprintf(start, sizeof start, shapes[i][0], "0.5");
        snprintf(body, sizeof body, shapes[i][shapes[i][1] != NULL], "0.625");
        snprintf(truth, sizeof truth, "3 * (%s) - 2", body);
        const sk_cases cases = cases_of(&self, truth, i % 2 ? 300 : 5000);
        const sk_pool pool = improved(&self, FITTED, start, &cases, 1);
        assert_constants(&pool, (double[]){0.625, 3, -2}, 5e-3, start);
        assert_true(pool.fitness[0] < 1e-9);
    }
    close_bench(&self);
}

static void scaling_alone_is_the_weighted_least_squares_line(void **state) {
    bench self = open_bench(state);
    sk_cases cases = cases_of(&self, "exp(x) + y", 700);
    cases.weighted = true;
    double w = 0, u = 0, v = 0, uu = 0, uv = 0, vv = 0;
    for (uint32_t row = 0; row < cases.rows; row++) {
        const double weight = row % 3, body = (double)column_of(&cases, 0)[row] + 100,
                     wanted = (double)column_of(&cases, 2)[row];
        w += weight, u += weight * body, v += weight * wanted;
        uu += weight * body * body, uv += weight * body * wanted, vv += weight * wanted * wanted;
    }
    const double slope = (uv - u * v / w) / (uu - u * u / w), offset = (v - slope * u) / w;
    const sk_pool pool = improved(&self, "{linear_scaling: true}", "x + 100", &cases, 1);
    assert_constants(&pool, (double[]){100, slope, offset}, 5e-3, "the line");
    assert_true(fabs(pool.fitness[0] * cases.rows / (vv - slope * uv - offset * v) - 1) < 1e-4);
    close_bench(&self);
}

/* Neighbouring rows would all lie on one side of the bend. */
static void a_small_sample_spans_a_sorted_table(void **state) {
    bench self = open_bench(state);
    const sk_cases cases = cases_of(&self, "x", 20000);
    for (uint32_t row = 0; row < cases.rows; row++) {
        const float x = column_of(&cases, 0)[row] = 1 + (float)row / 10000;
        column_of(&cases, 2)[row] = 3 * fabsf(x - 2.25f) - 2;
    }
    const sk_pool pool =
        improved(&self, "{linear_scaling: true, fit_constants: true, fit_rows: 128}", "abs(x - 2)",
                 &cases, 1);
    assert_constants(&pool, (double[]){2.25, 3, -2}, 1e-3, "the bend");
    close_bench(&self);
}

/* The child's own best loss is the variance of y, which is a third. It has 7 nodes. */
static void only_a_child_that_can_be_of_no_use_is_discarded(void **state) {
    static const struct {
        parent mother;
        const char *child;
        uint32_t size;
    } births[] = {{{0.4, 7}, "pow(x, 1.5)", 7},
                  {{0.3, 7}, "pow(x, 1.5)", 7},
                  {{0.1, 7}, "pow(x, 1.5)", 5},
                  {{0.1, 8}, "pow(x, 1.5)", 7},
                  {{0.4, 8}, "pow(y, 1.5)", 5}};
    bench self = open_bench(state);
    const sk_cases cases = cases_of(&self, "x * x + y", 5000);
    for (size_t i = 0; i < SK_LENGTH(births); i++) {
        const sk_pool pool = child_of(&self, &births[i].mother, FITTED, births[i].child, &cases, 1);
        assert_int_equal(pool.sizes[0], births[i].size);
        assert_true(births[i].size == 5 ? pool.fitness[0] > 20 : pool.fitness[0] < 0.4);
        assert_int_equal(pool.genes[0][pool.sizes[0]], 0);
    }
    close_bench(&self);
}

/* Each term waits for all those after it, which leaves slots for only some of the constants. */
static void a_deep_tree_fits_the_constants_that_it_has_room_for(void **state) {
    bench self = open_bench(state);
    const sk_cases cases = cases_of(&self, "x + 3 * y", 600);
    char deep[256] = "y";
    for (int term = 0; term < 14; term++) {
        char inner[sizeof deep];
        memcpy(inner, deep, sizeof inner);
        snprintf(deep, sizeof deep, "0.5 * x + (%.200s)", inner);
    }
    assert_true(improved(&self, FITTED, deep, &cases, 1).fitness[0] < 1e-9);
    close_bench(&self);
}

static const sk_user_function *user_function_of(bench *on, const char *text) {
    sk_user_function *user_function = SK_NEW(&on->arena, sk_user_function, 1);
    MUST(sk_user_function_make(user_function, parse(on, text, NULL), &err));
    return user_function;
}

static void robust_losses_see_past_outliers(void **state) {
    bench self = open_bench(state);
    const sk_loss losses[] = {{SK_LOSS_ABSOLUTE, 0, NULL},
                              {SK_LOSS_HUBER, 0.01f, NULL},
                              {SK_LOSS_USER, 0, user_function_of(&self, "2 * abs(x - y)")}};
    const double outliers[] = {5, 0.01 * (5 - 0.005), 10};
    sk_cases cases = cases_of(&self, "2 * x + 1", 400);
    for (uint32_t row = 0; row < cases.rows; row += 10)
        column_of(&cases, 2)[row] += 5;
    for (size_t i = 0; i < SK_LENGTH(losses); i++) {
        cases.loss = losses[i];
        const sk_pool pool = improved(&self, FITTED, "x", &cases, 1);
        assert_constants(&pool, (double[MOST_WANTED]){2, 1}, 0.02, "the line");
        assert_true(fabs(pool.fitness[0] / (outliers[i] / 10) - 1) < 0.02);
    }
    close_bench(&self);
}

/* Where the wanted values are the true chances, the best log-odds are the true ones. */
static void the_logistic_loss_finds_the_log_odds(void **state) {
    bench self = open_bench(state);
    sk_cases cases = cases_of(&self, "1 / (1 + exp(1 - 3 * y))", 200);
    cases.loss.kind = SK_LOSS_LOGISTIC;
    const sk_pool pool = improved(&self, FITTED, "y", &cases, 1);
    assert_constants(&pool, (double[MOST_WANTED]){3, -1}, 0.05, "the log-odds");
    close_bench(&self);
}

static void trees_that_may_be_undefined_are_handicapped(void **state) {
    static const struct {
        const char *formula;
        float handicap;
    } trees[] = {{"y / x", 0},
                 {"x / y", 0.5f},
                 {"1 / (x - 3.5)", 0},
                 {"1 / (x + 2 * y)", 0.5f},
                 {"log(square(y) + 0.1)", 0},
                 {"log(square(y))", 0.5f},
                 {"sqrt(x + y)", 0},
                 {"sqrt(y)", 0.5f},
                 {"pow(y, 2)", 0},
                 {"pow(y, x)", 0.5f},
                 {"exp(40 * x)", 0.5f},
                 {"sin(3 * x)", 0},
                 {"sin(30 * x)", 0.125f},
                 {"over(x)", 0},
                 {"over(y)", 0.5f}};
    bench self = open_bench(state);
    const sk_cases cases = cases_of(&self, "x", 10);
    for (size_t i = 0; i < SK_LENGTH(trees); i++) {
        const sk_pool pool = improved(&self, "{risk_penalty: 0.5, functions: [add, {over: 1 / a}]}",
                                      trees[i].formula, &cases, 1);
        if (pool.handicap[0] != trees[i].handicap)
            fail_msg("%s has the wrong handicap", trees[i].formula);
    }
    close_bench(&self);
}

static void every_engine_fits_to_the_same_bits(void **state) {
    bench self = open_bench(state), plain = {0};
    MUST(sk_cpu_open(1, "portable", &plain.engine, &err));
    const uint32_t rows[] = {3000, 130, 700, 1, 70}, nodes[] = {12, 64, 512, 200, 40};
    for (uint32_t kind = SK_LOSS_SQUARED; kind <= SK_LOSS_USER; kind++) {
        char yaml[384];
        snprintf(yaml, sizeof yaml,
                 "{linear_scaling: %s, fit_constants: true, max_nodes: %u, initial_depth: [1, 10], "
                 "fit_rows: 1400, constant_share: 0.5, "
                 "functions: [add, sub, mul, div, pdiv, abs, min, max, pow, sin, tanh, asin, acos, "
                 "atan, tan, erf, sinh, cosh, {own: a * b - a}]}",
                 kind == SK_LOSS_LOGISTIC ? "false" : "true", nodes[kind]);
        sk_cases cases = cases_of(&self, "abs(y) / x", rows[kind]);
        cases.loss = (sk_loss){kind, 0.1f, user_function_of(&self, "log(1 + square(x - y))")};
        cases.weighted = kind % 2;
        enum { SIZE = 40 };
        const sk_pool found = improved(&self, yaml, NULL, &cases, SIZE),
                      wanted = improved(&plain, yaml, NULL, &cases, SIZE);
        assert_memory_equal(found.genes[0], wanted.genes[0],
                            (size_t)SIZE * found.row.words[SK_GENES] * sizeof *found.genes[0]);
        assert_memory_equal(found.fitness, wanted.fitness, SIZE * sizeof *found.fitness);
    }
    close_bench(&plain);
    close_bench(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_ENGINE(a_constant_is_found_behind_every_function),
        ON_EVERY_ENGINE(scaling_alone_is_the_weighted_least_squares_line),
        ON_EVERY_ENGINE(a_small_sample_spans_a_sorted_table),
        ON_EVERY_ENGINE(only_a_child_that_can_be_of_no_use_is_discarded),
        ON_EVERY_ENGINE(a_deep_tree_fits_the_constants_that_it_has_room_for),
        ON_EVERY_ENGINE(robust_losses_see_past_outliers),
        ON_EVERY_ENGINE(the_logistic_loss_finds_the_log_odds),
        ON_EVERY_ENGINE(trees_that_may_be_undefined_are_handicapped),
        ON_EVERY_ENGINE(every_engine_fits_to_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
