/* What evaluators know of the job and of the run that they serve. */
#ifndef SK_EVALUATORS_CONTEXT_H
#define SK_EVALUATORS_CONTEXT_H

#include "base/timeline.h"
#include "base/values.h"
#include "comm/comm.h"
#include "evaluators/settings.h"
#include "genomes/workspace.h"
#include "islands/termination.h"

#include <sched.h>
#include <signal.h>
#include <skerry/plugin.h>

typedef enum { SK_BACKEND_AUTO, SK_BACKEND_CPU, SK_BACKEND_CUDA } sk_backend;

/* The part of a run's plan that concerns scoring. It is the same on every rank. */
typedef struct {
    sk_job *job; /* its arena holds the evaluators */
    const sk_arrays *inputs;
    const sk_genome *genome;
    const sk_cases *cases; /* in host memory: those of each subproblem */
    uint32_t subproblems;
    sk_evaluator_settings settings;
    uint64_t seed;
    uint32_t ranks, demes, size, interval;
    uint32_t born; /* see sk_method */
    double target; /* as it is minimised; minus infinity if there is none */

    /* Evaluators may change the rest as they are made. */
    uint32_t backend;
    bool prefers_cpu;    /* so that `auto` leaves any GPU alone */
    uint32_t leaders;    /* the first so many ranks hold the demes, and the others help them */
    uint32_t most_parts; /* that `divide` cuts a batch into */
    uint32_t period;     /* 0, or the generations of a vote interval that it wants */
    double cost;         /* the most GPops for one individual, or what takes as long */
    bool uses_callback;  /* see sk_run_view */
} sk_scoring_plan;

/* The individuals of all demes. */
static inline uint32_t sk_population_size(const sk_scoring_plan *plan) {
    return plan->demes * plan->size;
}

/* The cases of the subproblem that has the most rows. */
static inline const sk_cases *sk_largest_cases(const sk_scoring_plan *plan) {
    const sk_cases *largest = plan->cases;
    for (uint32_t i = 1; i < plan->subproblems; i++)
        largest = plan->cases[i].rows > largest->rows ? &plan->cases[i] : largest;
    return largest;
}

/* Of a vector's genes. */
static inline size_t sk_point_bytes(const sk_scoring_plan *plan) {
    return plan->genome->signature->fields[0].quads * sizeof(sk_quad);
}

typedef struct sk_evaluator sk_evaluator;

/* Says before each generation of a trial whether to go on, given the job's limit on generations. */
typedef bool sk_trial_guide(sk_evaluator *evaluator, uint32_t generation, uint32_t limit);

/* The run, as one rank has it. */
typedef struct sk_run_view {
    const sk_comm *comm;
    const sk_listener *listener;            /* NULL but on rank 0 */
    const volatile sig_atomic_t *interrupt; /* or NULL */
    bool is_signalled;           /* evaluators set this once a helper has been interrupted */
    sk_score_function *callback; /* NULL, or that of the program that embeds Skerry */
    void *callback_state;
    const char *output; /* the result's path */
    bool force, resume;

    /* On rank 0: */
    const sk_values *stored; /* NULL, or those of the result that is resumed */
    const sk_job *stored_job;
    const double *best; /* the best fitness in the run's history */

    /* From `start` on: */
    const sk_engine *engine; /* a trial replaces it */
    const cpu_set_t *cores;
    uint32_t threads;
    uint32_t generations; /* that were done when this start began */
    uint32_t period;      /* the generations of a vote interval */

    /* Local: whether this rank's memory has room for the run, as it is now planned. */
    bool (*fits)(struct sk_run_view *run);
    /* Local: evolves this rank's demes apart for a while, and then leaves a new, empty engine. */
    sk_status (*try_out)(struct sk_run_view *run, sk_trial_guide *go_on, sk_evaluator *evaluator,
                         sk_error *err);
    /* On rank 0: removes any checkpoint that this start has written. */
    sk_status (*discard_checkpoint)(struct sk_run_view *run, sk_error *err);
    /* On rank 0: shows progress within a segment, which has had so many evaluations. */
    void (*show_progress)(struct sk_run_view *run, uint32_t generation, double best,
                          uint64_t evaluations, double seconds);
} sk_run_view;

/* Some of a table's rows, for a rank that scores only those. They are whole slices, and a slice is
 * a subtree of the sum over all rows. */
typedef struct {
    const float *columns; /* in engine memory, as is `sums` */
    uint32_t rows, blocks, slice_blocks;
    double *sums; /* gets each program's loss on each slice, in place of its fitness */
} sk_row_share;

/* Where an evaluator is opened. */
typedef struct {
    sk_workspace *workspace; /* a list, which has the engine */
    sk_timeline *timeline;
    sk_arena *arena;
    uint32_t rank;
    uint32_t demes, first_deme; /* that the rank holds, or helps with */
    uint32_t marks;             /* the engine's marks that are in use; an evaluator adds its own */
    bool is_trial;
    const sk_row_share *rows; /* NULL for all */
} sk_evaluator_setup;

/* One call of the scheduler. */
typedef struct {
    sk_schedule schedule;
    /* On the clock of sk_now(): when stop.time is up, when a checkpoint is due, and the zero of the
     * statistics' seconds. */
    double deadline, checkpoint, zero;
    /* A subproblem that has yet to meet stop.target, if any has. The run cannot meet it unless this
     * one does, so only this one pauses the segment by doing so. */
    uint32_t awaited;

    /* Evaluators set the rest. One that has all demes on rank 0 may abandon the segment, so as not
     * to wait for slow evaluations. Its poll then fails, and the demes go back to the start. */
    bool may_be_abandoned, is_abandoned;
    bool restarts_run;   /* they go back to the first generation instead */
    sk_ending closed_by; /* SK_GOING, or why no more evaluations will be started */
} sk_segment;

#endif
