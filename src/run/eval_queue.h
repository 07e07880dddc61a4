/* The evaluations of a slow problem, on rank 0, which holds all its demes. A deme goes on as soon
 * as its own have come back, so the workers need not wait for a generation's slowest. */
#ifndef SK_RUN_EVAL_QUEUE_H
#define SK_RUN_EVAL_QUEUE_H

#include "record/journal.h"
#include "run/confirm.h"
#include "run/dispatch.h"
#include "run/history.h"
#include "run/log_keys.h"

typedef struct sk_eval_queue {
    const sk_plan *plan;
    sk_engine *engine;
    sk_timeline *timeline;
    const sk_listener *listener;
    const sk_history *history;
    sk_dispatch dispatch;
    sk_journal journal;

    sk_confirmation confirmation;

    /* These three are on the clock of sk_now(). The last is the zero of the progress's seconds. */
    double deadline, checkpoint, zero;
    uint32_t start, limit; /* the generations before the segment, and at its end */
    uint32_t horizon;      /* once a checkpoint is due, the last generation to be scored; or 0 */
    bool is_closed;        /* by the deadline or a signal: only the log answers from now on */
    bool is_stuck;         /* the segment is given up: for either of those, or for a correction */
    bool is_out_of_step;   /* see SK_OUT_OF_STEP */
    bool is_disturbed;     /* see SK_DISTURBED; the segment is given up */
    sk_status status;
    sk_error error;

    sk_pool pool;      /* in host memory: each deme's latest children */
    uint32_t *parents; /* of one deme */
    uint32_t *generations,
        *owed;          /* for each deme: those children's; and one more than it waits for */
    uint32_t *furthest; /* for each deme, the last generation that it has posted in this start */
    uint32_t *queue, head, queued; /* a ring of places in the pool */
    uint32_t under_way;
    uint32_t failing;     /* the evaluations since the last answer */
    uint32_t *best_genes; /* of the best evaluation in this start, with one objective */
    double best;
    sk_log_keys keys;
    uint64_t reused;
    uint32_t
        noted; /* a bit for each outcome, and each other matter, that the user has been told of */
    double answered_at,
        longest;            /* the last answer's time, or the start's; the most seconds of one */
    uint64_t scored, shown; /* the segment's evaluations so far; and at the last progress */
    double *free_at;        /* when each worker's last verdict came */
    double worked, offered; /* the workers' seconds */
} sk_eval_queue;

/* Local. The caller sets the first six fields, and opens the journal before any other call.
 * `stored` is NULL, or the job of the result that is resumed. */
sk_status sk_eval_queue_open(sk_eval_queue *own, const sk_job *stored, sk_arena *arena,
                             sk_error *err);

/* If the log says that the workers disturb each other, has them take turns, and says why. */
void sk_eval_queue_heed_log(sk_eval_queue *own);

/* Forgets the answers so far, for a run that goes back to its first generation. */
void sk_eval_queue_rewind(sk_eval_queue *own);

/* Forgets all that is owed, for a new segment. */
void sk_eval_queue_restart(sk_eval_queue *own, const sk_schedule *segment);

/* Asks for a deme's children to be scored. The batch of offspring is that deme's alone. */
void sk_eval_queue_post(sk_eval_queue *own, uint32_t deme, const sk_offspring *offspring);

/* Waits until some deme's children are all scored, and gives it; unless it gets stuck or fails. */
bool sk_eval_queue_await(sk_eval_queue *own, uint32_t *deme);

/* Queues the copying of their fitness to the engine. */
void sk_eval_queue_settle(const sk_eval_queue *own, uint32_t deme, const sk_offspring *offspring);

/* Tells of an evaluation in a generation that was not finished, if it beats the reported fitness.
 */
void sk_eval_queue_mention_best(const sk_eval_queue *own, double reported);

/* What a result says of the workers. */
sk_measures sk_eval_queue_measures(const sk_eval_queue *own);

#endif
