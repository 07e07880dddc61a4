/* A slow problem's run. Its segments are single vote intervals. A signal, the time limit, a
 * checkpoint or a corrected answer does not wait for one to end: the demes go back to its start,
 * and then on again with the log's answers. If the workers disturb each other, the whole run goes
 * back. */
#include "run/state.h"

static sk_status open_log(sk_run_state *run, sk_journal_mode mode, sk_error *err) {
    const sk_plan *plan = &run->plan;
    const sk_goals goals = plan->problem->signature.goals;
    sk_journal *journal = &run->eval_queue.journal;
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
    sk_eval_queue_heed_log(&run->eval_queue);
    return SK_OK;
}

static sk_status open_demes(sk_run_state *run, sk_error *err) {
    sk_plan *plan = &run->plan;
    run->local_demes.eval_queue = &run->eval_queue;
    if (!(run->kept = SK_NEW(&plan->arena, sk_arrays, plan->islands.demes)))
        return SK_NO_MEMORY(err);
    for (uint32_t deme = 0; deme < plan->islands.demes; deme++)
        SK_TRY(sk_local_demes_new_state(&run->local_demes, &run->kept[deme], &plan->arena, err));
    SK_TRY(sk_eval_queue_open(&run->eval_queue, run->stored_job ? &run->stored_job->job : NULL,
                              &plan->arena, err));
    return open_log(run,
                    run->request->resume  ? SK_JOURNAL_CONTINUE
                    : run->request->force ? SK_JOURNAL_REPLACE
                                          : SK_JOURNAL_NEW,
                    err);
}

sk_status sk_slow_open(sk_run_state *run, sk_worker_pool *worker_pool, sk_error *err) {
    sk_plan *plan = &run->plan;
    run->eval_queue =
        (sk_eval_queue){plan,
                        run->rank_context.engine,
                        run->local_demes.timeline,
                        run->listener,
                        &run->history,
                        .dispatch = {run->comm, worker_pool,
                                     plan->problem->signature.fields[0].quads * sizeof(sk_quad),
                                     .interrupt = run->request->interrupt}};
    SK_TRY(sk_dispatch_open(&run->eval_queue.dispatch, &plan->arena, err));
    SK_TRY(sk_comm_agree(run->comm, run->comm->rank == 0 ? open_demes(run, err) : SK_OK, err));
    const uint32_t workers = run->eval_queue.dispatch.workers;
    sk_note(run->listener, "%u worker%s; evaluations are logged in %s", workers, sk_plural(workers),
            run->eval_queue.journal.path);
    if ((double)plan->islands.demes * plan->method->born <
            (plan->islands.demes > 1 ? 2.5 : 8) * workers &&
        workers > 1)
        sk_note(run->listener, "warning: workers will often wait; give the job several demes, and "
                               "three children a generation for each worker");
    return SK_OK;
}

sk_ending sk_slow_next_segment(const sk_run_state *run, const sk_run_progress *run_progress,
                               sk_schedule *segment) {
    const sk_eval_queue *eval_queue = &run->eval_queue;
    sk_run_progress own = *run_progress;
    own.signalled = false;
    const sk_ending ending = sk_next_segment(&run->plan.schedule, HUGE_VAL, &own, segment);
    if (ending == SK_GOING && run_progress->stuck_at_once && eval_queue->is_closed)
        return eval_queue->dispatch.is_signalled ? SK_BY_SIGNAL : SK_BY_TIME;
    const uint32_t vote_interval_end =
        sk_generations_after(segment, sk_vote_intervals_within(segment, segment->start) + 1);
    segment->limit =
        eval_queue->is_closed || segment->start == 0 ? segment->start + 1 : vote_interval_end;
    if (eval_queue->is_stuck && eval_queue->horizon && !eval_queue->is_closed)
        segment->limit = eval_queue->horizon;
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
    SK_TRY(sk_journal_demand_turns(&run->eval_queue.journal, err));
    sk_journal_close(&run->eval_queue.journal);
    run->generations = 0;
    sk_local_demes_abandon(&run->local_demes);
    sk_eval_queue_rewind(&run->eval_queue);
    SK_TRY(open_log(run, SK_JOURNAL_CONTINUE, err));
    FILE *file;
    SK_TRY(sk_output_scratch(&run->output, &file, err));
    sk_history_buffer_close(&run->history.history_buffer);
    return sk_history_open(&run->history, &run->plan, file, run->history.watcher, &run->plan.arena,
                           err);
}

static sk_status retract(sk_run_state *run, sk_error *err) {
    SK_TRY(sk_journal_retract(&run->eval_queue.journal, err));
    SK_TRY(discard_checkpoint(run, err));
    return SK_FAIL(err, SK_FAILED, "%s. This start's answers are marked as doubtful in %s",
                   err->message, run->eval_queue.journal.path);
}

sk_status sk_slow_finish(sk_run_state *run, sk_ending ending, sk_error *err) {
    sk_worker_pool *worker_pool = run->eval_queue.dispatch.worker_pool;
    const bool is_hurried = ending == SK_BY_SIGNAL || ending == SK_BY_TIME;
    const sk_status status = sk_comm_agree(
        run->comm, worker_pool->finish ? worker_pool->finish(worker_pool, is_hurried, err) : SK_OK,
        err);
    return status != SK_OK && run->comm->rank == 0 ? retract(run, err) : status;
}

static sk_status give_up_on_time(const sk_eval_queue *eval_queue, sk_error *err) {
    sk_eval_queue_mention_best(eval_queue, (double)NAN);
    return SK_FAIL(err, SK_FAILED,
                   "stop.time has passed in the first generation, and no worker has answered for "
                   "%.0f s, so there is no result. Raise it, or set problem.timeout; --resume uses "
                   "the %llu answers in %s",
                   sk_now() - eval_queue->answered_at,
                   (unsigned long long)eval_queue->journal.outcomes[SK_ANSWERED],
                   eval_queue->journal.path);
}

sk_status sk_slow_lead(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                       uint32_t *stop, sk_error *err) {
    sk_eval_queue *eval_queue = &run->eval_queue;
    const uint32_t demes = run->plan.islands.demes;
    const double start = sk_now();
    for (uint32_t deme = 0; segment->start > 0 && deme < demes; deme++)
        sk_local_demes_get(&run->local_demes, deme, segment->start, &run->kept[deme]);
    eval_queue->deadline = alarms->deadline;
    eval_queue->checkpoint = alarms->checkpoint;
    eval_queue->zero = alarms->zero;
    sk_eval_queue_restart(eval_queue, segment);
    const sk_status status = sk_run_scheduler(run, segment, alarms, stop, err);
    eval_queue->offered += (sk_now() - start) * eval_queue->dispatch.workers;
    if (eval_queue->is_out_of_step)
        return retract(run, err);
    if (eval_queue->is_disturbed)
        return start_again_in_turns(run, err);
    if (!eval_queue->is_stuck)
        return status;
    if (segment->start == 0 && eval_queue->is_closed && !eval_queue->dispatch.is_signalled)
        return give_up_on_time(eval_queue, err);
    run->generations = segment->start;
    sk_local_demes_abandon(&run->local_demes);
    for (uint32_t deme = 0; segment->start > 0 && deme < demes; deme++)
        sk_local_demes_put(&run->local_demes, deme, segment->start, &run->kept[deme]);
    return sk_engine_status(run->rank_context.engine, err);
}
