/* The loop of segments and checkpoints. Rank 0 decides, and tells the others. */
#include "problems/reporter.h"
#include "run/state.h"

typedef struct {
    sk_ending ending;
    bool checkpoint;
    sk_schedule segment;
    uint32_t awaited; /* see sk_segment */
} decision;

typedef struct {
    sk_run_state *run;
    sk_run_progress progress;
    double checkpoint_due;          /* on the clock of sk_now(); infinite but on rank 0 */
    double last_save;               /* how long it took; at first, a guess */
    double timing_due;              /* likewise, for timing the report */
    double to_report;               /* the report's seconds, as they were last timed */
    bool stops_between_generations; /* as the last segment showed */
} loop;

/* The time that must be left when the search ends. */
static double reserve(const loop *self) {
    return self->run->has_saved ? SK_MAX(self->last_save, self->to_report)
                                : self->last_save + self->to_report;
}

/* The report is timed after the first generation; and half way, when the fronts have filled. */
static sk_status time_report(loop *self, sk_error *err) {
    sk_run_state *run = self->run;
    if (sk_now() < self->timing_due)
        return SK_OK;
    const bool is_first = self->timing_due == 0;
    SK_TRY(sk_run_time_report(run, &self->to_report, err));
    const double end = run->clocks.origin + run->plan.stop.time - self->to_report;
    self->timing_due = is_first ? (sk_now() + end) / 2 : HUGE_VAL;
    return SK_OK;
}

static void set_checkpoint(loop *self) {
    const double period = sk_checkpoint_period(self->run->plan.checkpoint_every, self->last_save);
    self->checkpoint_due = self->run->comm->rank == 0 ? sk_now() + period : HUGE_VAL;
}

/* A forced run with no finite fitness yet has nothing to replace the earlier result with, and its
 * checkpoint is put off. */
static bool takes_checkpoint(loop *self) {
    const sk_run_state *run = self->run;
    if (sk_now() < self->checkpoint_due || run->generations <= run->saved)
        return false;
    if (!run->is_replacing || run->history.progress.best < HUGE_VAL)
        return true;
    set_checkpoint(self);
    return false;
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
        next.checkpoint = takes_checkpoint(self);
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
    const sk_schedule *schedule = &next->segment;
    const sk_plan *plan = &run->plan;
    double left = plan->stop.time - (sk_now() - run->clocks.origin) - reserve(self);
    sk_comm_broadcast(run->comm, &left, sizeof left);
    const double start = sk_now();
    sk_segment segment = {*schedule, start + left, SK_MIN(self->checkpoint_due, self->timing_due),
                          .zero = start - run->clocks.evolve, .awaited = next->awaited};
    uint32_t stop;
    SK_TRY(sk_run_segment(run, &segment, &stop, err));
    const double seconds = sk_now() - start;
    run->clocks.evolve += seconds;
    self->progress.pace = seconds / SK_MAX(run->generations - schedule->start, 1);
    self->progress.signalled = stop & SK_STOP_SIGNAL;
    self->stops_between_generations = !segment.may_be_abandoned;
    return SK_OK;
}

static const sk_arrays *fetch_deme(void *context, uint32_t deme) {
    sk_run_state *run = context;
    sk_run_fetch_deme(run, deme);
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

/* If it cannot be written, the run ends, and its caller gets the summary as from a last save. */
static sk_status checkpoint(loop *self, sk_arena *kept, sk_summary *summary, sk_error *err) {
    sk_run_state *run = self->run;
    const double start = sk_now();
    SK_SCOPED(sk_arena) arena = {0};
    sk_summary made = {0};
    const sk_status status = sk_run_save(run, SK_GOING, &arena, &made, err);
    if (made.is_unsaved) {
        *summary = made;
        sk_arena_take(kept, &arena);
    }
    SK_TRY(status);
    self->last_save = sk_now() - start;
    run->clocks.save += self->last_save;
    sk_timeline_add(run->local_demes.timeline, (sk_span){start, sk_now(), SK_SEVERAL_DEMES,
                                                         run->generations, .kind = SK_SPAN_SAVE});
    sk_note(run->listener, "checkpoint at generation %u, in %.3g s", run->generations,
            self->last_save);
    set_checkpoint(self);
    return SK_OK;
}

/* The seconds that a save would take on a disk of ordinary speed. */
static double guess_save(const sk_run_state *run) {
    double bytes = 0;
    for (uint32_t i = 0; i < run->deme.state.count; i++)
        bytes += (double)sk_array_bytes(&run->deme.state.items[i]);
    return run->plan.islands.demes * (1e-4 + bytes / 4e8);
}

sk_status sk_run_evolve(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err) {
    sk_timeline *timeline = run->local_demes.timeline;
    timeline->first = sk_rank_context_read_clock(&run->rank_context, run->comm);
    timeline->origin = timeline->first.root;
    sk_comm_broadcast(run->comm, &timeline->origin, sizeof timeline->origin);
    const bool is_timed =
        run->plan.stop.time < HUGE_VAL && sk_reporter_of(run->plan.problem->type)->time;
    loop self = {.run = run,
                 .last_save = guess_save(run),
                 .timing_due = is_timed && run->comm->rank == 0 ? 0 : HUGE_VAL};
    set_checkpoint(&self);
    for (bool first = true;; first = false) {
        const decision next = decide(&self);
        if (next.ending != SK_GOING && run->generations == 0) {
            *summary = (sk_summary){.status = "interrupted"};
            return SK_OK;
        }
        if (next.ending != SK_GOING) {
            SK_TRY(sk_run_save(run, next.ending, arena, summary, err));
            bool has_ended = run->comm->rank > 0 || strcmp(summary->status, "running") != 0;
            sk_comm_broadcast(run->comm, &has_ended, sizeof has_ended);
            if (has_ended)
                return SK_OK;
            continue;
        }
        if (next.checkpoint)
            SK_TRY(checkpoint(&self, arena, summary, err));
        SK_TRY(between_segments(run, err));
        SK_TRY(run_segment(&self, &next, err));
        if (is_timed)
            SK_TRY(sk_comm_agree(run->comm, time_report(&self, err), err));
        if (first && self.stops_between_generations)
            warn_of_long_generations(&self);
    }
}
