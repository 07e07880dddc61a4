/* One numbered stream of nonblocking votes, which every rank casts and reads in the same order.
 *
 * A vote goes up a tree to rank 0, with the ranks' reports, and its outcome comes down again. So no
 * rank has more than a few dozen messages a vote; MPI's own gather would give rank 0 one from each.
 */
#ifndef SK_COMM_VOTES_H
#define SK_COMM_VOTES_H

#include "comm/comm.h"

/* The most votes that may be cast and not yet read. */
enum { SK_OPEN_VOTES = 4 };

typedef struct {
    const sk_comm *comm;
    uint32_t cast, raised, settled, read; /* how many votes have passed each stage */
    uint32_t parent, children;
    uint32_t *child; /* their ranks */
    size_t *offsets; /* where each child's reports begin among this rank's, and then the end */
    struct sk_ballot *open;
} sk_votes;

/* Local. Rank r's reports are shares[r] * unit bytes, under 2 GB in all. The first vote has the
 * number `first`. */
sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *shares, size_t unit,
                        uint32_t first, sk_arena *arena, sk_error *err);

/* Casts the next vote. A copy of the report goes to rank 0. */
void sk_votes_cast(sk_votes *votes, uint32_t flags, const void *report);

/* Passes votes on. Other ranks' votes wait while this rank calls neither this nor sk_votes_read().
 */
void sk_votes_poll(sk_votes *votes);

/* If all ranks have cast the oldest open vote: gives the union of their flags and, on rank 0, their
 * reports in rank order, which last until the next cast. */
bool sk_votes_read(sk_votes *votes, uint32_t *flags, const void **reports);

#endif
