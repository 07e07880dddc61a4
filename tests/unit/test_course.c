/* When runs end, on a simulated clock. */
#include "run/course.h"
#include "tests/unit/support.h"

/* Generations slow down threefold over the first twenty, as programs grow. */
static double seconds_for(uint32_t generation, double pace) {
    return pace * (1 + SK_MIN(generation, 20) / 10.0) / 3;
}

/* One rank's stretch: a leg's vote takes effect SK_VOTE_LAG legs later. */
static void simulate(const sk_calendar *stretch, double limit, double pace, sk_standing *standing) {
    const double start = standing->seconds;
    uint32_t legs = sk_calendar_legs(stretch);
    for (uint32_t leg = sk_legs_within(stretch, stretch->start); leg < legs; leg++) {
        const double before = standing->seconds;
        while (standing->generations < sk_generations_after(stretch, leg + 1))
            standing->seconds += seconds_for(standing->generations++, pace);
        if (sk_deadline_is_near(limit - standing->seconds, standing->seconds - before))
            legs = SK_MIN(legs, leg + 1 + SK_VOTE_LAG);
    }
    standing->pace = (standing->seconds - start) / (standing->generations - stretch->start);
}

static void the_time_limit_is_kept_to_a_tenth_or_to_a_generation(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 400; trial++) {
        const double limit = 60, pace = 1e-3 * pow(1.03, trial);
        const sk_calendar whole = sk_calendar_make(trial % 2 ? 10 : 11, SK_MAX_GENERATIONS, 1);
        sk_standing standing = {0};
        sk_calendar stretch;
        sk_ending ending;
        while ((ending = sk_next_stretch(&whole, limit, &standing, &stretch)) == SK_GOING)
            simulate(&stretch, limit, pace, &standing);
        assert_int_equal(ending, SK_BY_TIME);
        assert_true(fabs(standing.seconds - limit) <= SK_MAX(limit / 10, pace));
        assert_true(standing.seconds <= 1.1 * limit || pace > limit / 2);
    }
}

static void the_default_period_keeps_saving_under_one_per_cent(void **state) {
    (void)state;
    const double saves[] = {0, 0.01, 2.9, 3, 100};
    for (size_t i = 0; i < SK_LENGTH(saves); i++) {
        const double period = sk_checkpoint_period(0, saves[i]);
        assert_true(period >= 300 && saves[i] < 0.01 * period);
        assert_true(sk_checkpoint_period(7, saves[i]) == 7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_limit_is_kept_to_a_tenth_or_to_a_generation),
        cmocka_unit_test(the_default_period_keeps_saving_under_one_per_cent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
