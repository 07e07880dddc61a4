/* All that a run holds on one rank, shared by the files that start, resume, run and save it. */
#ifndef SK_RUN_STATE_H
#define SK_RUN_STATE_H

#include "record/output.h"
#include "run/eval_queue.h"
#include "run/local_demes.h"
#include "run/run.h"
#include "run/termination.h"

/* Seconds, over all resumes. */
typedef struct {
    double
        origin; /* when the run would have begun on the clock of sk_now(), had it never stopped */
    double evolve, save;
} sk_clocks;

typedef struct {
    const sk_comm *comm;
    sk_comm leaders; /* the ranks that have demes; for any other, itself alone */
    const sk_run_request *request;
    const sk_listener *listener; /* NULL but on rank 0 */
    sk_plan plan;                /* its arena serves the whole run */
    sk_rank_context rank_context;
    sk_jit jit;
    sk_local_demes local_demes;
    sk_eval_queue eval_queue; /* of a slow problem */
    sk_arrays deme;           /* room for one deme's state, in host memory */
    uint32_t generations;
    bool has_saved;   /* in this start */
    sk_clocks clocks; /* other ranks than 0 know only `evolve` */
    /* On rank 0: */
    sk_output output;
    bool is_replacing; /* the result or the log is another run's, until this one first saves */
    const sk_stored_job *stored_job; /* of the result that is resumed, or NULL */
    sk_history history;
    sk_arrays *kept;             /* each deme of a slow problem, as its segment began */
    const char *engine_before;   /* of a resumed run with fast math: what rank 0 ran on */
    sk_measures compiled_before; /* by earlier starts of the run */
    uint32_t saved;              /* the generation that the result has, or 0 */
} sk_run_state;

/* Local: whether this rank's demes, which take `bytes`, fit its engine, and those of all its host's
 * ranks fit the host. A plan for one rank is taken to be every rank's. */
sk_status sk_run_check_memory(const sk_run_state *run, const sk_plan *plan, uint64_t *bytes,
                              sk_error *err);

/* Collective, with an agreed status: times the job on every rank's engine, and places the demes by
 * the speeds. It leaves a new, empty engine. */
sk_status sk_run_weigh(sk_run_state *run, sk_error *err);

/* Local: whether compiling pays for this rank, once the job's programs have evolved a little. It
 * leaves a new, empty engine. */
sk_status sk_run_try_compiling(sk_run_state *run, const sk_compiling *how, bool *pays,
                               sk_error *err);

/* Collective: copies a deme's state into rank 0's `deme`. */
void sk_run_fetch_deme(sk_run_state *run, uint32_t deme);

/* Collective, with an agreed status: rank 0 writes the result, and gets the summary, whose texts go
 * in `arena`. */
sk_status sk_run_save(sk_run_state *run, sk_ending ending, sk_arena *arena, sk_summary *summary,
                      sk_error *err);

/* As sk_run_save(), which it calls. A forced run's first save also replaces the earlier log. */
sk_status sk_run_commit(sk_run_state *run, sk_ending ending, sk_arena *arena, sk_summary *summary,
                        sk_error *err);

/* On rank 0, once the output is claimed: sets `is_replacing`. If the run is to go on from an
 * earlier result or log, it checks that the user's code is as it was. */
sk_status sk_run_find_predecessor(sk_run_state *run, sk_error *err);

/* On rank 0: the path of the log, or of a forced run's log until it replaces that one. They are in
 * the plan's arena, and NULL if memory ran out. */
const char *sk_run_log_path(sk_run_state *run, bool is_provisional);

/* On rank 0: what a log says of this run. */
sk_journal_origin sk_run_origin(const sk_run_state *run);

/* On rank 0, if the problem's reporter can be timed: about how long the answer would take now.
 * After the first generation, it refuses a time limit that cannot be kept. */
sk_status sk_run_time_report(sk_run_state *run, double *seconds, sk_error *err);

/* The job of the result at `path`, in the arena. NULL if it cannot be read: resuming it
 * then says why. */
const sk_stored_job *sk_resume_job(const char *path, sk_arena *arena);

/* On rank 0: given the summary of the result that is there, checks that this job may continue it,
 * and takes over its history and clocks. `idle` says that the run has finished, within these limits
 * too. */
sk_status sk_resume_history(sk_run_state *run, sk_arena *arena, const sk_summary *summary,
                            bool *idle, sk_error *err);

/* Collective, with an agreed status: hands each deme from the result to its rank. Only rank 0's
 * summary is read. */
sk_status sk_resume_demes(sk_run_state *run, const sk_summary *summary, sk_error *err);

/* Collective, with an agreed status: takes all demes to the segment's limit or an earlier
 * generation. Rank 0 gets the votes to stop. */
sk_status sk_run_segment(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                         uint32_t *stop, sk_error *err);

/* The leaders' part in that. */
sk_status sk_run_scheduler(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                           uint32_t *stop, sk_error *err);

/* For a slow problem. The first two are collective, with an agreed status, and come once the
 * set of local demes is open and before the last save. The others are rank 0's sk_next_segment()
 * and sk_run_scheduler(). */
sk_status sk_slow_open(sk_run_state *run, sk_worker_pool *worker_pool, sk_error *err);
sk_status sk_slow_finish(sk_run_state *run, sk_ending ending, sk_error *err);
sk_ending sk_slow_next_segment(const sk_run_state *run, const sk_run_progress *run_progress,
                               sk_schedule *segment);
sk_status sk_slow_lead(sk_run_state *run, const sk_schedule *segment, const sk_alarms *alarms,
                       uint32_t *stop, sk_error *err);

/* Collective, with an agreed status: runs and saves until the run ends. See sk_run_save(). A slow
 * run that is interrupted in its first generation saves nothing, and its summary has only a status.
 */
sk_status sk_run_evolve(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err);

#endif
