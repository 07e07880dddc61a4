/* The demes of one rank on its engine, and the queue of their batches: what the scheduler runs, and
 * what a run saves and restores. */
#ifndef SK_RUN_LOCAL_DEMES_H
#define SK_RUN_LOCAL_DEMES_H

#include "base/memory_estimate.h"
#include "islands/scheduler.h"
#include "methods/compiler.h"
#include "run/plan.h"
#include "run/worker_group.h"

#include <signal.h>

/* The same bytes on the engine and, pinned, on the host. */
typedef struct {
    char *engine, *host;
} sk_mirror;

/* What makes a rank vote to stop, besides the target. Times are on the clock of sk_now(). */
typedef struct {
    double deadline;                        /* to be met */
    double checkpoint;                      /* to be passed */
    double zero;                            /* of the statistics' seconds */
    const volatile sig_atomic_t *interrupt; /* or NULL */
} sk_alarms;

/* One generation of some of a batch's demes. See pipeline.h. */
typedef struct {
    const sk_deme_batch *deme_batch;
    uint32_t first, count; /* of its demes */
    uint32_t generation;
    uint32_t side; /* the compiler's */
    sk_offspring offspring;
} sk_sub_batch;

typedef struct {
    const sk_plan *plan;
    sk_engine *engine;
    sk_routes routes;
    sk_scorer scorer;
    sk_compiler compiler;             /* off, until the owner sets its `how`; who then closes it */
    sk_worker_group worker_group;     /* with no members, unless this rank has helpers or is one */
    struct sk_eval_queue *eval_queue; /* a slow problem's, once the owner sets it */
    sk_sub_batch open_sub_batch;      /* with no batch, if there is none */
    sk_offspring *posted;
    sk_population *population;
    sk_exchange exchange;
    sk_mirror donations; /* SK_RING epochs, each of every source */
    bool *to_upload;     /* for each of those */
    struct {
        sk_mirror members, stats; /* statistics: for each generation, for each member */
        sk_event_timers timers;
    } deme_batches[SK_BATCHES_IN_FLIGHT];
    sk_deme_stats *reports; /* SK_RING vote intervals, each of every local deme, each of a period */
    sk_timeline *timeline;
    sk_alarms alarms;
    double last_report; /* on the clock of sk_now() */
} sk_local_demes;

/* A donation's place in `donations`. */
static inline size_t sk_donation_slot(const sk_local_demes *own, uint32_t source, uint32_t epoch) {
    return (size_t)(epoch % SK_RING) * own->routes.sources + source;
}

/* Local. The arena and the engine own all its memory, and the set of local demes must not move. A
 * helper's has only a timeline, and any worker group and its scorer. */
sk_status sk_local_demes_open(sk_local_demes *own, const sk_plan *plan, uint32_t rank,
                              sk_engine *engine, sk_arena *arena, sk_error *err);

/* The memory that a rank's set of local demes will ask its engine for. */
sk_status sk_local_demes_measure(const sk_plan *plan, uint32_t rank, sk_memory_estimate *estimate,
                                 sk_error *err);

/* For one call of the scheduler. A deme's report is an sk_deme_stats for each generation of the
 * plan's period. */
sk_demes sk_local_demes_start(sk_local_demes *own, const sk_alarms *alarms);

/* After a segment that was given up: waits for the engine, and forgets the batches. */
void sk_local_demes_abandon(sk_local_demes *own);

/* Makes arrays for one deme's state, in the arena. */
sk_status sk_local_demes_new_state(const sk_local_demes *own, sk_arrays *state, sk_arena *arena,
                                   sk_error *err);

/* Copies a local deme's state at a generation to or from arrays of the same shapes in host memory,
 * and waits. A deme that is put is ready to go on. Failures are the engine's. */
void sk_local_demes_get(const sk_local_demes *own, uint32_t local, uint32_t generation,
                        sk_arrays *state);
void sk_local_demes_put(const sk_local_demes *own, uint32_t local, uint32_t generation,
                        const sk_arrays *state);

#endif
