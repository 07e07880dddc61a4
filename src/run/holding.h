/* A holding is the demes of one rank on its engine. It is what the scheduler flies, and what
 * a run saves and restores. */
#ifndef SK_RUN_HOLDING_H
#define SK_RUN_HOLDING_H

#include "base/gauge.h"
#include "islands/scheduler.h"
#include "methods/compiler.h"
#include "run/crew.h"
#include "run/logbook.h"
#include "run/plan.h"

#include <signal.h>

/* The same bytes on the engine and, pinned, on the host. */
typedef struct {
    char *engine, *host;
} sk_mirror;

/* What makes a rank vote to stop, besides the target. Times are on the clock of sk_now(). */
typedef struct {
    double deadline;                        /* to be met */
    double checkpoint;                      /* to be passed */
    double zero;                            /* of the censuses' seconds */
    const volatile sig_atomic_t *interrupt; /* or NULL */
} sk_alarms;

/* One generation of some of a flight's demes. See pipeline.h. */
typedef struct {
    const sk_flight *flight;
    uint32_t first, count; /* of its demes */
    uint32_t generation;
    uint32_t side; /* the compiler's */
} sk_lap;

typedef struct {
    const sk_plan *plan;
    sk_engine *engine;
    sk_routes routes;
    sk_scorer scorer;
    sk_compiler compiler; /* off, until the holding's owner sets its `how`; who then closes it */
    sk_crew crew;         /* with no members, unless this rank has helpers or is one */
    struct sk_errands *errands; /* a slow problem's, once the holding's owner sets it */
    sk_lap open_lap;            /* with no flight, if there is none */
    sk_population *population;
    sk_exchange exchange;
    sk_mirror donations; /* SK_RING epochs, each of every source */
    bool *to_upload;     /* for each of those */
    struct {
        sk_mirror members, censuses; /* censuses: for each generation, for each member */
        sk_logbook book;
    } flights[SK_FLIGHTS];
    sk_census *reports; /* SK_RING legs, each of every local deme, each of a period */
    sk_timeline *timeline;
    sk_alarms alarms;
    double last_report; /* on the clock of sk_now() */
} sk_holding;

/* A donation's place in `donations`. */
static inline size_t sk_donation_slot(const sk_holding *own, uint32_t source, uint32_t epoch) {
    return (size_t)(epoch % SK_RING) * own->routes.sources + source;
}

/* Local. The arena and the engine own all its memory, and the holding must not move. A helper's has
 * only a timeline, and any crew and its scorer. */
sk_status sk_holding_open(sk_holding *own, const sk_plan *plan, uint32_t rank, sk_engine *engine,
                          sk_arena *arena, sk_error *err);

/* The memory that a rank's holding will ask its engine for. */
sk_status sk_holding_measure(const sk_plan *plan, uint32_t rank, sk_gauge *gauge, sk_error *err);

/* For one call of the scheduler. A deme's report is an sk_census for each generation of the plan's
 * period. */
sk_demes sk_holding_start(sk_holding *own, const sk_alarms *alarms);

/* After a stretch that was given up: waits for the engine, and forgets the flights. */
void sk_holding_ground(sk_holding *own);

/* Makes arrays for one deme's state, in the arena. */
sk_status sk_holding_make_room(const sk_holding *own, sk_arrays *state, sk_arena *arena,
                               sk_error *err);

/* Copies a local deme's state at a generation to or from arrays of the same shapes in host memory,
 * and waits. A deme that is put is ready to go on. Failures are the engine's. */
void sk_holding_get(const sk_holding *own, uint32_t local, uint32_t generation, sk_arrays *state);
void sk_holding_put(const sk_holding *own, uint32_t local, uint32_t generation,
                    const sk_arrays *state);

#endif
