/* Keeping back time from stop.time for choosing and measuring the answer. */
#include "run/report.h"
#include "run/state.h"

static sk_status time_report(sk_run_state *run, sk_arena *arena, double *seconds, sk_error *err) {
    enum { MOST_DEMES = 16 };
    sk_report report;
    SK_TRY(sk_report_open(&report, &run->plan, arena, err));
    for (uint32_t local = 0; local < SK_MIN(run->plan.placement.counts[0], MOST_DEMES); local++) {
        sk_local_demes_get(&run->local_demes, local, run->generations, &run->deme);
        sk_report_take(&report, local, &run->deme);
    }
    SK_TRY(sk_engine_status(run->rank_context.engine, err));
    return sk_report_time(&report, run->rank_context.threads, arena, seconds, err);
}

sk_status sk_run_time_report(sk_run_state *run, double *seconds, sk_error *err) {
    sk_arena arena = {0};
    const sk_status status = time_report(run, &arena, seconds, err);
    sk_arena_free(&arena);
    return status;
}

/* On a small table, only a busy machine could make a run late, and not by much. */
sk_status sk_run_check_time(const sk_run_state *run, double to_report, sk_error *err) {
    const double limit = run->plan.stop.time, used = sk_now() - run->clocks.origin;
    if (run->saved || run->generations > 1 || run->plan.problem->measured_cases < 1e5 ||
        used + to_report <= SK_MAX(1.1 * limit, limit + 0.5))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "a time limit of %g s is too short: reading the table took %.2g s, a generation "
                   "takes %.2g s, and measuring the answer would take %.2g s; give --time or "
                   "stop.time at least %.0fs%s",
                   limit, used - run->clocks.evolve, run->clocks.evolve, to_report,
                   ceil(1.5 * (used + to_report)),
                   run->clocks.evolve > limit / 4 ? ", or set problem.sample" : "");
}
