/* Rates in units that suit them. tests/report/test_report_words.py has the same cases. */
#include "base/rate.h"
#include "tests/unit/support.h"

static void a_rate_has_three_digits_and_a_unit_that_suits_it(void **state) {
    (void)state;
    static const struct {
        double count, seconds;
        const char *wanted;
    } cases[] = {{10518e9, 2, "5.26 trillion x/s"},
                 {999.7e6, 1, "1 billion x/s"},
                 {4e7, 1, "40 million x/s"},
                 {123456, 1, "123000 x/s"},
                 {4, 100, "2.4 x/min"},
                 {1, 7200, "0.5 x/h"},
                 {0, 1, "0 x/s"},
                 {5, 0, "- x/s"}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++)
        assert_string_equal(sk_label_rate(cases[i].count, cases[i].seconds, "x").text,
                            cases[i].wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_has_three_digits_and_a_unit_that_suits_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
