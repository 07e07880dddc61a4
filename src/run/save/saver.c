#include "run/save/saver.h"

#include "comm/pulse.h"

#include <errno.h>
#include <unistd.h>

/* Below this, first touching the pages of a copy takes too little time to be worth a pause. */
enum { LEAST_PREPARED_BYTES = 16 << 20 };

static sk_save_sizes sizes_of(const sk_run_state *run) {
    sk_save_sizes sizes =
        run->comm->rank == 0 ? sk_save_sizes_of(&run->plan, &run->deme.state) : (sk_save_sizes){0};
    sk_comm_broadcast(run->comm, &sizes, sizeof sizes);
    return sizes;
}

/* Gives room for this rank's copy, which is kept for later checkpoints; or for no demes, if memory
 * is short. `is_new` says that its pages have not been touched. */
static sk_deme_block room_for_copy(sk_saver *self, sk_save_sizes sizes, bool *is_new) {
    const sk_run_state *run = self->run;
    const uint32_t count = sk_demes_to_copy(&run->plan, sizes, run->comm->rank);
    const bool has_room = count > 0 && sk_run_has_room_to_copy(run);
    *is_new = has_room && count != self->copy.count;
    if (!has_room || *is_new)
        sk_saver_free(self);
    if (*is_new && sk_deme_block_new(&self->copy, &run->deme.state, count, &self->copy_memory,
                                     &(sk_error){""}) != SK_OK)
        sk_saver_free(self);
    return self->copy;
}

/* Page faults can take several times as long as the copying itself. */
static sk_status touch_copy(void *context, sk_error *err) {
    (void)err;
    const sk_deme_block *copy = context;
    for (uint32_t i = 0; i < copy->state.count; i++)
        memset(copy->state.items[i].data, 0, copy->count * sk_array_bytes(&copy->state.items[i]));
    return SK_OK;
}

/* On rank 0. */
static sk_status commit(void *context, sk_error *err) {
    sk_saver *self = context;
    const sk_snapshot *snapshot = &self->snapshot;
    const bool has_finished =
        self->status == SK_OK && strcmp(snapshot->summary.status, "finished") == 0;
    *err = self->error;
    SK_TRY(sk_checkpoints_commit(&self->run->checkpoints, has_finished, self->status, err));
    self->ended = sk_now();
    if (snapshot->ending == SK_GOING)
        sk_note(self->run->listener,
                "checkpoint at generation %u, in %.3g s; the search waited %.3g s",
                snapshot->generation, self->ended - self->began,
                self->in_background ? self->held : self->ended - self->began);
    return SK_OK;
}

/* A result that has its populations in it depends on no other rank, and is committed at once. */
static sk_status write_snapshot(void *context, sk_error *err) {
    sk_saver *self = context;
    if (self->snapshot.demes.sizes.files || self->run->comm->rank > 0)
        return sk_snapshot_write(&self->snapshot, err);
    self->status = sk_snapshot_write(&self->snapshot, &self->error);
    return commit(self, err);
}

static void hand_over_summary(sk_saver *self) {
    *self->summary = self->snapshot.summary;
    self->summary->values.arena = self->arena;
    sk_arena_take(self->arena, &self->snapshot.arena);
}

/* Collective: drops a save that has failed, if another may succeed. That is then due at once. */
static bool is_retried(sk_saver *self, const sk_error *failure) {
    sk_run_state *run = self->run;
    if (!sk_comm_any(run->comm,
                     run->comm->rank == 0 && sk_checkpoints_can_retry(&run->checkpoints, failure)))
        return false;
    sk_note(run->listener, "warning: %s; from now on, the previous checkpoint is removed first",
            failure->message);
    *self->summary = (sk_summary){.status = "running"};
    sk_arena_free(&self->snapshot.arena);
    return true;
}

static sk_status conclude(sk_saver *self, sk_status status, sk_error *err) {
    sk_run_state *run = self->run;
    const bool root = run->comm->rank == 0;
    sk_snapshot *snapshot = &self->snapshot;
    self->stage = SK_SAVER_IDLE;
    if (status != SK_OK && is_retried(self, err))
        return SK_OK;
    snapshot->summary.is_unsaved &= status != SK_OK;
    if (snapshot->ending != SK_GOING || snapshot->summary.is_unsaved)
        hand_over_summary(self);
    sk_arena_free(&snapshot->arena);
    if (status != SK_OK && root && access(run->output.target, F_OK) != 0)
        run->saved = 0; /* the last checkpoint has gone too */
    SK_TRY(status);
    if (root)
        run->saved = snapshot->generation;
    self->last.ended = self->ended;
    self->last.taken = self->last.cost = self->ended - self->began;
    const bool is_gpu =
        run->rank_context.rank_infos[0].is_gpu; /* a move may have lost the engine */
    if (self->in_background)                    /* on a CPU, polishing takes the search's cores */
        self->last.cost = self->held + (is_gpu ? 0 : snapshot->polishing);
    const bool is_first = !run->has_saved;
    run->has_saved = true;
    run->is_replacing = false;
    return is_first
               ? sk_comm_agree(run->comm,
                               root ? sk_evaluator_saved(run->plan.evaluator, err) : SK_OK, err)
               : SK_OK;
}

static sk_status join(sk_saver *self, sk_error *err) {
    sk_own_pulse.is_saving = true;
    const sk_status status = sk_task_join(&self->task, err);
    sk_own_pulse.is_saving = false;
    return sk_comm_agree(self->run->comm, status, err);
}

sk_status sk_saver_advance(sk_saver *self, bool waits, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    while (self->stage != SK_SAVER_IDLE && (waits || !sk_comm_any(comm, self->task.is_running))) {
        const sk_status status = join(self, err);
        if (self->stage == SK_SAVER_PREPARING) {
            self->stage = SK_SAVER_IDLE;
        } else if (self->stage == SK_SAVER_WRITING && self->snapshot.demes.sizes.files) {
            self->stage = SK_SAVER_COMMITTING;
            self->status = status;
            if (status != SK_OK)
                self->error = *err;
            if (comm->rank == 0)
                sk_task_start(&self->task, commit, self, !waits);
            waits |= status != SK_OK;
        } else {
            /* The ranks have agreed on a failure to write already, and it names its rank. */
            if (self->stage == SK_SAVER_COMMITTING && self->status != SK_OK)
                *err = self->error;
            return conclude(self, status, err);
        }
    }
    return SK_OK;
}

static sk_status start(sk_saver *self, sk_ending ending, sk_saved_demes demes, sk_error *err) {
    sk_run_state *run = self->run;
    self->began = sk_now();
    self->snapshot = (sk_snapshot){run, ending, .demes = demes};
    sk_own_pulse.is_saving = true;
    if (run->comm->rank == 0)
        sk_checkpoints_make_room(&run->checkpoints,
                                 demes.sizes.deme_bytes * run->plan.islands.demes);
    const sk_status status = sk_snapshot_take(&self->snapshot, err);
    self->held = sk_now() - self->began;
    if (status == SK_OK) {
        self->stage = SK_SAVER_WRITING;
        sk_task_start(&self->task, write_snapshot, self, self->in_background);
    }
    sk_own_pulse.is_saving = false;
    if (status != SK_OK)
        return conclude(self, status, err);
    return self->in_background ? SK_OK : sk_saver_advance(self, true, err);
}

/* While the search waits anyway, a copy serves only to put several ranks' demes in order. */
static sk_status save_at_once(sk_saver *self, sk_ending ending, sk_error *err) {
    sk_saved_demes demes = {.sizes = sizes_of(self->run)};
    if (!demes.sizes.files && self->run->plan.placement.ranks > 1)
        demes.copy = room_for_copy(self, demes.sizes, &(bool){false});
    self->in_background = false;
    return start(self, ending, demes, err);
}

sk_status sk_saver_checkpoint(sk_saver *self, bool in_background, sk_error *err) {
    if (!in_background)
        return save_at_once(self, SK_GOING, err);
    sk_saved_demes demes = {.sizes = sizes_of(self->run)};
    bool is_new;
    demes.copy = room_for_copy(self, demes.sizes, &is_new);
    self->in_background = true;
    is_new &= demes.copy.count * demes.sizes.deme_bytes >= LEAST_PREPARED_BYTES;
    if (!sk_comm_any(self->run->comm, is_new))
        return start(self, SK_GOING, demes, err);
    self->stage = SK_SAVER_PREPARING;
    self->began = sk_now();
    if (is_new)
        sk_task_start(&self->task, touch_copy, &self->copy, true);
    return SK_OK;
}

/* A run that is interrupted before its first checkpoint may have been a mistake. */
static sk_status set_aside(sk_run_state *run, sk_error *err) {
    sk_output *output = &run->output;
    const sk_path aside = sk_unused_path(output->target, ".old");
    const char *path = aside.text;
    if (output->exists && rename(output->target, path) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot keep the earlier result as %s: %s", path,
                       strerror(errno));
    SK_TRY(sk_evaluator_set_aside(run->plan.evaluator, path, output->exists, err));
    if (output->exists)
        sk_note(run->listener, "the earlier run's result is kept as %s", path);
    output->exists = false;
    run->checkpoints.replaced_run = 0;
    return SK_OK;
}

/* A checkpoint that is under way is finished first, in case the run is killed during this save. */
sk_status sk_saver_end(sk_saver *self, sk_ending ending, sk_error *err) {
    sk_run_state *run = self->run;
    if (sk_saver_advance(self, true, err) != SK_OK)
        sk_note(run->listener, "warning: a checkpoint has failed: %s", err->message);
    *self->summary = (sk_summary){0};
    SK_TRY(sk_evaluator_finish(run->plan.evaluator, ending, err));
    const bool is_aside = run->is_replacing && ending == SK_BY_SIGNAL;
    SK_TRY(sk_comm_agree(run->comm, is_aside ? set_aside(run, err) : SK_OK, err));
    return save_at_once(self, ending, err);
}

void sk_saver_free(sk_saver *self) {
    sk_arena_free(&self->copy_memory);
    self->copy = (sk_deme_block){0};
}
