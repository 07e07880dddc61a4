/* All that a run holds on one rank, shared by the files that start, resume, run and save it. */
#ifndef SK_RUN_STATE_H
#define SK_RUN_STATE_H

#include "record/checkpoints.h"
#include "run/deme.h"
#include "run/moves.h"
#include "run/run.h"

/* Seconds, over all resumes. */
typedef struct {
    double origin; /* on the clock of sk_now(): the run's start, had it never been stopped */
    double evolve, save;
} sk_clocks;

/* The bytes that demes take: one rank's, on its engine and pinned; and the host memory of all its
 * host's ranks. */
typedef struct {
    uint64_t of_rank, of_host;
} sk_memory_need;

/* Of demes that fit. A checkpoint and a move can each do without their copies of the host's demes,
 * so each is given half of the memory that is spare. */
uint64_t sk_room_for_copies(sk_memory_need need);

typedef struct {
    const sk_comm *comm;
    sk_comm leaders; /* the ranks that have demes; for any other, itself alone */
    const sk_run_request *request;
    const sk_listener *listener; /* NULL but on rank 0 */
    sk_plan plan;                /* its arena serves the whole run */
    sk_rank_context rank_context;
    sk_run_view view;
    sk_local_demes local_demes;
    sk_memory_need memory;
    sk_moves moves;
    sk_deme deme; /* space for one at a time */
    uint32_t generations;
    bool has_saved;   /* in this start */
    sk_clocks clocks; /* other ranks than 0 know only `evolve` */
    /* On rank 0: */
    sk_output output;
    sk_checkpoints checkpoints; /* like `output`, they are the saver's while it is at work */
    bool has_relayed;           /* rank 0 has written another rank's populations */
    struct {
        const char *path; /* of the file that is resumed */
        bool is_previous; /* that is the checkpoint before the result */
        bool is_damaged;
        sk_checkpoint_names names;
    } source;
    bool is_replacing;               /* the files are another run's, until this one first saves */
    const sk_stored_job *stored_job; /* of the result that is resumed, or NULL */
    sk_history history;
    sk_deme *kept;             /* each deme as a segment began, if that may be abandoned */
    const char *engine_before; /* of a resumed run with fast math: what rank 0 ran on */
    uint32_t saved;            /* the generation that the result has, or 0 */
} sk_run_state;

/* Local: whether this rank's demes fit its engine, and those of all its host's
 * ranks fit the host. A plan for one rank is taken to be every rank's. */
sk_status sk_run_check_memory(const sk_run_state *run, const sk_plan *plan, sk_memory_need *need,
                              sk_error *err);

/* Local: whether the host has memory for its ranks' copies of their demes, for a checkpoint. */
bool sk_run_has_room_to_copy(const sk_run_state *run);

/* Collective, with an agreed status: times the job on every rank's engine, and places the demes by
 * the speeds. It leaves a new, empty engine. */
sk_status sk_run_weigh(sk_run_state *run, sk_error *err);

/* Collective, with an agreed status, between segments: makes any moves of demes that are due. */
sk_status sk_run_balance(sk_run_state *run, sk_error *err);

/* Local: leaves a new, empty engine. */
sk_status sk_run_renew_engine(sk_run_state *run, sk_error *err);

/* See sk_run_view.try_out. */
sk_status sk_run_trial(sk_run_state *run, sk_trial_guide *go_on, sk_evaluator *evaluator,
                       sk_error *err);

/* Local, once the plan is made. */
void sk_run_attach_evaluator(sk_run_state *run);

/* Collective, with an agreed status, once the engine is open. */
sk_status sk_run_start_evaluator(sk_run_state *run, sk_error *err);

/* On rank 0, if the problem's reporter can be timed: about how long the answer would take now.
 * After the first generation, it refuses a time limit that cannot be kept. */
sk_status sk_run_time_report(sk_run_state *run, double *seconds, sk_error *err);

/* Local: gives the history's progress what only the run knows, as a segment starts. */
void sk_run_inform_watcher(sk_run_state *run, const sk_segment *segment);

/* On rank 0: chooses the source, which is the result unless that is damaged, and gives its job, in
 * the arena. NULL if it cannot be read: resuming it then says why. */
const sk_stored_job *sk_resume_job(sk_run_state *run, sk_arena *arena);

/* On rank 0: given the summary of the result that is there, checks that this job may continue it,
 * and takes over its history and clocks. `idle` says that the run has finished, within these limits
 * too. */
sk_status sk_resume_history(sk_run_state *run, sk_arena *arena, const sk_summary *summary,
                            bool *idle, sk_error *err);

/* On rank 0: fails, and marks the source as damaged. */
sk_status sk_resume_damaged(sk_run_state *run, sk_error *err);

/* Collective, with an agreed status: hands each deme from the result to its rank. Only rank 0's
 * summary is read. */
sk_status sk_resume_demes(sk_run_state *run, const sk_summary *summary, sk_error *err);

/* Collective, with an agreed status: takes all demes to the segment's limit or an earlier
 * generation. Rank 0 gets the votes to stop. */
sk_status sk_run_segment(sk_run_state *run, sk_segment *segment, uint32_t *stop, sk_error *err);

/* Collective, with an agreed status: runs and saves until the run ends. See sk_saver_end(). A
 * run whose first generation is abandoned saves nothing, and its summary has only a status.
 */
sk_status sk_run_evolve(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err);

#endif
