/* One segment on every rank: those with demes run the scheduler, and the others help them. */
#include "run/state.h"

sk_status sk_run_scheduler(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                           uint32_t *stop, sk_error *err) {
    const sk_plan *plan = &run->plan;
    sk_post post = {0};
    const sk_scheduler scheduler = {.comm = &run->leaders,
                                    .placement = &plan->placement,
                                    .routes = &run->local_demes.routes,
                                    .schedule = *segment,
                                    .naive = plan->islands.naive,
                                    .demes = sk_local_demes_start(&run->local_demes, alarms),
                                    .audience = {&run->history, sk_history_take},
                                    .clock = sk_now,
                                    .pause = sk_pause,
                                    .timeline = run->local_demes.timeline,
                                    .post = &post};
    sk_engine *engine = run->rank_context.engine;
    engine->meanwhile = sk_post_poll;
    engine->meanwhile_context = &post;
    const sk_status status = sk_scheduler_run(&scheduler, &run->generations, stop, err);
    engine->meanwhile = NULL;
    engine->meanwhile_context = NULL;
    return status;
}

static sk_status run_with_workers(sk_run_state *run, const sk_schedule *segment,
                                  const sk_alarms *alarms, uint32_t *stop, sk_error *err) {
    const double start = sk_now();
    SK_TRY(sk_dispatch_begin(&run->eval_queue.dispatch, err));
    const sk_status status =
        run->comm->rank == 0 ? sk_slow_lead(run, segment, alarms, stop, err) : SK_OK;
    sk_dispatch_end(&run->eval_queue.dispatch);
    if (run->comm->rank > 0)
        sk_timeline_add(
            run->local_demes.timeline,
            (sk_span){start, sk_now(), SK_SEVERAL_DEMES, segment->limit, .kind = SK_SPAN_SCORE});
    return status;
}

static sk_status run_in_worker_groups(sk_run_state *run, const sk_schedule *segment,
                                      const sk_alarms *alarms, uint32_t *stop, sk_error *err) {
    sk_worker_group *worker_group = &run->local_demes.worker_group;
    worker_group->comm = run->comm;
    worker_group->timeline = run->local_demes.timeline;
    worker_group->interrupt = alarms->interrupt;
    if (worker_group->place > 0) {
        sk_worker_group_serve(worker_group, &run->plan);
        return SK_OK;
    }
    const sk_status status = sk_run_scheduler(run, segment, alarms, stop, err);
    sk_worker_group_dismiss(worker_group);
    return status;
}

/* The leaders have agreed on their status already, so rank 0 speaks for them. */
sk_status sk_run_segment(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                         uint32_t *stop, sk_error *err) {
    const bool is_slow = run->plan.problem->is_slow;
    *stop = 0;
    sk_status status =
        (is_slow ? run_with_workers : run_in_worker_groups)(run, segment, alarms, stop, err);
    if (!sk_plan_has_helpers(&run->plan))
        return status;
    sk_comm_broadcast(run->comm, &status, sizeof status);
    if (status != SK_OK)
        sk_comm_broadcast(run->comm, err, sizeof *err);
    sk_comm_broadcast(run->comm, &run->generations, sizeof run->generations);
    return status;
}
