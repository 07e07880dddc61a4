/* Decides when demes should move between ranks, from the time that each rank works. It makes no MPI
 * call, and reads no clock.
 *
 * The run is cut into windows of at least a tenth of a second. Moves are proposed from some windows
 * and tested on the next, so that noise, which does not repeat, proposes nothing that lasts. They
 * are due once the time that they would have saved is worth what they cost. Each set of moves
 * doubles the saving that the next must show, until the run has been left alone for a while. */
#ifndef SK_ISLANDS_BALANCER_H
#define SK_ISLANDS_BALANCER_H

#include "islands/placement.h"

/* What a rank's demes took: its seconds, less all waits for other ranks; and their GPops. */
typedef struct {
    double seconds, work;
} sk_rank_load;

typedef struct {
    const sk_placement *placement;
    uint32_t *most; /* for each rank, the demes that it has room for; the caller may lower these */
    double cost;    /* the seconds that moving takes; the caller sets this */
    sk_move *moves; /* those that are proposed, with no deme chosen; no rank both gives and takes */
    uint32_t count; /* of those */
    sk_rank_load *window; /* for each rank; the caller adds each vote interval's load to this */

    sk_rank_load *evidence; /* the windows that the proposal rests on */
    double *times;          /* room for each rank's */
    uint32_t *counts;       /* likewise */
    double saved;           /* by the proposals, in the windows that tested them */
    bool is_due;
    uint32_t doublings;
    double quiet; /* seconds since that last changed */
} sk_balancer;

/* The placement is not copied. */
sk_status sk_balancer_open(sk_balancer *self, const sk_placement *placement, sk_arena *arena,
                           sk_error *err);

/* After each vote interval. It sets `is_due`, which a later call may take back. */
void sk_balancer_review(sk_balancer *self);

/* After moves that were due have been made or given up: forgets the loads. */
void sk_balancer_restart(sk_balancer *self);

#endif
