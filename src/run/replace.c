/* A forced run leaves an earlier run's result alone until it first saves. */
#include "run/state.h"

#include <errno.h>
#include <unistd.h>

/* A run that is interrupted before its first checkpoint may have been a mistake. */
static sk_status set_aside(sk_run_state *run, sk_error *err) {
    sk_output *output = &run->output;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s.old", output->target);
    for (uint32_t number = 2; access(path, F_OK) == 0; number++)
        snprintf(path, sizeof path, "%s.old%u", output->target, number);
    if (output->exists && rename(output->target, path) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot keep the earlier result as %s: %s", path,
                       strerror(errno));
    SK_TRY(sk_evaluator_set_aside(run->plan.evaluator, path, output->exists, err));
    if (output->exists)
        sk_note(run->listener, "the earlier run's result is kept as %s", path);
    output->exists = false;
    return SK_OK;
}

sk_status sk_run_commit(sk_run_state *run, sk_ending ending, sk_arena *arena, sk_summary *summary,
                        sk_error *err) {
    if (ending != SK_GOING)
        SK_TRY(sk_evaluator_finish(run->plan.evaluator, ending, err));
    if (run->has_saved)
        return sk_run_save(run, ending, arena, summary, err);
    const bool is_aside = run->is_replacing && ending == SK_BY_SIGNAL;
    SK_TRY(sk_comm_agree(run->comm, is_aside ? set_aside(run, err) : SK_OK, err));
    SK_TRY(sk_run_save(run, ending, arena, summary, err));
    run->has_saved = true;
    run->is_replacing = false;
    return sk_comm_agree(
        run->comm, run->comm->rank == 0 ? sk_evaluator_saved(run->plan.evaluator, err) : SK_OK,
        err);
}
