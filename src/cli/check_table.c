/* skerry check, for a table */
#include "cli/cli.h"
#include "problems/regression/fit.h"

static void keep_note(void *context, const char *line) {
    sk_text *notes = context;
    for (; *line; line++)
        sk_text_append(notes, (unsigned char)*line < ' ' ? " " : line, 1);
    sk_text_append(notes, "\n", 1);
}

/* It builds the job that `fit` would, without the keys that depend on the hardware. */
static sk_status describe(sk_plan *plan, const sk_arguments *arguments, sk_pipes *pipes,
                          sk_text *text, sk_text *notes, sk_error *err) {
    sk_job *job = &plan->job;
    sk_job_request request = {0};
    SK_TRY(sk_fit_settings(arguments, &plan->arena, &request, err));
    SK_TRY(sk_job_from_text(job, &plan->arena, "check", "{}", err));
    job->pipes = pipes;
    for (uint32_t i = 0; i < request.setting_count; i++)
        SK_TRY(sk_job_set(job, request.settings[i], err));
    SK_TRY(sk_fit_choose_type(job, &(sk_table_size){0}, err));
    SK_TRY(sk_plan_configure(plan, err));
    return sk_fit_describe_table(plan->problem, job, text, &(sk_listener){keep_note, notes}, err);
}

sk_status sk_check_table(const sk_arguments *arguments, sk_pipes *pipes, sk_error *err) {
    SK_SCOPED(sk_plan) plan = {0};
    SK_SCOPED(sk_text) text = {0};
    SK_SCOPED(sk_text) notes = {0};
    const sk_status status = describe(&plan, arguments, pipes, &text, &notes, err);
    if (status == SK_OK)
        sk_print_for_reader(sk_text_get(&text), stdout);
    sk_print_for_reader(sk_text_get(&notes), status == SK_OK ? stdout : stderr);
    return status;
}
