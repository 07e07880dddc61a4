#include "run/report.h"

sk_status sk_report_open(sk_report *report, const sk_run_state *run, sk_arena *arena,
                         sk_error *err) {
    const sk_plan *plan = &run->plan;
    *report = (sk_report){plan, .reporter = sk_reporter_of(plan->problem->type)};
    const sk_array *front = sk_arrays_find(&run->deme.state, "front_sizes");
    const sk_search_info search = {plan->problem,
                                   plan->genome,
                                   front ? (uint32_t)front->rows : 0,
                                   plan->stop.target,
                                   run->rank_context.threads,
                                   plan->topology.copy_demes,
                                   &plan->inputs,
                                   plan->stop.time,
                                   sk_subproblem_count(plan->problem)};
    return report->reporter->open(search, arena, &report->state, err);
}

void sk_report_take(sk_report *report, uint32_t deme, const sk_arrays *state) {
    const sk_method_type *method = report->plan->method->type;
    const sk_pool front = sk_pool_in_arrays(state, "front_");
    report->reporter->take(report->state, deme, method->best_ever(state),
                           front.sizes ? &front : NULL);
    if (method->account)
        method->account(state, &report->account);
}

sk_status sk_report_write(const sk_report *report, sk_summary *summary, sk_error *err) {
    const sk_problem *problem = report->plan->problem;
    sk_values *values = &summary->values;
    SK_TRY(report->reporter->write(report->state, summary, err));
    sk_values_put_measures(values, "details", &report->account);
    sk_values_put_text(values, "goal", problem->maximises ? "maximise" : "minimise");
    sk_values_put_text(values, "best/fitness_name", problem->fitness_name);
    for (const char *const *name = problem->type->kept; name && *name; name++)
        if (sk_arrays_find(&report->plan->inputs, *name))
            sk_values_put_array(values, "problem", sk_arrays_get(&report->plan->inputs, *name));
    return SK_OK;
}

sk_status sk_run_time_report(sk_run_state *run, double *seconds, sk_error *err) {
    enum { MOST_DEMES = 16 };
    SK_SCOPED(sk_arena) arena = {0};
    sk_report report;
    SK_TRY(sk_report_open(&report, run, &arena, err));
    for (uint32_t local = 0; local < SK_MIN(run->plan.placement.counts[0], MOST_DEMES); local++) {
        sk_deme_export(&run->deme, &run->local_demes, run->local_demes.routes.demes[local],
                       run->generations);
        sk_report_take(&report, run->deme.number, &run->deme.state);
    }
    SK_TRY(sk_engine_status(run->rank_context.engine, err));
    const sk_time_used used = {run->plan.stop.time,
                               sk_now() - run->clocks.origin - run->clocks.evolve,
                               run->clocks.evolve};
    const bool is_first = !run->saved && run->generations <= 1;
    return report.reporter->time(report.state, is_first ? &used : NULL, &arena, seconds, err);
}
