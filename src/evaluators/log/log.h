/* Logs each evaluation as it ends, and answers from the log where it can. A run is a function of
 * its evaluations, so the log is all that is needed to replay it from a checkpoint. The log also
 * ends a run whose evaluations all fail. It does its work on rank 0.
 *
 * A forced run logs under a provisional name until it first saves. The result is replaced before
 * the log, so wherever the run is killed, a provisional log says which run --resume is to go on
 * with. */
#ifndef SK_EVALUATORS_LOG_LOG_H
#define SK_EVALUATORS_LOG_LOG_H

#include "evaluators/black_box.h"
#include "evaluators/evaluator.h"
#include "evaluators/log/journal.h"

typedef struct {
    sk_evaluator evaluator;
    const sk_black_box *box;
    sk_journal journal;
    const char *final_path, *provisional_path;
    uint64_t identity, former_identity; /* hashes of the job; the second as release 0.1.0 made it */
    const sk_segment *segment;
    uint64_t reused;
    uint32_t failing; /* the evaluations since the last answer */
    sk_error last_failure;
    uint32_t noted; /* a bit for each kind of failure that the user has been told of */
    bool has_noted_another_job;
    bool has_added; /* a line, in this start */
    bool is_paused; /* set by a wrapper whose own evaluations are no part of the search */
    double best;    /* in this start, with one objective */
    uint32_t *best_genes;
} sk_evaluation_log;

/* `inner` takes single points. Repeats are passed on, and are not logged. */
sk_evaluation_log *sk_log_new(sk_evaluator *inner, const sk_black_box *box);

/* For a job that resumes a run which never saved: suggests the demes that its log was made with,
 * since their defaults depend on the workers and the budget, which may have changed. */
sk_status sk_log_inherit_islands(sk_job *job, sk_error *err);

/* Marks an answer as one that a repeat has agreed with. */
sk_status sk_log_confirm(sk_evaluation_log *self, uint64_t number, sk_error *err);

/* Marks an answer as doubtful, and logs a repeat's reply in its place. */
sk_status sk_log_correct(sk_evaluation_log *self, const sk_reply *reply, sk_error *err);

/* For workers that disturb each other: marks as doubtful all answers since the checkpoint that this
 * start began from, and lets only one evaluation be under way from now on. The run must then go
 * back to its first generation. */
sk_status sk_log_demand_turns(sk_evaluation_log *self, sk_error *err);

#endif
