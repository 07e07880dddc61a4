#include "run/holding.h"

/* A flight's marks. One for each stage of each generation follows them. */
enum { UPLOADING, UPLOADED, STARTED, RECEIVED, DONATED, DOWNLOADING, DOWNLOADED, FIXED_MARKS };

static uint32_t marks_each(const sk_plan *plan) {
    return FIXED_MARKS + plan->calendar.period * plan->method->stage_count;
}

static uint32_t mark_number(const sk_holding *own, const sk_flight *flight, uint32_t which) {
    return flight->number * marks_each(own->plan) + which;
}

static void mark(const sk_holding *own, const sk_flight *flight, sk_stream stream, uint32_t which) {
    own->engine->calls->mark(own->engine, stream, mark_number(own, flight, which));
}

static double time_of(const sk_holding *own, const sk_flight *flight, uint32_t which) {
    return own->engine->calls->time_of(own->engine, mark_number(own, flight, which));
}

static size_t donation_slot(const sk_holding *own, uint32_t source, uint32_t epoch) {
    return (size_t)(epoch % SK_RING) * own->routes.sources + source;
}

static sk_exchange exchange_of(const sk_holding *own, uint32_t epoch) {
    sk_exchange exchange = own->exchange;
    exchange.donations = own->donations.engine + donation_slot(own, 0, epoch) * exchange.bytes;
    exchange.epoch = epoch;
    return exchange;
}

/* Towards the engine on SK_UPLOAD, and towards the host on SK_DOWNLOAD. */
static void reflect(const sk_holding *own, sk_stream stream, sk_mirror mirror, size_t first,
                    size_t count, size_t size) {
    char *engine = mirror.engine + first * size, *host = mirror.host + first * size;
    own->engine->calls->copy(own->engine, stream, stream == SK_UPLOAD ? engine : host,
                             stream == SK_UPLOAD ? host : engine, count * size);
}

static void upload(sk_holding *own, const sk_flight *flight) {
    const sk_routes *routes = &own->routes;
    const sk_mirror members = own->flights[flight->number].members;
    mark(own, flight, SK_UPLOAD, UPLOADING);
    for (uint32_t i = 0; i < flight->count; i++)
        ((sk_member *)members.host)[i] =
            (sk_member){routes->demes[flight->locals[i]], flight->locals[i]};
    reflect(own, SK_UPLOAD, members, 0, flight->count, sizeof(sk_member));
    for (uint32_t source = routes->locals; flight->receives && source < routes->sources; source++) {
        const size_t slot = donation_slot(own, source, flight->receives);
        if (own->to_upload[slot])
            reflect(own, SK_UPLOAD, own->donations, slot, 1, own->exchange.bytes);
        own->to_upload[slot] = false;
    }
    mark(own, flight, SK_UPLOAD, UPLOADED);
}

static void compute(const sk_holding *own, const sk_flight *flight) {
    const sk_plan *plan = own->plan;
    const sk_method *method = plan->method;
    sk_batch batch = {(const sk_member *)own->flights[flight->number].members.engine, flight->count,
                      plan->islands.size, flight->first - 1, .seed = plan->seed};
    sk_census *censuses = (sk_census *)own->flights[flight->number].censuses.engine;
    mark(own, flight, SK_COMPUTE, STARTED);
    if (flight->receives) {
        const sk_exchange exchange = exchange_of(own, flight->receives);
        method->type->receive(own->population, &batch, &exchange);
        mark(own, flight, SK_COMPUTE, RECEIVED);
    }
    for (uint32_t next = FIXED_MARKS; batch.generation < flight->last; censuses += batch.count) {
        batch.generation++;
        for (uint32_t stage = 0; stage < method->stage_count; stage++) {
            method->stages[stage].run(own->population, &batch, censuses);
            mark(own, flight, SK_COMPUTE, next++);
        }
    }
    if (flight->donates) {
        const sk_exchange exchange = exchange_of(own, flight->donates);
        method->type->donate(own->population, &batch, &exchange);
        mark(own, flight, SK_COMPUTE, DONATED);
    }
}

/* Donations that stay on this rank never cross the bus. */
static void download(const sk_holding *own, const sk_flight *flight) {
    mark(own, flight, SK_DOWNLOAD, DOWNLOADING);
    reflect(own, SK_DOWNLOAD, own->flights[flight->number].censuses, 0,
            (size_t)flight->count * (flight->last - flight->first + 1), sizeof(sk_census));
    for (uint32_t i = 0; flight->donates && i < flight->count; i++)
        if (sk_neighbour_count(&own->routes.ranks, flight->locals[i]))
            reflect(own, SK_DOWNLOAD, own->donations,
                    donation_slot(own, flight->locals[i], flight->donates), 1, own->exchange.bytes);
    mark(own, flight, SK_DOWNLOAD, DOWNLOADED);
}

static sk_status advance(void *context, const sk_flight *flight, sk_error *err) {
    sk_holding *own = context;
    upload(own, flight);
    own->engine->calls->order(own->engine, SK_COMPUTE, SK_UPLOAD);
    compute(own, flight);
    own->engine->calls->order(own->engine, SK_DOWNLOAD, SK_COMPUTE);
    download(own, flight);
    return sk_engine_status(own->engine, err);
}

/* Adds the span from `start` to a mark, and gives its end. */
static double add_span(const sk_holding *own, const sk_flight *flight, double start, uint32_t which,
                       sk_span_kind kind, uint32_t generation) {
    const double end = time_of(own, flight, which);
    sk_timeline_add(own->timeline,
                    (sk_span){start, end, SK_SEVERAL_DEMES, generation, kind, own->engine->is_gpu});
    return end;
}

static sk_census *report_of(const sk_holding *own, uint32_t leg, uint32_t local) {
    return own->reports +
           ((size_t)(leg % SK_RING) * own->routes.locals + local) * own->plan->calendar.period;
}

static void take_stock(const sk_holding *own, const sk_flight *flight) {
    const sk_method *method = own->plan->method;
    const sk_census *censuses = (const sk_census *)own->flights[flight->number].censuses.host;
    add_span(own, flight, time_of(own, flight, UPLOADING), UPLOADED, SK_SPAN_COPY,
             flight->first - 1);
    const double start = time_of(own, flight, STARTED);
    double time = start;
    if (flight->receives)
        time = add_span(own, flight, time, RECEIVED, SK_SPAN_RECEIVE, flight->first - 1);
    for (uint32_t step = 0, next = FIXED_MARKS; flight->first + step <= flight->last; step++) {
        for (uint32_t stage = 0; stage < method->stage_count; stage++)
            time = add_span(own, flight, time, next++, method->stages[stage].kind,
                            flight->first + step);
        for (uint32_t i = 0; i < flight->count; i++) {
            sk_census *census = report_of(own, flight->leg, flight->locals[i]) + step;
            *census = *censuses++;
            census->seconds = time - own->alarms.zero;
        }
    }
    if (flight->donates)
        time = add_span(own, flight, time, DONATED, SK_SPAN_DONATE, flight->last);
    add_span(own, flight, time_of(own, flight, DOWNLOADING), DOWNLOADED, SK_SPAN_COPY,
             flight->last);
    for (uint32_t i = 0; i < flight->count; i++)
        sk_timeline_add(own->timeline,
                        (sk_span){start, time, (int32_t)own->routes.demes[flight->locals[i]],
                                  flight->last, SK_SPAN_ADVANCE, own->engine->is_gpu});
}

static sk_status poll_flight(void *context, const sk_flight *flight, bool *landed, sk_error *err) {
    const sk_holding *own = context;
    *landed = own->engine->calls->reached(own->engine, mark_number(own, flight, DOWNLOADED));
    if (*landed)
        take_stock(own, flight);
    return sk_engine_status(own->engine, err);
}

static const void *donation(void *context, uint32_t local, uint32_t epoch) {
    const sk_holding *own = context;
    return own->donations.host + donation_slot(own, local, epoch) * own->exchange.bytes;
}

static void deliver(void *context, uint32_t source, uint32_t epoch, const void *bytes) {
    sk_holding *own = context;
    const size_t slot = donation_slot(own, source, epoch);
    memcpy(own->donations.host + slot * own->exchange.bytes, bytes, own->exchange.bytes);
    own->to_upload[slot] = true;
}

static const void *report(void *context, uint32_t leg, uint32_t generations, uint32_t *stop) {
    sk_holding *own = context;
    const sk_alarms *alarms = &own->alarms;
    for (uint32_t local = 0; local < own->routes.locals; local++)
        for (uint32_t step = 0; step < generations; step++)
            if (report_of(own, leg, local)[step].best <= own->plan->stop.target)
                *stop |= SK_STOP_PAUSE;
    const double now = sk_now();
    if (sk_deadline_is_near(alarms->deadline - now, now - own->last_report) ||
        now >= alarms->checkpoint)
        *stop |= SK_STOP_PAUSE;
    if (alarms->interrupt && *alarms->interrupt)
        *stop |= SK_STOP_SIGNAL;
    own->last_report = now;
    return report_of(own, leg, 0);
}

static sk_mirror new_mirror(sk_engine *engine, size_t count, size_t size) {
    sk_mirror mirror = {SK_ENGINE_NEW(engine, char, count *size), NULL};
    mirror.host = SK_PINNED_NEW(engine, char, count *size);
    return mirror;
}

sk_status sk_holding_open(sk_holding *own, const sk_plan *plan, uint32_t rank, sk_engine *engine,
                          sk_arena *arena, sk_error *err) {
    *own = (sk_holding){.plan = plan, .engine = engine, .exchange.bytes = plan->donation_bytes};
    SK_TRY(sk_routes_make(&own->routes, arena, &plan->topology, &plan->placement, rank, err));
    const sk_neighbours *donors = &own->routes.donors;
    const uint32_t locals = own->routes.locals;
    const size_t slots = (size_t)SK_RING * own->routes.sources;
    const size_t censuses = (size_t)locals * plan->calendar.period;
    own->to_upload = SK_NEW(arena, bool, slots);
    own->reports = SK_NEW(arena, sk_census, SK_RING * censuses);
    own->timeline = SK_NEW(arena, sk_timeline, 1);
    if (!own->to_upload || !own->reports || !own->timeline)
        return SK_NO_MEMORY(err);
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
    for (uint32_t i = 0; i < SK_FLIGHTS; i++) {
        own->flights[i].members = new_mirror(engine, locals, sizeof(sk_member));
        own->flights[i].censuses = new_mirror(engine, censuses, sizeof(sk_census));
    }
    engine->calls->reserve_marks(engine, SK_FLIGHTS * marks_each(plan));
    return sk_engine_status(engine, err);
}

sk_status sk_holding_measure(const sk_plan *plan, uint32_t rank, sk_gauge *gauge, sk_error *err) {
    sk_arena arena = {0};
    sk_holding holding;
    *gauge = sk_gauge_make();
    const sk_status status = sk_holding_open(&holding, plan, rank, &gauge->engine, &arena, err);
    sk_arena_free(&arena);
    return status;
}

sk_demes sk_holding_start(sk_holding *own, const sk_alarms *alarms) {
    own->alarms = *alarms;
    own->last_report = sk_now();
    return (sk_demes){
        own,     advance, poll_flight,         donation,
        deliver, report,  own->exchange.bytes, own->plan->calendar.period * sizeof(sk_census)};
}

static void copy_state(const sk_holding *own, uint32_t local, uint32_t generation,
                       const sk_arrays *state, bool inward) {
    sk_arrays live;
    own->plan->method->type->state(own->population, local, generation, &live);
    for (uint32_t i = 0; i < live.count; i++) {
        void *host = state->items[i].data, *engine = live.items[i].data;
        own->engine->calls->copy(own->engine, SK_COMPUTE, inward ? engine : host,
                                 inward ? host : engine, sk_array_bytes(&live.items[i]));
    }
}

void sk_holding_get(const sk_holding *own, uint32_t local, uint32_t generation, sk_arrays *state) {
    copy_state(own, local, generation, state, false);
    own->engine->calls->finish(own->engine);
}

void sk_holding_put(const sk_holding *own, uint32_t local, uint32_t generation,
                    const sk_arrays *state) {
    const sk_member member = {own->routes.demes[local], local};
    sk_member *members = (sk_member *)own->flights[0].members.engine;
    const sk_batch batch = {members, 1, own->plan->islands.size, generation,
                            .seed = own->plan->seed};
    copy_state(own, local, generation, state, true);
    own->engine->calls->copy(own->engine, SK_COMPUTE, members, &member, sizeof member);
    own->plan->method->type->restore(own->population, &batch);
    own->engine->calls->finish(own->engine);
}
