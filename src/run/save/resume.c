/* Takes a run up again from its result. */
#include "job/compare.h"
#include "record/migrations/migrations.h"
#include "run/state.h"

#include <stdlib.h>
#include <unistd.h>

sk_status sk_resume_damaged(sk_run_state *run, sk_error *err) {
    run->source.is_damaged = true;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s is damaged%s, and cannot be resumed; put back a copy, or start afresh with "
                   "--force in place of --resume",
                   run->output.path,
                   run->source.is_previous ? ", as is the checkpoint before it" : "");
}

static const sk_stored_job *read_job(const char *path, sk_arena *arena) {
    sk_summary summary;
    sk_error err;
    sk_stored_job *stored = SK_NEW(arena, sk_stored_job, 1);
    const bool readable = stored && sk_summary_read(&summary, arena, path, &err) == SK_OK &&
                          sk_read_stored_job(&summary, "its job", arena, stored, &err) == SK_OK;
    if (readable)
        stored->values = summary.values;
    return readable ? stored : NULL;
}

/* Whoever removes a result wants a new run, whatever checkpoint came before it. */
const sk_stored_job *sk_resume_job(sk_run_state *run, sk_arena *arena) {
    const char *result = run->request->output;
    if (access(result, F_OK) != 0)
        return NULL;
    const sk_stored_job *stored = run->source.is_previous ? NULL : read_job(result, arena);
    if (stored)
        return stored;
    const char *previous = sk_arena_copy(arena, sk_previous_checkpoint(result).text);
    stored = previous ? read_job(previous, arena) : NULL;
    run->source.is_previous |= stored != NULL;
    if (stored)
        run->source.path = previous;
    return stored ? stored : read_job(result, arena);
}

/* Adds the keys of a pattern such as "a|b", each with a comma after it. */
static void list_keys(sk_text *text, const char *prefix, const char *keys) {
    for (size_t length; keys && *keys; keys += length + (keys[length] == '|'))
        sk_text_add(text, "%s%.*s, ", prefix, (int)(length = strcspn(keys, "|")), keys);
}

static sk_status refuse_change(const char *path, sk_resume_rules rules, sk_status status,
                               sk_error *err) {
    SK_SCOPED(sk_text) keys = {0};
    list_keys(&keys, "problem.", rules.free_keys);
    list_keys(&keys, "", sk_free_keys);
    return SK_FAIL(err, status,
                   "cannot resume %s: %s. Only these may change: %.*s%s. For a new run, choose "
                   "another name with -o",
                   path, err->message, (int)keys.length - 2, sk_text_get(&keys),
                   rules.input_keys ? ", and the keys that say how a table is read" : "");
}

static sk_status check_job(const sk_run_state *run, const sk_summary *summary, sk_stop *old_stop,
                           sk_error *err) {
    const sk_resume_rules *given = run->plan.problem->type->resume_rules,
                          rules = given ? *given : (sk_resume_rules){0};
    const bool same_rows = strtoull(sk_values_text(&summary->values, "fingerprint"), NULL, 16) ==
                           run->plan.fingerprint;
    char exempt[1024];
    snprintf(exempt, sizeof exempt, "@(%s|problem.@(%s|%s))", sk_free_keys,
             rules.free_keys ? rules.free_keys : "",
             same_rows && rules.input_keys ? rules.input_keys : "");
    /* Reading the stored job fills in the defaults of any keys that are newer than it is. */
    sk_plan old = {0};
    sk_status status = sk_plan_read(&old, "its job", summary->job, err);
    if (status == SK_OK)
        status = sk_job_compare(old.job.root, run->plan.job.root, exempt, err);
    *old_stop = old.stop;
    sk_plan_free(&old);
    if (status != SK_OK)
        return refuse_change(run->output.path, rules, status, err);
    if (same_rows)
        return SK_OK;
    sk_text files = {0};
    const uint32_t first = !run->request->job.complete; /* after the job's own file */
    for (uint32_t i = first; i < run->plan.job.file_count; i++)
        sk_text_add(&files, "%s%s", i > first ? " or " : " in ", run->plan.job.files[i]);
    sk_error_set(err,
                 "cannot resume %s: the data%s has changed since that run; put it back, or choose "
                 "another name with -o",
                 run->output.path, sk_text_get(&files));
    if (rules.advice && files.length)
        sk_error_set(err, "%s. %s", err->message, rules.advice);
    sk_text_free(&files);
    return SK_BAD_INPUT;
}

/* A run that time ended may have been a moment short of its limit. */
static bool has_nothing_to_do(const sk_run_state *run, const sk_summary *summary,
                              const sk_stop *old_stop) {
    const sk_plan *plan = &run->plan;
    const sk_run_progress progress = {summary->generations, sk_history_decided(&run->history),
                                      .seconds =
                                          sk_values_number(&summary->values, "seconds/total"),
                                      .latest = sk_plan_latest(plan, run->history.met),
                                      .stagnant = sk_history_stagnant(&run->history)};
    sk_schedule segment;
    if (strcmp(summary->status, "finished") != 0)
        return false;
    if (strcmp(sk_values_text(&summary->values, "stopped_by"), "time") == 0 &&
        plan->stop.time <= old_stop->time)
        return true;
    return sk_next_segment(&plan->schedule, plan->stop.time, &progress, &segment) != SK_GOING ||
           sk_evaluator_next_segment(plan->evaluator, &plan->schedule, plan->stop.time, &progress,
                                     &segment) != SK_GOING;
}

static const char *stored_engine(sk_store *store, sk_arena *arena) {
    sk_values hardware = {.arena = arena};
    sk_store_get_values(store, "ranks", &hardware);
    return sk_values_text(&hardware, "ranks/engine");
}

sk_status sk_resume_history(sk_run_state *run, sk_arena *arena, const sk_summary *summary,
                            bool *idle, sk_error *err) {
    sk_stop old_stop;
    SK_TRY(check_job(run, summary, &old_stop, err));
    run->generations = run->saved = summary->generations;
    run->clocks.origin -= sk_values_number(&summary->values, "seconds/total");
    run->clocks.evolve = sk_values_number(&summary->values, "seconds/evolve");
    run->clocks.save = sk_values_number(&summary->values, "seconds/save");
    if (run->generations < 1 || run->generations > SK_MAX_GENERATIONS ||
        !isfinite(run->clocks.origin + run->clocks.evolve + run->clocks.save))
        return sk_resume_damaged(run, err);
    sk_store store;
    sk_store_open(&store, run->source.path);
    const sk_status status =
        sk_history_resume(&run->history, &store, summary, old_stop.target, err);
    if (run->plan.genome->bounds.fast)
        run->engine_before = stored_engine(&store, arena);
    run->source.names = sk_checkpoint_names_read(&store, arena);
    const bool has_populations = run->source.names.set || sk_store_has(&store, "demes", NULL);
    if (!sk_store_close(&store) || (run->plan.genome->bounds.fast && !*run->engine_before))
        return sk_resume_damaged(run, err);
    SK_TRY(status);
    sk_checkpoints_continue(&run->checkpoints, run->source.names);
    if (run->source.path != run->request->output)
        sk_note(run->listener, "warning: %s is damaged, so the checkpoint before it is resumed",
                run->output.path);
    *idle = !run->source.is_previous && has_nothing_to_do(run, summary, &old_stop);
    if (!*idle && !has_populations)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "cannot resume %s: it was saved without its populations, as by "
                       "checkpoint.populations: false. Start afresh with --force in place of "
                       "--resume, or choose another name with -o",
                       run->output.path);
    return SK_OK;
}
