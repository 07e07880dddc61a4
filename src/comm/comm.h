/* The ranks of a run, and the blocking calls between them. MPI's own errors end the whole job. */
#ifndef SK_COMM_COMM_H
#define SK_COMM_COMM_H

#include "base/arrays.h"
#include "base/status.h"
#include "base/timeline.h"

typedef struct {
    intptr_t handle; /* see mpi_handle.h; 0 for one rank that runs without MPI */
    uint32_t rank, size;
} sk_comm;

#define SK_LONE_RANK ((sk_comm){.size = 1})

enum { SK_MAILBOX_TAG = 1, SK_MOVE_TAG, SK_VOTE_TAG, SK_CLOCK_TAG };

/* Starts MPI if a launcher started this process as one of several, and gives all its ranks.
 * Collective. */
sk_comm sk_comm_start(void);

/* Detects a launcher that does not work with our MPI. If it started several processes, each of
 * which believes that it is the only rank, this gives their number. Otherwise 0. */
uint32_t sk_comm_strays(const sk_comm *comm);

/* Collective. No rank returns before all have called it. */
void sk_comm_stop(const sk_comm *comm);

void sk_comm_free(sk_comm *comm);

/* Collective: a new communicator of the first `count` ranks. Each other rank gets one of itself
 * alone. */
sk_comm sk_comm_first(const sk_comm *comm, uint32_t count);

void sk_comm_barrier(const sk_comm *comm);

/* Collective: all ranks get the status and message of the lowest rank that failed. The message
 * names that rank, unless all failed alike or it is rank 0 that has refused the input. */
sk_status sk_comm_agree(const sk_comm *comm, sk_status status, sk_error *err);

/* Collective: whether this holds on any rank. */
bool sk_comm_any(const sk_comm *comm, bool holds);

/* Collective: rank 0's bytes to all. */
void sk_comm_broadcast(const sk_comm *comm, void *data, size_t bytes);

/* Collective: `bytes` from each rank, to all, in rank order. */
void sk_comm_gather_all(const sk_comm *comm, const void *own, void *all, size_t bytes);

/* Moves `bytes` at `data` from one rank to another. Both must call it; for others it does nothing.
 */
void sk_comm_move(const sk_comm *comm, uint32_t from, uint32_t to, void *data, size_t bytes);

/* Local: whether that rank has begun a move to this one. */
bool sk_comm_is_sending(const sk_comm *comm, uint32_t rank);

/* Collective: each rank in turn asks rank 0 the time, and keeps the answer that came soonest. The
 * error is half that round trip. On the same host, a clock that agrees within that is the same
 * clock. */
sk_reading sk_comm_read_clock(const sk_comm *comm, double (*clock)(void), bool same_host);

#endif
