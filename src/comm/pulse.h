/* The signs of progress that a rank's main thread leaves for its watchdog (watchdog.h). They are
 * kept for each thread, cost a store each, and have no effect where there is no watchdog. */
#ifndef SK_COMM_PULSE_H
#define SK_COMM_PULSE_H

#include "base/portable.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool has_polled;    /* for messages, since the watchdog last cleared this */
    atomic_bool is_waiting;    /* in a blocking call, for other ranks */
    atomic_bool is_scheduling; /* it is running its demes, and not loading, saving or reporting */
    atomic_bool is_saving;     /* or loading populations: it may wait long for the disk */
    _Atomic double vote_interval; /* the seconds of its longest; 0 until one has ended */
    /* It waits for the engine, so polling for messages is no sign of progress. */
    bool awaits_engine;
    bool is_alone; /* it is watched, and there is no other rank */
    uint64_t sent; /* the messages that it has sent */
} sk_pulse;

extern _Thread_local sk_pulse sk_own_pulse;

static inline void sk_pulse_poll(void) {
    if (!sk_own_pulse.awaits_engine)
        atomic_store_explicit(&sk_own_pulse.has_polled, true, memory_order_relaxed);
}

/* Makes a call that waits for other ranks. */
#define SK_WAITING(call)                                                                           \
    do {                                                                                           \
        sk_own_pulse.is_waiting = true;                                                            \
        call;                                                                                      \
        sk_pulse_poll();                                                                           \
        sk_own_pulse.is_waiting = false;                                                           \
    } while (0)

#endif
