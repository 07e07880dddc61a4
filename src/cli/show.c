/* skerry show */
#include "base/version.h"
#include "cli/cli.h"

static sk_status print_replay(const sk_summary *summary, const char *path, sk_arena *arena,
                              sk_error *err) {
    char stop[48];
    snprintf(stop, sizeof stop, "stop={generations: %u}", summary->generations);
    sk_job job;
    const char *text;
    SK_TRY(sk_job_from_text(&job, arena, path, summary->job, err));
    SK_TRY(sk_job_set(&job, stop, err));
    sk_node *weights = sk_job_find(&job, "islands.weights"); /* they were for that run's ranks */
    if (weights)
        sk_node_detach(weights);
    SK_TRY(sk_job_text(&job, &text, err));
    const char *release = sk_values_text(&summary->values, "skerry_version");
    if (summary->format_version != SK_FORMAT_VERSION || strcmp(release, SK_VERSION) != 0)
        sk_note(&sk_terminal,
                "%s was written by another release (%s, format %u). This one may search "
                "differently, so the job may not give the same answer",
                path, release, summary->format_version);
    fputs(text, stdout);
    return SK_OK;
}

static sk_status show(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    const bool json = arguments->given & SK_FLAG_JSON, job = arguments->given & SK_FLAG_JOB;
    if (json && job)
        return SK_FAIL(err, SK_BAD_INPUT, "give --json or --job, not both");
    sk_summary summary;
    SK_TRY(sk_summary_read(&summary, arena, arguments->file, err));
    if (job)
        return print_replay(&summary, arguments->file, arena, err);
    return json ? sk_print_json(sk_summary_json(&summary), JSON_INDENT(2), err)
                : sk_print_summary(&summary, arguments->file, arena, err);
}

const sk_command sk_show_command = {"show", "RESULT.h5", "print what a result holds",
                                    SK_FLAG_JSON | SK_FLAG_JOB, .run = show};
