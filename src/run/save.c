/* Saves a run. Rank 0 takes the demes and the timelines one at a time. After a failure it still
 * takes them all, so that no rank is left waiting. */
#include "base/version.h"
#include "record/spans.h"
#include "run/report.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    sk_run_state *run;
    sk_store store;
    sk_ending ending;
    sk_arena *arena;
    sk_timeline *timeline; /* room for another rank's */

    uint64_t *spans; /* each rank's count */
    uint64_t digest;
    sk_report report;
} saver;

static sk_status make_room(saver *self, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    self->timeline = SK_NEW(self->arena, sk_timeline, comm->rank == 0 && comm->size > 1);
    self->spans = SK_NEW(self->arena, uint64_t, comm->size);
    if (!self->timeline || !self->spans)
        return SK_NO_MEMORY(err);
    return comm->rank == 0 ? sk_report_open(&self->report, self->run, self->arena, err) : SK_OK;
}

void sk_run_fetch_deme(sk_run_state *run, uint32_t deme) {
    const uint32_t rank = run->plan.placement.rank_of[deme];
    if (rank == run->comm->rank)
        sk_deme_export(&run->deme, &run->local_demes, deme, run->generations);
    sk_deme_send(&run->deme, run->comm, rank, 0);
}

static void record_deme(saver *self, uint32_t deme) {
    const sk_plan *plan = &self->run->plan;
    const sk_arrays *state = &self->run->deme.state;
    self->digest = sk_digest_add(self->digest, sk_deme_hash(&self->run->deme));
    for (uint32_t i = 0; i < state->count; i++)
        sk_store_put_layer(&self->store, "/demes", &state->items[i], deme, plan->islands.demes);
    sk_report_take(&self->report, &self->run->deme);
}

static sk_status record_timelines(saver *self, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    self->run->local_demes.timeline->last =
        sk_rank_context_read_clock(&self->run->rank_context, comm);
    sk_comm_gather_all(comm, &self->run->local_demes.timeline->count, self->spans,
                       sizeof *self->spans);
    uint64_t total = 0, first = 0;
    for (uint32_t rank = 0; rank < comm->size; rank++)
        total += self->spans[rank];
    sk_status status = SK_OK;
    for (uint32_t rank = 0; rank < comm->size; first += self->spans[rank++]) {
        sk_timeline *timeline =
            rank == comm->rank ? self->run->local_demes.timeline : self->timeline;
        sk_comm_move(comm, rank, 0, timeline,
                     offsetof(sk_timeline, spans) + self->spans[rank] * sizeof(sk_span));
        if (comm->rank == 0 && status == SK_OK)
            status =
                sk_record_timeline(&self->store, timeline, rank, comm->size, first, total, err);
    }
    return status;
}

static sk_status record_setting(saver *self, sk_error *err) {
    const sk_plan *plan = &self->run->plan;
    const uint32_t ranks = self->run->comm->size;
    const char **texts = SK_TRY_NEW(self->arena, const char *, 4 * (size_t)ranks, err);
    sk_core_list *cores = SK_TRY_NEW(self->arena, sk_core_list, ranks, err);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const sk_rank_info *rank_info = &self->run->rank_context.rank_infos[rank];
        cores[rank] = sk_list_cores(&rank_info->cores);
        texts[rank] = rank_info->host;
        texts[ranks + rank] = rank_info->engine;
        texts[2 * ranks + rank] = rank_info->identity;
        texts[3 * ranks + rank] = cores[rank].text;
    }
    sk_store *store = &self->store;
    static const char *const columns[] = {"host", "engine", "gpu_uuid", "cores"};
    for (size_t i = 0; i < SK_LENGTH(columns); i++)
        sk_store_put_texts(store, "/ranks", columns[i], texts + i * ranks, ranks);
    const sk_array edges = {"edges", SK_U32, plan->topology.edge_count, 2, plan->topology.edges};
    const sk_array homes = {"rank", SK_U32, plan->islands.demes, 0, plan->placement.rank_of};
    sk_store_put_array(store, "/islands", &edges);
    sk_store_put_array(store, "/islands", &homes);
    double work = plan->deme_work;
    uint64_t bytes = plan->donation_bytes;
    sk_store_put_array(store, "/islands", &(sk_array){"deme_work", SK_F64, 1, 0, &work});
    sk_store_put_array(store, "/islands", &(sk_array){"donation_bytes", SK_U64, 1, 0, &bytes});
    if (plan->placement.weights)
        sk_store_put_array(
            store, "/islands",
            &(sk_array){"weights", SK_F64, ranks, 0, (void *)plan->placement.weights});
    return SK_OK;
}

static void put_hash(sk_values *values, const char *path, uint64_t hash) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    sk_values_put_text(values, path, digits);
}

/* The search may meet its target by the luck of a sample, or of rounding. Only the answer counts:
 * if that misses, this save is a checkpoint, and the run goes on. */
static void record_ending(const saver *self, sk_values *values) {
    static const char *const causes[] = {
        [SK_GOING] = "",           [SK_BY_GENERATIONS] = "generations",
        [SK_BY_TARGET] = "target", [SK_BY_TIME] = "time",
        [SK_BY_SIGNAL] = "signal", [SK_BY_STAGNATION] = "stagnation"};
    const sk_plan *plan = &self->run->plan;
    sk_history *history = &self->run->history;
    sk_ending ending = self->ending;
    const bool misses =
        !(sk_user_fitness(plan->problem, sk_values_number(values, "best/fitness")) <=
          plan->stop.target);
    if (ending == SK_BY_TARGET && history->met && misses) {
        sk_history_miss(history, self->run->generations);
        ending = SK_GOING;
    }
    const bool finished = ending != SK_GOING && ending != SK_BY_SIGNAL;
    const uint32_t met = finished && misses ? 0 : history->met;
    sk_values_put_text(values, "status",
                       finished             ? "finished"
                       : ending == SK_GOING ? "running"
                                            : "interrupted");
    sk_values_put_text(values, "stopped_by",
                       ending == SK_BY_GENERATIONS && plan->stop.evaluations < HUGE_VAL
                           ? "evaluations"
                       : ending == SK_BY_TARGET && !met ? "proof"
                                                        : causes[ending]);
    if (met) {
        sk_values_put_number(values, "target_met/evaluations",
                             (double)sk_plan_evaluations(plan, met));
        sk_values_put_number(values, "target_met/generation", met);
        sk_values_put_number(values, "target_met/seconds", history->met_seconds);
    }
    sk_history_save(history, values);
}

static void record_run(const saver *self, sk_values *values) {
    const sk_run_state *run = self->run;
    const sk_plan *plan = &run->plan;
    const uint64_t evaluations = sk_plan_evaluations(plan, run->generations);
    sk_values_put_text(values, "skerry_version", SK_VERSION);
    sk_values_put_text(values, "job", plan->text);
    put_hash(values, "fingerprint", plan->fingerprint);
    put_hash(values, "digest", self->digest);
    sk_values_put_text(values, "backend",
                       sk_rank_context_backend(&run->rank_context, run->comm->size));
    sk_values_put_text(values, "math", plan->genome->bounds.fast ? "fast" : "exact");
    sk_values_put_count(values, "ranks", run->comm->size);
    sk_values_put_count(values, "generations", run->generations);
    sk_values_put_total(values, "evaluations", evaluations);
    sk_values_put_number(values, "gp_ops", run->history.progress.gp_ops);
    sk_values_put_number(values, "mean_size", run->history.size_sum / run->generations);
    sk_values_put_number(values, "size_sum", run->history.size_sum);
    sk_values_put_number(values, "seconds/evolve", run->clocks.evolve);
    sk_values_put_number(values, "seconds/save", run->clocks.save);
    sk_values_put_number(values, "seconds/total", sk_now() - run->clocks.origin);
}

static sk_status record_summary(saver *self, sk_summary *summary, sk_error *err) {
    SK_TRY(sk_report_write(&self->report, summary, err));
    record_run(self, &summary->values);
    record_ending(self, &summary->values);
    return sk_summary_write(summary, &self->store, err);
}

/* The summary is made even if the disk has failed, so that the answer can still be printed. */
static sk_status record_rest(saver *self, sk_summary *summary, sk_error *err) {
    const sk_status status =
        sk_history_buffer_save(&self->run->history.history_buffer, &self->store, err);
    SK_TRY(record_setting(self, err));
    SK_TRY(record_summary(self, summary, err));
    summary->is_unsaved = true;
    return status;
}

static sk_status write_result(sk_run_state *run, sk_ending ending, sk_arena *arena,
                              sk_summary *summary, sk_error *err) {
    const sk_comm *comm = run->comm;
    const bool root = comm->rank == 0;
    saver self = {.run = run, .ending = ending, .arena = arena};
    SK_TRY(sk_comm_agree(comm, make_room(&self, err), err));
    if (root)
        sk_output_begin(&run->output, &self.store);
    for (uint32_t deme = 0; deme < run->plan.islands.demes; deme++) {
        sk_run_fetch_deme(run, deme);
        if (root)
            record_deme(&self, deme);
    }
    *summary = (sk_summary){.values.arena = arena};
    sk_evaluator_report(run->plan.evaluator, sk_plan_evaluations(&run->plan, run->generations),
                        root ? &summary->values : NULL);
    sk_status status = record_timelines(&self, err);
    status =
        sk_comm_agree(comm, status ? status : sk_engine_status(run->rank_context.engine, err), err);
    if (root && status == SK_OK)
        status = record_rest(&self, summary, err);
    if (root)
        status = sk_output_end(&run->output, &self.store, status, err);
    if (root && status == SK_OK) {
        run->saved = run->generations;
        summary->is_unsaved = false;
    } else if (root && access(run->output.target, F_OK) != 0) {
        run->saved = 0; /* the last checkpoint has gone too */
    }
    return sk_comm_agree(comm, status, err);
}

/* A run that is interrupted before its first checkpoint may have been a mistake. */
static sk_status set_aside(sk_run_state *run, sk_error *err) {
    sk_output *output = &run->output;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s.old", output->target);
    for (uint32_t number = 2; access(path, F_OK) == 0; number++)
        snprintf(path, sizeof path, "%s.old%u", output->target, number);
    if (output->exists && rename(output->target, path) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot keep the earlier result as %s: %s", path,
                       strerror(errno));
    SK_TRY(sk_evaluator_set_aside(run->plan.evaluator, path, output->exists, err));
    if (output->exists)
        sk_note(run->listener, "the earlier run's result is kept as %s", path);
    output->exists = false;
    return SK_OK;
}

/* A forced run leaves an earlier run's files alone until this first succeeds. */
sk_status sk_run_save(sk_run_state *run, sk_ending ending, sk_arena *arena, sk_summary *summary,
                      sk_error *err) {
    if (ending != SK_GOING)
        SK_TRY(sk_evaluator_finish(run->plan.evaluator, ending, err));
    if (run->has_saved)
        return write_result(run, ending, arena, summary, err);
    const bool is_aside = run->is_replacing && ending == SK_BY_SIGNAL;
    SK_TRY(sk_comm_agree(run->comm, is_aside ? set_aside(run, err) : SK_OK, err));
    SK_TRY(write_result(run, ending, arena, summary, err));
    run->has_saved = true;
    run->is_replacing = false;
    return sk_comm_agree(
        run->comm, run->comm->rank == 0 ? sk_evaluator_saved(run->plan.evaluator, err) : SK_OK,
        err);
}
