#include "run/run.h"

#include "cpu/engine.h"
#include "run/state.h"

static sk_status open_record(sk_run_state *run, const sk_run_request *request, sk_error *err) {
    const sk_job *job = &run->plan.job;
    FILE *spool;
    SK_TRY(sk_output_claim(&run->output, request->output, request->force, job->files,
                           job->file_count, err));
    SK_TRY(sk_output_scratch(&run->output, &spool, err));
    return sk_history_open(&run->history, &run->plan, spool, request->watcher, &run->plan.arena,
                           err);
}

static sk_status check_fit(uint64_t needed, uint64_t available, const char *where, sk_error *err) {
    if (needed <= available)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "the job needs %s of memory on %s, which has %s; lower islands.size, or spread "
                   "the demes over more machines",
                   sk_label_bytes(needed).text, where, sk_label_bytes(available).text);
}

/* Asking the host for too much does not fail: the run is killed later, when it uses the memory. */
static sk_status open_holding(sk_run_state *run, sk_error *err) {
    sk_engine *engine = run->site.engine;
    sk_gauge gauge;
    SK_TRY(sk_holding_measure(&run->plan, run->comm->rank, &gauge, err));
    const uint64_t on_engine = gauge.engine_bytes + gauge.shared_bytes;
    const uint64_t on_host = gauge.pinned_bytes + (engine->is_gpu ? gauge.shared_bytes : on_engine);
    if (engine->is_gpu)
        SK_TRY(check_fit(on_engine, engine->free_bytes, engine->name, err));
    SK_TRY(check_fit(on_host * run->site.host_ranks, sk_host_memory(), "this host", err));
    return sk_holding_open(&run->holding, &run->plan, run->comm->rank, engine, &run->plan.arena,
                           err);
}

static void poll_mailbox(void *mailbox) { sk_mailbox_poll(mailbox); }

static sk_status evolve(sk_run_state *run, sk_error *err) {
    const sk_plan *plan = &run->plan;
    sk_engine *engine = run->site.engine;
    sk_mailbox mailbox = {0};
    /* Ranks leave a barrier together, which gives their timelines one origin. */
    sk_comm_barrier(run->comm);
    const sk_schedule schedule = {
        .comm = run->comm,
        .placement = &plan->placement,
        .routes = &run->holding.routes,
        .calendar = plan->calendar,
        .naive = plan->islands.naive,
        .demes = sk_holding_start(&run->holding, run->started + plan->stop.time),
        .audience = {&run->history, sk_history_take},
        .clock = sk_now,
        .timeline = run->holding.timeline,
        .mailbox = &mailbox};
    engine->meanwhile = poll_mailbox;
    engine->meanwhile_context = &mailbox;
    const sk_status status = sk_schedule_run(&schedule, &run->generations, &run->stop, err);
    engine->meanwhile = NULL;
    engine->meanwhile_context = NULL;
    run->evolve_seconds = sk_now() - run->holding.timeline->origin;
    return status;
}

static sk_status prepare(sk_run_state *run, const sk_run_request *request, sk_error *err) {
    const sk_comm *comm = run->comm;
    const bool root = comm->rank == 0;
    sk_plan *plan = &run->plan;
    const sk_listener *listener = root ? request->listener : NULL;
    SK_TRY(sk_plan_make(plan, comm, &request->job, comm->size, listener, err));
    SK_TRY(sk_comm_agree(comm, root ? open_record(run, request, err) : SK_OK, err));
    SK_TRY(sk_site_open(&run->site, &plan->arena, comm, plan->backend, &request->tuning, listener,
                        err));
    SK_TRY(sk_comm_agree(comm, open_holding(run, err), err));
    sk_note(listener, "%s", plan->problem->outline);
    return SK_OK;
}

sk_status sk_run(const sk_comm *comm, const sk_run_request *request, sk_arena *arena,
                 sk_summary *summary, sk_error *err) {
    sk_run_state run = {.comm = comm, .started = sk_now()};
    sk_status status = prepare(&run, request, err);
    if (status == SK_OK)
        status = evolve(&run, err);
    if (status == SK_OK)
        status = sk_run_save(&run, arena, summary, err);
    if (run.site.engine)
        run.site.engine->calls->close(run.site.engine);
    if (run.history.spool)
        fclose(run.history.spool);
    sk_plan_free(&run.plan);
    return status;
}
