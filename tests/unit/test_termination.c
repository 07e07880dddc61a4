/* When runs end, on a simulated clock. */
#include "islands/termination.h"
#include "tests/unit/support.h"

/* Generations slow down threefold over the first twenty, as programs grow. */
static double seconds_for(uint32_t generation, double pace) {
    return pace * (1 + SK_MIN(generation, 20) / 10.0) / 3;
}

/* One rank's segment: a vote interval's vote takes effect SK_VOTE_LAG vote intervals later. */
static void simulate(const sk_schedule *segment, double limit, double pace,
                     sk_run_progress *run_progress) {
    const double start = run_progress->seconds;
    uint32_t vote_intervals = sk_schedule_vote_intervals(segment);
    for (uint32_t vote_interval = sk_vote_intervals_within(segment, segment->start);
         vote_interval < vote_intervals; vote_interval++) {
        const double before = run_progress->seconds;
        while (run_progress->generations < sk_generations_after(segment, vote_interval + 1))
            run_progress->seconds += seconds_for(run_progress->generations++, pace);
        if (sk_deadline_is_near(limit - run_progress->seconds, run_progress->seconds - before))
            vote_intervals = SK_MIN(vote_intervals, vote_interval + 1 + SK_VOTE_LAG);
    }
    run_progress->pace =
        (run_progress->seconds - start) / (run_progress->generations - segment->start);
}

static void the_time_limit_is_kept_to_a_tenth_or_to_a_generation(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 400; trial++) {
        const double limit = 60, pace = 1e-3 * pow(1.03, trial);
        const sk_schedule whole = sk_schedule_make(trial % 2 ? 10 : 11, SK_MAX_GENERATIONS, 1);
        sk_run_progress run_progress = {0};
        sk_schedule segment;
        sk_ending ending;
        while ((ending = sk_next_segment(&whole, limit, &run_progress, &segment)) == SK_GOING)
            simulate(&segment, limit, pace, &run_progress);
        assert_int_equal(ending, SK_BY_TIME);
        assert_true(fabs(run_progress.seconds - limit) <= SK_MAX(limit / 10, pace));
        assert_true(run_progress.seconds <= 1.1 * limit || pace > limit / 2);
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
