/* What `skerry fit` chooses for a table, where the user has not. */
#ifndef SK_PROBLEMS_REGRESSION_FIT_H
#define SK_PROBLEMS_REGRESSION_FIT_H

#include "problems/problem.h"
#include "problems/regression/source.h"

/* Of differential equations. `fit` plans their demes before the states are counted. */
enum { SK_MOST_STATES = 12 };

/* Gives a job with `problem.data` the type of problem that its table suggests, unless it has one.
 */
sk_status sk_fit_choose_type(sk_job *job, sk_table_size *size, sk_error *err);

/* Adds how a configured problem would read its table. It refuses one that reads none. */
sk_status sk_fit_describe_table(const sk_problem *problem, const sk_job *job, sk_text *text,
                                const sk_listener *listener, sk_error *err);

/* Gives a job with `problem.data` its type, functions and time, and demes to suit the hardware:
 * `ranks` like this one, which has `threads`. With a `stored` job, the choices are those of that.
 * If the job has a time limit, `most_cases` gets how many cases a generation has time for. */
sk_status sk_fit_choose(sk_job *job, const sk_job *stored, uint32_t ranks, uint32_t threads,
                        double *most_cases, sk_error *err);

#endif
