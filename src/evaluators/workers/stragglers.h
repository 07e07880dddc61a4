/* A straggler is an evaluation that has taken so long that it will probably time out. The search
 * goes on as if it had, and goes back if it answers after all: see queue.h. */
#ifndef SK_EVALUATORS_WORKERS_STRAGGLERS_H
#define SK_EVALUATORS_WORKERS_STRAGGLERS_H

#include "evaluators/request.h"

/* What a rank has seen of its evaluations, whose seconds count as the time-out's do. */
typedef struct {
    double longest; /* of those that were answered */
    bool has_timed_out;
} sk_durations;

static inline void sk_durations_add(sk_durations *self, const sk_reply *reply, double seconds) {
    self->has_timed_out |= reply->outcome == SK_TIMED_OUT;
    if (reply->outcome == SK_ANSWERED)
        self->longest = SK_MAX(self->longest, seconds);
}

/* A wrong guess wastes evaluations, so this is far more patient until one is known to have hung.
 * Each wrong guess raises the bar by half, so there can be only a few. */
static inline bool sk_is_straggler(sk_durations seen, double timeout, double seconds) {
    const double doubt = seen.has_timed_out ? 0 : SK_MIN(timeout / 4, 1 + 10 * seen.longest);
    return timeout > 0 && seen.longest > 0 && seconds > SK_MAX(0.01 + 1.5 * seen.longest, doubt);
}

#endif
