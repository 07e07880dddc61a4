#include "base/timeline.h"
#include "tests/unit/support.h"

#include <stdlib.h>

/* Spans of a millisecond, one after another, `each` at a time. Each has its number as generation.
 */
static sk_timeline *record(uint32_t steps, uint32_t each, uint32_t ranks) {
    sk_timeline *timeline = calloc(1, sizeof *timeline);
    assert_non_null(timeline);
    sk_timeline_share(timeline, ranks);
    for (uint32_t step = 0; step < steps; step++)
        for (uint32_t i = 0; i < each; i++)
            sk_timeline_add(timeline,
                            (sk_span){step * 1e-3, (step + 1) * 1e-3, SK_SEVERAL_DEMES, step,
                                      .kind = step == 54321 ? SK_SPAN_SAVE : SK_SPAN_SCORE});
    assert_int_equal(timeline->count + timeline->dropped, (uint64_t)steps * each);
    return timeline;
}

static void a_long_run_keeps_whole_windows_all_along_and_its_end_and_its_saves(void **state) {
    (void)state;
    enum { STEPS = 2000000 };
    for (uint32_t ranks = 1; ranks <= 1024; ranks *= 1024) {
        sk_timeline *timeline = record(STEPS, 1, ranks);
        uint64_t next = 0;
        for (uint32_t step = 0; step < STEPS; step++) {
            const bool is_kept = timeline->spans[next].generation == step;
            const double middle = (step + 0.5) * 1e-3;
            assert_true(is_kept || (fmod(middle, timeline->period) > timeline->length &&
                                    middle < timeline->whole_from && step != 54321));
            next += is_kept;
        }
        assert_int_equal(next, timeline->count);
        assert_true(timeline->period < STEPS * 1e-3 / 5 && timeline->length > 0.1);
        assert_true(timeline->count <= (ranks == 1 ? SK_TIMELINE_SPANS : 4096));
        assert_true(fabs(timeline->seconds[SK_SPAN_SCORE] - (STEPS - 1) * 1e-3) < 1e-6);
        free(timeline);
    }
}

static void batches_larger_than_the_timeline_leave_room_for_later_ones(void **state) {
    (void)state;
    sk_timeline *timeline = record(20, 2 * SK_TIMELINE_SPANS, 1);
    assert_int_equal(timeline->spans[0].generation, 0);
    assert_int_equal(timeline->spans[timeline->count - 1].generation, 19);
    free(timeline);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_keeps_whole_windows_all_along_and_its_end_and_its_saves),
        cmocka_unit_test(batches_larger_than_the_timeline_leave_room_for_later_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
