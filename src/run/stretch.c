/* One stretch on every rank: those with demes run the scheduler, and the others help them. */
#include "run/state.h"

sk_status sk_run_schedule(sk_run_state *run, const sk_calendar *stretch, const sk_alarms *alarms,
                          uint32_t *stop, sk_error *err) {
    const sk_plan *plan = &run->plan;
    sk_post post = {0};
    const sk_schedule schedule = {.comm = &run->leaders,
                                  .placement = &plan->placement,
                                  .routes = &run->holding.routes,
                                  .calendar = *stretch,
                                  .naive = plan->islands.naive,
                                  .demes = sk_holding_start(&run->holding, alarms),
                                  .audience = {&run->history, sk_history_take},
                                  .clock = sk_now,
                                  .pause = sk_pause,
                                  .timeline = run->holding.timeline,
                                  .post = &post};
    sk_engine *engine = run->site.engine;
    engine->meanwhile = sk_post_poll;
    engine->meanwhile_context = &post;
    const sk_status status = sk_schedule_run(&schedule, &run->generations, stop, err);
    engine->meanwhile = NULL;
    engine->meanwhile_context = NULL;
    return status;
}

static sk_status run_with_workers(sk_run_state *run, const sk_calendar *stretch,
                                  const sk_alarms *alarms, uint32_t *stop, sk_error *err) {
    const double start = sk_now();
    SK_TRY(sk_dispatch_begin(&run->errands.dispatch, err));
    const sk_status status =
        run->comm->rank == 0 ? sk_slow_lead(run, stretch, alarms, stop, err) : SK_OK;
    sk_dispatch_end(&run->errands.dispatch);
    if (run->comm->rank > 0)
        sk_timeline_add(run->holding.timeline, (sk_span){start, sk_now(), SK_SEVERAL_DEMES,
                                                         stretch->limit, .kind = SK_SPAN_SCORE});
    return status;
}

static sk_status run_in_crews(sk_run_state *run, const sk_calendar *stretch,
                              const sk_alarms *alarms, uint32_t *stop, sk_error *err) {
    sk_crew *crew = &run->holding.crew;
    crew->comm = run->comm;
    crew->timeline = run->holding.timeline;
    crew->interrupt = alarms->interrupt;
    if (crew->place > 0) {
        sk_crew_serve(crew, &run->plan);
        return SK_OK;
    }
    const sk_status status = sk_run_schedule(run, stretch, alarms, stop, err);
    sk_crew_dismiss(crew);
    return status;
}

/* The leaders have agreed on their status already, so rank 0 speaks for them. */
sk_status sk_run_stretch(sk_run_state *run, const sk_calendar *stretch, const sk_alarms *alarms,
                         uint32_t *stop, sk_error *err) {
    const bool is_slow = run->plan.problem->is_slow;
    *stop = 0;
    sk_status status = (is_slow ? run_with_workers : run_in_crews)(run, stretch, alarms, stop, err);
    if (!sk_plan_has_helpers(&run->plan))
        return status;
    sk_comm_broadcast(run->comm, &status, sizeof status);
    if (status != SK_OK)
        sk_comm_broadcast(run->comm, err, sizeof *err);
    sk_comm_broadcast(run->comm, &run->generations, sizeof run->generations);
    return status;
}
