/* Decides from the ranks' heartbeats which of them to report as silent, stuck or blocked, and
 * when to give up on one. It makes no MPI call, and reads no clock. */
#ifndef SK_COMM_SILENCE_H
#define SK_COMM_SILENCE_H

#include "base/status.h"

enum {
    SK_SILENT_SECONDS = 10,       /* with no heartbeat */
    SK_STUCK_SECONDS = 30,        /* with no progress in the search, */
    SK_STUCK_VOTE_INTERVALS = 10, /* and for at least this many times the longest vote interval */
    SK_BLOCKED_SECONDS = 300, /* with neither progress nor processor time, wherever the rank is */
    SK_USUAL_STALL_SECONDS = 600, /* with no heartbeat, if the job has no stop.stalled */
    SK_LEAST_STALL_SECONDS = 3    /* so that a heartbeat that is a little late ends nothing */
};

/* What a rank has done since its last heartbeat. */
typedef struct {
    double vote_interval; /* the seconds of its longest vote interval; 0 until one has ended */
    bool progressed, computed;
    bool is_searching; /* false where a long pause is expected, as when rank 0 saves */
    bool is_last;
    char host[68];
} sk_heartbeat;

typedef enum { SK_WELL, SK_SILENT, SK_STUCK, SK_BLOCKED, SK_HEALTHS } sk_health;

typedef struct {
    sk_heartbeat latest;
    double seconds[SK_HEALTHS]; /* for which it has shown each fault */
    sk_health named;
} sk_rank_health;

typedef struct {
    uint32_t ranks;
    sk_rank_health *of;   /* each rank; zeroed at first */
    double vote_interval; /* the longest of any rank */
    double stalled;       /* the job's stop.stalled, or 0 */
} sk_silence;

void sk_silence_hear(sk_silence *self, uint32_t rank, const sk_heartbeat *beat);

/* Advances the time. */
void sk_silence_wait(sk_silence *self, double seconds);

/* Names the ranks whose health has changed, in a line for each kind of change. */
void sk_silence_tell(sk_silence *self, const sk_listener *listener);

/* Whether a rank has stalled for so long that the run must end. The message then names it. A rank
 * that is only stuck or blocked may be in a user's slow code, and counts only with `stalled`. */
bool sk_silence_has_stalled(const sk_silence *self, sk_error *err);

bool sk_is_silent(const sk_silence *self, uint32_t rank);

#endif
