#include "run/pipeline.h"

/* Two for each of the two copies. For each part, its start, receiving and donating; and in each of
 * its generations, four by the method and four by the evaluator. */
uint32_t sk_pipeline_events(const sk_plan *plan) {
    return 4 + plan->scoring.most_parts * (3 + 8 * plan->schedule.period);
}

static sk_batch_state *state_of(sk_local_demes *self, const sk_deme_batch *batch) {
    return &self->batches[batch->number];
}

static sk_exchange exchange_of(const sk_local_demes *self, uint32_t epoch) {
    sk_exchange exchange = self->exchange;
    exchange.donations = self->donations.engine + sk_donation_slot(self, 0, epoch) * exchange.bytes;
    exchange.epoch = epoch;
    return exchange;
}

/* Towards the engine on SK_UPLOAD, and towards the host on SK_DOWNLOAD. */
static void copy(const sk_local_demes *self, sk_stream stream, sk_staged buffer, size_t first,
                 size_t count, size_t size) {
    char *engine = buffer.engine + first * size, *host = buffer.host + first * size;
    self->engine->calls->copy(self->engine, stream, stream == SK_UPLOAD ? engine : host,
                              stream == SK_UPLOAD ? host : engine, count * size);
}

static void upload(sk_local_demes *self, const sk_deme_batch *batch) {
    const sk_routes *routes = &self->routes;
    sk_batch_state *state = state_of(self, batch);
    sk_event_timers_add(&state->timers, SK_UPLOAD, (sk_timer_event){.kind = SK_TIMER_START});
    for (uint32_t i = 0; i < batch->count; i++)
        ((sk_member *)state->members.host)[i] =
            (sk_member){routes->demes[batch->locals[i]], batch->locals[i]};
    copy(self, SK_UPLOAD, state->members, 0, batch->count, sizeof(sk_member));
    for (uint32_t source = routes->locals; batch->receives && source < routes->sources; source++) {
        const size_t slot = sk_donation_slot(self, source, batch->receives);
        if (self->to_upload[slot])
            copy(self, SK_UPLOAD, self->donations, slot, 1, self->exchange.bytes);
        self->to_upload[slot] = false;
    }
    sk_event_timers_add(&state->timers, SK_UPLOAD,
                        (sk_timer_event){SK_SPAN_COPY, .generation = batch->first - 1});
    self->engine->calls->order(self->engine, SK_COMPUTE, SK_UPLOAD);
}

/* Donations that stay on this rank never cross the bus. */
static void download(sk_local_demes *self, const sk_deme_batch *batch) {
    sk_batch_state *state = state_of(self, batch);
    self->engine->calls->order(self->engine, SK_DOWNLOAD, SK_COMPUTE);
    sk_event_timers_add(&state->timers, SK_DOWNLOAD, (sk_timer_event){.kind = SK_TIMER_START});
    copy(self, SK_DOWNLOAD, state->stats, 0,
         (size_t)batch->count * (batch->last - batch->first + 1), sizeof(sk_deme_stats));
    for (uint32_t i = 0; batch->donates && i < batch->count; i++)
        if (sk_neighbour_count(&self->routes.ranks, batch->locals[i]))
            copy(self, SK_DOWNLOAD, self->donations,
                 sk_donation_slot(self, batch->locals[i], batch->donates), 1, self->exchange.bytes);
    sk_event_timers_add(&state->timers, SK_DOWNLOAD,
                        (sk_timer_event){SK_SPAN_COPY, .generation = batch->last});
    state->timers.is_closed = true;
}

static void donate(sk_local_demes *self, const sk_batch_part *part) {
    if (part->batch->donates) {
        const sk_exchange exchange = exchange_of(self, part->batch->donates);
        self->plan->method->type->donate(self->population, &part->generation.batch, &exchange);
        sk_timer_mark(&part->generation.timer, SK_SPAN_DONATE);
    }
    sk_batch_state *state = state_of(self, part->batch);
    state->unfinished -= part->generation.batch.count;
    if (state->unfinished == 0)
        download(self, part->batch);
}

/* Takes a part on until it has submitted offspring, or has done its last generation. */
static sk_status advance(sk_local_demes *self, sk_batch_part *part, sk_error *err) {
    const sk_method_type *method = self->plan->method->type;
    const sk_deme_batch *batch = part->batch;
    const sk_batch_state *state = state_of(self, batch);
    sk_generation *generation = &part->generation;
    while (generation->batch.generation < batch->last) {
        const size_t step = ++generation->batch.generation - batch->first;
        generation->timer.generation = generation->batch.generation;
        generation->stats =
            (sk_deme_stats *)state->stats.engine + step * batch->count + part->first;
        part->offspring = method->ask(self->population, generation);
        if (part->offspring.items > 0) {
            sk_request request = {(uint64_t)(part - self->parts), &part->offspring, SK_ALL_STAGES,
                                  ((const sk_member *)state->members.host)[part->first],
                                  .timer = generation->timer};
            self->latest = part;
            self->under_way++;
            return sk_evaluator_submit(self->plan->evaluator, &request, err);
        }
        method->tell(self->population, generation);
    }
    donate(self, part);
    return SK_OK;
}

/* Waits for the evaluator's next reply, and takes that part on. */
static sk_status take_reply(sk_local_demes *self, sk_error *err) {
    sk_reply reply;
    do {
        SK_TRY(sk_engine_status(self->engine, err));
        SK_TRY(sk_evaluator_poll(self->plan->evaluator, 1, &reply, err));
    } while (reply.outcome == SK_PENDING);
    sk_batch_part *part = &self->parts[reply.number];
    self->under_way--;
    self->plan->method->type->tell(self->population, &part->generation);
    return advance(self, part, err);
}

/* Whether some of a batch's demes are among those that the batch before left under way, or need
 * their donations. */
static bool must_wait(const sk_local_demes *self, const sk_deme_batch *batch, uint32_t first,
                      uint32_t count) {
    const sk_batch_part *left = self->latest;
    if (self->under_way == 0 || left->batch == batch)
        return false;
    if (batch->receives && batch->receives == left->batch->donates)
        return true;
    for (uint32_t i = first; i < first + count; i++)
        for (uint32_t j = left->first; j < left->first + left->generation.batch.count; j++)
            if (batch->locals[i] == left->batch->locals[j])
                return true;
    return false;
}

/* Two parts that are under way at once keep their programs at opposite ends of the workspace. */
static sk_status start_part(sk_local_demes *self, sk_batch_part *part, const sk_deme_batch *batch,
                            uint32_t first, uint32_t count, sk_error *err) {
    sk_batch_state *state = state_of(self, batch);
    const uint32_t size = self->plan->islands.size, before = batch->first - 1;
    const bool goes_last = self->under_way > 0 && self->latest->generation.batch.room == 0;
    *part = (sk_batch_part){
        batch, first,
        .generation = {{(const sk_member *)state->members.engine + first, count, size, before,
                        batch->subproblem, self->plan->seed,
                        .room = goes_last ? (self->routes.locals - count) * size : 0},
                       .timer = {&state->timers, before, first, count}}};
    sk_timer_mark(&part->generation.timer, SK_TIMER_START);
    if (batch->receives) {
        const sk_exchange exchange = exchange_of(self, batch->receives);
        self->plan->method->type->receive(self->population, &part->generation.batch, &exchange);
        sk_timer_mark(&part->generation.timer, SK_SPAN_RECEIVE);
    }
    return advance(self, part, err);
}

/* Whether all that is still under way is the last generation of a batch's last part. */
static bool is_nearly_done(const sk_local_demes *self, const sk_deme_batch *batch) {
    return self->under_way == 1 && self->latest->batch == batch &&
           self->latest->generation.batch.generation == batch->last;
}

sk_status sk_pipeline_add(sk_local_demes *self, const sk_deme_batch *batch, sk_error *err) {
    const sk_division division = sk_evaluator_divide(self->plan->evaluator, batch->count);
    sk_batch_part *part = self->parts + (size_t)batch->number * self->plan->scoring.most_parts;
    state_of(self, batch)->unfinished = batch->count;
    upload(self, batch);
    for (uint32_t first = 0; first < batch->count; first += division.demes) {
        const uint32_t count = SK_MIN(division.demes, batch->count - first);
        while (self->under_way >= division.at_once || must_wait(self, batch, first, count))
            SK_TRY(take_reply(self, err));
        SK_TRY(start_part(self, part++, batch, first, count, err));
    }
    while (self->under_way > 0 && !(division.overlaps && is_nearly_done(self, batch)))
        SK_TRY(take_reply(self, err));
    return sk_engine_status(self->engine, err);
}

sk_status sk_pipeline_drain(sk_local_demes *self, sk_error *err) {
    while (self->under_way > 0)
        SK_TRY(take_reply(self, err));
    return sk_engine_status(self->engine, err);
}
