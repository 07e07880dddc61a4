/* Rank 0's account of a run as it goes. */
#ifndef SK_RUN_HISTORY_H
#define SK_RUN_HISTORY_H

#include "record/history_buffer.h"
#include "record/summary.h"
#include "run/statistics.h"

/* Of all demes, up to one generation. */
typedef struct {
    uint32_t generation, limit; /* the limit is 0 if there is none */
    const char *fitness_name;
    /* The best fitness so far, of the subproblem where that is worst; and the mean size now. */
    double best, size;
    double gp_ops, seconds;
    bool maximises; /* the user's fitness is minus `best` */
    double evaluations;
    const double *bests; /* of each subproblem */
    uint32_t subproblems;
    double deadline; /* when stop.time ends the search, on the clock of sk_now(); 0 if unknown */
    /* NULL, or for a watcher to call with `run`: see sk_reporter.preview. It takes some time. */
    void (*preview)(void *run, sk_text *out);
    void *run;
} sk_progress;

typedef struct {
    void (*see)(void *context, const sk_progress *progress);
    void *context;
} sk_watcher;

typedef struct {
    const sk_plan *plan;
    const sk_watcher *watcher; /* or NULL */
    sk_history_buffer history_buffer;
    sk_deme_stats *row;           /* room for every deme */
    sk_generation_totals *totals; /* and for every subproblem */
    sk_progress progress;
    double *bests;    /* the progress's */
    uint8_t *has_met; /* for each subproblem: whether it has met the target since the last miss */
    double size_sum;  /* of each generation's mean */
    uint32_t met;     /* the generation by which all subproblems had met the target, or 0 */
    double met_seconds;
    uint32_t missed;  /* the last generation whose answer missed a target that seemed met, or 0 */
    uint32_t refuted; /* the first generation that proved there to be no solution, or 0 */
    /* The last generation in which any subproblem's best was a gain on its record, which it then
     * became. */
    uint32_t gained;
    double *records;
} sk_history;

sk_status sk_history_open(sk_history *history, const sk_plan *plan, FILE *file,
                          const sk_watcher *watcher, sk_arena *arena, sk_error *err);

/* Takes over the history in a result, whose target may have been another. */
sk_status sk_history_resume(sk_history *history, sk_store *store, const sk_summary *summary,
                            double old_target, sk_error *err);

/* Adds what sk_history_resume() needs beyond the answer and the run's figures. */
void sk_history_save(const sk_history *history, sk_values *values);

/* See sk_segment.awaited. */
uint32_t sk_history_awaited(const sk_history *history);

/* The generation that met the target or proved it out of reach, or 0. */
static inline uint32_t sk_history_decided(const sk_history *history) {
    return history->met || !sk_plan_is_refutable(history->plan) ? history->met : history->refuted;
}

/* The generation at which stop.stagnation would end the run; 0 if the job has none. */
static inline uint32_t sk_history_stagnant(const sk_history *history) {
    const uint32_t patience = history->plan->stop.stagnation;
    return patience ? SK_MAX(history->gained, 1) + patience : 0;
}

/* Takes back the meeting of the target, since the answer at this generation misses it: the search
 * was lucky in its sample, or in its rounding. It may meet it again a little later. */
void sk_history_miss(sk_history *history, uint32_t generation);

/* For sk_report_sink.take, with an sk_history as the context. */
sk_status sk_history_take(void *context, uint32_t last, const sk_vote_report *report,
                          sk_error *err);

#endif
