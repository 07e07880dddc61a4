#include "run/pipeline.h"

#include "run/eval_queue.h"

enum { PARTS = SK_COMPILER_SIDES };

/* Two for each copy. For each part, receiving and donating, and for each of its sub-batches, the
 * stages, the fetch and two starts. */
uint32_t sk_pipeline_entries(const sk_plan *plan) {
    const uint32_t parts = plan->problem->is_slow ? plan->islands.demes : PARTS;
    return 4 + parts * (2 + plan->schedule.period * 8);
}

static sk_event_timers *book_of(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    return &own->deme_batches[deme_batch->number].timers;
}

static sk_exchange exchange_of(const sk_local_demes *own, uint32_t epoch) {
    sk_exchange exchange = own->exchange;
    exchange.donations = own->donations.engine + sk_donation_slot(own, 0, epoch) * exchange.bytes;
    exchange.epoch = epoch;
    return exchange;
}

/* Towards the engine on SK_UPLOAD, and towards the host on SK_DOWNLOAD. */
static void reflect(const sk_local_demes *own, sk_stream stream, sk_mirror mirror, size_t first,
                    size_t count, size_t size) {
    char *engine = mirror.engine + first * size, *host = mirror.host + first * size;
    own->engine->calls->copy(own->engine, stream, stream == SK_UPLOAD ? engine : host,
                             stream == SK_UPLOAD ? host : engine, count * size);
}

static void upload(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    const sk_routes *routes = &own->routes;
    const sk_mirror members = own->deme_batches[deme_batch->number].members;
    sk_event_timers_add(book_of(own, deme_batch), SK_UPLOAD,
                        (sk_timer_event){.kind = SK_TIMER_START});
    for (uint32_t i = 0; i < deme_batch->count; i++)
        ((sk_member *)members.host)[i] =
            (sk_member){routes->demes[deme_batch->locals[i]], deme_batch->locals[i]};
    reflect(own, SK_UPLOAD, members, 0, deme_batch->count, sizeof(sk_member));
    for (uint32_t source = routes->locals; deme_batch->receives && source < routes->sources;
         source++) {
        const size_t slot = sk_donation_slot(own, source, deme_batch->receives);
        if (own->to_upload[slot])
            reflect(own, SK_UPLOAD, own->donations, slot, 1, own->exchange.bytes);
        own->to_upload[slot] = false;
    }
    sk_event_timers_add(book_of(own, deme_batch), SK_UPLOAD,
                        (sk_timer_event){SK_SPAN_COPY, .generation = deme_batch->first - 1});
    own->engine->calls->order(own->engine, SK_COMPUTE, SK_UPLOAD);
}

/* Donations that stay on this rank never cross the bus. */
static void download(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    sk_event_timers *timers = book_of(own, deme_batch);
    own->engine->calls->order(own->engine, SK_DOWNLOAD, SK_COMPUTE);
    sk_event_timers_add(timers, SK_DOWNLOAD, (sk_timer_event){.kind = SK_TIMER_START});
    reflect(own, SK_DOWNLOAD, own->deme_batches[deme_batch->number].stats, 0,
            (size_t)deme_batch->count * (deme_batch->last - deme_batch->first + 1),
            sizeof(sk_deme_stats));
    for (uint32_t i = 0; deme_batch->donates && i < deme_batch->count; i++)
        if (sk_neighbour_count(&own->routes.ranks, deme_batch->locals[i]))
            reflect(own, SK_DOWNLOAD, own->donations,
                    sk_donation_slot(own, deme_batch->locals[i], deme_batch->donates), 1,
                    own->exchange.bytes);
    sk_event_timers_add(timers, SK_DOWNLOAD,
                        (sk_timer_event){SK_SPAN_COPY, .generation = deme_batch->last});
    timers->is_closed = true;
}

/* The two sides take their room from the two ends of the scorer's. */
static sk_batch batch_of(const sk_local_demes *own, const sk_sub_batch *sub_batch) {
    const sk_member *members =
        (const sk_member *)own->deme_batches[sub_batch->deme_batch->number].members.engine;
    const uint32_t size = own->plan->islands.size;
    return (sk_batch){members + sub_batch->first,
                      sub_batch->count,
                      size,
                      sub_batch->generation,
                      own->plan->seed,
                      .room = sub_batch->side * (own->routes.locals - sub_batch->count) * size};
}

static void note(sk_local_demes *own, const sk_sub_batch *sub_batch, uint32_t kind) {
    sk_event_timers_add(
        book_of(own, sub_batch->deme_batch), SK_COMPUTE,
        (sk_timer_event){kind, sub_batch->generation, sub_batch->first, .count = sub_batch->count});
}

static void receive(sk_local_demes *own, sk_sub_batch sub_batch) {
    if (!sub_batch.deme_batch->receives)
        return;
    sub_batch.generation = sub_batch.deme_batch->first - 1;
    const sk_exchange exchange = exchange_of(own, sub_batch.deme_batch->receives);
    const sk_batch batch = batch_of(own, &sub_batch);
    own->plan->method->type->receive(own->population, &batch, &exchange);
    note(own, &sub_batch, SK_SPAN_RECEIVE);
}

static sk_generation generation_of(sk_local_demes *own, const sk_sub_batch *sub_batch) {
    const sk_deme_batch *deme_batch = sub_batch->deme_batch;
    sk_deme_stats *stats = (sk_deme_stats *)own->deme_batches[deme_batch->number].stats.engine +
                           (size_t)(sub_batch->generation - deme_batch->first) * deme_batch->count +
                           sub_batch->first;
    return (sk_generation){
        batch_of(own, sub_batch),
        stats,
        {book_of(own, deme_batch), sub_batch->generation, sub_batch->first, sub_batch->count}};
}

static sk_offspring ask(sk_local_demes *own, const sk_sub_batch *sub_batch) {
    const sk_generation generation = generation_of(own, sub_batch);
    const sk_offspring offspring = own->plan->method->type->ask(own->population, &generation);
    if (offspring.items && own->plan->genome->improves) {
        sk_scorer_improve(&own->scorer, &offspring);
        note(own, sub_batch, SK_SPAN_IMPROVE);
    }
    return offspring;
}

static void tell(sk_local_demes *own, const sk_sub_batch *sub_batch) {
    const sk_generation generation = generation_of(own, sub_batch);
    own->plan->method->type->tell(own->population, &generation);
}

/* After a part's last generation. */
static void end_part(sk_local_demes *own, const sk_sub_batch *sub_batch) {
    const sk_deme_batch *deme_batch = sub_batch->deme_batch;
    if (deme_batch->donates) {
        const sk_exchange exchange = exchange_of(own, deme_batch->donates);
        const sk_batch batch = batch_of(own, sub_batch);
        own->plan->method->type->donate(own->population, &batch, &exchange);
        note(own, sub_batch, SK_SPAN_DONATE);
    }
    if (sub_batch->first + sub_batch->count == deme_batch->count)
        download(own, deme_batch);
}

static void run_whole(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    sk_sub_batch sub_batch = {deme_batch, .count = deme_batch->count,
                              .generation = deme_batch->first - 1};
    note(own, &sub_batch, SK_TIMER_START);
    receive(own, sub_batch);
    while (sub_batch.generation < deme_batch->last) {
        sub_batch.generation++;
        const sk_offspring offspring = ask(own, &sub_batch);
        if (offspring.items) {
            sk_scorer_run(&own->scorer, &offspring);
            note(own, &sub_batch, SK_SPAN_SCORE);
        }
        tell(own, &sub_batch);
    }
    end_part(own, &sub_batch);
}

static void open_sub_batch(sk_local_demes *own, sk_sub_batch *sub_batch) {
    note(own, sub_batch, SK_TIMER_START);
    if (sub_batch->generation == sub_batch->deme_batch->first)
        receive(own, *sub_batch);
    sub_batch->offspring = ask(own, sub_batch);
    sk_compiler_fetch(&own->compiler, sub_batch->side, &sub_batch->offspring);
    note(own, sub_batch, SK_SPAN_SCORE);
}

void sk_pipeline_drain(sk_local_demes *own) {
    const sk_sub_batch sub_batch = own->open_sub_batch;
    if (!sub_batch.deme_batch)
        return;
    own->open_sub_batch.deme_batch = NULL;
    const sk_offspring offspring = sub_batch.offspring;
    sk_scorer_offspring(&own->scorer, &offspring.batch, &offspring.pool); /* for its sample */
    sk_timeline_add(own->timeline, sk_compiler_prepare(&own->compiler, sub_batch.side, &offspring));
    note(own, &sub_batch, SK_TIMER_START);
    sk_compiler_score(&own->compiler, sub_batch.side, &offspring);
    note(own, &sub_batch, SK_SPAN_SCORE);
    tell(own, &sub_batch);
    if (sub_batch.generation == sub_batch.deme_batch->last)
        end_part(own, &sub_batch);
}

/* Whether a sub-batch needs the demes of the open one, or their donations. */
static bool must_wait(const sk_sub_batch *sub_batch, const sk_sub_batch *open) {
    if (!open->deme_batch)
        return false;
    if (sub_batch->deme_batch->receives &&
        sub_batch->deme_batch->receives == open->deme_batch->donates)
        return true;
    for (uint32_t i = sub_batch->first; i < sub_batch->first + sub_batch->count; i++)
        for (uint32_t j = open->first; j < open->first + open->count; j++)
            if (sub_batch->deme_batch->locals[i] == open->deme_batch->locals[j])
                return true;
    return false;
}

static void run_in_sub_batches(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    const bool overlaps = own->compiler.how.overlaps;
    const uint32_t each = overlaps ? SK_DIVIDE_UP(deme_batch->count, PARTS) : deme_batch->count;
    for (uint32_t generation = deme_batch->first; generation <= deme_batch->last; generation++)
        for (uint32_t first = 0; first < deme_batch->count; first += each) {
            sk_sub_batch sub_batch = {deme_batch, first, SK_MIN(each, deme_batch->count - first),
                                      generation, .side = !own->open_sub_batch.side};
            if (!overlaps || must_wait(&sub_batch, &own->open_sub_batch))
                sk_pipeline_drain(own);
            open_sub_batch(own, &sub_batch);
            sk_pipeline_drain(own);
            own->open_sub_batch = sub_batch;
        }
}

static void post(sk_local_demes *own, const sk_sub_batch *sub_batch) {
    own->posted[sub_batch->first] = ask(own, sub_batch);
    sk_eval_queue_post(own->eval_queue, sub_batch->first, &own->posted[sub_batch->first]);
}

/* Each deme goes through the vote interval at its own pace. One rank has them all, so the batch has
 * all, in order. */
static void run_apart(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    const sk_sub_batch all = {deme_batch, .count = deme_batch->count,
                              .generation = deme_batch->last};
    note(own,
         &(sk_sub_batch){deme_batch, .count = deme_batch->count,
                         .generation = deme_batch->first - 1},
         SK_TIMER_START);
    receive(own, all);
    for (uint32_t deme = 0; deme < deme_batch->count; deme++)
        post(own, &(sk_sub_batch){deme_batch, deme, 1, .generation = deme_batch->first});
    for (uint32_t left = deme_batch->count, deme; left > 0;) {
        if (!sk_eval_queue_await(own->eval_queue, &deme))
            return;
        sk_sub_batch sub_batch = {deme_batch, deme, 1,
                                  .generation = own->eval_queue->generations[deme]};
        const sk_offspring offspring = own->posted[deme];
        sk_eval_queue_settle(own->eval_queue, deme, &offspring);
        note(own, &sub_batch, SK_SPAN_SCORE);
        tell(own, &sub_batch);
        if (sub_batch.generation++ < deme_batch->last)
            post(own, &sub_batch);
        else
            left--;
    }
    end_part(own, &all);
}

void sk_pipeline_add(sk_local_demes *own, const sk_deme_batch *deme_batch) {
    const bool in_sub_batches =
        deme_batch->first <= deme_batch->last && sk_compiler_is_wanted(&own->compiler);
    if (!in_sub_batches)
        sk_pipeline_drain(own);
    upload(own, deme_batch);
    if (in_sub_batches)
        run_in_sub_batches(own, deme_batch);
    else if (own->eval_queue && deme_batch->first <= deme_batch->last)
        run_apart(own, deme_batch);
    else
        run_whole(own, deme_batch);
}
