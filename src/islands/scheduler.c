#include "islands/scheduler.h"

#include "comm/pulse.h"

_Static_assert((int)SK_RING <= (int)SK_OPEN_VOTES,
               "every vote interval in use may have an open vote");

typedef struct {
    uint32_t begun, ended; /* vote intervals */
} deme_state;

/* When a batch started, and how many messages the rank had sent by then. */
typedef struct {
    double time;
    uint64_t sent;
} batch_start;

typedef struct {
    const sk_scheduler *scheduler;
    sk_arena arena;
    sk_mailbox *mailbox;
    sk_votes *votes;
    deme_state *demes;
    uint32_t *held; /* for each source, the SK_RING epochs whose donations this rank has */
    sk_deme_batch batches[SK_BATCHES_IN_FLIGHT];
    batch_start batch_starts[SK_BATCHES_IN_FLIGHT];
    uint32_t started, finished; /* batches, which finish in order */
    uint32_t vote_intervals;    /* of the run, as far as is known */
    uint32_t first_real_vote_interval;
    uint32_t stop;
    bool waiting;
    double waiting_since;
    sk_status status; /* of this rank */
    sk_error *err;
} scheduler_state;

/* After a failure anywhere, a rank only casts the votes that the others expect. */
static bool has_given_up(const scheduler_state *self) {
    return self->status != SK_OK || self->stop & SK_STOP_FAILURE;
}

static uint32_t *held_epoch(const scheduler_state *self, uint32_t source, uint32_t epoch) {
    return &self->held[source * SK_RING + epoch % SK_RING];
}

/* The epoch whose transfers come after this many vote intervals, or 0. */
static uint32_t epoch_after(const scheduler_state *self, uint32_t vote_intervals) {
    const sk_schedule *schedule = &self->scheduler->schedule;
    if (vote_intervals < self->first_real_vote_interval ||
        self->scheduler->demes.donation_bytes == 0)
        return 0;
    return sk_epoch_ending(schedule, sk_generations_after(schedule, vote_intervals));
}

/* Whether a deme can start its next vote interval. Batches run in order, so a new one may rely on
 * the results of those still in flight. That keeps a GPU busy while the host reads the last one's
 * reports. */
static bool is_ready(const scheduler_state *self, uint32_t local) {
    const sk_scheduler *scheduler = self->scheduler;
    const uint32_t vote_interval = self->demes[local].begun;
    if (vote_interval >= self->vote_intervals || vote_interval > self->votes->read + SK_VOTE_LAG)
        return false;
    const uint32_t epoch = epoch_after(self, vote_interval);
    if (epoch == 0)
        return true;
    if (scheduler->naive && self->votes->read < vote_interval)
        return false; /* the vote on the epoch's last vote interval is the barrier */
    const sk_neighbours *donors = &scheduler->routes->donors;
    for (uint32_t i = 0; i < sk_neighbour_count(donors, local); i++)
        if (*held_epoch(self, sk_neighbours_of(donors, local)[i], epoch) != epoch)
            return false;
    return true;
}

/* Fills a batch with the ready demes of one subproblem that are furthest behind, those that donate
 * to other ranks first. If donations will cross ranks it takes at most half of the demes, since a
 * single batch would act as a barrier. Otherwise it takes all, since each batch costs a GPU time.
 */
static void fill_batch(scheduler_state *self, sk_deme_batch *batch) {
    const sk_routes *routes = self->scheduler->routes;
    batch->vote_interval = UINT32_MAX;
    batch->count = 0;
    for (uint32_t local = 0; local < routes->locals; local++)
        if (self->demes[local].begun < batch->vote_interval && is_ready(self, local)) {
            batch->vote_interval = self->demes[local].begun;
            batch->subproblem = routes->subproblems[local];
        }
    const bool crosses =
        self->scheduler->placement->crossing && epoch_after(self, batch->vote_interval + 1);
    const uint32_t room =
        crosses ? SK_DIVIDE_UP(routes->locals, SK_BATCHES_IN_FLIGHT) : routes->locals;
    for (int inner = 0; inner < 2; inner++)
        for (uint32_t local = 0; local < routes->locals && batch->count < room; local++)
            if (self->demes[local].begun == batch->vote_interval &&
                routes->subproblems[local] == batch->subproblem &&
                (sk_neighbour_count(&routes->ranks, local) == 0) == inner &&
                is_ready(self, local)) {
                self->demes[local].begun++;
                batch->locals[batch->count++] = local;
            }
}

static void add_span(const scheduler_state *self, sk_span_kind kind, double start,
                     uint32_t generation) {
    const sk_scheduler *scheduler = self->scheduler;
    sk_timeline_add(scheduler->timeline, (sk_span){start, scheduler->clock(), SK_SEVERAL_DEMES,
                                                   generation, .kind = kind});
}

static void end_wait(scheduler_state *self, uint32_t generation) {
    if (self->waiting)
        add_span(self, SK_SPAN_WAIT, self->waiting_since, generation);
    self->waiting = false;
}

static bool start_batch(scheduler_state *self) {
    const sk_scheduler *scheduler = self->scheduler;
    if (has_given_up(self) || self->started - self->finished == SK_BATCHES_IN_FLIGHT)
        return false;
    sk_deme_batch *batch = &self->batches[self->started % SK_BATCHES_IN_FLIGHT];
    fill_batch(self, batch);
    if (batch->count == 0)
        return false;
    batch->first = sk_generations_after(&scheduler->schedule, batch->vote_interval) + 1;
    batch->last = sk_generations_after(&scheduler->schedule, batch->vote_interval + 1);
    batch->receives = epoch_after(self, batch->vote_interval);
    batch->donates = epoch_after(self, batch->vote_interval + 1);
    for (uint32_t i = 0; batch->donates && i < batch->count; i++)
        *held_epoch(self, batch->locals[i], batch->donates) = batch->donates;
    end_wait(self, batch->first - 1);
    self->batch_starts[batch->number] = (batch_start){scheduler->clock(), sk_own_pulse.sent};
    self->started++;
    self->status = scheduler->demes.advance(scheduler->demes.context, batch, self->err);
    return true;
}

static sk_status donate(const scheduler_state *self, const sk_deme_batch *batch) {
    const sk_scheduler *scheduler = self->scheduler;
    const sk_routes *routes = scheduler->routes;
    const double start = scheduler->clock();
    bool sent = false;
    for (uint32_t i = 0; i < batch->count; i++) {
        const uint32_t local = batch->locals[i], epoch = batch->donates;

        for (uint32_t j = 0; j < sk_neighbour_count(&routes->ranks, local); j++) {
            const void *donation =
                scheduler->demes.donation(scheduler->demes.context, local, epoch);
            SK_TRY(sk_mailbox_send(self->mailbox, sk_neighbours_of(&routes->ranks, local)[j],
                                   routes->demes[local], epoch, donation, self->err));
            sent = true;
        }
    }
    if (sent)
        add_span(self, SK_SPAN_DONATE, start, batch->last);
    return SK_OK;
}

/* Tells the watchdog how long a whole vote interval takes. If other ranks score for this one and
 * got no work, the batch was replayed from the log, and its time says nothing. */
static void time_vote_interval(const scheduler_state *self, const sk_deme_batch *batch) {
    const sk_scheduler *scheduler = self->scheduler;
    const batch_start *start = &self->batch_starts[batch->number];
    if (batch->first > batch->last ||
        (scheduler->comm->size == 1 && !sk_own_pulse.is_alone && sk_own_pulse.sent == start->sent))
        return;
    const double vote_interval = (scheduler->clock() - start->time) /
                                 (batch->last - batch->first + 1) * scheduler->schedule.period;
    if (vote_interval > sk_own_pulse.vote_interval)
        sk_own_pulse.vote_interval = vote_interval;
}

static bool finish_batches(scheduler_state *self) {
    const sk_demes *demes = &self->scheduler->demes;
    const sk_deme_batch *batch = &self->batches[self->finished % SK_BATCHES_IN_FLIGHT];
    bool finished = false;
    if (!has_given_up(self) && self->finished != self->started)
        self->status = demes->poll(demes->context, batch, &finished, self->err);
    if (!finished || self->status != SK_OK)
        return false;
    self->finished++;
    time_vote_interval(self, batch);
    sk_pulse_poll();
    for (uint32_t i = 0; i < batch->count; i++)
        self->demes[batch->locals[i]].ended++;
    if (batch->donates)
        self->status = donate(self, batch);
    return true;
}

static bool take_mail(scheduler_state *self) {
    const sk_scheduler *scheduler = self->scheduler;
    sk_own_pulse.awaits_engine = self->started != self->finished && !has_given_up(self);
    sk_mailbox_poll(self->mailbox);
    sk_own_pulse.awaits_engine = false;
    if (self->mailbox->starved && self->status == SK_OK)
        self->status = sk_mailbox_starved(self->mailbox, self->err);
    bool any = false;
    for (const sk_message *message; (message = sk_mailbox_take(self->mailbox)); any = true) {
        const uint32_t source = scheduler->routes->source_of[message->deme];
        if (has_given_up(self))
            continue;
        scheduler->demes.deliver(scheduler->demes.context, source, message->epoch,
                                 message->donation);
        *held_epoch(self, source, message->epoch) = message->epoch;
    }
    return any;
}

static bool cast_vote(scheduler_state *self) {
    const sk_scheduler *scheduler = self->scheduler;
    const uint32_t vote_interval = self->votes->cast;
    if (vote_interval >= self->vote_intervals || vote_interval > self->votes->read + SK_VOTE_LAG)
        return false;
    for (uint32_t local = 0; local < scheduler->routes->locals; local++)
        if (self->demes[local].ended <= vote_interval && !has_given_up(self))
            return false;
    uint32_t stop = has_given_up(self) ? SK_STOP_FAILURE : 0;
    const uint32_t done = sk_generations_after(&scheduler->schedule, vote_interval),
                   last = sk_generations_after(&scheduler->schedule, vote_interval + 1);
    const sk_vote_report report = scheduler->demes.report(scheduler->demes.context, vote_interval,
                                                          done + 1, last - done, &stop);
    sk_votes_cast(self->votes, stop, report);
    return true;
}

static bool read_vote(scheduler_state *self) {
    const sk_scheduler *scheduler = self->scheduler;
    const uint32_t vote_interval = self->votes->read;
    uint32_t stop;
    sk_vote_report report;
    if (!sk_votes_read(self->votes, &stop, &report))
        return false;
    if (stop)
        self->vote_intervals = SK_MIN(self->vote_intervals, vote_interval + SK_VOTE_LAG + 1);
    self->stop |= stop;
    const uint32_t last = sk_generations_after(&scheduler->schedule, vote_interval + 1);
    if (scheduler->comm->rank > 0 || has_given_up(self))
        return true;
    end_wait(self, last);
    const double start = scheduler->clock();
    self->status = scheduler->sink.take(scheduler->sink.context, last, &report, self->err);
    add_span(self, SK_SPAN_COLLECT, start, last);
    return true;
}

/* Each round starts at most one batch. On a CPU, starting a batch computes all of it, and its
 * donations must be sent before the next begins. A rank waits when it has no batch in flight and no
 * deme ready. */
static void loop(scheduler_state *self) {
    const sk_scheduler *scheduler = self->scheduler;
    double moved_at = scheduler->clock();
    bool moved = true;
    while (self->votes->read < self->vote_intervals) {
        moved = moved && start_batch(self);
        if (!self->waiting && self->started == self->finished) {
            self->waiting = true;
            self->waiting_since = scheduler->clock();
        }
        moved |= take_mail(self);
        while (finish_batches(self) || cast_vote(self) || read_vote(self))
            moved = true;
        if (moved) {
            moved_at = scheduler->clock();
            continue;
        }
        if (scheduler->demes.catch_up && self->started - self->finished == 1 && !has_given_up(self))
            self->status = scheduler->demes.catch_up(scheduler->demes.context, self->err);
        scheduler->pause(scheduler->clock() - moved_at);
    }
    end_wait(self, sk_generations_after(&scheduler->schedule, self->vote_intervals));
}

static sk_status prepare(scheduler_state *self, sk_error *err) {
    const sk_scheduler *scheduler = self->scheduler;
    const sk_routes *routes = scheduler->routes;
    self->demes = SK_TRY_NEW(&self->arena, deme_state, routes->locals, err);
    self->held = SK_TRY_NEW(&self->arena, uint32_t, (size_t)routes->sources * SK_RING, err);
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++) {
        self->batches[i].number = i;
        self->batches[i].locals = SK_TRY_NEW(&self->arena, uint32_t, routes->locals, err);
    }
    const uint32_t done = sk_vote_intervals_within(&scheduler->schedule, scheduler->schedule.start);
    SK_TRY(sk_votes_open(self->votes, scheduler->comm, scheduler->placement->counts,
                         scheduler->demes.report_format, done > 0 ? done - 1 : 0, &self->arena,
                         err));
    self->votes->reviewer = scheduler->reviewer;
    self->first_real_vote_interval = done;
    for (uint32_t local = 0; local < routes->locals; local++)
        self->demes[local] = (deme_state){self->votes->cast, self->votes->cast};
    return sk_mailbox_open(self->mailbox, scheduler->comm, scheduler->demes.donation_bytes, err);
}

void sk_channels_poll(void *channels) {
    sk_mailbox_poll(&((sk_channels *)channels)->mailbox);
    sk_votes_poll(&((sk_channels *)channels)->votes);
}

sk_status sk_scheduler_run(const sk_scheduler *scheduler, uint32_t *generations, uint32_t *stop,
                           sk_error *err) {
    scheduler_state self = {.scheduler = scheduler,
                            .mailbox = &scheduler->channels->mailbox,
                            .votes = &scheduler->channels->votes,
                            .vote_intervals = sk_schedule_vote_intervals(&scheduler->schedule),
                            .err = err};
    const sk_status prepared = prepare(&self, err);
    sk_status status = sk_comm_agree(scheduler->comm, prepared, err);
    if (status == SK_OK && prepared == SK_OK) {
        sk_own_pulse.is_scheduling = true;
        loop(&self);
        sk_own_pulse.is_scheduling = false;
        sk_mailbox_close(self.mailbox);
        status = sk_comm_agree(scheduler->comm, self.status, err);
    }
    sk_mailbox_discard(self.mailbox);
    sk_arena_free(&self.arena);
    *generations = sk_generations_after(&scheduler->schedule, self.vote_intervals);
    *stop = self.stop;
    return status;
}

sk_status sk_run_batch_alone(const sk_demes *demes, const sk_deme_batch *batch, sk_error *err) {
    SK_TRY(demes->advance(demes->context, batch, err));
    if (demes->catch_up)
        SK_TRY(demes->catch_up(demes->context, err));
    for (bool finished = false; !finished; sk_pause(0))
        SK_TRY(demes->poll(demes->context, batch, &finished, err));
    return SK_OK;
}
