/* A run at one generation, on its way into a result. Taking it holds the search, and writing it
 * need not. */
#ifndef SK_RUN_SAVE_SNAPSHOT_H
#define SK_RUN_SAVE_SNAPSHOT_H

#include "run/report.h"
#include "run/save/demes.h"

/* It must not move. */
typedef struct {
    sk_run_state *run;
    sk_ending ending;
    sk_saved_demes demes; /* with its sizes and copy */

    /* The caller sets the members above, and leaves the rest zeroed. */
    sk_arena arena;
    uint32_t generation, threads;
    /* On rank 0: */
    sk_store store;
    sk_timeline **timelines; /* each rank's, with room for its own spans only */
    sk_values figures, setting;
    sk_report report;
    sk_summary summary; /* `is_unsaved` once it has the answer */
    double polishing;   /* the seconds that the answer took */
} sk_snapshot;

/* Collective, with an agreed status, between two segments. If it succeeds, the snapshot must be
 * written. Otherwise it leaves no draft. */
sk_status sk_snapshot_take(sk_snapshot *self, sk_error *err);

/* Local, on every rank: writes the rank's populations; and on rank 0 makes the answer, even if the
 * disk has failed, and the result's draft. With SK_GOING, another thread may do this while the
 * search goes on. sk_checkpoints_commit() must follow. */
sk_status sk_snapshot_write(sk_snapshot *self, sk_error *err);

#endif
