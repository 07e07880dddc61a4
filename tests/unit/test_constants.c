/* Simple constants: which is found, what it costs, and how it is written. */
#include "base/constants.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static sk_simple_constant near(double value, double slack) {
    sk_simple_constant found;
    assert_true(sk_simple_constant_near(value, slack, &found));
    return found;
}

static void the_simplest_within_the_slack_is_found(void **state) {
    (void)state;
    const double cases[][3] = {{3.1416, 1e-4, M_PI},
                               {3.1416, 0.2, 3},
                               {-4.18879, 1e-5, -4 * M_PI / 3},
                               {0.39894, 1e-5, 1 / sqrt(2 * M_PI)},
                               {0.0795775, 1e-7, 1 / (4 * M_PI)},
                               {39.478, 1e-3, 4 * M_PI * M_PI},
                               {2.71828, 1e-5, M_E},
                               {0.866, 1e-4, sqrt(3) / 2},
                               {0.33, 0.01, 1.0 / 3},
                               {6.4, 0, 6.4},
                               {0.9, 1, 0},
                               {5, HUGE_VAL, 0}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++)
        assert_true(near(cases[i][0], cases[i][1]).value == cases[i][2]);
}

static void other_values_are_not_simple(void **state) {
    (void)state;
    const double others[] = {9.81, 1e-300, 1e300, 3.1416, nextafter(M_PI, 4), HUGE_VAL, nan("")};
    sk_simple_constant found;
    for (size_t i = 0; i < SK_LENGTH(others); i++)
        assert_false(sk_simple_constant_is(others[i], &found));
    assert_false(sk_simple_constant_near(1, nan(""), &found));
    assert_false(sk_simple_constant_near(1, -1, &found));
}

/* Calls `visit` on every constant from `low` to `high`, and gives the sum of their priors. */
static double walk(double low, double high, void (*visit)(const sk_simple_constant *)) {
    sk_simple_constant found;
    if (low > high || !sk_simple_constant_near((low + high) / 2, (high - low) / 2, &found))
        return 0;
    visit(&found);
    return exp(-found.nats) + walk(low, found.value - 1e-11, visit) +
           walk(found.value + 1e-11, high, visit);
}

static void is_recognised(const sk_simple_constant *constant) {
    sk_simple_constant again;
    assert_true(sk_simple_constant_is(constant->value, &again));
    assert_true(again.value == constant->value && again.nats == constant->nats);
}

static void lengths_are_those_of_a_prior(void **state) {
    (void)state;
    const double total = walk(-1000, 1000, is_recognised);
    assert_true(total > 0.8 && total <= 1);
    assert_true(fabs(near(2, 0).nats - 2.4) < 0.05);
    assert_true(fabs(near(1.0 / 3, 0).nats - 4.7) < 0.05);
    assert_true(fabs(near(4 * M_PI / 3, 0).nats - 9.3) < 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_simplest_within_the_slack_is_found),
                                       cmocka_unit_test(other_values_are_not_simple),
                                       cmocka_unit_test(lengths_are_those_of_a_prior)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
