/* What a run shows its evaluator, and does for it. */
#include "run/state.h"

static sk_run_state *run_of(sk_run_view *view) {
    return (sk_run_state *)((char *)view - offsetof(sk_run_state, view));
}

static bool fits(sk_run_view *view) {
    sk_memory_need need;
    return sk_run_check_memory(run_of(view), &run_of(view)->plan, &need, &(sk_error){""}) == SK_OK;
}

static sk_status try_out(sk_run_view *view, sk_trial_guide *go_on, sk_evaluator *evaluator,
                         sk_error *err) {
    return sk_run_trial(run_of(view), go_on, evaluator, err);
}

static sk_status discard_checkpoint(sk_run_view *view, sk_error *err) {
    sk_run_state *run = run_of(view);
    if (run->has_saved) {
        SK_TRY(sk_checkpoints_discard(&run->checkpoints, err));
        run->saved = 0;
    }
    return SK_OK;
}

static void show_progress(sk_run_view *view, uint32_t generation, double best, uint64_t evaluations,
                          double seconds) {
    const sk_run_state *run = run_of(view);
    sk_progress progress = run->history.progress;
    progress.evaluations =
        (double)(evaluations +
                 (progress.generation ? sk_plan_evaluations(&run->plan, progress.generation) : 0));
    progress.generation = generation;
    progress.best = SK_MIN(progress.best, best);
    progress.seconds = seconds;
    if (run->history.watcher)
        run->history.watcher->see(run->history.watcher->context, &progress);
}

void sk_run_attach_evaluator(sk_run_state *run) {
    const sk_run_request *request = run->request;
    run->view = (sk_run_view){.comm = run->comm,
                              .listener = run->listener,
                              .interrupt = request->interrupt,
                              .callback = request->callback,
                              .callback_state = request->context,
                              .output = request->output,
                              .force = request->force,
                              .resume = request->resume,
                              .stored = run->stored_job ? &run->stored_job->values : NULL,
                              .stored_job = run->stored_job ? &run->stored_job->job : NULL,
                              .best = &run->history.progress.best,
                              .period = run->plan.schedule.period,
                              .fits = fits,
                              .try_out = try_out,
                              .discard_checkpoint = discard_checkpoint,
                              .show_progress = show_progress};
    sk_evaluator_attach(run->plan.evaluator, &run->view);
}

/* The evaluator may settle a default, which the result's job must then have. */
sk_status sk_run_start_evaluator(sk_run_state *run, sk_error *err) {
    const sk_comm *comm = run->comm;
    run->view.engine = run->rank_context.engine;
    run->view.cores = &run->rank_context.rank_infos[comm->rank].cores;
    run->view.threads = run->rank_context.threads;
    run->view.generations = run->generations;
    SK_TRY(sk_evaluator_start(run->plan.evaluator, err));
    return sk_comm_agree(
        comm, comm->rank == 0 ? sk_job_text(&run->plan.job, &run->plan.text, err) : SK_OK, err);
}
