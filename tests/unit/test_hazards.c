/* Finding what a formula does between and around its rows. */
#include "data/formula.h"
#include "model/hazards.h"
#include "tests/unit/support.h"

enum { ROWS = 41 };

/* Rows 0.05 apart from 1 to 3, whose target is 2 x. */
typedef struct {
    double x[ROWS], wanted[ROWS];
    const double *inputs[1];
    sk_sample sample;
} line;

static const sk_formula_domain domain = {&(sk_extent){0.8, 3.2}, {2, 6}, false};

static const sk_sample *fill(line *self) {
    for (size_t row = 0; row < ROWS; row++)
        self->wanted[row] = 2 * (self->x[row] = 1 + 0.05 * (double)row);
    self->inputs[0] = self->x;
    self->sample = (sk_sample){self->inputs, 1, self->wanted, .rows = ROWS};
    return &self->sample;
}

static sk_hazards hazards_of(const char *text) {
    static const char *const names[] = {"x"};
    sk_arena arena = {0};
    sk_expression formula;
    sk_hazards found;
    line rows;
    MUST(sk_expression_parse(&formula, &arena, text, &(sk_vocabulary){names, .name_count = 1},
                             &err));
    MUST(sk_find_hazards(fill(&rows), formula, &domain, &found, &err));
    sk_arena_free(&arena);
    return found;
}

static void poles_and_gaps_are_found_however_narrow(void **state) {
    (void)state;
    static const char *const singular[] = {"x + 1e-9 / (x - 2.0123)", "1 / square(x - 2.0123)",
                                           "log(abs(x - 2.0123))",    "(x - 2.0123)^-2",
                                           "sqrt(x - 0.9)",           "tan(x)"},
                             *const regular[] = {"1 / (x - 3.3)", "1 / (x * x - 2 * x + 1.5)",
                                                 "(x - 2)^3", "tan(x / 3)"};
    for (size_t i = 0; i < SK_LENGTH(singular); i++)
        assert_true(hazards_of(singular[i]).is_singular);
    for (size_t i = 0; i < SK_LENGTH(regular); i++)
        assert_false(hazards_of(regular[i]).is_singular);
}

static void a_wave_is_aliased_if_the_rows_are_too_far_apart_for_it(void **state) {
    (void)state;
    assert_int_equal(hazards_of("sin(20 * x)").aliased, 0);
    assert_int_equal(hazards_of("sin(126 * x) + cos(40 * x) + cos(x)").aliased, 2);
}

static void a_term_that_runs_away_beyond_the_rows_overshoots(void **state) {
    (void)state;
    assert_true(hazards_of("2 * x").overshoot < 0.01);
    assert_true(hazards_of("2 * x + exp(40 * (x - 3.05))").overshoot > 100);
}

static void smooth_errors_are_told_from_noise(void **state) {
    (void)state;
    line rows;
    const sk_sample *sample = fill(&rows);
    double curved[ROWS], noisy[ROWS];
    sk_random random = sk_random_at(1, 0, 0, 0, SK_DRAW_SAMPLE);
    for (size_t row = 0; row < ROWS; row++) {
        curved[row] = rows.wanted[row] + 1e-6 * ((rows.x[row] - 2) * (rows.x[row] - 2) - 0.3);
        noisy[row] = rows.wanted[row] + (double)sk_random_unit(&random) - 0.5;
    }
    assert_true(sk_errors_are_smooth(sample, curved, &domain));
    assert_false(sk_errors_are_smooth(sample, noisy, &domain));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poles_and_gaps_are_found_however_narrow),
        cmocka_unit_test(a_wave_is_aliased_if_the_rows_are_too_far_apart_for_it),
        cmocka_unit_test(a_term_that_runs_away_beyond_the_rows_overshoots),
        cmocka_unit_test(smooth_errors_are_told_from_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
