/* One segment on every rank: those with demes run the scheduler, and the others help their
 * evaluator. */
#include "run/state.h"

static sk_status run_scheduler(sk_run_state *run, const sk_segment *segment, uint32_t *stop,
                               sk_error *err) {
    const sk_plan *plan = &run->plan;
    sk_channels channels = {0};
    const sk_scheduler scheduler = {.comm = &run->leaders,
                                    .placement = &plan->placement,
                                    .routes = &run->local_demes.routes,
                                    .schedule = segment->schedule,
                                    .naive = plan->islands.naive,
                                    .demes = sk_local_demes_start(&run->local_demes, segment),
                                    .sink = {&run->history, sk_history_take},
                                    .reviewer = sk_moves_reviewer(&run->moves),
                                    .clock = sk_now,
                                    .pause = sk_pause,
                                    .timeline = run->local_demes.timeline,
                                    .channels = &channels};
    sk_engine *engine = run->rank_context.engine;
    engine->meanwhile = sk_channels_poll;
    engine->meanwhile_context = &channels;
    const sk_status status = sk_scheduler_run(&scheduler, &run->generations, stop, err);
    engine->meanwhile = NULL;
    engine->meanwhile_context = NULL;
    return status;
}

/* Copies the demes, so that they can go back to where they are. */
static sk_status keep_demes(sk_run_state *run, sk_error *err) {
    sk_arena *arena = &run->plan.arena;
    const uint32_t locals = run->local_demes.routes.locals;
    if (!run->kept)
        run->kept = SK_TRY_NEW(arena, sk_deme, locals, err);
    for (uint32_t local = 0; local < locals; local++) {
        if (run->kept[local].state.count == 0)
            SK_TRY(sk_deme_new(&run->kept[local], &run->local_demes, arena, err));
        sk_deme_export(&run->kept[local], &run->local_demes, run->local_demes.routes.demes[local],
                       run->generations);
    }
    return SK_OK;
}

static sk_status restart_history(sk_run_state *run, sk_error *err) {
    FILE *file;
    SK_TRY(sk_output_scratch(&run->output, &file, err));
    sk_history_buffer_close(&run->history.history_buffer);
    return sk_history_open(&run->history, &run->plan, file, run->history.watcher, &run->plan.arena,
                           err);
}

static sk_status go_back(sk_run_state *run, const sk_segment *segment, sk_error *err) {
    run->generations = segment->restarts_run ? 0 : segment->schedule.start;
    sk_local_demes_abandon(&run->local_demes);
    for (uint32_t local = 0; local < run->local_demes.routes.locals; local++) {
        const sk_arrays *state = &run->kept[local].state;
        for (uint32_t i = 0; segment->restarts_run && i < state->count; i++)
            memset(state->items[i].data, 0, sk_array_bytes(&state->items[i])); /* as it began */
        sk_deme_import(&run->kept[local], &run->local_demes);
    }
    SK_TRY(sk_engine_status(run->rank_context.engine, err));
    return segment->restarts_run ? restart_history(run, err) : SK_OK;
}

static sk_status lead(sk_run_state *run, const sk_segment *segment, uint32_t *stop, sk_error *err) {
    if (segment->may_be_abandoned)
        SK_TRY(keep_demes(run, err));
    const sk_status status = run_scheduler(run, segment, stop, err);
    return segment->is_abandoned ? go_back(run, segment, err) : status;
}

/* The leaders have agreed on their status already, so rank 0 speaks for them. */
sk_status sk_run_segment(sk_run_state *run, sk_segment *segment, uint32_t *stop, sk_error *err) {
    sk_evaluator *evaluator = run->plan.evaluator;
    *stop = 0;
    SK_TRY(sk_evaluator_begin(evaluator, segment, err));
    sk_status status = run->local_demes.population ? lead(run, segment, stop, err) : SK_OK;
    const sk_status cancelled =
        sk_evaluator_cancel(evaluator, status == SK_OK ? err : &(sk_error){""});
    status = status == SK_OK ? cancelled : status;
    if (!sk_plan_has_helpers(&run->plan))
        return status;
    sk_comm_broadcast(run->comm, &status, sizeof status);
    if (status != SK_OK)
        sk_comm_broadcast(run->comm, err, sizeof *err);
    sk_comm_broadcast(run->comm, &run->generations, sizeof run->generations);
    return status;
}
