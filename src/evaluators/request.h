/* What an evaluator is asked, and what it replies. */
#ifndef SK_EVALUATORS_REQUEST_H
#define SK_EVALUATORS_REQUEST_H

#include "base/event_timers.h"
#include "evaluators/values.h"
#include "genomes/genome.h"

/* The stages of scoring offspring, in their order. An evaluator skips those that it does not have.
 * Ranks that share a deme ask for them one at a time, since only some can be divided. */
enum {
    SK_IMPROVE = 1, /* fitting constants, or a local search */
    SK_LOWER = 2,   /* from genes to code */
    SK_SCORE = 4,
    SK_CHECK = 8, /* of programs that pass a sample, on all cases */
    SK_ALL_STAGES = 15
};

/* A request is for offspring on the engine, whose pool gets their scores. The queue cuts such a
 * request into single points on the host, for the evaluators inside it, whose replies have the
 * values. The offspring must stay as they are until the reply. */
typedef struct {
    uint64_t number; /* comes back in the reply; that of a point is its sk_evaluation_number() */

    /* Its `parents` are valid only until submit returns. */
    const sk_offspring *offspring;
    uint32_t stages;
    sk_member first; /* the first of their demes */
    sk_timer timer;  /* the evaluator marks the end of each stage, up to four times in all */

    const uint32_t *genes;
    uint32_t rank;    /* one more than the rank that must evaluate it, which has room; or 0 */
    bool is_repeat;   /* of an evaluation that has been answered; at most one is under way */
    bool is_replayed; /* this start of the run has asked for it before */
    bool is_declined; /* submit sets this if there is no room for it now */
} sk_request;

/* The first four are outcomes of an evaluation. */
typedef enum {
    SK_ANSWERED,
    SK_CRASHED,
    SK_TIMED_OUT,
    SK_BAD_ANSWER,
    SK_OUTCOMES,
    SK_PENDING, /* nothing has happened */
    SK_NOTICE,  /* no request has ended. A message is for the user, once for each `number` < 32 */
    SK_STRAGGLING, /* the request goes on, but will probably time out; this is said only once */
    SK_OUT_OF_STEP /* any earlier answer may belong to another point, so the run must end */
} sk_reply_kind;

/* The reply for offspring has only its number, and is SK_ANSWERED. */
typedef struct {
    uint64_t number;
    uint32_t outcome; /* an sk_reply_kind */
    uint32_t worker;  /* from 0 */
    double seconds;
    const uint32_t *genes; /* these two are the request's; the first lasts until the next call */
    bool is_repeat;
    bool has_straggled;             /* there has been a reply of SK_STRAGGLING */
    bool is_confirmed;              /* a second evaluation has given the same values */
    bool is_cached;                 /* no worker has been asked */
    double values[SK_MOST_VALUES];  /* NaN after a failure */
    char message[700];              /* of a failure */
    char outputs[SK_OUTPUTS_BYTES]; /* what else an answer says, as a JSON object; or empty */
} sk_reply;

#endif
