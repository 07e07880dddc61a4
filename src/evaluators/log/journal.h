/* The file of the log of evaluations: a line of JSON for each, beside the result. A
 * resumed run takes its answers from there. docs/own-problems.md has the format. */
#ifndef SK_EVALUATORS_LOG_JOURNAL_H
#define SK_EVALUATORS_LOG_JOURNAL_H

#include "base/json.h"
#include "evaluators/request.h"

/* What made a log's answers. Each start of a run writes it on the line of its first answer. */
typedef struct {
    uint64_t job;
    const char *code; /* see evaluators/code.h */
    int islands[3];   /* its demes, size and interval; or zeros, in the log of an older release */
} sk_journal_origin;

/* A zeroed one may be closed. */
typedef struct {
    const char *path;
    sk_journal_origin origin;
    bool has_written_origin;
    int file;                       /* one more than its descriptor */
    uint64_t opened_at, end;        /* its length when it was opened, and now */
    uint32_t demes, size, values;   /* the last of an evaluation */
    uint64_t outcomes[SK_OUTCOMES]; /* over all of the log */
    uint64_t abandoned;             /* of those answers */
    uint64_t first_at_opening;
    bool needs_turns; /* see sk_journal_demand_turns() */
    double next_sync;
    /* An entry for each number from `first` that the run may ask for again. */
    uint64_t first;
    sk_text held;
} sk_journal;

typedef enum { SK_JOURNAL_NEW, SK_JOURNAL_REPLACE, SK_JOURNAL_CONTINUE } sk_journal_mode;

/* The latest origin in the log at `path`, with its text in the arena. It is zeroed if the log has
 * none, or nothing that a resumed run would use. */
sk_journal_origin sk_journal_read_origin(const char *path, sk_arena *arena);

/* The caller sets `path`, `origin`, `demes`, `size`, `values` and `first`. A new one does not
 * replace a log that has any answer. */
sk_status sk_journal_open(sk_journal *journal, sk_journal_mode mode, sk_error *err);

/* If the log has an evaluation with this key, which is not 0: gives the reply's number, values and
 * `is_confirmed`. */
bool sk_journal_recall(const sk_journal *journal, uint64_t number, uint64_t key, sk_reply *reply);

/* Shows `take` each evaluation of this job that a resumed run would use, wherever in the run it
 * was. The numbers in a solution are all reals. `take` gives false if memory runs out. */
typedef bool sk_journal_visitor(void *context, const json_t *solution, const double *values);
sk_status sk_journal_visit(const sk_journal *journal, sk_journal_visitor *take, void *context,
                           sk_error *err);

/* Whether it has that evaluation, with any key. */
bool sk_journal_has(const sk_journal *journal, uint64_t number);

/* It takes over `solution`. The line has reached the kernel when this returns, and the disk within
 * seconds. */
sk_status sk_journal_add(sk_journal *journal, const sk_reply *reply, uint64_t key, uint32_t seed,
                         json_t *solution, sk_error *err);

/* Marks any answer that has this number as abandoned, since the search has gone back and asked for
 * another point in its place. */
sk_status sk_journal_abandon(sk_journal *journal, uint64_t number, sk_error *err);

/* Rewrites the line of an answer, to say that it has been repeated or that it is doubtful. */
sk_status sk_journal_settle(sk_journal *journal, uint64_t number, bool stands, sk_error *err);

/* Marks every answer since the log was opened as doubtful. Only closing may follow. */
sk_status sk_journal_retract(sk_journal *journal, sk_error *err);

/* Records that the workers must take turns. It retracts as above, but also the failures, and all
 * that earlier starts had logged from `first` on. Only closing may follow. */
sk_status sk_journal_demand_turns(sk_journal *journal, sk_error *err);

/* Marks the failures since the last answer as ones to try again. */
void sk_journal_excuse(sk_journal *journal);

/* No number below this will be asked for again. */
void sk_journal_advance(sk_journal *journal, uint64_t first);

void sk_journal_close(sk_journal *journal);

#endif
