/* The offset of each rank's clock from rank 0's. */
#ifndef SK_COMM_CLOCKS_H
#define SK_COMM_CLOCKS_H

#include "base/timeline.h"
#include "comm/comm.h"

/* Collective: each rank in turn asks rank 0 the time, and keeps the answer that came soonest. The
 * error is half that round trip. On the same host, a clock that agrees within that is the same
 * clock. */
sk_reading sk_comm_read_clock(const sk_comm *comm, double (*clock)(void), bool same_host);

#endif
