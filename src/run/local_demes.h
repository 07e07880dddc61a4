/* The demes of one rank on its engine, and the queue of their batches: what the scheduler runs. */
#ifndef SK_RUN_LOCAL_DEMES_H
#define SK_RUN_LOCAL_DEMES_H

#include "base/memory_estimate.h"
#include "islands/scheduler.h"
#include "run/statistics.h"

/* The same bytes on the engine and, pinned, on the host. */
typedef struct {
    char *engine, *host;
} sk_staged;

/* Some of a batch's demes, which go through its generations together. See pipeline.h. */
typedef struct {
    const sk_deme_batch *batch;
    uint32_t first;           /* of the batch's demes */
    sk_generation generation; /* the latest that has begun */
    sk_offspring offspring;
} sk_batch_part;

typedef struct {
    sk_staged members, stats; /* statistics: for each generation, for each member */
    sk_event_timers timers;
    uint32_t unfinished; /* demes whose work has not all been queued */
    double started;
} sk_batch_state;

typedef struct {
    const sk_plan *plan;
    sk_engine *engine;
    sk_routes routes;
    sk_workspace workspace;
    sk_population *population;
    sk_exchange exchange;
    sk_staged donations; /* SK_RING epochs, each of every source */
    bool *to_upload;     /* for each of those */
    sk_batch_state batches[SK_BATCHES_IN_FLIGHT];
    sk_batch_part *parts, *latest;     /* of all those; and the one that last submitted offspring */
    uint32_t under_way;                /* parts that wait for the evaluator's reply */
    sk_statistics statistics[SK_RING]; /* of the vote intervals that are in use */
    sk_timeline *timeline;
    sk_segment segment;
    double last_report, last_finish; /* on the clock of sk_now() */
} sk_local_demes;

/* A donation's place in `donations`. */
static inline size_t sk_donation_slot(const sk_local_demes *self, uint32_t source, uint32_t epoch) {
    return (size_t)(epoch % SK_RING) * self->routes.sources + source;
}

/* Local: opens a rank's demes and the plan's evaluator. The arena and the engine own all their
 * memory, and the struct must not move. A helper has only a timeline and a workspace. */
sk_status sk_local_demes_open(sk_local_demes *self, const sk_plan *plan, uint32_t rank,
                              sk_engine *engine, sk_arena *arena, sk_error *err);

/* Local: opens them again, empty, for the plan's placement as it is now. The timeline is kept. */
sk_status sk_local_demes_reopen(sk_local_demes *self, uint32_t rank, sk_engine *engine,
                                sk_arena *arena, sk_error *err);

/* The memory that they will ask a rank's engine for. The evaluator must be opened again after this.
 */
sk_status sk_local_demes_measure(const sk_plan *plan, uint32_t rank, sk_memory_estimate *estimate,
                                 sk_error *err);

/* For one call of the scheduler. Its reports are those of statistics.h. */
sk_demes sk_local_demes_start(sk_local_demes *self, const sk_segment *segment);

/* After a segment that was abandoned: waits for the engine, and forgets the batches. */
void sk_local_demes_abandon(sk_local_demes *self);

#endif
