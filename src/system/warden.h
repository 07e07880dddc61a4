/* A small process that kills some sessions when this one ends, however it ends. The kernel
 * would kill only our own children, and not theirs. */
#ifndef SK_SYSTEM_WARDEN_H
#define SK_SYSTEM_WARDEN_H

#include "base/status.h"

#include <sys/types.h>

typedef struct {
    pid_t id, *sessions; /* those are in memory that both share */
    uint32_t count;
    int lifeline;
} sk_warden;

/* With `count` places. Stop it even if this fails. */
sk_status sk_warden_start(sk_warden *warden, uint32_t count, sk_error *err);

/* A session of 0 empties the place. */
static inline void sk_warden_watch(sk_warden *warden, uint32_t place, pid_t session) {
    if (warden->sessions)
        warden->sessions[place] = session;
}

/* Also for a zeroed one. */
void sk_warden_stop(sk_warden *warden);

#endif
