#include "evaluators/settings.h"

const char *const sk_evaluator_names[] = {"auto", "interpret", "compile", NULL};
const char *const sk_split_names[] = {"auto", "individuals", "rows", NULL};

sk_status sk_evaluator_settings_inherit(sk_job *job, const sk_job *stored, sk_error *err) {
    if (!sk_job_says(stored, "math", "fast") || sk_job_says(job, "evaluator", "compile") ||
        sk_job_says(job, "evaluator", "interpret"))
        return SK_OK;
    const bool compiled = sk_job_says(stored, "evaluator", "compile");
    return sk_job_set(job, compiled ? "evaluator=compile" : "evaluator=interpret", err);
}

sk_status sk_evaluator_settings_read(sk_evaluator_settings *settings, sk_job *job, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_evaluator_settings, align) SK_KEY_FLAG, "true"},
                                  {SK_KEY(sk_evaluator_settings, overlap) SK_KEY_FLAG, "true"},
                                  {0}};
    settings->align = settings->overlap = true;
    return settings->compiler ? sk_job_read(job, settings->compiler, keys, settings, err) : SK_OK;
}

sk_status sk_evaluator_settings_check(const sk_evaluator_settings *settings, const sk_job *job,
                                      const sk_genome *genome, const sk_cases *cases,
                                      sk_error *err) {
    if (genome->of_first_output &&
        (settings->evaluator == SK_COMPILE || settings->split == SK_BY_ROWS))
        return SK_NODE_FAIL(sk_job_find(job, settings->split == SK_BY_ROWS ? "split" : "evaluator"),
                            err,
                            "a graph with several outputs is interpreted, on all rows; set this to "
                            "auto, or genome.share_nodes to false");
    if (settings->evaluator == SK_COMPILE && !(genome->form && genome->form->straighten))
        return SK_NODE_FAIL(sk_job_find(job, "evaluator"), err, "%s; set this to auto",
                            cases->has_bit_columns ? "programs of gates are always interpreted"
                                                   : "only programs can be compiled");
    if (settings->split == SK_BY_ROWS && !sk_is_one_table(cases))
        return SK_NODE_FAIL(sk_job_find(job, "split"), err,
                            "only a table of numbers with no problem.sample has rows to share out; "
                            "set this to auto");
    return SK_OK;
}
