/* A small process that kills some sessions when this one ends, however it ends. The kernel
 * would kill only our own children, and not theirs. */
#ifndef SK_SYSTEM_REAPER_H
#define SK_SYSTEM_REAPER_H

#include "base/status.h"

#include <sys/types.h>

typedef struct {
    pid_t id, *sessions; /* `sessions` is in memory that both processes share */
    uint32_t count;
    int lifeline;
} sk_reaper;

/* Starts a reaper that can watch `count` sessions. Stop it even if this fails. */
sk_status sk_reaper_start(sk_reaper *reaper, uint32_t count, sk_error *err);

/* A session of 0 empties the place. */
static inline void sk_reaper_watch(sk_reaper *reaper, uint32_t place, pid_t session) {
    if (reaper->sessions)
        reaper->sessions[place] = session;
}

/* Also for a zeroed one. */
void sk_reaper_stop(sk_reaper *reaper);

#endif
