/* Which ranks are named, and when, on a simulated clock. */
#include "comm/silence.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { RANKS = 12 };

static char said[2048];

static void keep(void *context, const char *line) {
    (void)context;
    const size_t used = strlen(said);
    snprintf(said + used, sizeof said - used, "%.*s|", (int)strcspn(line, ";"), line);
}

/* A letter for each rank: w works, s is stopped, h has hung in the search, c computes outside it,
 * and b is blocked outside it. Ranks beyond the letters work. Gives what was said, to each ';'. */
static const char *live(sk_silence *self, const char *doing, int seconds, double vote_interval) {
    *said = '\0';
    for (int second = 0; second < seconds; second++) {
        sk_silence_wait(self, 1);
        for (uint32_t rank = 0; rank < self->ranks; rank++) {
            const int what = rank < strlen(doing) ? doing[rank] : 'w';
            const sk_heartbeat beat = {
                vote_interval, .progressed = what == 'w', .computed = what != 'b',
                .is_searching = what == 'w' || what == 'h', .host = {(char)('a' + rank / 4)}};
            if (what != 's')
                sk_silence_hear(self, rank, &beat);
        }
        sk_silence_tell(self, &(sk_listener){keep, NULL});
    }
    return said;
}

#define SILENCE(name, ranks)                                                                       \
    sk_silence name = {ranks, .of = (sk_rank_health[RANKS]){{.named = SK_WELL}}}

static void a_stopped_rank_is_named_once_and_so_is_its_return(void **state) {
    (void)state;
    SILENCE(self, 3);
    assert_string_equal(live(&self, "", 100, 0.1), "");
    assert_string_equal(live(&self, "ws", 9, 0.1), "");
    assert_string_equal(live(&self, "ws", 1000, 0.1),
                        "warning: rank 1 on a has been silent for 10 s, and the run must wait|");
    assert_string_equal(live(&self, "", 100, 0.1), "rank 1 on a has come back|");
}

/* The start of the message that ends the run; or "". */
static const char *stall_after(sk_silence *self, const char *doing, int seconds, double interval) {
    static sk_error err;
    live(self, doing, seconds, interval);
    if (!sk_silence_has_stalled(self, &err))
        return "";
    *strchr(err.message, ',') = '\0';
    return err.message;
}

static void by_default_only_ten_minutes_of_silence_end_a_run(void **state) {
    (void)state;
    SILENCE(self, 3);
    assert_string_equal(stall_after(&self, "whb", 5000, 0.1), "");
    assert_string_equal(stall_after(&self, "wws", 599, 0.1), "");
    assert_string_equal(stall_after(&self, "wws", 1, 0.1), "rank 2 on a has been silent for 600 s");
}

static void with_a_limit_a_hang_ends_it_too_but_a_long_save_or_interval_does_not(void **state) {
    (void)state;
    SILENCE(self, 3);
    self.stalled = 20;
    assert_string_equal(stall_after(&self, "c", 5000, 0.1), "");
    assert_string_equal(stall_after(&self, "b", 20, 0.1),
                        "rank 0 on a has been silent and idle for 20 s");
    assert_string_equal(stall_after(&self, "", 1, 5), "");
    assert_string_equal(stall_after(&self, "wh", 49, 5), "");
    assert_string_equal(stall_after(&self, "wh", 1, 5),
                        "rank 1 on a has been stuck in the search for 50 s");
}

static void ranks_that_fail_together_share_a_short_line(void **state) {
    (void)state;
    SILENCE(self, RANKS);
    live(&self, "", 1, 0);
    live(&self, "wwwws", 1, 0);
    assert_string_equal(live(&self, "wwwwss", 100, 0),
                        "warning: rank 4 on b, rank 5 on b have been "
                        "silent for 10 s, and the run must wait|");
    live(&self, "", 1, 0);
    assert_non_null(strstr(live(&self, "wsssssssssss", 100, 0), "rank 8 on c and 3 more have"));
}

static void a_hung_rank_is_judged_by_the_longest_vote_interval(void **state) {
    (void)state;
    SILENCE(self, 2);
    assert_string_equal(live(&self, "wh", 5000, 0), ""); /* a first generation may take any time */
    assert_string_equal(live(&self, "", 1, 0.5), "");
    assert_string_equal(live(&self, "hw", 29, 0.5), "");
    assert_string_equal(live(&self, "hw", 1, 0.5),
                        "warning: rank 0 on a has been silent for 30 s in work that took at most "
                        "0.5 s before, and the run must wait|");
    assert_string_equal(live(&self, "", 1, 100), "rank 0 on a has come back|");
    assert_string_equal(live(&self, "wh", 999, 100), "");
    assert_non_null(strstr(live(&self, "wh", 1, 100), "rank 1 on a has been silent for 1000 s"));
}

static void work_that_grows_on_all_ranks_names_none(void **state) {
    (void)state;
    SILENCE(self, 2);
    assert_string_equal(live(&self, "hh", 1000, 0.5), "");
}

static void a_long_save_is_named_only_after_minutes_of_idleness(void **state) {
    (void)state;
    SILENCE(self, 2);
    assert_string_equal(live(&self, "c", 5000, 0.1), "");
    assert_string_equal(live(&self, "b", 299, 0.1), "");
    assert_non_null(strstr(live(&self, "b", 1, 0.1), "rank 0 on a has been silent and idle"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopped_rank_is_named_once_and_so_is_its_return),
        cmocka_unit_test(by_default_only_ten_minutes_of_silence_end_a_run),
        cmocka_unit_test(with_a_limit_a_hang_ends_it_too_but_a_long_save_or_interval_does_not),
        cmocka_unit_test(ranks_that_fail_together_share_a_short_line),
        cmocka_unit_test(a_hung_rank_is_judged_by_the_longest_vote_interval),
        cmocka_unit_test(work_that_grows_on_all_ranks_names_none),
        cmocka_unit_test(a_long_save_is_named_only_after_minutes_of_idleness)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
