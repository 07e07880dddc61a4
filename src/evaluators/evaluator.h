/* An evaluator is one way to score. It is given requests, and is polled for their replies.
 *
 * A problem makes its evaluator, as a chain: the innermost does the scoring, and each wrapper adds
 * one thing to what it wraps. For example:
 *
 *     group(compiler(interpreter))                 programs, on more ranks than demes
 *     queue(confirm(log(dispatch(workers))))       a command
 *
 * One that works on the engine replies as soon as its work is queued there. The stream's order then
 * makes the scores ready for whatever is queued next, so the host can stay generations ahead.
 * Failures of that work are the engine's. */
#ifndef SK_EVALUATORS_EVALUATOR_H
#define SK_EVALUATORS_EVALUATOR_H

#include "evaluators/context.h"
#include "evaluators/request.h"

/* How an evaluator wants a batch of demes to be submitted. Each part goes at its own pace. */
typedef struct {
    uint32_t demes;   /* in one part */
    uint32_t at_once; /* parts that may be under way; over two only if there are no programs */
    bool overlaps;    /* the last part may stay under way until the next batch has begun */
} sk_division;

/* The workers of an evaluator that takes single points. Times are in seconds. */
typedef struct {
    uint32_t workers;
    bool blocks; /* an evaluation happens within `poll`, and cannot be cancelled */
    /* The dispatcher keeps the rest, for all ranks. */
    uint32_t under_way;
    bool is_worth_waiting; /* other ranks have evaluations that cannot be cancelled */
    double longest,
        answered_at;        /* of any answer; and when the last came, on the clock of sk_now() */
    double worked, offered; /* by all workers; the second in the segments that have ended */
} sk_worker_load;

/* Any call may be NULL, and then goes to the inner evaluator. A wrapper that has a call passes it
 * on itself, by the function of the same name below. Calls are local unless they say otherwise, and
 * collective ones have an agreed status. */
typedef struct {
    sk_status (*submit)(sk_evaluator *, sk_request *request, sk_error *err);
    /* Waits up to about so many seconds for a reply. With 0, it starts no evaluation. A bad status
     * means that nothing can go on, and not that one evaluation failed. */
    sk_status (*poll)(sk_evaluator *, double wait, sk_reply *reply, sk_error *err);
    /* Collective, with a local status: drops all that is under way, and so ends a segment. */
    sk_status (*cancel)(sk_evaluator *, sk_error *err);
    /* Before each batch of so many demes. By default it is one part. */
    sk_division (*divide)(sk_evaluator *, uint32_t demes);
    /* Replies for a point without evaluating it, if it can. */
    bool (*recall)(sk_evaluator *, const sk_request *request, sk_reply *reply);
    /* Gives the last generation whose answers are final, given that all up to `scored` have come.
     */
    uint32_t (*confirm)(sk_evaluator *, uint32_t scored, bool has_idle_workers);

    /* The rest follow the life of a run, in this order. */

    /* On rank 0, once the result's path is claimed: checks that the run may go on from what is
     * stored. `is_replacing` says that the files are another run's, until this one first saves. */
    sk_status (*claim)(sk_evaluator *, bool *is_replacing, sk_error *err);
    /* Collective: loads code, starts processes and opens files. */
    sk_status (*start)(sk_evaluator *, sk_error *err);
    /* Takes memory from an engine. To estimate that, or for a trial, it may first be opened
     * elsewhere, even without a start. */
    sk_status (*open)(sk_evaluator *, sk_evaluator_setup *setup, sk_error *err);
    /* On rank 0: as sk_next_segment(), which is the default. */
    sk_ending (*next_segment)(sk_evaluator *, const sk_schedule *whole, double time_limit,
                              const sk_run_progress *progress, sk_schedule *segment);
    /* Collective: begins a segment, which lasts until `cancel`. A rank with no demes does its share
     * of the scoring within this call. If it fails, there is nothing to cancel. */
    sk_status (*begin)(sk_evaluator *, sk_segment *segment, sk_error *err);
    /* Between segments, when demes move: the engine is about to close, and `open` will follow. */
    void (*release)(sk_evaluator *);
    /* Collective: before the last save. */
    sk_status (*finish)(sk_evaluator *, sk_ending ending, sk_error *err);
    /* Collective: at each save, adds to the result of a run of so many evaluations. Other ranks
     * than 0 have no values. */
    void (*report)(sk_evaluator *, uint64_t evaluations, sk_values *values);
    /* On rank 0: any result of the earlier run has been renamed to `path`, and the evaluator's
     * files of that run are to go with it. */
    sk_status (*set_aside)(sk_evaluator *, const char *path, bool has_result, sk_error *err);
    /* On rank 0: after this start's first save. */
    sk_status (*saved)(sk_evaluator *, sk_error *err);
    /* However far the run has come. The engine is idle, and still open. */
    void (*close)(sk_evaluator *);
} sk_evaluator_calls;

/* The struct of every evaluator begins with this. */
struct sk_evaluator {
    const sk_evaluator_calls *calls;
    sk_evaluator *inner; /* or NULL */
    sk_scoring_plan *plan;
    sk_run_view *run;     /* see sk_evaluator_attach() */
    sk_worker_load *load; /* if it takes single points; a wrapper starts with the inner one's */
    uint64_t submitted;   /* the last request's number */
};

/* These give a zeroed struct of `bytes`, in the job's arena; or NULL if memory runs out, or `inner`
 * is NULL. The functions that make each kind of evaluator fail in the same way. */
void *sk_evaluator_new(sk_scoring_plan *plan, const sk_evaluator_calls *calls, size_t bytes);
void *sk_evaluator_wrap(sk_evaluator *inner, const sk_evaluator_calls *calls, size_t bytes);

/* Gives the whole chain its run. That comes before claim and start. */
void sk_evaluator_attach(sk_evaluator *self, sk_run_view *run);

/* The poll of an evaluator whose submit queues all of its work. */
sk_status sk_poll_at_once(sk_evaluator *self, double wait, sk_reply *reply, sk_error *err);

sk_status sk_evaluator_submit(sk_evaluator *self, sk_request *request, sk_error *err);
sk_status sk_evaluator_poll(sk_evaluator *self, double wait, sk_reply *reply, sk_error *err);
sk_status sk_evaluator_cancel(sk_evaluator *self, sk_error *err);
sk_division sk_evaluator_divide(sk_evaluator *self, uint32_t demes);
bool sk_evaluator_recall(sk_evaluator *self, const sk_request *request, sk_reply *reply);
uint32_t sk_evaluator_confirm(sk_evaluator *self, uint32_t scored, bool has_idle_workers);
sk_status sk_evaluator_claim(sk_evaluator *self, bool *is_replacing, sk_error *err);
sk_status sk_evaluator_start(sk_evaluator *self, sk_error *err);
sk_status sk_evaluator_open(sk_evaluator *self, sk_evaluator_setup *setup, sk_error *err);
sk_ending sk_evaluator_next_segment(sk_evaluator *self, const sk_schedule *whole, double time_limit,
                                    const sk_run_progress *progress, sk_schedule *segment);
sk_status sk_evaluator_begin(sk_evaluator *self, sk_segment *segment, sk_error *err);
void sk_evaluator_release(sk_evaluator *self);
sk_status sk_evaluator_finish(sk_evaluator *self, sk_ending ending, sk_error *err);
void sk_evaluator_report(sk_evaluator *self, uint64_t evaluations, sk_values *values);
sk_status sk_evaluator_set_aside(sk_evaluator *self, const char *path, bool has_result,
                                 sk_error *err);
sk_status sk_evaluator_saved(sk_evaluator *self, sk_error *err);
void sk_evaluator_close(sk_evaluator *self);

#endif
