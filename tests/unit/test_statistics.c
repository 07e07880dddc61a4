#include "islands/shapes.h"
#include "run/statistics.h"
#include "tests/unit/support.h"

/* /fitness has room for 1,024 rows of so many demes, and then keeps the odd generations. */
enum { DEMES = 2048, PERIOD = 4, FIRST = 1023 };

static sk_deme_stats stats_of(uint32_t deme, uint32_t generation) {
    return (sk_deme_stats){(deme + 77) % DEMES + generation, .size = 1 + 1.0 / (deme + 3),
                           .gp_ops = deme};
}

/* Merges and joins the ranks' reports, as the votes do. */
static sk_vote_report report_of_all(sk_plan *plan, uint32_t ranks) {
    sk_arena *arena = &plan->arena;
    MUST(sk_place(&plan->placement, arena, &plan->topology, (sk_sharing){ranks, NULL, true}, &err));
    const sk_report_format format = sk_statistics_format(plan);
    char *details =
        SK_NEW(arena, char, ranks *format.header_bytes + DEMES * format.most_item_bytes);
    sk_vote_report all = {.details = details};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const uint32_t count = plan->placement.counts[rank];
        sk_statistics statistics;
        MUST(sk_statistics_open(&statistics, plan, rank, arena, &err));
        sk_statistics_begin(&statistics, FIRST);
        statistics.load->seconds = rank;
        for (uint32_t i = 0; i < count * PERIOD; i++) {
            const uint32_t local = i / PERIOD, generation = FIRST + i % PERIOD,
                           deme = sk_neighbours_of(&plan->placement.held, rank)[local];
            const sk_deme_stats stats = stats_of(deme, generation);
            sk_statistics_add(&statistics, generation, &local, &stats, 1, deme);
        }
        const sk_vote_report own = sk_statistics_report(&statistics, PERIOD);
        if (rank == 0)
            all.totals = own.totals;
        else
            format.merge((void *)all.totals, own.totals, format.total_bytes);
        all.item_bytes = own.item_bytes;
        details = mempcpy(details, own.details, format.header_bytes + count * own.item_bytes);
    }
    return all;
}

static void totals_ignore_the_placement_and_only_kept_rows_travel(void **state) {
    (void)state;
    SK_SCOPED(sk_plan)
    plan = {.islands.demes = DEMES,
            .scoring.subproblems = 1,
            .schedule.period = PERIOD,
            .stop.target = FIRST + 1};
    MUST(sk_topology_make(&plan.topology, &plan.arena, (sk_pattern){SK_NO_EDGES, .demes = DEMES},
                          &err));
    const sk_generation_totals *alone = report_of_all(&plan, 1).totals;
    const sk_vote_report report = report_of_all(&plan, 7);
    const sk_generation_totals *totals = report.totals;
    double size = 0;
    for (uint32_t deme = 0; deme < DEMES; deme++)
        size += stats_of(deme, FIRST).size;
    for (uint32_t step = 0; step < PERIOD; step++) {
        assert_true(totals[step].size.units == alone[step].size.units);
        assert_true(fabs(sk_exact_sum_value(totals[step].size) - size) < 1e-9);
        assert_true(sk_exact_sum_value(totals[step].gp_ops) == DEMES * (DEMES - 1) / 2.0);
        assert_true(totals[step].best == FIRST + step && totals[step].seconds == DEMES - 1);
        assert_true(totals[step].met_seconds == (step < 2 ? DEMES - 77 : HUGE_VAL));
    }
    assert_true(sk_statistics_load(&plan, &report, 5).seconds == 5);
    assert_int_equal(report.item_bytes, 3 * sizeof(sk_deme_stats));
    sk_deme_stats *row = SK_NEW(&plan.arena, sk_deme_stats, DEMES);
    sk_statistics_row(&plan, &report, 2, row);
    for (uint32_t deme = 0; deme < DEMES; deme++)
        assert_true(row[deme].best == stats_of(deme, 1025).best);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_ignore_the_placement_and_only_kept_rows_travel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
