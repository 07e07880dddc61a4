/* The reporters of the two families of problems. */
#ifndef SK_PROBLEMS_REPORTS_REPORTS_H
#define SK_PROBLEMS_REPORTS_REPORTS_H

#include "data/schema.h"
#include "problems/reporter.h"

/* For programs, which become models; and for vectors. */
extern const sk_reporter sk_model_reporter, sk_vector_reporter;

/* For programs with any number of subproblems. It gives each the first reporter, and if there are
 * several, joins their answers: see sk_target_values(). */
extern const sk_reporter sk_targets_reporter;

/* Gives the whole the worst of its targets' figures, and their remarks and warnings. */
void sk_join_target_figures(sk_summary *whole, const sk_summary *parts, const sk_schema *schema);

/* Refuses a time limit that leaves a report of so many seconds no room. */
sk_status sk_check_report_time(const sk_problem *problem, const sk_time_used *used,
                               double to_report, sk_error *err);

/* Their halves in print.c. */
void sk_print_models(const sk_values *values, sk_text *out);
void sk_print_vectors(const sk_values *values, sk_text *out);

#endif
