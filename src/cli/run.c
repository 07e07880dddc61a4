/* skerry run */

#include "cli/cli.h"
#include "cli/progress.h"

/* jobs/first.yaml gives first.h5, in the working directory; table.csv.gz gives table.h5, and
 * table.h5 table-fit.h5. */
static const char *default_output(const char *path, sk_arena *arena) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *dot = strrchr(name, '.');
    const char *earlier =
        dot && strcmp(dot, ".gz") == 0 ? memrchr(name, '.', (size_t)(dot - name)) : NULL;
    dot = earlier ? earlier : dot;
    return sk_arena_format(arena, "%.*s%s.h5",
                           (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name,
                           dot && strcmp(dot, ".h5") == 0 ? "-fit" : "");
}

/* The usual summary abridges long solutions and the front, and no file has the rest. */
static void print_unsaved(const sk_summary *summary, const char *path, sk_arena *arena) {
    sk_error ignored;
    sk_print_summary(summary, path, arena, &ignored);
    printf("\n");
    if (sk_print_json(sk_summary_json(summary), JSON_INDENT(2), &ignored) == SK_OK &&
        fflush(stdout) == 0 && !ferror(stdout))
        sk_note(&sk_terminal, "the answer is on standard output, and in full as JSON below it");
}

sk_status sk_run_and_print(const sk_comm *comm, const sk_arguments *arguments, sk_job_request job,
                           sk_arena *arena, sk_error *err) {
    const bool quiet = arguments->given & SK_FLAG_QUIET;
    sk_display display;
    SK_TRY(sk_comm_agree(comm, sk_display_open(&display, arguments->progress, err), err));
    const sk_run_request request = {
        .job = job,
        .output = arguments->output ? arguments->output : default_output(arguments->file, arena),
        .force = arguments->given & SK_FLAG_FORCE,
        .resume = arguments->given & SK_FLAG_RESUME,
        .strays = sk_comm_strays(comm),
        .interrupt = &sk_interrupted,
        .tuning = arguments->tuning,
        .listener = quiet ? NULL : &sk_terminal,
        .watcher = quiet && !arguments->progress ? NULL : &display.watcher};
    SK_TRY(sk_comm_agree(comm, request.output ? SK_OK : SK_NO_MEMORY(err), err));
    sk_summary summary = {0};
    const sk_status status = sk_run(comm, &request, arena, &summary, err);
    sk_display_close(&display);
    if (summary.is_unsaved)
        print_unsaved(&summary, request.output, arena);
    if (status != SK_OK || comm->rank > 0)
        return status;
    return summary.generations ? sk_print_summary(&summary, request.output, arena, err) : SK_OK;
}

static sk_status run(const sk_comm *comm, const sk_arguments *arguments, sk_arena *arena,
                     sk_error *err) {
    const sk_job_request job = {arguments->file, arguments->settings,
                                .setting_count = arguments->setting_count};
    return sk_run_and_print(comm, arguments, job, arena, err);
}

const sk_command sk_run_command = {"run", "JOB.yaml", "run a job, and write its result",
                                   SK_RUN_FLAGS, .run_on_ranks = run};
