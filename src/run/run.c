#include "run/run.h"

#include "base/task.h"
#include "comm/watchdog.h"
#include "cpu/host.h"
#include "run/save/sizes.h"
#include "run/state.h"

#include <omp.h>
#include <unistd.h>

/* Copies that each think they are the only rank would replace each other's results in turn. */
static sk_status check_launcher(const sk_run_state *run, sk_error *err) {
    const sk_run_request *request = run->request;
    if (request->strays == 0)
        return SK_OK;
    static const char *const cure =
        "start it with the mpirun of the MPI that it was built with, or with "
        "srun --mpi=pmix (for MPICH, --mpi=pmi2)";
    sk_note(run->listener,
            "warning: the launcher started %u copies of Skerry that cannot reach each other, and "
            "each would run the whole job; %s",
            request->strays, cure);
    if (run->output.exists && !request->resume)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists, and may be the result of another of the launcher's %u separate "
                       "copies of Skerry, so it is kept; %s",
                       request->output, request->strays, cure);
    return SK_OK;
}

static sk_status open_record(sk_run_state *run, sk_arena *arena, sk_summary *summary, bool *idle,
                             sk_error *err) {
    const sk_run_request *request = run->request;
    const sk_job *job = &run->plan.job;
    const sk_status claimed =
        sk_output_claim(&run->output, request->output, request->force || request->resume,
                        job->files, job->file_count, err);
    SK_TRY(check_launcher(run, err));
    SK_TRY(claimed);
    run->is_replacing = request->force && !request->resume && run->output.exists;
    SK_TRY(sk_evaluator_claim(run->plan.evaluator, &run->is_replacing, err));
    SK_TRY(sk_checkpoints_open(&run->checkpoints, &run->output, err));
    if (run->is_replacing)
        sk_checkpoints_replace(&run->checkpoints);
    /* Reading an older result forks, which must not meet the history's thread as that starts: the
     * child could inherit a lock that is held. */
    const bool resumes = request->resume && run->output.exists && !run->is_replacing;
    if (resumes)
        SK_TRY(sk_summary_read(summary, arena, run->source.path, err));
    FILE *file;
    SK_TRY(sk_output_scratch(&run->output, &file, err));
    SK_TRY(
        sk_history_open(&run->history, &run->plan, file, request->watcher, &run->plan.arena, err));
    return resumes ? sk_resume_history(run, arena, summary, idle, err) : SK_OK;
}

#define LOWER_SIZE "lower islands.size, or spread the demes over more machines"

static sk_status check_fit(uint64_t needed, uint64_t available, const char *where, sk_error *err) {
    if (needed <= available)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT, "the job needs %s of memory on %s, which has %s; " LOWER_SIZE,
                   sk_label_bytes(needed).text, where, sk_label_bytes(available).text);
}

static sk_status allocate(sk_run_state *run, sk_error *err) {
    sk_plan *plan = &run->plan;
    const double start = sk_now();
    SK_TRY(sk_local_demes_open(&run->local_demes, plan, run->comm->rank, run->rank_context.engine,
                               &plan->arena, err));
    SK_TRY(sk_deme_new(&run->deme, &run->local_demes, &plan->arena, err));
    /* A move closes and opens the engine, and copies the demes out and in, at some 2 GB/s. */
    const double copying =
        (double)sk_state_bytes(&run->deme.state) * run->local_demes.routes.locals / 1e9;
    return sk_moves_open(&run->moves, plan, 2 * (sk_now() - start) + copying, err);
}

/* Asking the host for too much may not fail: the run is killed later, when it uses the memory. */
sk_status sk_run_check_memory(const sk_run_state *run, const sk_plan *plan, sk_memory_need *need,
                              sk_error *err) {
    const sk_engine *engine = run->rank_context.engine;
    const sk_rank_info *rank_infos = run->rank_context.rank_infos,
                       *own = &rank_infos[run->comm->rank];
    uint64_t on_host = 0;
    for (uint32_t rank = 0; rank < run->comm->size; rank++) {
        if (!sk_same_host(&rank_infos[rank], own))
            continue;
        sk_memory_estimate estimate;
        SK_TRY(sk_local_demes_measure(plan, plan->ranks > 1 ? rank : 0, &estimate, err));
        const uint64_t on_engine = estimate.engine_bytes + estimate.shared_bytes;
        on_host +=
            estimate.pinned_bytes + (rank_infos[rank].is_gpu ? estimate.shared_bytes : on_engine);
        if (rank != run->comm->rank) {
            on_host -= SK_MIN(estimate.shared_bytes, plan->host_copy.bytes); /* is counted once */
            continue;
        }
        need->of_rank = on_engine + estimate.pinned_bytes;
        if (engine->is_gpu)
            SK_TRY(check_fit(on_engine, engine->free_bytes, engine->name, err));
    }
    need->of_host = on_host;
    return check_fit(on_host, sk_host_memory(), "this host", err);
}

uint64_t sk_room_for_copies(sk_memory_need need) {
    const uint64_t memory = sk_host_memory(); /* a control group's limit may have been lowered */
    return (memory - SK_MIN(need.of_host, memory)) / 2;
}

bool sk_run_has_room_to_copy(const sk_run_state *run) {
    const sk_rank_info *rank_infos = run->rank_context.rank_infos;
    const sk_save_sizes sizes = sk_save_sizes_of(&run->plan, &run->deme.state);
    uint64_t needed = 0;
    for (uint32_t rank = 0; rank < run->comm->size; rank++)
        if (sk_same_host(&rank_infos[rank], &rank_infos[run->comm->rank]))
            needed += sk_save_memory(&run->plan, sizes, rank);
    return needed <= sk_room_for_copies(run->memory);
}

static sk_status open_local_demes(sk_run_state *run, sk_error *err) {
    SK_TRY(sk_run_check_memory(run, &run->plan, &run->memory, err));
    const sk_status status = allocate(run, err);
    if (status == SK_FAILED)
        sk_error_set(err, "%s; this rank's demes need %s: " LOWER_SIZE, err->message,
                     sk_label_bytes(run->memory.of_rank).text);
    return status;
}

static sk_status check_fast_math(const sk_run_state *run, sk_error *err) {
    SK_TRY(
        sk_check_one_kind(run->rank_context.rank_infos, run->comm->size, run->engine_before, err));
    if (!run->rank_context.engine->is_gpu)
        sk_note(run->listener,
                "math: fast changes nothing on a CPU, whose arithmetic is always exact");
    return SK_OK;
}

/* From a plan to demes that are ready for their first generation. */
static sk_status settle_in(sk_run_state *run, sk_error *err) {
    const sk_comm *comm = run->comm;
    sk_plan *plan = &run->plan;
    run->leaders = sk_plan_has_helpers(plan) ? sk_comm_first(comm, plan->placement.ranks) : *comm;
    SK_TRY(sk_rank_context_open(&run->rank_context, &plan->arena, comm, plan->scoring.backend,
                                &run->request->tuning, run->listener, err));
    omp_set_num_threads((int)run->rank_context.threads);
    if (plan->genome->bounds.fast)
        SK_TRY(sk_comm_agree(comm, comm->rank == 0 ? check_fast_math(run, err) : SK_OK, err));
    SK_TRY(sk_run_start_evaluator(run, err));
    if (plan->islands.measures_weights && comm->size > 1 && !sk_plan_has_helpers(plan))
        SK_TRY(sk_run_weigh(run, err));
    return sk_comm_agree(comm, open_local_demes(run, err), err);
}

static void conclude(const sk_run_state *run, const sk_summary *summary) {
    if (run->generations == 0 && run->is_replacing && run->output.exists)
        sk_note(run->listener, "%s is still the earlier run's result", run->request->output);
    if (run->generations == 0 || run->comm->rank > 0)
        return;
    if (run->history.refuted)
        sk_note(run->listener, "warning: the search has proved that there is no solution");
    else if (summary->warning)
        sk_note(run->listener, "warning: %s", summary->warning);
    const sk_path folder = sk_checkpoints_folder(run->request->output);
    const char *name = run->request->output;
    if (run->checkpoints.latest)
        sk_note(run->listener, "wrote %s; its populations, which only --resume needs, are in %s",
                name, folder.text);
    else
        sk_note(run->listener, "wrote %s", name);
    if (sk_checkpoints_has_others(&run->checkpoints))
        sk_note(run->listener,
                "%s also has populations of an earlier result, which are kept in case that was "
                "renamed",
                folder.text);
}

/* Whether a signal has come before a forced run has anything to put in the old result's place. */
static bool is_called_off(const sk_run_state *run) {
    bool is_replacing = run->is_replacing;
    sk_comm_broadcast(run->comm, &is_replacing, sizeof is_replacing);
    const volatile sig_atomic_t *interrupt = run->request->interrupt;
    return is_replacing && sk_comm_any(run->comm, interrupt && *interrupt);
}

/* Hashing a large table takes about as long as starting a GPU, so the two overlap. */
typedef struct {
    sk_task task;
    sk_plan *plan;
    uint64_t hash;
} fingerprinting;

static sk_status hash_inputs(void *context, sk_error *err) {
    (void)err;
    fingerprinting *self = context;
    self->hash = sk_arrays_hash(&self->plan->inputs, 0);
    return SK_OK;
}

static void await_fingerprint(fingerprinting *self) {
    (void)sk_task_join(&self->task, &(sk_error){""});
    self->plan->fingerprint = self->hash;
}

static sk_status start(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err) {
    const sk_comm *comm = run->comm;
    const sk_run_request *request = run->request;
    const bool root = comm->rank == 0;
    sk_plan *plan = &run->plan;
    bool idle = false;
    sk_job_request job = request->job;
    job.threads = request->tuning.threads;
    job.stored = run->stored_job = root && request->resume ? sk_resume_job(run, arena) : NULL;
    job.unsaved = request->resume && !job.stored ? request->output : NULL;
    SK_TRY(sk_plan_make(plan, comm, &job, comm->size, run->listener, err));
    SK_RELEASED_BY(await_fingerprint) fingerprinting hashing = {.plan = plan};
    if (root)
        sk_task_start(&hashing.task, hash_inputs, &hashing, true);
    if (request->resume)
        await_fingerprint(&hashing);
    sk_run_attach_evaluator(run);
    SK_TRY(sk_comm_agree(comm, root ? open_record(run, arena, summary, &idle, err) : SK_OK, err));
    sk_comm_broadcast(comm, &idle, sizeof idle);
    sk_comm_broadcast(comm, &run->generations, sizeof run->generations);
    sk_comm_broadcast(comm, &run->clocks.evolve, sizeof run->clocks.evolve);
    if (idle) {
        sk_note(run->listener,
                "%s has finished, and is left as it is; raise a limit in `stop` to go on",
                request->output);
        return SK_OK;
    }
    SK_TRY(settle_in(run, err));
    await_fingerprint(&hashing);
    SK_TRY(sk_comm_agree(comm, sk_watchdog_limit(plan->stop.stalled, err), err));
    sk_note(run->listener, "%s", plan->problem->outline);
    if (plan->problem->note_without_target && plan->stop.target == -HUGE_VAL)
        sk_note(run->listener, "%s", plan->problem->note_without_target);
    if (run->generations > 0) {
        SK_TRY(sk_resume_demes(run, summary, err));
        sk_note(run->listener, "resuming from generation %u", run->generations);
    }
    if (is_called_off(run))
        *summary = (sk_summary){.status = "interrupted"};
    else
        SK_TRY(sk_run_evolve(run, arena, summary, err));
    conclude(run, summary);
    if (root && strcmp(summary->status, "interrupted") == 0)
        sk_note(run->listener, "interrupted at generation %u; %s", run->generations,
                plan->checkpoint.populations || run->generations == 0
                    ? "--resume goes on from there"
                    : "with checkpoint.populations: false, it cannot be resumed");
    return SK_OK;
}

/* Rank 0 reads the input on all its cores, since the other ranks only wait for it. */
static uint32_t loading_threads(const sk_comm *comm, const sk_tuning *tuning) {
    if (tuning->threads)
        return tuning->threads;
    return SK_MAX(sk_lone_threads() / (comm->rank ? comm->size : 1), 1);
}

/* `from_previous` says whether to resume the checkpoint before the result; and afterwards, whether
 * that is worth trying. */
static sk_status attempt(const sk_comm *comm, const sk_run_request *request, bool *from_previous,
                         sk_arena *arena, sk_summary *summary, sk_error *err) {
    sk_run_state run = {.comm = comm,
                        .request = request,
                        .listener = comm->rank == 0 ? request->listener : NULL,
                        .clocks.origin = sk_now(),
                        .source = {request->output, .is_previous = *from_previous}};
    const int callers_threads = omp_get_max_threads();
    omp_set_num_threads((int)loading_threads(comm, &request->tuning));
    const sk_status status = start(&run, arena, summary, err);
    omp_set_num_threads(callers_threads);
    *from_previous =
        status == SK_BAD_INPUT &&
        sk_comm_any(comm, run.source.is_damaged && !run.source.is_previous &&
                              access(sk_previous_checkpoint(request->output).text, F_OK) == 0);
    if (status == SK_FAILED)
        sk_comm_broadcast(comm, &run.saved, sizeof run.saved);
    if (status == SK_FAILED && run.saved && run.plan.checkpoint.populations)
        sk_error_set(err, "%s. %s still has generation %u, and --resume goes on from there",
                     err->message, request->output, run.saved);
    if (run.rank_context.engine) {
        run.rank_context.engine->calls->finish(run.rank_context.engine);
        sk_evaluator_close(run.plan.evaluator);
    }
    if (run.leaders.size && run.leaders.handle != comm->handle)
        sk_comm_free(&run.leaders);
    sk_rank_context_close(&run.rank_context);
    sk_moves_close(&run.moves);
    sk_history_buffer_close(&run.history.history_buffer);
    sk_output_release(&run.output);
    sk_plan_free(&run.plan);
    return status;
}

/* Damage to the populations shows only once the run has been set up from the result. */
sk_status sk_run(const sk_comm *comm, const sk_run_request *request, sk_arena *arena,
                 sk_summary *summary, sk_error *err) {
    bool from_previous = false;
    const sk_status status = attempt(comm, request, &from_previous, arena, summary, err);
    return from_previous ? attempt(comm, request, &from_previous, arena, summary, err) : status;
}
