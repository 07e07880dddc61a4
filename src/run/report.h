/* Shows the demes to the problem's reporter, which writes the answer. All calls are rank 0's.
 * Once a report is open it reads nothing that the search changes, so any thread may go on with it.
 */
#ifndef SK_RUN_REPORT_H
#define SK_RUN_REPORT_H

#include "problems/reporter.h"
#include "run/state.h"

typedef struct {
    const sk_plan *plan;
    const sk_reporter *reporter;
    void *state;         /* the reporter's */
    sk_measures account; /* the method's figures */
} sk_report;

sk_status sk_report_open(sk_report *report, const sk_run_state *run, sk_arena *arena,
                         sk_error *err);

/* Takes each deme's state, or its excerpt, in deme order. */
void sk_report_take(sk_report *report, uint32_t deme, const sk_arrays *state);

/* Adds the answer to the summary, with those of the problem's inputs that a result keeps. */
sk_status sk_report_write(const sk_report *report, sk_summary *summary, sk_error *err);

#endif
