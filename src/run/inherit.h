/* What a job that resumes a result takes over from that result's job. */
#ifndef SK_RUN_INHERIT_H
#define SK_RUN_INHERIT_H

#include "run/registry.h"

/* Where the job leaves out a key whose default depends on the release, the hardware or `stop`, it
 * gets the stored job's. */
sk_status sk_job_inherit(sk_job *job, const sk_stored_job *stored, sk_error *err);

#endif
