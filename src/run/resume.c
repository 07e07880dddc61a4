/* Takes a run up again from its result. */
#include "job/compare.h"
#include "run/state.h"
#include "run/upgrade.h"

#include <stdlib.h>
#include <unistd.h>

#define MAY_CHANGE                                                                                 \
    "stop", "checkpoint", "backend", "split", "problem.workers", "problem.timeout",                \
        "problem.code", "problem.shared", "evaluator", "compiler", "islands.transfer",             \
        "islands.placement", "islands.weights", "selection.in_place", "genome.skip_unchanged",     \
        "genome.skip_inactive", "genome.skip_settled"

static const char *const may_change[] = {MAY_CHANGE, NULL};

/* The keys that say how a table is read may change too, if they give the same rows. */
static const char *const may_change_for_same_rows[] = {MAY_CHANGE,
                                                       "problem.encoding",
                                                       "problem.header",
                                                       "problem.delimiter",
                                                       "problem.decimal",
                                                       "problem.skip",
                                                       "problem.skip_lines",
                                                       "problem.dataset",
                                                       "problem.comments",
                                                       "problem.totals",
                                                       "problem.missing_words",
                                                       "problem.match_case",
                                                       "problem.unpack",
                                                       "problem.keep_copies",
                                                       "problem.keep_extremes",
                                                       "problem.target",
                                                       "problem.ignore",
                                                       "problem.categories",
                                                       "problem.test.encoding",
                                                       "problem.test.header",
                                                       "problem.test.decimal",
                                                       "problem.test.skip",
                                                       NULL};

static sk_status damaged(const sk_run_state *run, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s is damaged, and cannot be resumed; put back a copy, or start afresh with "
                   "--force in place of --resume",
                   run->output.path);
}

const sk_job *sk_resume_job(const char *path, sk_arena *arena) {
    sk_summary summary;
    sk_error err;
    sk_job *job = SK_NEW(arena, sk_job, 1);
    const bool readable = job && access(path, F_OK) == 0 &&
                          sk_summary_read(&summary, arena, path, &err) == SK_OK &&
                          sk_stored_job(job, arena, "its job", &summary, &err) == SK_OK;
    return readable ? job : NULL;
}

static sk_status check_job(const sk_run_state *run, const sk_summary *summary, sk_stop *old_stop,
                           sk_error *err) {
    /* Reading the stored job fills in the defaults of any keys that are newer than it is. */
    sk_plan old = {0};
    sk_job stored;
    const char *text = NULL;
    sk_status status = sk_stored_job(&stored, &old.arena, "its job", summary, err);
    if (status == SK_OK)
        status = sk_job_text(&stored, &text, err);
    if (status == SK_OK)
        status = sk_plan_read(&old, "its job", text, err);
    const bool same_rows = strtoull(summary->fingerprint, NULL, 16) == run->plan.fingerprint;
    if (status == SK_OK)
        status = sk_job_compare(old.job.root, run->plan.job.root,
                                same_rows ? may_change_for_same_rows : may_change, err);
    *old_stop = old.stop;
    sk_plan_free(&old);
    if (status != SK_OK)
        return SK_FAIL(
            err, status,
            "cannot resume %s: %s. Only stop, checkpoint, backend, split, evaluator, "
            "compiler, problem.workers, problem.timeout, the keys that say how a table is read, "
            "islands.transfer, islands.placement, islands.weights, selection.in_place "
            "and genome.skip_* may change; for a new run, choose another name with -o",
            run->output.path, err->message);
    if (same_rows)
        return SK_OK;
    sk_text files = {0};
    const uint32_t first = !run->request->job.fit; /* after the job's own file */
    for (uint32_t i = first; i < run->plan.job.file_count; i++)
        sk_text_add(&files, "%s%s", i > first ? " or " : " in ", run->plan.job.files[i]);
    sk_error_set(err,
                 "cannot resume %s: the data%s has changed since that run; put it back, or choose "
                 "another name with -o",
                 run->output.path, sk_text_get(&files));
    if (sk_job_find(&run->plan.job, "problem.data") && !summary->has_vectors)
        sk_error_set(err,
                     "%s. If the table is the same, it is now read differently%s: compare `skerry "
                     "check` on it with the result, and set problem.header, problem.skip, "
                     "problem.encoding, problem.target, problem.ignore or problem.categories to "
                     "read it as before",
                     err->message, summary->format_version <= 2 ? ", as by a newer release" : "");
    sk_text_free(&files);
    return SK_BAD_INPUT;
}

/* Under fast math, the evaluator is part of the answer. See also sk_job_inherit(). */
static sk_status check_evaluator(const sk_run_state *run, const sk_summary *summary,
                                 sk_error *err) {
    const bool compiled = strcmp(summary->evaluator, "compile") == 0;
    if (!run->plan.genome->bounds.fast || strcmp(summary->backend, "cpu") == 0 ||
        compiled == (run->plan.evaluator.choice == SK_COMPILE))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot resume %s: under math: fast a run keeps its evaluator, which was %s",
                   run->output.path, summary->evaluator);
}

/* A run that time ended may have been a moment short of its limit. */
static bool has_nothing_to_do(const sk_run_state *run, const sk_summary *summary,
                              const sk_stop *old_stop) {
    const sk_plan *plan = &run->plan;
    const sk_run_progress run_progress = {summary->generations, sk_history_decided(&run->history),
                                          .seconds = sk_measure_of(&summary->seconds, "total"),
                                          .latest = sk_plan_latest(plan, run->history.met)};
    sk_schedule segment;
    if (strcmp(summary->status, "finished") != 0)
        return false;
    if (strcmp(summary->stopped_by, "time") == 0 && plan->stop.time <= old_stop->time)
        return true;
    return sk_next_segment(&plan->schedule, plan->stop.time, &run_progress, &segment) != SK_GOING;
}

static const char *stored_engine(sk_store *store, const sk_summary *summary, sk_arena *arena) {
    const char **engines = SK_NEW(arena, const char *, SK_MAX(summary->ranks, 1));
    if (engines)
        sk_store_get_texts(store, "/ranks", "engine", arena, engines, summary->ranks);
    return engines ? engines[0] : NULL;
}

sk_status sk_resume_history(sk_run_state *run, sk_arena *arena, const sk_summary *summary,
                            bool *idle, sk_error *err) {
    sk_stop old_stop;
    SK_TRY(check_job(run, summary, &old_stop, err));
    SK_TRY(check_evaluator(run, summary, err));
    run->compiled_before = summary->compiled;
    const sk_measures *seconds = &summary->seconds;
    run->generations = run->saved = summary->generations;
    run->clocks.origin -= sk_measure_of(seconds, "total");
    run->clocks.evolve = sk_measure_of(seconds, "evolve");
    run->clocks.save = sk_measure_of(seconds, "save");
    if (run->generations < 1 || run->generations > SK_MAX_GENERATIONS ||
        !isfinite(run->clocks.origin + run->clocks.evolve + run->clocks.save))
        return damaged(run, err);
    sk_store store;
    sk_store_open(&store, run->output.path);
    const sk_status status =
        sk_history_resume(&run->history, &store, summary, old_stop.target, err);
    if (run->plan.genome->bounds.fast)
        run->engine_before = stored_engine(&store, summary, arena);
    if (!sk_store_close(&store) || (run->plan.genome->bounds.fast && !run->engine_before))
        return damaged(run, err);
    *idle = has_nothing_to_do(run, summary, &old_stop);
    return status;
}

sk_status sk_resume_demes(sk_run_state *run, const char *digest, sk_error *err) {
    const sk_comm *comm = run->comm;
    const sk_placement *placement = &run->plan.placement;
    const uint32_t demes = run->plan.islands.demes;
    const bool root = comm->rank == 0;
    sk_store store;
    uint64_t found = 0;
    if (root)
        sk_store_open(&store, run->output.path);
    for (uint32_t deme = 0; deme < demes; deme++) {
        for (const sk_array *array = run->deme.items; array < run->deme.items + run->deme.count;
             array++) {
            if (root)
                sk_store_get_layer(&store, "/demes", array, deme, demes);
            sk_comm_move(comm, 0, placement->rank_of[deme], array->data, sk_array_bytes(array));
        }
        if (root)
            found = sk_arrays_hash(&run->deme, found);
        if (placement->rank_of[deme] == comm->rank)
            sk_local_demes_put(&run->local_demes, placement->local_of[deme], run->generations,
                               &run->deme);
    }
    sk_status status = sk_engine_status(run->rank_context.engine, err);
    if (root && (!sk_store_close(&store) || found != strtoull(digest, NULL, 16)))
        status = damaged(run, err);
    return sk_comm_agree(comm, status, err);
}
