/* The loop of segments and checkpoints. Rank 0 decides, and tells the others. */
#include "problems/reporter.h"
#include "run/save.h"

typedef struct {
    sk_ending ending;
    bool checkpoint;
    sk_schedule segment;
    uint32_t awaited; /* see sk_segment */
} decision;

typedef struct {
    sk_run_state *run;
    sk_run_progress progress;
    sk_saver saver;
    bool stops_between_generations; /* as the last segment showed */
    /* On rank 0, and on the clock of sk_now(): */
    double period_start; /* of the wait for the next checkpoint */
    double timing_due;   /* for timing the report; infinite on other ranks */
    double to_report;    /* the report's seconds, as they were last timed */
    double to_write;     /* a guess at the seconds of the rest of a save */
    double next_warning; /* of a checkpoint that does not end */
} loop;

/* How long a save should take, which is the time that must be left when the search ends. */
static double reserve(const loop *self) {
    return self->run->has_saved ? SK_MAX(self->saver.last.taken, self->to_report)
                                : self->to_write + self->to_report;
}

static double time_left(const loop *self) {
    return self->run->plan.stop.time - (sk_now() - self->run->clocks.origin) - reserve(self);
}

static bool is_saving(const loop *self) { return self->saver.stage != SK_SAVER_IDLE; }

/* The report is timed after the first generation; and half way, when the fronts have filled. */
static sk_status time_report(loop *self, sk_error *err) {
    sk_run_state *run = self->run;
    if (sk_now() < self->timing_due || is_saving(self))
        return SK_OK;
    const bool is_first = self->timing_due == 0;
    SK_TRY(sk_run_time_report(run, &self->to_report, err));
    const double end = run->clocks.origin + run->plan.stop.time - self->to_report;
    self->timing_due = is_first ? (sk_now() + end) / 2 : HUGE_VAL;
    return SK_OK;
}

/* Infinite on other ranks than 0, and while one is under way. */
static double checkpoint_due(const loop *self) {
    if (self->run->comm->rank > 0 || is_saving(self))
        return HUGE_VAL;
    return SK_MAX(self->period_start, self->saver.last.ended) +
           sk_checkpoint_period(self->run->plan.checkpoint.every, self->saver.last.cost);
}

static bool is_checkpoint_due(const loop *self) {
    return sk_now() >= checkpoint_due(self) && self->run->generations > self->run->saved;
}

/* A forced run with no finite fitness yet has nothing to replace the earlier result with. And the
 * last save would have to wait for a checkpoint that had not ended by the time limit. */
static bool is_checkpoint_useful(const loop *self) {
    const sk_run_state *run = self->run;
    return (!run->is_replacing || run->history.progress.best < HUGE_VAL) &&
           time_left(self) > reserve(self);
}

/* The generation at which to see whether a checkpoint has been written: when it should have been,
 * and then after half as long again each time. */
static uint32_t next_look(const loop *self) {
    const double elapsed = sk_now() - self->saver.began,
                 expected = self->saver.stage == SK_SAVER_WRITING ? 0.9 * reserve(self) : 0,
                 generations = SK_MAX(expected - elapsed, elapsed / 2) / self->progress.pace;
    return (uint32_t)SK_MIN(self->run->generations + SK_MAX(generations, 1), SK_MAX_GENERATIONS);
}

static void warn_of_a_long_checkpoint(loop *self) {
    const double elapsed = sk_now() - self->saver.began;
    if (sk_now() < self->next_warning || elapsed < SK_MAX(600, 10 * reserve(self)))
        return;
    sk_note(self->run->listener,
            "warning: a checkpoint has been under way for %.0f s, and no other can begin; is the "
            "file system answering?",
            elapsed);
    self->next_warning = sk_now() + elapsed;
}

static decision decide(loop *self) {
    const sk_run_state *run = self->run;
    decision next = {0};
    if (run->comm->rank == 0) {
        self->progress.generations = run->generations;
        self->progress.met = sk_history_decided(&run->history);
        self->progress.latest = sk_plan_latest(&run->plan, run->history.met);
        self->progress.stagnant = sk_history_stagnant(&run->history);
        self->progress.seconds = sk_now() - run->clocks.origin + reserve(self);
        next.ending =
            sk_evaluator_next_segment(run->plan.evaluator, &run->plan.schedule, run->plan.stop.time,
                                      &self->progress, &next.segment);
        next.segment.limit =
            SK_MIN(next.segment.limit, sk_method_segment_end(run->plan.method, run->generations));
        next.awaited = sk_history_awaited(&run->history);
        const bool is_due = is_checkpoint_due(self);
        next.checkpoint = is_due && is_checkpoint_useful(self);
        if (is_due && !next.checkpoint)
            self->period_start = sk_now();
    }
    sk_comm_broadcast(run->comm, &next, sizeof next);
    return next;
}

static void warn_of_long_generations(const loop *self) {
    const double limit = self->run->plan.stop.time;
    if (self->progress.pace > limit / 10)
        sk_note(self->run->listener,
                "warning: a generation takes %.2g s, and a run stops only between generations, so "
                "it may not end within 10%% of stop.time (%g s)",
                self->progress.pace, limit);
}

static sk_status run_segment(loop *self, const decision *next, sk_error *err) {
    sk_run_state *run = self->run;
    sk_schedule schedule = next->segment;
    if (is_saving(self)) {
        warn_of_a_long_checkpoint(self);
        schedule.limit = SK_MIN(schedule.limit, next_look(self));
        sk_comm_broadcast(run->comm, &schedule.limit, sizeof schedule.limit);
    }
    double left = time_left(self);
    sk_comm_broadcast(run->comm, &left, sizeof left);
    const double start = sk_now();
    sk_segment segment = {schedule, start + left,
                          is_saving(self) ? HUGE_VAL
                                          : SK_MIN(checkpoint_due(self), self->timing_due),
                          .zero = start - run->clocks.evolve, .awaited = next->awaited};
    uint32_t stop;
    SK_TRY(sk_run_segment(run, &segment, &stop, err));
    const double seconds = sk_now() - start;
    run->clocks.evolve += seconds;
    self->progress.pace = seconds / SK_MAX(run->generations - schedule.start, 1);
    self->progress.signalled = stop & SK_STOP_SIGNAL;
    self->stops_between_generations = !segment.may_be_abandoned;
    return SK_OK;
}

static const sk_arrays *fetch_deme(void *context, uint32_t deme) {
    sk_run_state *run = context;
    const uint32_t rank = run->plan.placement.rank_of[deme];
    if (rank == run->comm->rank)
        sk_deme_export(&run->deme, &run->local_demes, deme, run->generations);
    sk_deme_send(&run->deme, run->comm, rank, 0);
    return &run->deme.state;
}

/* Collective, with an agreed status: the method's work over all demes, if any is due. */
static sk_status between_segments(sk_run_state *run, sk_error *err) {
    const sk_plan *plan = &run->plan;
    const uint32_t done = run->generations;
    if (done == 0 || sk_method_segment_end(plan->method, done - 1) != done)
        return SK_OK;
    sk_population *population = run->local_demes.population;
    const sk_all_demes demes = {&run->leaders, plan->islands.demes, done, &plan->inputs,
                                run->listener, fetch_deme,          run};
    return sk_comm_agree(
        run->comm,
        population ? plan->method->type->between_segments(population, &demes, err) : SK_OK, err);
}

/* An evaluator that abandons segments may have to take a checkpoint back, at any moment. And a
 * user's code in this process may use HDF5. */
static bool may_save_in_background(const loop *self) {
    const sk_run_state *run = self->run;
    return !sk_comm_any(run->comm,
                        !self->stops_between_generations ||
                            (run->plan.scoring.uses_callback && !sk_store_is_thread_safe()));
}

static sk_status checkpoint(loop *self, sk_error *err) {
    sk_run_state *run = self->run;
    const double start = sk_now();
    SK_TRY(sk_saver_checkpoint(&self->saver, may_save_in_background(self), err));
    run->clocks.save += sk_now() - start;
    sk_timeline_add(run->local_demes.timeline, (sk_span){start, sk_now(), SK_SEVERAL_DEMES,
                                                         run->generations, .kind = SK_SPAN_SAVE});
    return SK_OK;
}

static sk_status attend_to_checkpoints(loop *self, bool is_due, sk_error *err) {
    const bool was_preparing = self->saver.stage == SK_SAVER_PREPARING;
    SK_TRY(sk_saver_advance(&self->saver, false, err));
    return is_due || (was_preparing && !is_saving(self)) ? checkpoint(self, err) : SK_OK;
}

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

/* Says whether the run has ended after all. */
static sk_status end(loop *self, sk_ending ending, bool *has_ended, sk_error *err) {
    const sk_comm *comm = self->run->comm;
    sk_summary *summary = self->saver.summary;
    *has_ended = true;
    if (self->run->generations == 0) {
        *summary = (sk_summary){.status = "interrupted"};
        return SK_OK;
    }
    SK_TRY(sk_saver_end(&self->saver, ending, err));
    *has_ended = comm->rank > 0 || strcmp(summary->status, "running") != 0;
    sk_comm_broadcast(comm, has_ended, sizeof *has_ended);
    return SK_OK;
}

static sk_status run_loop(loop *self, bool is_timed, sk_error *err) {
    sk_run_state *run = self->run;
    for (bool first = true, has_ended = false; !has_ended; first = false) {
        const decision next = decide(self);
        if (next.ending != SK_GOING) {
            SK_TRY(end(self, next.ending, &has_ended, err));
            continue;
        }
        SK_TRY(attend_to_checkpoints(self, next.checkpoint, err));
        SK_TRY(sk_run_balance(run, err));
        SK_TRY(between_segments(run, err));
        SK_TRY(run_segment(self, &next, err));
        if (is_timed)
            SK_TRY(sk_comm_agree(run->comm, time_report(self, err), err));
        if (first && self->stops_between_generations)
            warn_of_long_generations(self);
    }
    return SK_OK;
}

sk_status sk_run_evolve(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err) {
    sk_timeline *timeline = run->local_demes.timeline;
    timeline->first = sk_rank_context_read_clock(&run->rank_context, run->comm);
    timeline->origin = timeline->first.root;
    sk_comm_broadcast(run->comm, &timeline->origin, sizeof timeline->origin);
    const bool is_timed =
        run->plan.stop.time < HUGE_VAL && sk_reporter_of(run->plan.problem->type)->time;
    loop self = {.run = run,
                 .saver = {run, arena, .summary = summary},
                 .period_start = sk_now(),
                 .timing_due = is_timed && run->comm->rank == 0 ? 0 : HUGE_VAL,
                 .to_write = guess_writing(run)};
    const sk_status status = run_loop(&self, is_timed, err);
    /* After a failure of the search, a checkpoint that is under way is still worth having. */
    sk_saver_advance(&self.saver, true, &(sk_error){""});
    sk_saver_free(&self.saver);
    return status;
}
