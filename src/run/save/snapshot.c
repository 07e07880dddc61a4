#include "run/save/snapshot.h"

#include "record/spans.h"
#include "run/save/figures.h"

#include <omp.h>

static size_t timeline_bytes(uint64_t spans) {
    return offsetof(sk_timeline, spans) + spans * sizeof(sk_span);
}

static sk_status make_room(sk_snapshot *self, const uint64_t *spans, sk_error *err) {
    const uint32_t ranks = self->run->comm->size;
    self->timelines = SK_TRY_NEW(&self->arena, sk_timeline *, ranks, err);
    for (uint32_t rank = 0; rank < ranks; rank++)
        self->timelines[rank] =
            SK_TRY_ALLOC(sk_arena_alloc(&self->arena, 1, timeline_bytes(spans[rank])), err);
    return sk_report_open(&self->report, self->run, &self->arena, err);
}

static sk_status take_timelines(sk_snapshot *self, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    sk_timeline *own = self->run->local_demes.timeline;
    uint64_t *spans = SK_NEW(&self->arena, uint64_t, comm->size);
    SK_TRY(sk_comm_agree(comm, spans ? SK_OK : SK_NO_MEMORY(err), err));
    own->last = sk_rank_context_read_clock(&self->run->rank_context, comm);
    sk_comm_gather_all(comm, &own->count, spans, sizeof *spans);
    SK_TRY(sk_comm_agree(comm, comm->rank == 0 ? make_room(self, spans, err) : SK_OK, err));
    if (comm->rank > 0) {
        sk_comm_move(comm, comm->rank, 0, own, timeline_bytes(own->count));
        return SK_OK;
    }
    memcpy(self->timelines[0], own, timeline_bytes(own->count));
    for (uint32_t rank = 1; rank < comm->size; rank++)
        sk_comm_move(comm, rank, 0, self->timelines[rank], timeline_bytes(spans[rank]));
    return SK_OK;
}

static sk_status take_demes(sk_snapshot *self, sk_error *err) {
    sk_run_state *run = self->run;
    self->demes.run = run;
    self->demes.store = &self->store;
    SK_TRY(sk_saved_demes_take(&self->demes, &self->arena, err));
    return sk_comm_agree(run->comm, sk_engine_status(run->rank_context.engine, err), err);
}

sk_status sk_snapshot_take(sk_snapshot *self, sk_error *err) {
    sk_run_state *run = self->run;
    const bool root = run->comm->rank == 0;
    self->generation = run->generations;
    self->threads = run->rank_context.threads;
    self->summary.values = self->figures = self->setting = (sk_values){.arena = &self->arena};
    sk_evaluator_report(run->plan.evaluator, sk_plan_evaluations(&run->plan, run->generations),
                        root ? &self->summary.values : NULL);
    SK_TRY(take_timelines(self, err));
    if (root)
        sk_output_begin(&run->output, &self->store);
    const sk_status status = take_demes(self, err);
    if (status != SK_OK)
        sk_population_file_close(&self->demes.file, &(sk_error){""});
    if (!root)
        return status;
    if (status != SK_OK)
        return sk_checkpoints_commit(&run->checkpoints, false,
                                     sk_output_end(&run->output, &self->store, status, err), err);
    sk_run_put_setting(run, &self->setting);
    sk_checkpoints_put_names(&run->checkpoints, &self->setting);
    if (self->ending == SK_GOING)
        sk_run_put_figures(run, SK_GOING, &self->figures);
    sk_history_buffer_hold(&run->history.history_buffer);
    return SK_OK;
}

static sk_status write_timelines(sk_snapshot *self, sk_error *err) {
    const uint32_t ranks = self->run->comm->size;
    uint64_t total = 0, first = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        total += self->timelines[rank]->count;
    for (uint32_t rank = 0; rank < ranks; first += self->timelines[rank++]->count)
        SK_TRY(sk_record_timeline(&self->store, self->timelines[rank], rank, ranks, first, total,
                                  err));
    return SK_OK;
}

static sk_status write_summary(sk_snapshot *self, sk_error *err) {
    const double start = sk_now();
    sk_values *values = &self->summary.values;
    for (uint32_t deme = 0; deme < self->demes.excerpts.count; deme++) {
        const sk_arrays excerpt = sk_saved_excerpt(&self->demes, deme);
        sk_report_take(&self->report, deme, &excerpt);
    }
    SK_TRY(sk_report_write(&self->report, &self->summary, err));
    self->polishing = sk_now() - start;
    sk_put_hash(values, "digest", sk_saved_digest(&self->demes));
    if (self->ending == SK_GOING)
        sk_add_figures(values, &self->figures);
    else
        sk_run_put_figures(self->run, self->ending, values);
    SK_TRY(sk_summary_write(&self->summary, &self->store, err));
    self->summary.is_unsaved = true;
    return SK_OK;
}

static sk_status write_setting(sk_snapshot *self, sk_error *err) {
    if (self->setting.failed)
        return SK_NO_MEMORY(err);
    sk_store_put_values(&self->store, &self->setting);
    return write_timelines(self, err);
}

/* The search may be waiting to drop rows of the history, so that comes first. */
static sk_status write_history(sk_snapshot *self, sk_error *err) {
    return sk_history_buffer_save(&self->run->history.history_buffer, &self->store, err);
}

static sk_status write_demes(sk_snapshot *self, sk_error *err) {
    return sk_saved_demes_write(&self->demes, err);
}

/* Every step is taken, and the first failure is reported. */
sk_status sk_snapshot_write(sk_snapshot *self, sk_error *err) {
    static sk_status (*const steps[])(sk_snapshot *, sk_error *) = {write_history, write_demes,
                                                                    write_setting, write_summary};
    if (self->run->comm->rank > 0)
        return write_demes(self, err);
    sk_store_enter_thread();
    omp_set_num_threads((int)self->threads);
    sk_status status = SK_OK;
    for (size_t i = 0; i < SK_LENGTH(steps); i++) {
        const sk_status own = steps[i](self, status == SK_OK ? err : &(sk_error){""});
        status = status == SK_OK ? own : status;
    }
    return sk_output_end(&self->run->output, &self->store, status, err);
}
