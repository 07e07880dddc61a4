/* `islands.placement: dynamic`: moves demes off slow ranks, between two segments.
 *
 * A rank whose demes change does as a resumed run would: it exports them all, opens a new engine,
 * and imports those that it is to have. Other ranks only learn where their neighbours are now. */
#ifndef SK_RUN_MOVES_H
#define SK_RUN_MOVES_H

#include "base/values.h"
#include "comm/votes.h"
#include "run/statistics.h"

/* A row of /islands/moves. */
typedef struct {
    uint32_t generation; /* the last that the deme ran on its old rank */
    sk_move move;
} sk_past_move;

typedef struct {
    const sk_plan *plan;  /* NULL if demes stay where they are */
    sk_balancer balancer; /* only rank 0's sees the loads */
    sk_past_move *past;   /* of this start, on rank 0 */
    uint32_t past_count;
    sk_arena demes, routes; /* hold those of a rank that has had to renew them */
} sk_moves;

/* Local. `cost` is a guess at the seconds that moving will take. */
sk_status sk_moves_open(sk_moves *self, sk_plan *plan, double cost, sk_error *err);

/* For the scheduler. It pauses the segment when moves are due. */
sk_vote_reviewer sk_moves_reviewer(sk_moves *self);

void sk_moves_put(const sk_moves *self, sk_values *values);

/* Once the engine is closed. It may be zeroed. */
void sk_moves_close(sk_moves *self);

#endif
