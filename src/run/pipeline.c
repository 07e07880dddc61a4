#include "run/pipeline.h"

#include "run/errands.h"

enum { PARTS = SK_COMPILER_SIDES };

/* Two for each copy. For each part, receiving and donating, and for each of its laps, the stages,
 * the fetch and two starts. */
uint32_t sk_pipeline_entries(const sk_plan *plan) {
    const uint32_t parts = plan->problem->is_slow ? plan->islands.demes : PARTS;
    return 4 + parts * (2 + plan->calendar.period * (plan->method->stage_count + 3));
}

static sk_logbook *book_of(sk_holding *own, const sk_flight *flight) {
    return &own->flights[flight->number].book;
}

static sk_exchange exchange_of(const sk_holding *own, uint32_t epoch) {
    sk_exchange exchange = own->exchange;
    exchange.donations = own->donations.engine + sk_donation_slot(own, 0, epoch) * exchange.bytes;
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
    sk_logbook_add(book_of(own, flight), SK_UPLOAD, (sk_log_entry){.kind = SK_LOG_START});
    for (uint32_t i = 0; i < flight->count; i++)
        ((sk_member *)members.host)[i] =
            (sk_member){routes->demes[flight->locals[i]], flight->locals[i]};
    reflect(own, SK_UPLOAD, members, 0, flight->count, sizeof(sk_member));
    for (uint32_t source = routes->locals; flight->receives && source < routes->sources; source++) {
        const size_t slot = sk_donation_slot(own, source, flight->receives);
        if (own->to_upload[slot])
            reflect(own, SK_UPLOAD, own->donations, slot, 1, own->exchange.bytes);
        own->to_upload[slot] = false;
    }
    sk_logbook_add(book_of(own, flight), SK_UPLOAD,
                   (sk_log_entry){SK_SPAN_COPY, .generation = flight->first - 1});
    own->engine->calls->order(own->engine, SK_COMPUTE, SK_UPLOAD);
}

/* Donations that stay on this rank never cross the bus. */
static void download(sk_holding *own, const sk_flight *flight) {
    sk_logbook *book = book_of(own, flight);
    own->engine->calls->order(own->engine, SK_DOWNLOAD, SK_COMPUTE);
    sk_logbook_add(book, SK_DOWNLOAD, (sk_log_entry){.kind = SK_LOG_START});
    reflect(own, SK_DOWNLOAD, own->flights[flight->number].censuses, 0,
            (size_t)flight->count * (flight->last - flight->first + 1), sizeof(sk_census));
    for (uint32_t i = 0; flight->donates && i < flight->count; i++)
        if (sk_neighbour_count(&own->routes.ranks, flight->locals[i]))
            reflect(own, SK_DOWNLOAD, own->donations,
                    sk_donation_slot(own, flight->locals[i], flight->donates), 1,
                    own->exchange.bytes);
    sk_logbook_add(book, SK_DOWNLOAD, (sk_log_entry){SK_SPAN_COPY, .generation = flight->last});
    book->is_closed = true;
}

/* The two sides take their room from the two ends of the scorer's. */
static sk_batch batch_of(const sk_holding *own, const sk_lap *lap) {
    const sk_member *members = (const sk_member *)own->flights[lap->flight->number].members.engine;
    const uint32_t size = own->plan->islands.size;
    return (sk_batch){members + lap->first,
                      lap->count,
                      size,
                      lap->generation,
                      own->plan->seed,
                      .room = lap->side * (own->routes.locals - lap->count) * size};
}

static void note(sk_holding *own, const sk_lap *lap, uint32_t kind) {
    sk_logbook_add(book_of(own, lap->flight), SK_COMPUTE,
                   (sk_log_entry){kind, lap->generation, lap->first, .count = lap->count});
}

static void receive(sk_holding *own, sk_lap lap) {
    if (!lap.flight->receives)
        return;
    lap.generation = lap.flight->first - 1;
    const sk_exchange exchange = exchange_of(own, lap.flight->receives);
    const sk_batch batch = batch_of(own, &lap);
    own->plan->method->type->receive(own->population, &batch, &exchange);
    note(own, &lap, SK_SPAN_RECEIVE);
}

static void run_stages(sk_holding *own, const sk_lap *lap, uint32_t first, uint32_t end) {
    const sk_flight *flight = lap->flight;
    const sk_stage *stages = own->plan->method->stages;
    const sk_batch batch = batch_of(own, lap);
    sk_census *censuses = (sk_census *)own->flights[flight->number].censuses.engine +
                          (size_t)(lap->generation - flight->first) * flight->count + lap->first;
    for (uint32_t stage = first; stage < end; stage++) {
        stages[stage].run(own->population, &batch, censuses);
        note(own, lap, stages[stage].kind);
    }
}

/* After a part's last generation. */
static void end_part(sk_holding *own, const sk_lap *lap) {
    const sk_flight *flight = lap->flight;
    if (flight->donates) {
        const sk_exchange exchange = exchange_of(own, flight->donates);
        const sk_batch batch = batch_of(own, lap);
        own->plan->method->type->donate(own->population, &batch, &exchange);
        note(own, lap, SK_SPAN_DONATE);
    }
    if (lap->first + lap->count == flight->count)
        download(own, flight);
}

static void run_whole(sk_holding *own, const sk_flight *flight) {
    sk_lap lap = {flight, .count = flight->count, .generation = flight->first - 1};
    note(own, &lap, SK_LOG_START);
    receive(own, lap);
    while (lap.generation < flight->last) {
        lap.generation++;
        run_stages(own, &lap, 0, own->plan->method->stage_count);
    }
    end_part(own, &lap);
}

static uint32_t scoring_stage(const sk_method *method) {
    uint32_t stage = 0;
    while (method->stages[stage].kind != SK_SPAN_SCORE)
        stage++;
    return stage;
}

static sk_brood brood_of(const sk_holding *own, const sk_lap *lap) {
    const sk_batch batch = batch_of(own, lap);
    return own->plan->method->type->unscored(own->population, &batch);
}

static void open_lap(sk_holding *own, const sk_lap *lap) {
    const sk_brood brood = brood_of(own, lap);
    note(own, lap, SK_LOG_START);
    if (lap->generation == lap->flight->first)
        receive(own, *lap);
    run_stages(own, lap, 0, scoring_stage(own->plan->method));
    sk_compiler_fetch(&own->compiler, lap->side, &brood);
    note(own, lap, SK_SPAN_SCORE);
}

void sk_pipeline_drain(sk_holding *own) {
    const sk_lap lap = own->open_lap;
    if (!lap.flight)
        return;
    own->open_lap.flight = NULL;
    const sk_method *method = own->plan->method;
    const sk_brood brood = brood_of(own, &lap);
    sk_timeline_add(own->timeline, sk_compiler_prepare(&own->compiler, lap.side, &brood));
    note(own, &lap, SK_LOG_START);
    sk_compiler_score(&own->compiler, lap.side, &brood);
    note(own, &lap, SK_SPAN_SCORE);
    run_stages(own, &lap, scoring_stage(method) + 1, method->stage_count);
    if (lap.generation == lap.flight->last)
        end_part(own, &lap);
}

/* Whether a lap needs the demes of the open one, or their donations. */
static bool must_wait(const sk_lap *lap, const sk_lap *open) {
    if (!open->flight)
        return false;
    if (lap->flight->receives && lap->flight->receives == open->flight->donates)
        return true;
    for (uint32_t i = lap->first; i < lap->first + lap->count; i++)
        for (uint32_t j = open->first; j < open->first + open->count; j++)
            if (lap->flight->locals[i] == open->flight->locals[j])
                return true;
    return false;
}

static void run_in_laps(sk_holding *own, const sk_flight *flight) {
    const bool overlaps = own->compiler.how.overlaps;
    const uint32_t each = overlaps ? SK_DIVIDE_UP(flight->count, PARTS) : flight->count;
    for (uint32_t generation = flight->first; generation <= flight->last; generation++)
        for (uint32_t first = 0; first < flight->count; first += each) {
            const sk_lap lap = {flight, first, SK_MIN(each, flight->count - first), generation,
                                !own->open_lap.side};
            if (!overlaps || must_wait(&lap, &own->open_lap))
                sk_pipeline_drain(own);
            open_lap(own, &lap);
            sk_pipeline_drain(own);
            own->open_lap = lap;
        }
}

static void post(sk_holding *own, const sk_lap *lap) {
    run_stages(own, lap, 0, scoring_stage(own->plan->method));
    const sk_brood brood = brood_of(own, lap);
    sk_errands_post(own->errands, lap->first, &brood);
}

/* Each deme goes through the leg at its own pace. One rank has them all, so the flight has all, in
 * order. */
static void run_apart(sk_holding *own, const sk_flight *flight) {
    const sk_method *method = own->plan->method;
    const sk_lap all = {flight, .count = flight->count, .generation = flight->last};
    note(own, &(sk_lap){flight, .count = flight->count, .generation = flight->first - 1},
         SK_LOG_START);
    receive(own, all);
    for (uint32_t deme = 0; deme < flight->count; deme++)
        post(own, &(sk_lap){flight, deme, 1, .generation = flight->first});
    for (uint32_t left = flight->count, deme; left > 0;) {
        if (!sk_errands_await(own->errands, &deme))
            return;
        sk_lap lap = {flight, deme, 1, .generation = own->errands->generations[deme]};
        const sk_brood brood = brood_of(own, &lap);
        sk_errands_settle(own->errands, deme, &brood);
        note(own, &lap, SK_SPAN_SCORE);
        run_stages(own, &lap, scoring_stage(method) + 1, method->stage_count);
        if (lap.generation++ < flight->last)
            post(own, &lap);
        else
            left--;
    }
    end_part(own, &all);
}

void sk_pipeline_add(sk_holding *own, const sk_flight *flight) {
    const bool in_laps = flight->first <= flight->last && sk_compiler_is_wanted(&own->compiler);
    if (!in_laps)
        sk_pipeline_drain(own);
    upload(own, flight);
    if (in_laps)
        run_in_laps(own, flight);
    else if (own->errands && flight->first <= flight->last)
        run_apart(own, flight);
    else
        run_whole(own, flight);
}
