/* A run is a series of segments, each one call of the scheduler. Between two, all demes are at one
 * generation: there the run is saved, and ends or goes on. Segments change no deme's state. */
#ifndef SK_ISLANDS_TERMINATION_H
#define SK_ISLANDS_TERMINATION_H

#include "islands/schedule.h"

typedef enum {
    SK_GOING,
    SK_BY_GENERATIONS,
    SK_BY_TARGET,
    SK_BY_TIME,
    SK_BY_SIGNAL,
    SK_BY_STAGNATION
} sk_ending;

/* How far a run has come, over all its resumes. */
typedef struct {
    uint32_t generations;
    uint32_t met; /* the generation that met the target, or 0 */
    bool signalled;
    double seconds;    /* that count against stop.time */
    double pace;       /* seconds a generation in the last segment; 0 before the first */
    uint32_t latest;   /* if not 0, a run that has met its target goes no further */
    uint32_t stagnant; /* if not 0, the run ends there, unless its best fitness improves first */
} sk_run_progress;

/* Says why the run ends, or else gives the next segment. `whole` is the job's schedule. */
sk_ending sk_next_segment(const sk_schedule *whole, double time_limit,
                          const sk_run_progress *progress, sk_schedule *segment);

/* Seconds from one checkpoint to the next, where `every` is the job's or 0. */
double sk_checkpoint_period(double every, double seconds_to_save);

#endif
