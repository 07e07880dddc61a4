/* All that a run holds on one rank, shared by the files that start, run and save it. */
#ifndef SK_RUN_STATE_H
#define SK_RUN_STATE_H

#include "record/output.h"
#include "record/summary.h"
#include "run/history.h"
#include "run/holding.h"
#include "run/site.h"

typedef struct {
    const sk_comm *comm;
    sk_plan plan; /* its arena serves the whole run */
    sk_site site;
    sk_holding holding;
    sk_output output;   /* on rank 0 */
    sk_history history; /* on rank 0 */
    double started, evolve_seconds;
    uint32_t generations, stop;
} sk_run_state;

/* Collective, with an agreed status: rank 0 writes the result, and gets the summary, whose texts go
 * in `arena`. */
sk_status sk_run_save(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err);

#endif
