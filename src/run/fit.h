/* What `skerry fit` chooses for a table, where the user has not. */
#ifndef SK_RUN_FIT_H
#define SK_RUN_FIT_H

#include "job/job.h"

/* Gives a job with `problem.data` its type, functions and time, and demes to suit the hardware:
 * `ranks` like this one, which has `threads`. With a `stored` job, the choices are those of that.
 * If the job has a time limit, `most_cases` gets how many cases a generation has time for. */
sk_status sk_fit_choose(sk_job *job, const sk_job *stored, uint32_t ranks, uint32_t threads,
                        double *most_cases, sk_error *err);

#endif
