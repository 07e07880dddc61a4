#include "run/local_demes.h"

#include "run/pipeline.h"

static sk_status advance(void *context, const sk_deme_batch *batch, sk_error *err) {
    sk_local_demes *self = context;
    self->batches[batch->number].started = sk_now();
    return sk_pipeline_add(self, batch, err);
}

static sk_status catch_up(void *context, sk_error *err) { return sk_pipeline_drain(context, err); }

/* The report on a vote interval, which is begun when it is first wanted. */
static sk_statistics *statistics_of(sk_local_demes *self, uint32_t vote_interval, uint32_t first) {
    sk_statistics *statistics = &self->statistics[vote_interval % SK_RING];
    if (statistics->first != first)
        sk_statistics_begin(statistics, first);
    return statistics;
}

/* Takes the statistics of the part of a batch that this event starts, each generation's at the time
 * of its last event. Adds a span for all the work of each deme, among the rank's first. */
static void take_part(sk_local_demes *self, const sk_deme_batch *batch,
                      const sk_timer_event *start) {
    enum { MOST_IN_TIMELINE = 1024 };
    const sk_batch_state *state = &self->batches[batch->number];
    const uint32_t *locals = batch->locals + start->first;
    const sk_deme_stats *stats = (const sk_deme_stats *)state->stats.host + start->first;
    sk_statistics *statistics = statistics_of(self, batch->vote_interval, batch->first);
    uint32_t generation = batch->last;
    double end = start->time;
    for (const sk_timer_event *entry = state->timers.entries + state->timers.count;
         entry-- > start;) {
        if (entry->count == 0 || entry->first != start->first)
            continue;
        end = SK_MAX(end, entry->time);
        for (;
             entry->kind != SK_SPAN_DONATE && generation >= SK_MAX(entry->generation, batch->first);
             generation--)
            sk_statistics_add(statistics, generation, locals,
                              stats + (size_t)(generation - batch->first) * batch->count,
                              start->count, entry->time - self->segment.zero);
    }
    for (uint32_t i = 0; i < start->count; i++)
        if (locals[i] < MOST_IN_TIMELINE)
            sk_timeline_add(self->timeline,
                            (sk_span){start->time, end, (int32_t)self->routes.demes[locals[i]],
                                      batch->last, SK_SPAN_ADVANCE,
                                      .on_device = self->engine->is_gpu});
}

/* Parts start in the order of their demes. Time in which two batches were under way counts for the
 * first. */
static void take_batch(sk_local_demes *self, const sk_deme_batch *batch) {
    const sk_batch_state *state = &self->batches[batch->number];
    uint32_t taken = 0;
    for (const sk_timer_event *entry = state->timers.entries; taken < batch->count; entry++)
        if (entry->count > 0 && entry->first == taken) {
            take_part(self, batch, entry);
            taken += entry->count;
        }
    const double start = SK_MAX(state->started, self->last_finish);
    self->last_finish = sk_now();
    statistics_of(self, batch->vote_interval, batch->first)->load->seconds +=
        self->last_finish - start;
}

static sk_status poll_batch(void *context, const sk_deme_batch *batch, bool *finished,
                            sk_error *err) {
    sk_local_demes *self = context;
    *finished = sk_event_timers_read(&self->batches[batch->number].timers, self->timeline);
    if (*finished)
        take_batch(self, batch);
    return sk_engine_status(self->engine, err);
}

static const void *donation(void *context, uint32_t local, uint32_t epoch) {
    const sk_local_demes *self = context;
    return self->donations.host + sk_donation_slot(self, local, epoch) * self->exchange.bytes;
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    sk_local_demes *self = context;
    const size_t slot = sk_donation_slot(self, source, epoch);
    memcpy(self->donations.host + slot * self->exchange.bytes, bytes, self->exchange.bytes);
    self->to_upload[slot] = true;
}

static sk_vote_report report(void *context, uint32_t vote_interval, uint32_t first, uint32_t count,
                             uint32_t *stop) {
    sk_local_demes *self = context;
    const sk_run_view *run = self->plan->evaluator->run;
    const uint32_t subproblems = self->plan->scoring.subproblems;
    sk_statistics *statistics = statistics_of(self, vote_interval, first);
    for (uint32_t i = 0; i < count * subproblems; i++) {
        const sk_generation_totals *totals = &statistics->totals[i];
        if ((i % subproblems == self->segment.awaited && totals->met_seconds < HUGE_VAL) ||
            (totals->is_refuted && sk_plan_is_refutable(self->plan)))
            *stop |= SK_STOP_PAUSE;
    }
    const double now = sk_now();
    if (sk_deadline_is_near(self->segment.deadline - now, now - self->last_report) ||
        now >= self->segment.checkpoint)
        *stop |= SK_STOP_PAUSE;
    if ((run->interrupt && *run->interrupt) || run->is_signalled)
        *stop |= SK_STOP_SIGNAL;
    self->last_report = now;
    return sk_statistics_report(statistics, count);
}

static sk_staged new_staged(sk_engine *engine, size_t count, size_t size) {
    sk_staged buffer = {SK_ENGINE_NEW(engine, char, count *size), NULL};
    buffer.host = SK_PINNED_NEW(engine, char, count *size);
    return buffer;
}

static sk_status open_demes(sk_local_demes *self, uint32_t rank, sk_arena *arena, sk_error *err) {
    const sk_plan *plan = self->plan;
    sk_engine *engine = self->engine;
    SK_TRY(sk_routes_make(&self->routes, arena, &plan->topology, &plan->placement, rank, err));
    const sk_neighbours *donors = &self->routes.donors;
    const uint32_t locals = self->routes.locals;
    const size_t slots = (size_t)SK_RING * self->routes.sources;
    const size_t stats = (size_t)locals * plan->schedule.period;
    self->to_upload = SK_TRY_NEW(arena, bool, slots, err);
    for (uint32_t i = 0; i < SK_RING; i++)
        SK_TRY(sk_statistics_open(&self->statistics[i], plan, rank, arena, err));
    self->parts = SK_TRY_NEW(arena, sk_batch_part,
                             (size_t)SK_BATCHES_IN_FLIGHT * plan->scoring.most_parts, err);
    SK_TRY(plan->method->type->open(plan->method, &self->workspace, locals, arena,
                                    &self->population, err));
    self->exchange.first =
        engine->calls->share(engine, donors->first, (locals + 1) * sizeof(uint32_t));
    self->exchange.sources =
        engine->calls->share(engine, donors->demes, donors->first[locals] * sizeof(uint32_t));
    for (uint32_t local = 0; local < locals; local++)
        self->exchange.most_donors =
            SK_MAX(self->exchange.most_donors, sk_neighbour_count(donors, local));
    self->donations.engine = SK_ENGINE_NEW(engine, char, slots * plan->donation_bytes);
    if (plan->placement.ranks > 1)
        self->donations.host = SK_PINNED_NEW(engine, char, slots * plan->donation_bytes);
    const uint32_t events = sk_pipeline_events(plan);
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++) {
        if (!sk_event_timers_open(&self->batches[i].timers, engine, i * events, events, arena))
            return SK_NO_MEMORY(err);
        self->batches[i].members = new_staged(engine, locals, sizeof(sk_member));
        self->batches[i].stats = new_staged(engine, stats, sizeof(sk_deme_stats));
    }
    return sk_engine_status(engine, err);
}

static sk_subproblem subproblem_for(const sk_plan *plan, uint32_t deme) {
    const uint32_t number = sk_subproblem_of(&plan->topology, deme);
    const sk_problem *problem = sk_subproblem_at(plan->problem, number);
    return (sk_subproblem){&problem->cases, problem->units, number,
                           number * plan->topology.copy_demes};
}

/* Only the subproblems of the leader's demes, which are in order, take room on the engine. */
static sk_status open_workspaces(sk_local_demes *self, uint32_t leader, sk_arena *arena,
                                 sk_error *err) {
    const sk_plan *plan = self->plan;
    const uint32_t *demes = sk_neighbours_of(&plan->placement.held, leader),
                   count = plan->placement.counts[leader];
    sk_workspace_open(&self->workspace, self->engine, plan->genome, subproblem_for(plan, demes[0]),
                      count * plan->islands.size);
    for (uint32_t local = 1; local < count; local++) {
        const sk_subproblem subproblem = subproblem_for(plan, demes[local]);
        if (subproblem.first_deme > demes[local - 1])
            sk_workspace_add(&self->workspace, SK_TRY_NEW(arena, sk_workspace, 1, err), subproblem);
    }
    return SK_OK;
}

sk_status sk_local_demes_reopen(sk_local_demes *self, uint32_t rank, sk_engine *engine,
                                sk_arena *arena, sk_error *err) {
    const sk_plan *plan = self->plan;
    sk_timeline *timeline = self->timeline;
    *self = (sk_local_demes){plan, engine, .exchange.bytes = plan->donation_bytes,
                             .timeline = timeline};
    const uint32_t leader = rank % plan->placement.ranks;
    sk_evaluator_setup setup = {&self->workspace,
                                self->timeline,
                                arena,
                                rank,
                                .demes = rank == leader ? plan->placement.counts[rank] : 1,
                                .first_deme = *sk_neighbours_of(&plan->placement.held, leader),
                                .marks = SK_BATCHES_IN_FLIGHT * sk_pipeline_events(plan),
                                .is_trial = plan->is_trial};
    SK_TRY(open_workspaces(self, leader, arena, err));
    SK_TRY(sk_evaluator_open(plan->evaluator, &setup, err));
    if (rank == leader)
        SK_TRY(open_demes(self, rank, arena, err));
    engine->calls->reserve_marks(engine, setup.marks);
    return sk_engine_status(engine, err);
}

sk_status sk_local_demes_open(sk_local_demes *self, const sk_plan *plan, uint32_t rank,
                              sk_engine *engine, sk_arena *arena, sk_error *err) {
    *self = (sk_local_demes){.plan = plan};
    self->timeline = SK_TRY_NEW(arena, sk_timeline, 1, err);
    sk_timeline_share(self->timeline, plan->ranks);
    return sk_local_demes_reopen(self, rank, engine, arena, err);
}

sk_status sk_local_demes_measure(const sk_plan *plan, uint32_t rank, sk_memory_estimate *estimate,
                                 sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    sk_local_demes local_demes;
    *estimate = sk_memory_estimate_make();
    return sk_local_demes_open(&local_demes, plan, rank, &estimate->engine, &arena, err);
}

sk_demes sk_local_demes_start(sk_local_demes *self, const sk_segment *segment) {
    self->segment = *segment;
    self->last_report = sk_now();
    for (uint32_t i = 0; i < SK_RING; i++)
        self->statistics[i].first = 0;
    return (sk_demes){self,    advance, poll_batch,           donation,
                      deliver, report,  self->exchange.bytes, sk_statistics_format(self->plan),
                      catch_up};
}

void sk_local_demes_abandon(sk_local_demes *self) {
    self->engine->calls->finish(self->engine);
    self->under_way = 0;
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++)
        self->batches[i].timers.is_closed = true;
}
