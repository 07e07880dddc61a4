/* A slow problem's run. Its stretches are single legs. A signal, the time limit, a checkpoint or a
 * corrected answer does not wait for one to end: the demes go back to its start, and then on again
 * with the log's answers. If the workers disturb each other, the whole run goes back. */
#include "run/state.h"

static sk_status open_log(sk_run_state *run, sk_journal_mode mode, sk_error *err) {
    const sk_plan *plan = &run->plan;
    const sk_goals goals = plan->problem->goals;
    sk_journal *journal = &run->errands.journal;
    *journal = (sk_journal){sk_run_log_path(run, run->is_replacing),
                            sk_run_origin(run),
                            .demes = plan->islands.demes,
                            .size = plan->islands.size,
                            .values = goals.objectives + goals.constraints,
                            .first = (uint64_t)run->generations * plan->islands.demes *
                                     plan->islands.size};
    if (!journal->path)
        return SK_NO_MEMORY(err);
    SK_TRY(sk_journal_open(journal, mode, err));
    sk_errands_heed_log(&run->errands);
    return SK_OK;
}

static sk_status open_demes(sk_run_state *run, sk_error *err) {
    sk_plan *plan = &run->plan;
    run->holding.errands = &run->errands;
    if (!(run->kept = SK_NEW(&plan->arena, sk_arrays, plan->islands.demes)))
        return SK_NO_MEMORY(err);
    for (uint32_t deme = 0; deme < plan->islands.demes; deme++)
        SK_TRY(sk_holding_make_room(&run->holding, &run->kept[deme], &plan->arena, err));
    SK_TRY(sk_errands_open(&run->errands, run->stored_job, &plan->arena, err));
    return open_log(run,
                    run->request->resume  ? SK_JOURNAL_CONTINUE
                    : run->request->force ? SK_JOURNAL_REPLACE
                                          : SK_JOURNAL_NEW,
                    err);
}

sk_status sk_slow_open(sk_run_state *run, sk_hands *hands, sk_error *err) {
    sk_plan *plan = &run->plan;
    run->errands = (sk_errands){plan,
                                run->site.engine,
                                run->holding.timeline,
                                run->listener,
                                &run->history,
                                .dispatch = {run->comm, hands,
                                             plan->problem->judge.layout.quads * sizeof(sk_quad),
                                             .interrupt = run->request->interrupt}};
    SK_TRY(sk_dispatch_open(&run->errands.dispatch, &plan->arena, err));
    SK_TRY(sk_comm_agree(run->comm, run->comm->rank == 0 ? open_demes(run, err) : SK_OK, err));
    const uint32_t workers = run->errands.dispatch.workers;
    sk_note(run->listener, "%u worker%s; evaluations are logged in %s", workers, sk_plural(workers),
            run->errands.journal.path);
    if ((double)plan->islands.demes * plan->method->born <
            (plan->islands.demes > 1 ? 2.5 : 8) * workers &&
        workers > 1)
        sk_note(run->listener, "warning: workers will often wait; give the job several demes, and "
                               "three children a generation for each worker");
    return SK_OK;
}

sk_ending sk_slow_next_stretch(const sk_run_state *run, const sk_standing *standing,
                               sk_calendar *stretch) {
    const sk_errands *errands = &run->errands;
    sk_standing own = *standing;
    own.signalled = false;
    const sk_ending ending = sk_next_stretch(&run->plan.calendar, HUGE_VAL, &own, stretch);
    if (ending == SK_GOING && standing->stuck_at_once && errands->is_closed)
        return errands->dispatch.is_signalled ? SK_BY_SIGNAL : SK_BY_TIME;
    const uint32_t leg_end =
        sk_generations_after(stretch, sk_legs_within(stretch, stretch->start) + 1);
    stretch->limit = errands->is_closed || stretch->start == 0 ? stretch->start + 1 : leg_end;
    if (errands->is_stuck && errands->horizon && !errands->is_closed)
        stretch->limit = errands->horizon;
    return ending;
}

/* On rank 0. A checkpoint of this start holds the doubtful answers too. The log still has those of
 * earlier starts, from which a resumed run can replay. */
static sk_status discard_checkpoint(sk_run_state *run, sk_error *err) {
    if (run->has_saved) {
        SK_TRY(sk_output_discard(&run->output, err));
        run->saved = 0;
    }
    return SK_OK;
}

/* The history has doubtful answers too, so the run replays the log from its first generation. */
static sk_status start_again_in_turns(sk_run_state *run, sk_error *err) {
    SK_TRY(discard_checkpoint(run, err));
    SK_TRY(sk_journal_demand_turns(&run->errands.journal, err));
    sk_journal_close(&run->errands.journal);
    run->generations = 0;
    sk_holding_ground(&run->holding);
    sk_errands_rewind(&run->errands);
    SK_TRY(open_log(run, SK_JOURNAL_CONTINUE, err));
    FILE *file;
    SK_TRY(sk_output_scratch(&run->output, &file, err));
    sk_spool_close(&run->history.spool);
    return sk_history_open(&run->history, &run->plan, file, run->history.watcher, &run->plan.arena,
                           err);
}

static sk_status retract(sk_run_state *run, sk_error *err) {
    SK_TRY(sk_journal_retract(&run->errands.journal, err));
    SK_TRY(discard_checkpoint(run, err));
    return SK_FAIL(err, SK_FAILED, "%s. This start's answers are marked as doubtful in %s",
                   err->message, run->errands.journal.path);
}

sk_status sk_slow_finish(sk_run_state *run, sk_ending ending, sk_error *err) {
    sk_hands *hands = run->errands.dispatch.hands;
    const bool is_hurried = ending == SK_BY_SIGNAL || ending == SK_BY_TIME;
    const sk_status status = sk_comm_agree(
        run->comm, hands->finish ? hands->finish(hands, is_hurried, err) : SK_OK, err);
    return status != SK_OK && run->comm->rank == 0 ? retract(run, err) : status;
}

static sk_status give_up_on_time(const sk_errands *errands, sk_error *err) {
    sk_errands_mention_best(errands, (double)NAN);
    return SK_FAIL(err, SK_FAILED,
                   "stop.time has passed in the first generation, and no worker has answered for "
                   "%.0f s, so there is no result. Raise it, or set problem.timeout; --resume uses "
                   "the %llu answers in %s",
                   sk_now() - errands->answered_at,
                   (unsigned long long)errands->journal.outcomes[SK_ANSWERED],
                   errands->journal.path);
}

sk_status sk_slow_lead(sk_run_state *run, const sk_calendar *stretch, const sk_alarms *alarms,
                       uint32_t *stop, sk_error *err) {
    sk_errands *errands = &run->errands;
    const uint32_t demes = run->plan.islands.demes;
    const double start = sk_now();
    for (uint32_t deme = 0; stretch->start > 0 && deme < demes; deme++)
        sk_holding_get(&run->holding, deme, stretch->start, &run->kept[deme]);
    errands->deadline = alarms->deadline;
    errands->checkpoint = alarms->checkpoint;
    errands->zero = alarms->zero;
    sk_errands_restart(errands, stretch);
    const sk_status status = sk_run_schedule(run, stretch, alarms, stop, err);
    errands->offered += (sk_now() - start) * errands->dispatch.workers;
    if (errands->is_out_of_step)
        return retract(run, err);
    if (errands->is_disturbed)
        return start_again_in_turns(run, err);
    if (!errands->is_stuck)
        return status;
    if (stretch->start == 0 && errands->is_closed && !errands->dispatch.is_signalled)
        return give_up_on_time(errands, err);
    run->generations = stretch->start;
    sk_holding_ground(&run->holding);
    for (uint32_t deme = 0; stretch->start > 0 && deme < demes; deme++)
        sk_holding_put(&run->holding, deme, stretch->start, &run->kept[deme]);
    return sk_engine_status(run->site.engine, err);
}
