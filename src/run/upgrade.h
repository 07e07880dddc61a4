/* Keeps the jobs of stored results meaning what they meant, as defaults change. */
#ifndef SK_RUN_UPGRADE_H
#define SK_RUN_UPGRADE_H

#include "job/job.h"
#include "record/summary.h"

/* A result's job, with the keys that its format lacked set to what was then the only behaviour. */
sk_status sk_stored_job(sk_job *job, sk_arena *arena, const char *name, const sk_summary *summary,
                        sk_error *err);

/* For a job that resumes a result: where it leaves out a key whose default depends on the release
 * or on `stop`, it gets the stored job's. So does an evaluator of `auto`, under fast math. */
sk_status sk_job_inherit(sk_job *job, const sk_job *stored, sk_error *err);

/* Gives the job a stored job's value for one key, unless it has its own. */
sk_status sk_job_inherit_key(sk_job *job, const sk_job *stored, const char *path, sk_error *err);

#endif
