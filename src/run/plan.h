/* A plan is a job that has been read, loaded and placed. It is the same on every rank. */
#ifndef SK_RUN_PLAN_H
#define SK_RUN_PLAN_H

#include "comm/share.h"
#include "data/pipes.h"
#include "islands/placement.h"
#include "islands/schedule.h"
#include "islands/settings.h"
#include "run/registry.h"

typedef struct {
    uint32_t generations; /* no more than the evaluations allow, once the plan is made */
    double target, time;  /* minus and plus infinity when they are off; the target is minimised */
    double evaluations;   /* infinite if that is not what ends the run */
    uint32_t stagnation;  /* the generations without a gain that end the run; or 0 */
    double stalled;       /* the seconds for which a rank may hang; 0 if the job does not say */
} sk_stop;

#define SK_FILES_BY_SIZE UINT32_MAX

typedef struct {
    double every;     /* 0 if the job does not say */
    bool populations; /* whether they are saved */
    uint32_t files;   /* the most that they lie in, beside the result; or SK_FILES_BY_SIZE */
} sk_checkpoint_settings;

typedef struct {
    const char *path;
    const char *const *settings; /* "key.path=value" */
    uint32_t setting_count;
    /* NULL, or there is no file: the job is the settings and what this adds, for `ranks` that each
     * have `threads`. It may set the cases that a generation has time for. */
    sk_status (*complete)(sk_job *job, const sk_job *stored, uint32_t ranks, uint32_t threads,
                          double *most_cases, sk_error *err);
    uint32_t threads;            /* of each rank; 0 for this rank's share of the cores */
    const sk_stored_job *stored; /* of a result that is to be resumed; or NULL */
    const char *unsaved;         /* see sk_job */
} sk_job_request;

typedef struct {
    sk_arena arena;
    sk_job job;
    sk_pipes pipes;   /* while rank 0 loads */
    const char *text; /* the resolved job */
    uint64_t seed;
    sk_stop stop;
    sk_checkpoint_settings checkpoint;

    sk_problem *problem;
    sk_genome *genome;
    sk_method *method;
    sk_scoring_plan scoring;
    sk_evaluator *evaluator;
    sk_islands islands;
    sk_arrays inputs;
    sk_host_copy host_copy; /* of the large ones */
    uint64_t fingerprint;   /* of the inputs; on rank 0, once a run has started */
    sk_topology topology;
    uint32_t ranks; /* those beyond the placement's have no demes, and help to score */
    sk_placement placement;
    double deme_work; /* the most GPops in a deme's generation, or what takes as long */
    sk_schedule schedule;
    bool is_trial;         /* a short run before the real one */
    size_t donation_bytes; /* 0 if nothing moves */
} sk_plan;

/* Collective, with an agreed status: only rank 0 reads files and the request. It is for
 * `ranks` ranks. The plan must not move, and must be freed even if this fails. */
sk_status sk_plan_make(sk_plan *plan, const sk_comm *comm, const sk_job_request *request,
                       uint32_t ranks, const sk_listener *listener, sk_error *err);

/* Local: places the demes, or places them again. See sk_place(). */
sk_status sk_plan_place(sk_plan *plan, uint32_t ranks, const double *weights, sk_error *err);

/* Whether kernels can number all the individuals that are placed on a rank. */
bool sk_plan_can_hold(const sk_plan *plan, uint32_t rank);

/* Local: reads the keys of the plan's job, and opens no file. */
sk_status sk_plan_configure(sk_plan *plan, sk_error *err);

/* Local: reads the keys of a resolved job into a zeroed plan, and opens no file. */
sk_status sk_plan_read(sk_plan *plan, const char *name, const char *text, sk_error *err);

static inline bool sk_plan_has_helpers(const sk_plan *plan) {
    return plan->ranks > plan->placement.ranks;
}

/* Whether a proof that there is no solution ends the run, which is so if its target is one. */
static inline bool sk_plan_is_refutable(const sk_plan *plan) {
    return plan->stop.target > -HUGE_VAL && plan->stop.target < 1;
}

/* The last generation of a run that has met its target in this one, since the method's work between
 * segments may forget the individual that met it. 0 if that is 0. */
static inline uint32_t sk_plan_latest(const sk_plan *plan, uint32_t met) {
    return met ? sk_method_segment_end(plan->method, met - 1) : 0;
}

/* The individuals that have been made by the end of a generation. */
static inline uint64_t sk_plan_evaluations(const sk_plan *plan, uint32_t generation) {
    return plan->islands.demes *
           (plan->islands.size + (uint64_t)(generation - 1) * plan->method->born);
}

void sk_plan_free(sk_plan *plan);

#endif
