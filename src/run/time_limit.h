/* A run stops only between generations, and always has one. So where a generation would take much
 * of stop.time, the defaults that make it long are lowered before the run first starts. */
#ifndef SK_RUN_TIME_LIMIT_H
#define SK_RUN_TIME_LIMIT_H

#include "run/plan.h"

/* Local, for a bound plan whose job is as the user gave it. Gives the text of a resolved job with
 * lower defaults, or NULL if the plan can stay. `threads` is as in sk_job_request. */
sk_status sk_lower_defaults_for_time(sk_plan *plan, uint32_t threads, const sk_listener *listener,
                                     const char **text, sk_error *err);

/* Gives a job that is resumed the stored values of those keys, unless it has its own. */
sk_status sk_inherit_lowered_defaults(sk_job *job, const sk_job *stored, sk_error *err);

#endif
