/* The exchange with one worker: a request, and the search for its answer among the lines that come
 * back. A bare number does not say what it answers. So a line counts only once the worker has gone
 * back to its input, or ended, with no other answer since it read the request. Where /proc cannot
 * prove that, the answer is presumed, and one line too many later on puts it in doubt. */
#ifndef SK_EVALUATORS_WORKERS_WORKER_H
#define SK_EVALUATORS_WORKERS_WORKER_H

#include "base/text.h"
#include "evaluators/request.h"
#include "evaluators/workers/answer.h"
#include "system/process.h"

/* What the user is told of workers, once in a run. */
typedef enum {
    SK_STRAY_LINE,
    SK_UNFLUSHED,
    SK_OVERDUE,
    SK_SILENT,
    SK_OWN_FOLDERS,
    SK_TAKING_TURNS
} sk_notice;

/* What is known of the program that a rank's workers run. What one of them shows holds for all. */
typedef struct {
    const sk_black_box *box;
    uint32_t rank;
    double timeout;  /* see sk_time_limit() */
    double longest;  /* of the evaluations that were answered */
    double patience; /* the seconds that may be spent in waiting for workers to come to rest */
    bool has_answered, has_gone_on;  /* some worker has; and has then read on */
    bool is_seen_reading, is_hidden; /* /proc shows it waiting for input; or does not */
    bool reads_ahead;                /* it waits for input while it works */
    bool needs_end_of_input, prints_numbers, prints_text, repeats_seed, names_goals;
    bool is_slow_to_start; /* one has failed to begin reading, with no answers yet */
    uint32_t noted;        /* a bit for each matter that the user has been told of */
    sk_reply notice;       /* for the user, if it has a message */
} sk_worker_program;

/* One attempt at a request. Times are on the clock of sk_now(). */
typedef struct {
    size_t sent;
    bool is_held;     /* the request is unsent, until a new worker's banner is over */
    bool is_hung_up;  /* its input has been ended */
    bool was_reading; /* at a time when it had not answered */
    uint32_t answers, other_lines, blank_lines;
    sk_answer answer;  /* the latest; if there is none, the latest other line */
    char lines[2][64]; /* that one, and the answer before it */
    double start, read_at, heard_at, reading_since, resting_since, next_look, next_probe;
} sk_attempt;

/* What is known of one process. */
typedef struct {
    uint32_t requests;
    bool has_answered, has_presumed, has_surplus; /* the last after a presumed answer */
    uint64_t known_bytes; /* of those that it has written: to us, or before its first request */
} sk_worker_life;

typedef struct {
    uint32_t index; /* on its rank */
    sk_process process;
    sk_worker_life life;
    sk_text request, output, errors;
    uint64_t number;
    uint32_t seed, retries;
    bool is_busy, is_queued; /* the second while its request waits for its turn */
    bool is_straggler;
    sk_attempt attempt;
} sk_worker_state;

typedef struct {
    enum { SK_STILL_WORKING, SK_HAS_REPLY, SK_ASK_AGAIN } next;
    bool must_end; /* the process, first */
} sk_worker_step;

/* Begins an attempt at the worker's request. Its process is running. */
void sk_worker_ask(sk_worker_state *self, sk_worker_program *program);

/* Writes as much of the request as the pipe takes. */
void sk_worker_send(sk_worker_state *self, const sk_worker_program *program);

/* Reads what it has printed, busy or not. */
void sk_worker_listen(sk_worker_state *self, sk_worker_program *program);

/* Assesses a busy worker, and sets when to do so again. The reply may be SK_OUT_OF_STEP. */
sk_worker_step sk_worker_look(sk_worker_state *self, sk_worker_program *program, sk_reply *reply);

/* Ends an idle worker's input, and counts the answers that it still prints. */
void sk_worker_hang_up(sk_worker_state *self, sk_worker_program *program);

/* Whether its earlier answers may belong to other points, and the message that says so. */
bool sk_worker_is_out_of_step(const sk_worker_state *self, bool has_ended);
void sk_worker_explain(const sk_worker_state *self, const sk_worker_program *program,
                       sk_error *err);

/* Makes the program's notice, unless it has had one of this matter, or has one waiting. */
void sk_worker_note(sk_worker_program *program, sk_notice matter, const char *format, ...)
    SK_PRINTF(3, 4);

#endif
