/* When an evaluation is ended. An hour is too long for a test of whole runs. */
#include "evaluators/workers/stragglers.h"
#include "tests/unit/support.h"

static void a_hang_is_ended_even_without_a_timeout(void **state) {
    (void)state;
    assert_true(sk_time_limit((sk_durations){0.5, .answers = 99}, 0) == 3600);
    assert_true(sk_time_limit((sk_durations){600, .answers = 99}, 0) == 60000);
    assert_true(sk_time_limit((sk_durations){600, .answers = 99}, 5) == 5);
}

static void long_evaluations_that_may_be_usual_are_left_alone(void **state) {
    (void)state;
    assert_true(sk_time_limit((sk_durations){0.5, .answers = 9}, 0) == 0);
    assert_true(sk_time_limit((sk_durations){0.5, 25, .timeouts = 2}, 0) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_is_ended_even_without_a_timeout),
        cmocka_unit_test(long_evaluations_that_may_be_usual_are_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
