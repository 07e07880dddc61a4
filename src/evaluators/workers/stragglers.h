/* A straggler is an evaluation that has taken so long that it will probably time out. The search
 * goes on as if it had, and goes back if it answers after all: see queue.h. */
#ifndef SK_EVALUATORS_WORKERS_STRAGGLERS_H
#define SK_EVALUATORS_WORKERS_STRAGGLERS_H

#include "evaluators/request.h"

enum {
    SK_ANSWERS_TO_GUESS = 20, /* fewer say too little of how long an evaluation may take */
    SK_ANSWERS_OF_A_HANG = 10,
    SK_LEAST_OWN_LIMIT = 3600 /* seconds */
};

/* What a rank has seen of its evaluations, whose seconds count as the time-out's do. */
typedef struct {
    double longest; /* of those that were answered */
    uint64_t answers, timeouts;
} sk_durations;

static inline void sk_durations_add(sk_durations *self, const sk_reply *reply, double seconds) {
    self->timeouts += reply->outcome == SK_TIMED_OUT;
    self->answers += reply->outcome == SK_ANSWERED;
    if (reply->outcome == SK_ANSWERED)
        self->longest = SK_MAX(self->longest, seconds);
}

/* `timeout` is the job's, or 0. A wrong guess wastes evaluations, so this is far more patient until
 * one is known to have hung. Each wrong guess raises the bar by half, so there can be only a few.
 */
static inline bool sk_is_straggler(sk_durations seen, double timeout, double seconds) {
    const bool is_doubted =
        seen.timeouts > 0 || (seen.answers >= SK_ANSWERS_TO_GUESS && seconds > timeout / 4);
    return timeout > 0 && seen.answers > 0 && is_doubted && seconds > 0.01 + 1.5 * seen.longest;
}

/* The seconds after which an evaluation is ended, or 0. Without a `timeout`, one that hangs must
 * still not hold the run for ever. But if many take so long, they may be the real work, and the
 * quick answers only refusals. */
static inline double sk_time_limit(sk_durations seen, double timeout) {
    const bool are_rare = seen.answers >= SK_ANSWERS_OF_A_HANG * (seen.timeouts + 1);
    return timeout > 0 || !are_rare ? timeout
                                    : SK_MAX((double)SK_LEAST_OWN_LIMIT, 100 * seen.longest);
}

/* What a warning about a slow evaluation says of that limit. */
static inline sk_error sk_time_limit_advice(double limit) {
    sk_error advice = {"if it may hang, set problem.timeout"};
    if (limit > 0)
        sk_error_set(&advice, "it will be ended after %g s, which problem.timeout can change",
                     ceil(limit));
    return advice;
}

#endif
