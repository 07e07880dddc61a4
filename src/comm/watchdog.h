/* Tells the user which rank has stopped or hung, wherever the others are waiting for it, and ends
 * the job with status 1 if it stays so.
 *
 * Each rank has a thread that sends a heartbeat every second, however long its main thread computes
 * or saves. The heartbeats go to a few ranks, the monitors, and the first monitor that is not
 * itself silent reports. silence.h has the limits. */
#ifndef SK_COMM_WATCHDOG_H
#define SK_COMM_WATCHDOG_H

#include "comm/comm.h"

typedef struct sk_watchdog sk_watchdog;

/* Collective, with an agreed status, from the thread that is to be watched. The listener is called
 * from another thread, on any rank. Gives NULL if MPI allows no second thread. */
sk_status sk_watchdog_start(sk_watchdog **watchdog, const sk_comm *comm,
                            const sk_listener *listener, sk_error *err);

/* Local, from a thread that may be watched: applies the job's stop.stalled, or 0 if it has none.
 * A lone rank is watched only from then on. */
sk_status sk_watchdog_limit(double stalled, sk_error *err);

/* Collective. The watchdog may be NULL. */
void sk_watchdog_stop(sk_watchdog *self);

#endif
