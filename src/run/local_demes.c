#include "run/local_demes.h"

#include "run/eval_queue.h"
#include "run/pipeline.h"

static sk_status advance(void *context, const sk_deme_batch *deme_batch, sk_error *err) {
    sk_local_demes *own = context;
    sk_pipeline_add(own, deme_batch);
    if (own->eval_queue && own->eval_queue->is_stuck)
        return SK_FAIL(err, SK_FAILED, "the stretch was given up");
    if (own->eval_queue && own->eval_queue->status != SK_OK)
        return SK_FAIL(err, SK_FAILED, "%s", own->eval_queue->error.message);
    return sk_engine_status(own->engine, err);
}

static sk_status catch_up(void *context, sk_error *err) {
    sk_local_demes *own = context;
    sk_pipeline_drain(own);
    return sk_engine_status(own->engine, err);
}

static sk_deme_stats *report_of(const sk_local_demes *own, uint32_t vote_interval, uint32_t local) {
    return own->reports + ((size_t)(vote_interval % SK_RING) * own->routes.locals + local) *
                              own->plan->schedule.period;
}

/* Hands on a deme's statistics, and adds the span of all its work. */
static void take_stock(const sk_local_demes *own, const sk_deme_batch *deme_batch,
                       uint32_t member) {
    const sk_event_timers *timers = &own->deme_batches[deme_batch->number].timers;
    const sk_deme_stats *stats =
        (const sk_deme_stats *)own->deme_batches[deme_batch->number].stats.host;
    sk_deme_stats *report = report_of(own, deme_batch->vote_interval, deme_batch->locals[member]);
    for (uint32_t step = 0; deme_batch->first + step <= deme_batch->last; step++)
        report[step] = stats[(size_t)step * deme_batch->count + member];
    sk_span span = {HUGE_VAL,
                    0,
                    (int32_t)own->routes.demes[deme_batch->locals[member]],
                    deme_batch->last,
                    SK_SPAN_ADVANCE,
                    .on_device = own->engine->is_gpu};
    for (const sk_timer_event *entry = timers->entries; entry < timers->entries + timers->count;
         entry++) {
        if (member < entry->first || member >= entry->first + entry->count)
            continue;
        span.start = SK_MIN(span.start, entry->time);
        span.end = entry->time;
        if (entry->generation >= deme_batch->first && entry->kind != SK_SPAN_DONATE)
            report[entry->generation - deme_batch->first].seconds = entry->time - own->alarms.zero;
    }
    sk_timeline_add(own->timeline, span);
}

static sk_status poll_deme_batch(void *context, const sk_deme_batch *deme_batch, bool *finished,
                                 sk_error *err) {
    sk_local_demes *own = context;
    *finished = sk_event_timers_read(&own->deme_batches[deme_batch->number].timers, own->timeline);
    for (uint32_t member = 0; *finished && member < deme_batch->count; member++)
        take_stock(own, deme_batch, member);
    return sk_engine_status(own->engine, err);
}

static const void *donation(void *context, uint32_t local, uint32_t epoch) {
    const sk_local_demes *own = context;
    return own->donations.host + sk_donation_slot(own, local, epoch) * own->exchange.bytes;
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    sk_local_demes *own = context;
    const size_t slot = sk_donation_slot(own, source, epoch);
    memcpy(own->donations.host + slot * own->exchange.bytes, bytes, own->exchange.bytes);
    own->to_upload[slot] = true;
}

static const void *report(void *context, uint32_t vote_interval, uint32_t generations,
                          uint32_t *stop) {
    sk_local_demes *own = context;
    const sk_alarms *alarms = &own->alarms;
    for (uint32_t local = 0; local < own->routes.locals; local++)
        for (uint32_t step = 0; step < generations; step++) {
            const sk_deme_stats *stats = &report_of(own, vote_interval, local)[step];
            if (stats->best <= own->plan->stop.target ||
                (stats->is_refuted && sk_plan_is_refutable(own->plan)))
                *stop |= SK_STOP_PAUSE;
        }
    const double now = sk_now();
    if (sk_deadline_is_near(alarms->deadline - now, now - own->last_report) ||
        now >= alarms->checkpoint)
        *stop |= SK_STOP_PAUSE;
    if ((alarms->interrupt && *alarms->interrupt) || own->worker_group.is_signalled)
        *stop |= SK_STOP_SIGNAL;
    own->last_report = now;
    return report_of(own, vote_interval, 0);
}

static sk_mirror new_mirror(sk_engine *engine, size_t count, size_t size) {
    sk_mirror mirror = {SK_ENGINE_NEW(engine, char, count *size), NULL};
    mirror.host = SK_PINNED_NEW(engine, char, count *size);
    return mirror;
}

static sk_status open_demes(sk_local_demes *own, uint32_t rank, sk_arena *arena, sk_error *err) {
    const sk_plan *plan = own->plan;
    sk_engine *engine = own->engine;
    SK_TRY(sk_routes_make(&own->routes, arena, &plan->topology, &plan->placement, rank, err));
    const sk_neighbours *donors = &own->routes.donors;
    const uint32_t locals = own->routes.locals;
    const size_t slots = (size_t)SK_RING * own->routes.sources;
    const size_t stats = (size_t)locals * plan->schedule.period;
    own->to_upload = SK_NEW(arena, bool, slots);
    own->reports = SK_NEW(arena, sk_deme_stats, SK_RING * stats);
    own->posted = SK_NEW(arena, sk_offspring, locals);
    if (!own->posted || !own->to_upload || !own->reports)
        return SK_NO_MEMORY(err);
    if (!own->worker_group.members)
        SK_TRY(sk_scorer_open(&own->scorer, engine, plan->genome, &plan->problem->cases,
                              plan->problem->units, locals * plan->islands.size, err));
    SK_TRY(
        plan->method->type->open(plan->method, &own->scorer, locals, arena, &own->population, err));
    own->exchange.first =
        engine->calls->share(engine, donors->first, (locals + 1) * sizeof(uint32_t));
    own->exchange.sources =
        engine->calls->share(engine, donors->demes, donors->first[locals] * sizeof(uint32_t));
    for (uint32_t local = 0; local < locals; local++)
        own->exchange.most_donors =
            SK_MAX(own->exchange.most_donors, sk_neighbour_count(donors, local));
    own->donations.engine = SK_ENGINE_NEW(engine, char, slots * plan->donation_bytes);
    if (plan->placement.ranks > 1)
        own->donations.host = SK_PINNED_NEW(engine, char, slots * plan->donation_bytes);
    const uint32_t entries = sk_pipeline_entries(plan);
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++) {
        if (!sk_event_timers_open(&own->deme_batches[i].timers, engine, i * entries, entries,
                                  arena))
            return SK_NO_MEMORY(err);
        own->deme_batches[i].members = new_mirror(engine, locals, sizeof(sk_member));
        own->deme_batches[i].stats = new_mirror(engine, stats, sizeof(sk_deme_stats));
    }
    if (sk_plan_may_compile(plan))
        sk_compiler_open(&own->compiler, &own->scorer, locals * plan->islands.size,
                         SK_BATCHES_IN_FLIGHT * entries);
    engine->calls->reserve_marks(engine, SK_BATCHES_IN_FLIGHT * entries + SK_COMPILER_MARKS);
    return sk_engine_status(engine, err);
}

sk_status sk_local_demes_open(sk_local_demes *own, const sk_plan *plan, uint32_t rank,
                              sk_engine *engine, sk_arena *arena, sk_error *err) {
    *own = (sk_local_demes){.plan = plan, .engine = engine, .exchange.bytes = plan->donation_bytes};
    const uint32_t leaders = plan->placement.ranks;
    if (!(own->timeline = SK_NEW(arena, sk_timeline, 1)))
        return SK_NO_MEMORY(err);
    if (!plan->problem->is_slow && rank % leaders + leaders < plan->ranks)
        SK_TRY(
            sk_worker_group_open(&own->worker_group, &own->scorer, plan, rank, engine, arena, err));
    return rank < leaders ? open_demes(own, rank, arena, err) : SK_OK;
}

sk_status sk_local_demes_measure(const sk_plan *plan, uint32_t rank, sk_memory_estimate *estimate,
                                 sk_error *err) {
    sk_arena arena = {0};
    sk_local_demes local_demes;
    *estimate = sk_memory_estimate_make();
    const sk_status status =
        sk_local_demes_open(&local_demes, plan, rank, &estimate->engine, &arena, err);
    sk_arena_free(&arena);
    return status;
}

sk_demes sk_local_demes_start(sk_local_demes *own, const sk_alarms *alarms) {
    own->alarms = *alarms;
    own->last_report = sk_now();
    return (sk_demes){
        own,     advance, poll_deme_batch,     donation,
        deliver, report,  own->exchange.bytes, own->plan->schedule.period * sizeof(sk_deme_stats),
        catch_up};
}

void sk_local_demes_abandon(sk_local_demes *own) {
    own->engine->calls->finish(own->engine);
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++)
        own->deme_batches[i].timers.is_closed = true;
}

sk_status sk_local_demes_new_state(const sk_local_demes *own, sk_arrays *state, sk_arena *arena,
                                   sk_error *err) {
    if (own->population)
        own->plan->method->type->state(own->population, 0, 0, state);
    for (sk_array *array = state->items; array < state->items + state->count; array++)
        if (!(array->data = sk_arena_alloc(arena, sk_array_bytes(array), 1)))
            return SK_NO_MEMORY(err);
    return SK_OK;
}

static void copy_state(const sk_local_demes *own, uint32_t local, uint32_t generation,
                       const sk_arrays *state, bool inward) {
    sk_arrays live;
    own->plan->method->type->state(own->population, local, generation, &live);
    for (uint32_t i = 0; i < live.count; i++) {
        void *host = state->items[i].data, *engine = live.items[i].data;
        own->engine->calls->copy(own->engine, SK_COMPUTE, inward ? engine : host,
                                 inward ? host : engine, sk_array_bytes(&live.items[i]));
    }
}

void sk_local_demes_get(const sk_local_demes *own, uint32_t local, uint32_t generation,
                        sk_arrays *state) {
    copy_state(own, local, generation, state, false);
    own->engine->calls->finish(own->engine);
}

void sk_local_demes_put(const sk_local_demes *own, uint32_t local, uint32_t generation,
                        const sk_arrays *state) {
    const sk_member member = {own->routes.demes[local], local};
    sk_member *members = (sk_member *)own->deme_batches[0].members.engine;
    const sk_batch batch = {members, 1, own->plan->islands.size, generation,
                            .seed = own->plan->seed};
    copy_state(own, local, generation, state, true);
    own->engine->calls->copy(own->engine, SK_COMPUTE, members, &member, sizeof member);
    own->plan->method->type->restore(own->population, &batch);
    own->engine->calls->finish(own->engine);
}
