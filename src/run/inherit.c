#include "run/inherit.h"

#include "record/migrations/migrations.h"

/* Any other job is about to be refused, and should not be given keys that it does not know. */
static bool has_same_types(const sk_job *job, const sk_stored_job *stored) {
    const sk_node *problem = sk_job_find(job, "problem.type"),
                  *genome = sk_job_find(job, "genome.type");
    return sk_job_find(job, "problem") &&
           (!problem || strcmp(problem->text, stored->problem->name) == 0) &&
           sk_job_says(&stored->job, "genome.type",
                       genome && *genome->text ? genome->text : stored->problem->default_genome);
}

sk_status sk_job_inherit(sk_job *job, const sk_stored_job *stored, sk_error *err) {
    const sk_resume_rules *rules = stored->problem->resume_rules;
    const sk_job *old = &stored->job;
    /* A command's default genome depends on its parameters, and was once another. */
    if (sk_job_says(job, "problem.type", "command") && sk_job_says(old, "problem.type", "command"))
        SK_TRY(sk_job_inherit_key(job, old, "genome.type", err));
    if (!has_same_types(job, stored))
        return SK_OK;
    if (rules && rules->inherit)
        SK_TRY(rules->inherit(job, old, err));
    SK_TRY(sk_evaluator_settings_inherit(job, old, err));
    return sk_inherit_migrated_keys(job, old, err);
}
