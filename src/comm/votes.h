/* One numbered stream of nonblocking votes. Every rank casts the same number of them and reads them
 * in order, so no two ranks start collectives in different orders. */
#ifndef SK_COMM_VOTES_H
#define SK_COMM_VOTES_H

#include "comm/comm.h"

/* The most votes that may be cast and not yet read. */
enum { SK_OPEN_VOTES = 4 };

typedef struct {
    const sk_comm *comm;
    uint32_t cast, read;
    int *bytes, *offsets; /* of each rank's report */
    struct {
        uint32_t flags;
        char *reports;
        MPI_Request requests[2];
    } open[SK_OPEN_VOTES];
} sk_votes;

/* Local. Rank r's reports are shares[r] * unit bytes, under 2 GB in all. */
sk_status sk_votes_open(sk_votes *votes, const sk_comm *comm, const uint32_t *shares, size_t unit,
                        sk_arena *arena, sk_error *err);

/* Casts the next vote. The report goes to rank 0, and must not change until the vote is read. */
void sk_votes_cast(sk_votes *votes, uint32_t flags, const void *report);

/* If all ranks have cast the oldest open vote: gives the union of their flags and, on rank 0, their
 * reports in rank order, which last until the next cast. */
bool sk_votes_read(sk_votes *votes, uint32_t *flags, const void **reports);

#endif
