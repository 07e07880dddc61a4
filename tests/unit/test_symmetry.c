/* What the slopes of a tree say of its separability and symmetry, on trees where that is known. */
#include "data/formula.h"
#include "genomes/tree/symmetry.h"
#include "tests/unit/support.h"

enum { INPUTS = 6, ROWS = 64, NODES = 64, TRIES = 100 };

static const char *const names[INPUTS] = {"a", "b", "c", "d", "e", "f"};

/* The inputs of each argument, as the bits of one byte, in rising order of the bytes. */
static uint32_t inputs_of(const sk_arguments *arguments) {
    uint32_t all = 0;
    for (uint32_t set = 1; set < 1 << INPUTS; set++)
        for (uint32_t i = 0; i < arguments->count; i++) {
            uint32_t inputs = 0;
            for (uint32_t at = 0; at < arguments->sizes[i]; at++)
                if (sk_tree_is_input(arguments->nodes[i][at]))
                    inputs |= 1u << sk_tree_number(arguments->nodes[i][at]);
            all = inputs == set ? all << 8 | set : all;
        }
    return all;
}

/* In how many of the tries the formula's arguments are found, and `a` is a factor with `power`. */
static uint32_t successes(bench *on, const char *text, uint32_t arguments_wanted, float power) {
    sk_genome *genome = make_genome(on, "{max_nodes: 64}", INPUTS);
    sk_expression formula;
    uint32_t tree[NODES + 1], count = 0;
    MUST(sk_expression_parse(&formula, &on->arena, text,
                             &(sk_vocabulary){names, .name_count = INPUTS}, &err));
    MUST(genome->type->plant(genome, formula, tree, &err));
    sk_offspring rows = {.cases = make_cases(on, INPUTS, ROWS)};
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_SAMPLE);
    for (uint32_t i = 0; i < INPUTS * ROWS; i++)
        column_of(&rows.cases, i / ROWS)[i % ROWS] = 1 + 2 * sk_random_unit(&random);
    const sk_tree_rules rules = {.allowed = SK_ANY_FUNCTION, .max_nodes = NODES};
    const sk_surrogate surrogate = {tree + 1, tree[0], 0, 1, false};
    float stack[NODES];
    for (uint32_t turn = 0; turn < TRIES; turn++) {
        sk_grafting self = {&rules, &rows, &random, stack,
                            .rows = {turn % 20, 20 + turn % 21, 41 + turn % 23}};
        sk_variables list;
        sk_arguments arguments;
        sk_draft draft;
        assert_true(sk_list_variables(&self, &list, surrogate));
        sk_measure_slopes(&self, &list, surrogate);
        sk_find_sums(&list, 1.0f / 64);
        sk_find_products(&list, 1.0f / 32);
        bool has_factor = false;
        for (const sk_variable *each = list.items; each < list.items + list.count; each++)
            has_factor |=
                each->nodes[0] == SK_TREE_INPUT && each->power == power && each->exponent == 0;
        count += has_factor && sk_write_products(&self, &list, &draft, &arguments) &&
                 inputs_of(&arguments) == arguments_wanted;
    }
    return count;
}

enum { B = 2, C = 4, D = 8, E = 16, F = 32 };

static void factors_sums_and_products_are_told_from_slopes(void **state) {
    bench on = open_bench(state);
    assert_true(successes(&on, "a * b / square(c)", 0, 1) == TRIES);
    assert_true(successes(&on, "f * atan(b * c / d) / sqrt(a)", B | C | D, -0.5f) > 85);
    assert_true(successes(&on, "square(a) * b / (exp(b * square(c) / 9) + 1)", B | C, 2) > 85);
    assert_true(successes(&on, "a * cos((b - c) * d)", B | C | D, 1) > 85);
    assert_true(successes(&on, "a / (square(b - c) + exp(d / e))", (B | C) << 8 | D | E, 1) > 85);
    close_bench(&on);
}

static void inputs_that_are_not_alike_stay_apart(void **state) {
    bench on = open_bench(state);
    assert_true(successes(&on, "a * (exp(b) + 9 * sin(c) + 20)", B << 8 | C, 1) > 85);
    close_bench(&on);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ENGINE(factors_sums_and_products_are_told_from_slopes, "portable"),
        ON_ENGINE(inputs_that_are_not_alike_stay_apart, "portable")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
