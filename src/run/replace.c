/* What a run does about the result and the log of an earlier one. A forced run leaves both alone
 * until it first saves, and logs under another name meanwhile. The result is replaced before the
 * log, so wherever the run is killed, a provisional log says which run --resume is to go on with.
 */
#include "problems/own/code.h"
#include "run/state.h"

#include <errno.h>
#include <unistd.h>

const char *sk_run_log_path(sk_run_state *run, bool is_provisional) {
    sk_text path = {0};
    sk_text_add(&path, "%s.log%s", run->request->output, is_provisional ? ".new" : "");
    return sk_text_keep(&path, &run->plan.arena);
}

sk_journal_origin sk_run_origin(const sk_run_state *run) {
    const sk_array *code = sk_arrays_find(&run->plan.inputs, *sk_code_arrays);
    return (sk_journal_origin){code ? sk_log_job(&run->plan) : 0, code ? code->data : NULL};
}

static const char *changed_file(sk_run_state *run, const char *before) {
    const bool is_listed = sk_job_find(&run->plan.job, "problem.code");
    return before ? sk_code_changed(before, sk_run_origin(run).code, is_listed, &run->plan.arena)
                  : NULL;
}

/* NULL for a result that does not say, or cannot be read: resuming it then says why. */
static const char *code_in_result(sk_run_state *run) {
    sk_summary summary;
    sk_arena *arena = &run->plan.arena;
    if (!run->output.exists ||
        sk_summary_read(&summary, arena, run->output.path, &(sk_error){""}) != SK_OK)
        return NULL;
    const sk_value *code = sk_values_find(&summary.values, "problem/code");
    return code ? sk_arena_text(arena, code->data, code->rows) : NULL;
}

static sk_status refuse_edited(const sk_run_state *run, const char *file, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot resume %s: %s has changed since that run. Put it back, or start afresh "
                   "with --force or another -o. If the change alters no answer, add --set "
                   "'problem.code=[]'",
                   run->output.path, file);
}

sk_status sk_run_find_predecessor(sk_run_state *run, sk_error *err) {
    const sk_run_request *request = run->request;
    const bool is_slow = run->plan.problem->is_slow;
    const char *log = sk_run_log_path(run, false), *provisional = sk_run_log_path(run, true);
    if (!log || !provisional)
        return SK_NO_MEMORY(err);
    if (!request->resume)
        run->is_replacing =
            request->force && (run->output.exists || (is_slow && access(log, F_OK) == 0));
    if (!request->resume || !sk_run_origin(run).code)
        return SK_OK;
    sk_arena *arena = &run->plan.arena;
    const sk_journal_origin forced = sk_journal_read_origin(provisional, arena);
    run->is_replacing = is_slow && forced.code && forced.job == sk_run_origin(run).job &&
                        !changed_file(run, forced.code);
    if (run->is_replacing) {
        sk_note(run->listener, "going on with the run that --force began");
        return SK_OK;
    }
    const char *file = changed_file(run, code_in_result(run));
    if (!file && is_slow)
        file = changed_file(run, sk_journal_read_origin(log, arena).code);
    return file ? refuse_edited(run, file, err) : SK_OK;
}

/* A run that is interrupted before its first checkpoint may have been a mistake. */
static sk_status set_aside(sk_run_state *run, sk_error *err) {
    sk_output *output = &run->output;
    char result[PATH_MAX + 16], log[sizeof result + 8];
    snprintf(result, sizeof result, "%s.old", output->target);
    for (uint32_t number = 2; access(result, F_OK) == 0; number++)
        snprintf(result, sizeof result, "%s.old%u", output->target, number);
    snprintf(log, sizeof log, "%s.log", result);
    const char *old_log = run->plan.problem->is_slow ? sk_run_log_path(run, false) : NULL;
    if ((output->exists && rename(output->target, result) != 0) ||
        (old_log && rename(old_log, log) != 0 && errno != ENOENT))
        return SK_FAIL(err, SK_FAILED, "cannot keep the earlier result as %s: %s", result,
                       strerror(errno));
    sk_note(run->listener, "the earlier run's %s is kept as %s", output->exists ? "result" : "log",
            output->exists ? result : log);
    output->exists = false;
    return SK_OK;
}

/* Any other provisional log is of a forced run that has been abandoned. */
static sk_status replace_log(sk_run_state *run, sk_error *err) {
    const char *log = sk_run_log_path(run, false), *provisional = sk_run_log_path(run, true);
    if (!log || !provisional)
        return SK_NO_MEMORY(err);
    if (!run->is_replacing)
        unlink(provisional);
    else if (rename(provisional, log) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot rename %s to %s: %s", provisional, log,
                       strerror(errno));
    run->eval_queue.journal.path = log;
    return SK_OK;
}

sk_status sk_run_commit(sk_run_state *run, sk_ending ending, sk_arena *arena, sk_summary *summary,
                        sk_error *err) {
    if (run->plan.problem->is_slow && ending != SK_GOING)
        SK_TRY(sk_slow_finish(run, ending, err));
    if (run->has_saved)
        return sk_run_save(run, ending, arena, summary, err);
    const bool is_aside = run->is_replacing && ending == SK_BY_SIGNAL;
    SK_TRY(sk_comm_agree(run->comm, is_aside ? set_aside(run, err) : SK_OK, err));
    SK_TRY(sk_run_save(run, ending, arena, summary, err));
    const bool has_log = run->comm->rank == 0 && run->plan.problem->is_slow;
    const sk_status status = has_log ? replace_log(run, err) : SK_OK;
    run->has_saved = true;
    run->is_replacing = false;
    return sk_comm_agree(run->comm, status, err);
}
