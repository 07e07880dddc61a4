/* The loop of segments and checkpoints. Rank 0 decides, and tells the others. */
#include "run/save/timing.h"

typedef struct {
    sk_ending ending;
    sk_schedule segment;
    uint32_t awaited; /* see sk_segment */
} decision;

typedef struct {
    sk_run_state *run;
    sk_run_progress progress;
    sk_saver saver;
    sk_save_timing timing;
    sk_segment segment; /* the latest */
} loop;

static decision decide(loop *self) {
    const sk_run_state *run = self->run;
    decision next = {0};
    if (run->comm->rank == 0) {
        self->progress.generations = run->generations;
        self->progress.met = sk_history_decided(&run->history);
        self->progress.latest = sk_plan_latest(&run->plan, run->history.met);
        self->progress.stagnant = sk_history_stagnant(&run->history);
        self->progress.seconds = sk_now() - run->clocks.origin + sk_save_reserve(&self->timing);
        next.ending =
            sk_evaluator_next_segment(run->plan.evaluator, &run->plan.schedule, run->plan.stop.time,
                                      &self->progress, &next.segment);
        next.segment.limit =
            SK_MIN(next.segment.limit, sk_method_segment_end(run->plan.method, run->generations));
        next.awaited = sk_history_awaited(&run->history);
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
    sk_segment *segment = &self->segment;
    *segment = (sk_segment){next->segment, .awaited = next->awaited};
    sk_save_bound_segment(&self->timing, self->progress.pace, segment);
    sk_run_inform_watcher(run, segment);
    const double start = sk_now();
    segment->zero = start - run->clocks.evolve;
    uint32_t stop;
    SK_TRY(sk_run_segment(run, segment, &stop, err));
    const double seconds = sk_now() - start;
    run->clocks.evolve += seconds;
    self->progress.pace = seconds / SK_MAX(run->generations - next->segment.start, 1);
    self->progress.signalled = stop & SK_STOP_SIGNAL;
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

/* See sk_saver_end() for why a run may go on. */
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

static sk_status run_loop(loop *self, sk_error *err) {
    sk_run_state *run = self->run;
    for (bool first = true, has_ended = false; !has_ended; first = false) {
        const decision next = decide(self);
        if (next.ending != SK_GOING) {
            SK_TRY(end(self, next.ending, &has_ended, err));
            continue;
        }
        SK_TRY(sk_save_when_due(&self->timing, &self->segment, err));
        SK_TRY(sk_run_balance(run, err));
        SK_TRY(between_segments(run, err));
        SK_TRY(run_segment(self, &next, err));
        SK_TRY(sk_save_time_report(&self->timing, err));
        if (first && !self->segment.may_be_abandoned)
            warn_of_long_generations(self);
    }
    return SK_OK;
}

sk_status sk_run_evolve(sk_run_state *run, sk_arena *arena, sk_summary *summary, sk_error *err) {
    sk_timeline *timeline = run->local_demes.timeline;
    timeline->first = sk_rank_context_read_clock(&run->rank_context, run->comm);
    timeline->origin = timeline->first.root;
    sk_comm_broadcast(run->comm, &timeline->origin, sizeof timeline->origin);
    loop self = {run, .saver = {run, arena, .summary = summary}};
    self.timing = sk_save_timing_make(&self.saver);
    const sk_status status = run_loop(&self, err);
    /* After a failure of the search, a checkpoint that is under way is still worth having. */
    sk_saver_advance(&self.saver, true, &(sk_error){""});
    sk_saver_free(&self.saver);
    return status;
}
