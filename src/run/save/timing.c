#include "run/save/timing.h"

/* The seconds that writing would take, if each host with a file has a disk of ordinary speed. */
static double guess_writing(const sk_run_state *run) {
    const sk_save_sizes sizes = sk_save_sizes_of(&run->plan, &run->deme.state);
    const sk_rank_info *rank_infos = run->rank_context.rank_infos;
    uint32_t on_host = 1;
    for (uint32_t rank = 1; rank < run->comm->size; rank++)
        on_host += sk_same_host(&rank_infos[rank], rank_infos);
    const uint32_t writers = SK_MAX(SK_MIN(run->comm->size / on_host, sizes.files), 1);
    return run->plan.islands.demes * (1e-5 + (double)sizes.deme_bytes / 4e8 / writers);
}

sk_save_timing sk_save_timing_make(sk_saver *saver) {
    const sk_run_state *run = saver->run;
    const bool times_report =
        run->plan.stop.time < HUGE_VAL && sk_reporter_of(run->plan.problem->type)->time;
    return (sk_save_timing){saver, times_report, .period_start = sk_now(),
                            .timing_due = times_report && run->comm->rank == 0 ? 0 : HUGE_VAL,
                            .to_write = guess_writing(run)};
}

double sk_save_reserve(const sk_save_timing *self) {
    return self->saver->run->has_saved ? SK_MAX(self->saver->last.taken, self->to_report)
                                       : self->to_write + self->to_report;
}

static double time_left(const sk_save_timing *self) {
    const sk_run_state *run = self->saver->run;
    return run->plan.stop.time - (sk_now() - run->clocks.origin) - sk_save_reserve(self);
}

static bool is_saving(const sk_save_timing *self) { return self->saver->stage != SK_SAVER_IDLE; }

/* Infinite on other ranks than 0. */
static double checkpoint_due(const sk_save_timing *self) {
    const sk_saver *saver = self->saver;
    if (saver->run->comm->rank > 0)
        return HUGE_VAL;
    return SK_MAX(self->period_start, saver->last.ended) +
           sk_checkpoint_period(saver->run->plan.checkpoint.every, saver->last.cost);
}

/* A forced run with no finite fitness yet has nothing to replace the earlier result with. And the
 * last save would have to wait for a checkpoint that had not ended by the time limit. */
static bool is_checkpoint_useful(const sk_save_timing *self) {
    const sk_run_state *run = self->saver->run;
    return (!run->is_replacing || run->history.progress.best < HUGE_VAL) &&
           time_left(self) > sk_save_reserve(self);
}

static void warn_of_a_long_checkpoint(sk_save_timing *self) {
    const double elapsed = sk_now() - self->saver->began;
    if (sk_now() < self->next_warning || elapsed < SK_MAX(600, 10 * sk_save_reserve(self)))
        return;
    sk_note(self->saver->run->listener,
            "warning: a checkpoint has been under way for %.0f s, and no other can begin; is the "
            "file system answering?",
            elapsed);
    self->next_warning = sk_now() + elapsed;
}

/* An evaluator that abandons segments may have to take a checkpoint back, at any moment. And a
 * user's code in this process may use HDF5. */
static bool may_save_in_background(const sk_run_state *run, const sk_segment *last) {
    const bool shares_hdf5 = run->plan.scoring.uses_callback && !sk_store_is_thread_safe();
    return !sk_comm_any(run->comm, last->may_be_abandoned || shares_hdf5);
}

static sk_status checkpoint(sk_saver *saver, const sk_segment *last, sk_error *err) {
    sk_run_state *run = saver->run;
    const double start = sk_now();
    SK_TRY(sk_saver_checkpoint(saver, may_save_in_background(run, last), err));
    run->clocks.save += sk_now() - start;
    sk_timeline_add(run->local_demes.timeline, (sk_span){start, sk_now(), SK_SEVERAL_DEMES,
                                                         run->generations, .kind = SK_SPAN_SAVE});
    return SK_OK;
}

sk_status sk_save_when_due(sk_save_timing *self, const sk_segment *last, sk_error *err) {
    const sk_run_state *run = self->saver->run;
    SK_TRY(sk_saver_advance(self->saver, false, err));
    if (is_saving(self)) {
        warn_of_a_long_checkpoint(self);
        return SK_OK;
    }
    const bool is_due = sk_now() >= checkpoint_due(self) && run->generations > run->saved;
    bool starts = is_due && is_checkpoint_useful(self);
    if (is_due && !starts)
        self->period_start = sk_now();
    sk_comm_broadcast(run->comm, &starts, sizeof starts);
    return starts ? checkpoint(self->saver, last, err) : SK_OK;
}

/* The seconds until the ranks see whether a checkpoint has been written: when it should have been,
 * and then after half as long again each time. */
static double until_next_look(const sk_save_timing *self) {
    const double elapsed = sk_now() - self->saver->began,
                 expected =
                     self->saver->stage == SK_SAVER_WRITING ? 0.9 * sk_save_reserve(self) : 0;
    return SK_MAX(expected - elapsed, elapsed / 2);
}

void sk_save_bound_segment(const sk_save_timing *self, double pace, sk_segment *segment) {
    struct {
        double seconds, generations;
    } left = {time_left(self), is_saving(self) ? until_next_look(self) / pace : HUGE_VAL};
    sk_comm_broadcast(self->saver->run->comm, &left, sizeof left);
    sk_schedule *schedule = &segment->schedule;
    schedule->limit =
        (uint32_t)SK_MIN(schedule->limit, schedule->start + SK_MAX(left.generations, 1));
    segment->deadline = sk_now() + left.seconds;
    segment->checkpoint =
        is_saving(self) ? HUGE_VAL : SK_MIN(checkpoint_due(self), self->timing_due);
}

/* The report is timed after the first generation; and half way, when the fronts have filled. */
static sk_status time_report(sk_save_timing *self, sk_error *err) {
    sk_run_state *run = self->saver->run;
    if (sk_now() < self->timing_due || is_saving(self))
        return SK_OK;
    const bool is_first = self->timing_due == 0;
    SK_TRY(sk_run_time_report(run, &self->to_report, err));
    const double end = run->clocks.origin + run->plan.stop.time - self->to_report;
    self->timing_due = is_first ? (sk_now() + end) / 2 : HUGE_VAL;
    return SK_OK;
}

sk_status sk_save_time_report(sk_save_timing *self, sk_error *err) {
    return self->times_report ? sk_comm_agree(self->saver->run->comm, time_report(self, err), err)
                              : SK_OK;
}
