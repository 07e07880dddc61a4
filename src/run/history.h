/* Rank 0's account of a run as it goes. The censuses go to a file, so that memory stays flat. */
#ifndef SK_RUN_HISTORY_H
#define SK_RUN_HISTORY_H

#include "islands/scheduler.h"
#include "run/plan.h"

#include <stdio.h>

/* Of all demes, up to one generation. */
typedef struct {
    uint32_t generation, limit; /* the limit is 0 if there is none */
    const char *fitness_name;
    double best, size; /* the best fitness so far, and the mean size now */
    double gp_ops, seconds;
} sk_progress;

typedef struct {
    void (*see)(void *context, const sk_progress *progress);
    void *context;
} sk_watcher;

typedef struct {
    const sk_plan *plan;
    const sk_watcher *watcher; /* or NULL */
    FILE *spool;               /* the caller's */
    sk_census *row;            /* room for every deme */
    sk_progress progress;
    double size_sum;        /* of each generation's mean */
    sk_measures target_met; /* empty until then */
} sk_history;

sk_status sk_history_open(sk_history *history, const sk_plan *plan, FILE *spool,
                          const sk_watcher *watcher, sk_arena *arena, sk_error *err);

/* For sk_audience.take, with an sk_history as the context. */
sk_status sk_history_take(void *context, uint32_t leg, const void *reports, sk_error *err);

#endif
