/* The choice among models, on fronts whose figures are made up. */
#include "problems/reports/choice.h"
#include "support.h"

static uint32_t choice_among(const sk_solution *front, uint32_t count, double rows) {
    const sk_price price = {2 / rows, .floor = 1e-12, .rows = rows, .null = 1};
    const sk_solution *models[8];
    bool is_artefact;
    for (uint32_t i = 0; i < count; i++)
        models[i] = &front[i];
    return sk_choose_balanced(models, count, price, -HUGE_VAL, &is_artefact);
}

static void a_model_near_the_average_beats_one_that_is_barely_shorter(void **state) {
    (void)state;
    const double apart[] = {0.9, -0.3}, usual[] = {0.67, 0.67};
    sk_solution front[4];
    for (uint32_t i = 0; i < 4; i++)
        front[i] = (sk_solution){.size = 5 + i,
                                 .fitness = 0.45,
                                 .structure = 5 + 0.2 * i,
                                 .residuals = i == 0 ? apart : usual};
    assert_int_equal(choice_among(front, 4, 50), 0);
    for (uint32_t i = 0; i < 4; i++)
        front[i].residual_count = 2;
    assert_int_equal(choice_among(front, 4, 50), 1);
}

static void a_step_is_believed_and_a_gradual_fall_is_not(void **state) {
    (void)state;
    sk_solution front[] = {{.size = 9, .fitness = 9e-4, .structure = 8, .is_smooth = true},
                           {.size = 15, .fitness = 8e-4, .structure = 14},
                           {.size = 19, .fitness = 3e-4, .structure = 18}};
    assert_int_equal(choice_among(front, 3, 400), 2);
    front[1].fitness = 4e-4;
    assert_int_equal(choice_among(front, 3, 400), 0);
}

static void raised_prices_do_not_give_a_few_rows_to_a_constant(void **state) {
    (void)state;
    const sk_solution front[] = {{.size = 1, .fitness = 1, .structure = 1},
                                 {.size = 9, .fitness = 2e-4, .structure = 16}};
    assert_int_equal(choice_among(front, 2, 8), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_near_the_average_beats_one_that_is_barely_shorter),
        cmocka_unit_test(a_step_is_believed_and_a_gradual_fall_is_not),
        cmocka_unit_test(raised_prices_do_not_give_a_few_rows_to_a_constant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
