/* skerry evaluations */
#include "cli/cli.h"
#include "evaluators/log/table.h"
#include "run/registry.h"

#include <unistd.h>

/* Takes the names of the values from the result's job, and refuses a result that has no log. */
static sk_status read_goals(const char *path, sk_log_table *log, sk_arena *arena, sk_error *err) {
    sk_summary summary;
    sk_stored_job stored;
    sk_problem *problem;
    SK_TRY(sk_summary_read(&summary, arena, path, err));
    if (!sk_values_find(&summary.values, "workers/count"))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no log of evaluations. Only the run of a command, or of a plug-in "
                       "with `slow: true`, keeps one",
                       path);
    if (access(log->path, F_OK) != 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the evaluations of %s are in its log, %s, which is missing; move or copy "
                       "the two together",
                       path, log->path);
    SK_TRY(sk_read_stored_job(&summary, path, arena, &stored, err));
    SK_TRY(stored.problem->configure(stored.problem, &stored.job,
                                     sk_job_find(&stored.job, "problem"), 0, &problem, err));
    log->goals = problem->signature.goals;
    log->objective_names = problem->objective_names;
    return SK_OK;
}

static sk_status write_evaluations(const sk_arguments *arguments, FILE *file, sk_arena *arena,
                                   sk_error *err) {
    sk_log_table log = {.path = arguments->data};
    if (access(arguments->file, F_OK) != 0 && access(log.path, F_OK) == 0)
        sk_note(&sk_terminal, "%s has not been saved yet, so the values have no names",
                arguments->file);
    else
        SK_TRY(read_goals(arguments->file, &log, arena, err));
    return sk_log_table_write(&log, file, &sk_terminal, err);
}

static sk_status evaluations(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    /* As the second input, the log is one that -o may not replace. */
    sk_arguments with_log = *arguments;
    with_log.data = SK_TRY_ALLOC(sk_arena_format(arena, "%s.log", arguments->file), err);
    return sk_write_answer(write_evaluations, &with_log, arena, err);
}

const sk_command sk_evaluations_command = {"evaluations", "RESULT.h5",
                                           "print each evaluation of your own problem, as CSV",
                                           SK_FLAG_ANSWER | SK_FLAG_FORCE, .run = evaluations};
