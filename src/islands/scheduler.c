#include "islands/scheduler.h"

#include "comm/pulse.h"

_Static_assert((int)SK_RING <= (int)SK_OPEN_VOTES, "every leg in use may have an open vote");

typedef struct {
    uint32_t begun, ended; /* vote intervals */
} deme_state;

/* When a batch started, and how many messages the rank had sent by then. */
typedef struct {
    double time;
    uint64_t sent;
} departure;

typedef struct {
    const sk_scheduler *scheduler;
    sk_arena arena;
    sk_mailbox *mailbox;
    sk_votes *votes;
    deme_state *demes;
    uint32_t *held; /* for each source, SK_RING epochs whose donations are here */
    sk_deme_batch deme_batches[SK_BATCHES_IN_FLIGHT];
    departure departures[SK_BATCHES_IN_FLIGHT];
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
static bool has_given_up(const scheduler_state *own) {
    return own->status != SK_OK || own->stop & SK_STOP_FAILURE;
}

static uint32_t *held_epoch(const scheduler_state *own, uint32_t source, uint32_t epoch) {
    return &own->held[source * SK_RING + epoch % SK_RING];
}

/* The epoch whose transfers come after this many vote intervals, or 0. */
static uint32_t epoch_after(const scheduler_state *own, uint32_t vote_intervals) {
    const sk_schedule *schedule = &own->scheduler->schedule;
    if (vote_intervals < own->first_real_vote_interval || own->scheduler->demes.donation_bytes == 0)
        return 0;
    return sk_epoch_ending(schedule, sk_generations_after(schedule, vote_intervals));
}

/* Batches run in order, so one may count on all that those before it will do. That keeps a GPU busy
 * while the host takes stock of the last. */
static bool is_ready(const scheduler_state *own, uint32_t local) {
    const sk_scheduler *scheduler = own->scheduler;
    const uint32_t vote_interval = own->demes[local].begun;
    if (vote_interval >= own->vote_intervals || vote_interval > own->votes->read + SK_VOTE_LAG)
        return false;
    const uint32_t epoch = epoch_after(own, vote_interval);
    if (epoch == 0)
        return true;
    if (scheduler->naive && own->votes->read < vote_interval)
        return false; /* the vote on the epoch's last vote interval is the barrier */
    const sk_neighbours *donors = &scheduler->routes->donors;
    for (uint32_t i = 0; i < sk_neighbour_count(donors, local); i++)
        if (*held_epoch(own, sk_neighbours_of(donors, local)[i], epoch) != epoch)
            return false;
    return true;
}

/* Takes the ready demes that are furthest behind, those that donate to other ranks first. Where
 * donations will cross ranks it takes at most half, or one batch would bring the barrier back. In
 * other vote intervals it takes all, since a GPU pays for each batch. */
static void board(scheduler_state *own, sk_deme_batch *deme_batch) {
    const sk_routes *routes = own->scheduler->routes;
    deme_batch->vote_interval = UINT32_MAX;
    deme_batch->count = 0;
    for (uint32_t local = 0; local < routes->locals; local++)
        if (own->demes[local].begun < deme_batch->vote_interval && is_ready(own, local))
            deme_batch->vote_interval = own->demes[local].begun;
    const bool crosses =
        own->scheduler->placement->crossing && epoch_after(own, deme_batch->vote_interval + 1);
    const uint32_t room =
        crosses ? SK_DIVIDE_UP(routes->locals, SK_BATCHES_IN_FLIGHT) : routes->locals;
    for (int inner = 0; inner < 2; inner++)
        for (uint32_t local = 0; local < routes->locals && deme_batch->count < room; local++)
            if (own->demes[local].begun == deme_batch->vote_interval &&
                (sk_neighbour_count(&routes->ranks, local) == 0) == inner && is_ready(own, local)) {
                own->demes[local].begun++;
                deme_batch->locals[deme_batch->count++] = local;
            }
}

static void add_span(const scheduler_state *own, sk_span_kind kind, double start,
                     uint32_t generation) {
    const sk_scheduler *scheduler = own->scheduler;
    sk_timeline_add(scheduler->timeline, (sk_span){start, scheduler->clock(), SK_SEVERAL_DEMES,
                                                   generation, .kind = kind});
}

static void end_wait(scheduler_state *own, uint32_t generation) {
    if (own->waiting)
        add_span(own, SK_SPAN_WAIT, own->waiting_since, generation);
    own->waiting = false;
}

static bool take_off(scheduler_state *own) {
    const sk_scheduler *scheduler = own->scheduler;
    if (has_given_up(own) || own->started - own->finished == SK_BATCHES_IN_FLIGHT)
        return false;
    sk_deme_batch *deme_batch = &own->deme_batches[own->started % SK_BATCHES_IN_FLIGHT];
    board(own, deme_batch);
    if (deme_batch->count == 0)
        return false;
    deme_batch->first = sk_generations_after(&scheduler->schedule, deme_batch->vote_interval) + 1;
    deme_batch->last = sk_generations_after(&scheduler->schedule, deme_batch->vote_interval + 1);
    deme_batch->receives = epoch_after(own, deme_batch->vote_interval);
    deme_batch->donates = epoch_after(own, deme_batch->vote_interval + 1);
    for (uint32_t i = 0; deme_batch->donates && i < deme_batch->count; i++)
        *held_epoch(own, deme_batch->locals[i], deme_batch->donates) = deme_batch->donates;
    end_wait(own, deme_batch->first - 1);
    own->departures[deme_batch->number] = (departure){scheduler->clock(), sk_own_pulse.sent};
    own->started++;
    own->status = scheduler->demes.advance(scheduler->demes.context, deme_batch, own->err);
    return true;
}

static sk_status donate(const scheduler_state *own, const sk_deme_batch *deme_batch) {
    const sk_scheduler *scheduler = own->scheduler;
    const sk_routes *routes = scheduler->routes;
    const double start = scheduler->clock();
    bool sent = false;
    for (uint32_t i = 0; i < deme_batch->count; i++) {
        const uint32_t local = deme_batch->locals[i], epoch = deme_batch->donates;

        for (uint32_t j = 0; j < sk_neighbour_count(&routes->ranks, local); j++) {
            const void *donation =
                scheduler->demes.donation(scheduler->demes.context, local, epoch);
            SK_TRY(sk_mailbox_send(own->mailbox, sk_neighbours_of(&routes->ranks, local)[j],
                                   routes->demes[local], epoch, donation, own->err));
            sent = true;
        }
    }
    if (sent)
        add_span(own, SK_SPAN_DONATE, start, deme_batch->last);
    return SK_OK;
}

/* Tells the watchdog how long a whole vote interval takes. If other ranks score for this one and
 * got no work, the batch was replayed from the log, and its time says nothing. */
static void time_vote_interval(const scheduler_state *own, const sk_deme_batch *deme_batch) {
    const sk_scheduler *scheduler = own->scheduler;
    const departure *start = &own->departures[deme_batch->number];
    if (deme_batch->first > deme_batch->last ||
        (scheduler->comm->size == 1 && sk_own_pulse.sent == start->sent))
        return;
    const double vote_interval = (scheduler->clock() - start->time) /
                                 (deme_batch->last - deme_batch->first + 1) *
                                 scheduler->schedule.period;
    if (vote_interval > sk_own_pulse.vote_interval)
        sk_own_pulse.vote_interval = vote_interval;
}

static bool land(scheduler_state *own) {
    const sk_demes *demes = &own->scheduler->demes;
    const sk_deme_batch *deme_batch = &own->deme_batches[own->finished % SK_BATCHES_IN_FLIGHT];
    bool finished = false;
    if (!has_given_up(own) && own->finished != own->started)
        own->status = demes->poll(demes->context, deme_batch, &finished, own->err);
    if (!finished || own->status != SK_OK)
        return false;
    own->finished++;
    time_vote_interval(own, deme_batch);
    sk_pulse_poll();
    for (uint32_t i = 0; i < deme_batch->count; i++)
        own->demes[deme_batch->locals[i]].ended++;
    if (deme_batch->donates)
        own->status = donate(own, deme_batch);
    return true;
}

static bool take_mail(scheduler_state *own) {
    const sk_scheduler *scheduler = own->scheduler;
    sk_own_pulse.awaits_engine = own->started != own->finished && !has_given_up(own);
    sk_mailbox_poll(own->mailbox);
    sk_own_pulse.awaits_engine = false;
    if (own->mailbox->starved && own->status == SK_OK)
        own->status = sk_mailbox_starved(own->mailbox, own->err);
    bool any = false;
    for (const sk_letter *letter; (letter = sk_mailbox_take(own->mailbox)); any = true) {
        const uint32_t source = scheduler->routes->source_of[letter->deme];
        if (has_given_up(own))
            continue;
        scheduler->demes.deliver(scheduler->demes.context, source, letter->epoch, letter->donation);
        *held_epoch(own, source, letter->epoch) = letter->epoch;
    }
    return any;
}

static bool cast_vote(scheduler_state *own) {
    const sk_scheduler *scheduler = own->scheduler;
    const uint32_t vote_interval = own->votes->cast;
    if (vote_interval >= own->vote_intervals || vote_interval > own->votes->read + SK_VOTE_LAG)
        return false;
    for (uint32_t local = 0; local < scheduler->routes->locals; local++)
        if (own->demes[local].ended <= vote_interval && !has_given_up(own))
            return false;
    uint32_t stop = has_given_up(own) ? SK_STOP_FAILURE : 0;
    const uint32_t generations = sk_generations_after(&scheduler->schedule, vote_interval + 1) -
                                 sk_generations_after(&scheduler->schedule, vote_interval);
    const void *report =
        scheduler->demes.report(scheduler->demes.context, vote_interval, generations, &stop);
    sk_votes_cast(own->votes, stop, report);
    return true;
}

static bool read_vote(scheduler_state *own) {
    const sk_scheduler *scheduler = own->scheduler;
    const uint32_t vote_interval = own->votes->read;
    uint32_t stop;
    const void *reports;
    if (!sk_votes_read(own->votes, &stop, &reports))
        return false;
    if (stop)
        own->vote_intervals = SK_MIN(own->vote_intervals, vote_interval + SK_VOTE_LAG + 1);
    own->stop |= stop;
    const uint32_t last = sk_generations_after(&scheduler->schedule, vote_interval + 1);
    if (scheduler->comm->rank > 0 || has_given_up(own))
        return true;
    end_wait(own, last);
    const double start = scheduler->clock();
    own->status = scheduler->audience.take(scheduler->audience.context, last, reports, own->err);
    add_span(own, SK_SPAN_COLLECT, start, last);
    return true;
}

/* There is one take-off a round: on a CPU that is the whole computation, and its donations must
 * leave before the next begins. A rank waits when it has nothing under way and nothing ready. */
static void loop(scheduler_state *own) {
    const sk_scheduler *scheduler = own->scheduler;
    double moved_at = scheduler->clock();
    bool moved = true;
    while (own->votes->read < own->vote_intervals) {
        moved = moved && take_off(own);
        if (!own->waiting && own->started == own->finished) {
            own->waiting = true;
            own->waiting_since = scheduler->clock();
        }
        moved |= take_mail(own);
        while (land(own) || cast_vote(own) || read_vote(own))
            moved = true;
        if (moved) {
            moved_at = scheduler->clock();
            continue;
        }
        if (scheduler->demes.catch_up && own->started - own->finished == 1 && !has_given_up(own))
            own->status = scheduler->demes.catch_up(scheduler->demes.context, own->err);
        scheduler->pause(scheduler->clock() - moved_at);
    }
    end_wait(own, sk_generations_after(&scheduler->schedule, own->vote_intervals));
}

static sk_status prepare(scheduler_state *own, sk_error *err) {
    const sk_scheduler *scheduler = own->scheduler;
    const sk_routes *routes = scheduler->routes;
    own->demes = SK_NEW(&own->arena, deme_state, routes->locals);
    own->held = SK_NEW(&own->arena, uint32_t, (size_t)routes->sources * SK_RING);
    if (!own->demes || !own->held)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < SK_BATCHES_IN_FLIGHT; i++) {
        own->deme_batches[i].number = i;
        if (!(own->deme_batches[i].locals = SK_NEW(&own->arena, uint32_t, routes->locals)))
            return SK_NO_MEMORY(err);
    }
    const uint32_t done = sk_vote_intervals_within(&scheduler->schedule, scheduler->schedule.start);
    SK_TRY(sk_votes_open(own->votes, scheduler->comm, scheduler->placement->counts,
                         scheduler->demes.report_bytes, done > 0 ? done - 1 : 0, &own->arena, err));
    own->first_real_vote_interval = done;
    for (uint32_t local = 0; local < routes->locals; local++)
        own->demes[local] = (deme_state){own->votes->cast, own->votes->cast};
    return sk_mailbox_open(own->mailbox, scheduler->comm, scheduler->demes.donation_bytes, err);
}

void sk_post_poll(void *post) {
    sk_mailbox_poll(&((sk_post *)post)->mailbox);
    sk_votes_poll(&((sk_post *)post)->votes);
}

sk_status sk_scheduler_run(const sk_scheduler *scheduler, uint32_t *generations, uint32_t *stop,
                           sk_error *err) {
    scheduler_state own = {.scheduler = scheduler,
                           .mailbox = &scheduler->post->mailbox,
                           .votes = &scheduler->post->votes,
                           .vote_intervals = sk_schedule_vote_intervals(&scheduler->schedule),
                           .err = err};
    const sk_status prepared = prepare(&own, err);
    sk_status status = sk_comm_agree(scheduler->comm, prepared, err);
    if (status == SK_OK && prepared == SK_OK) {
        sk_own_pulse.is_scheduling = true;
        loop(&own);
        sk_own_pulse.is_scheduling = false;
        sk_mailbox_close(own.mailbox);
        status = sk_comm_agree(scheduler->comm, own.status, err);
    }
    sk_mailbox_discard(own.mailbox);
    sk_arena_free(&own.arena);
    *generations = sk_generations_after(&scheduler->schedule, own.vote_intervals);
    *stop = own.stop;
    return status;
}

sk_status sk_run_batch_alone(const sk_demes *demes, const sk_deme_batch *deme_batch,
                             sk_error *err) {
    SK_TRY(demes->advance(demes->context, deme_batch, err));
    if (demes->catch_up)
        SK_TRY(demes->catch_up(demes->context, err));
    for (bool finished = false; !finished; sk_pause(0))
        SK_TRY(demes->poll(demes->context, deme_batch, &finished, err));
    return SK_OK;
}
