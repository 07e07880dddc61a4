#include "run/local_demes.h"

#include "run/pipeline.h"

static sk_status advance(void *context, const sk_deme_batch *batch, sk_error *err) {
    return sk_pipeline_add(context, batch, err);
}

static sk_status catch_up(void *context, sk_error *err) { return sk_pipeline_drain(context, err); }

static sk_deme_stats *report_of(const sk_local_demes *self, uint32_t vote_interval,
                                uint32_t local) {
    return self->reports + ((size_t)(vote_interval % SK_RING) * self->routes.locals + local) *
                               self->plan->schedule.period;
}

/* Hands on a deme's statistics, and adds the span of all its work. */
static void take_stats(const sk_local_demes *self, const sk_deme_batch *batch, uint32_t member) {
    const sk_event_timers *timers = &self->batches[batch->number].timers;
    const sk_deme_stats *stats = (const sk_deme_stats *)self->batches[batch->number].stats.host;
    sk_deme_stats *report = report_of(self, batch->vote_interval, batch->locals[member]);
    for (uint32_t step = 0; batch->first + step <= batch->last; step++)
        report[step] = stats[(size_t)step * batch->count + member];
    sk_span span = {HUGE_VAL,
                    0,
                    (int32_t)self->routes.demes[batch->locals[member]],
                    batch->last,
                    SK_SPAN_ADVANCE,
                    .on_device = self->engine->is_gpu};
    for (const sk_timer_event *entry = timers->entries; entry < timers->entries + timers->count;
         entry++) {
        if (member < entry->first || member >= entry->first + entry->count)
            continue;
        span.start = SK_MIN(span.start, entry->time);
        span.end = entry->time;
        if (entry->generation >= batch->first && entry->kind != SK_SPAN_DONATE)
            report[entry->generation - batch->first].seconds = entry->time - self->segment.zero;
    }
    sk_timeline_add(self->timeline, span);
}

static sk_status poll_batch(void *context, const sk_deme_batch *batch, bool *finished,
                            sk_error *err) {
    sk_local_demes *self = context;
    *finished = sk_event_timers_read(&self->batches[batch->number].timers, self->timeline);
    for (uint32_t member = 0; *finished && member < batch->count; member++)
        take_stats(self, batch, member);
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

static const void *report(void *context, uint32_t vote_interval, uint32_t generations,
                          uint32_t *stop) {
    sk_local_demes *self = context;
    const sk_run_view *run = self->plan->evaluator->run;
    for (uint32_t local = 0; local < self->routes.locals; local++)
        for (uint32_t step = 0; step < generations; step++) {
            const sk_deme_stats *stats = &report_of(self, vote_interval, local)[step];
            const bool is_awaited = self->routes.subproblems[local] == self->segment.awaited;
            if ((is_awaited && stats->best <= self->plan->stop.target) ||
                (stats->is_refuted && sk_plan_is_refutable(self->plan)))
                *stop |= SK_STOP_PAUSE;
        }
    const double now = sk_now();
    if (sk_deadline_is_near(self->segment.deadline - now, now - self->last_report) ||
        now >= self->segment.checkpoint)
        *stop |= SK_STOP_PAUSE;
    if ((run->interrupt && *run->interrupt) || run->is_signalled)
        *stop |= SK_STOP_SIGNAL;
    self->last_report = now;
    return report_of(self, vote_interval, 0);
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
    self->reports = SK_TRY_NEW(arena, sk_deme_stats, SK_RING * stats, err);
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

sk_status sk_local_demes_open(sk_local_demes *self, const sk_plan *plan, uint32_t rank,
                              sk_engine *engine, sk_arena *arena, sk_error *err) {
    *self =
        (sk_local_demes){.plan = plan, .engine = engine, .exchange.bytes = plan->donation_bytes};
    self->timeline = SK_TRY_NEW(arena, sk_timeline, 1, err);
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
    return (sk_demes){
        self,    advance, poll_batch,           donation,
        deliver, report,  self->exchange.bytes, self->plan->schedule.period * sizeof(sk_deme_stats),
        catch_up};
}

void sk_local_demes_abandon(sk_local_demes *self) {
    self->engine->calls->finish(self->engine);
    self->under_way = 0;
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++)
        self->batches[i].timers.is_closed = true;
}
