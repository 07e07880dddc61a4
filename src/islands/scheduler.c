#include "islands/scheduler.h"

#include "comm/pulse.h"

_Static_assert((int)SK_RING <= (int)SK_OPEN_VOTES, "every leg in use may have an open vote");

typedef struct {
    uint32_t begun, ended; /* legs */
} deme_state;

/* When a flight started, and how many messages the rank had sent by then. */
typedef struct {
    double time;
    uint64_t sent;
} departure;

typedef struct {
    const sk_schedule *schedule;
    sk_arena arena;
    sk_mailbox *mailbox;
    sk_votes *votes;
    deme_state *demes;
    uint32_t *held; /* for each source, SK_RING epochs whose donations are here */
    sk_flight flights[SK_FLIGHTS];
    departure departures[SK_FLIGHTS];
    uint32_t started, landed; /* flights, which land in order */
    uint32_t legs;            /* of the run, as far as is known */
    uint32_t first_real_leg;
    uint32_t stop;
    bool waiting;
    double waiting_since;
    sk_status status; /* of this rank */
    sk_error *err;
} scheduler;

/* After a failure anywhere, a rank only casts the votes that the others expect. */
static bool has_given_up(const scheduler *own) {
    return own->status != SK_OK || own->stop & SK_STOP_FAILURE;
}

static uint32_t *held_epoch(const scheduler *own, uint32_t source, uint32_t epoch) {
    return &own->held[source * SK_RING + epoch % SK_RING];
}

/* The epoch whose transfers come after this many legs, or 0. */
static uint32_t epoch_after(const scheduler *own, uint32_t legs) {
    const sk_calendar *calendar = &own->schedule->calendar;
    if (legs < own->first_real_leg || own->schedule->demes.donation_bytes == 0)
        return 0;
    return sk_epoch_ending(calendar, sk_generations_after(calendar, legs));
}

/* Flights run in order, so one may count on all that those before it will do. That keeps a GPU busy
 * while the host takes stock of the last. */
static bool is_ready(const scheduler *own, uint32_t local) {
    const sk_schedule *schedule = own->schedule;
    const uint32_t leg = own->demes[local].begun;
    if (leg >= own->legs || leg > own->votes->read + SK_VOTE_LAG)
        return false;
    const uint32_t epoch = epoch_after(own, leg);
    if (epoch == 0)
        return true;
    if (schedule->naive && own->votes->read < leg)
        return false; /* the vote on the epoch's last leg is the barrier */
    const sk_neighbours *donors = &schedule->routes->donors;
    for (uint32_t i = 0; i < sk_neighbour_count(donors, local); i++)
        if (*held_epoch(own, sk_neighbours_of(donors, local)[i], epoch) != epoch)
            return false;
    return true;
}

/* Takes the ready demes that are furthest behind, those that donate to other ranks first. Where
 * donations will cross ranks it takes at most half, or one batch would bring the barrier back. In
 * other legs it takes all, since a GPU pays for each batch. */
static void board(scheduler *own, sk_flight *flight) {
    const sk_routes *routes = own->schedule->routes;
    flight->leg = UINT32_MAX;
    flight->count = 0;
    for (uint32_t local = 0; local < routes->locals; local++)
        if (own->demes[local].begun < flight->leg && is_ready(own, local))
            flight->leg = own->demes[local].begun;
    const bool crosses = own->schedule->placement->crossing && epoch_after(own, flight->leg + 1);
    const uint32_t room = crosses ? SK_DIVIDE_UP(routes->locals, SK_FLIGHTS) : routes->locals;
    for (int inner = 0; inner < 2; inner++)
        for (uint32_t local = 0; local < routes->locals && flight->count < room; local++)
            if (own->demes[local].begun == flight->leg &&
                (sk_neighbour_count(&routes->ranks, local) == 0) == inner && is_ready(own, local)) {
                own->demes[local].begun++;
                flight->locals[flight->count++] = local;
            }
}

static void add_span(const scheduler *own, sk_span_kind kind, double start, uint32_t generation) {
    const sk_schedule *schedule = own->schedule;
    sk_timeline_add(schedule->timeline, (sk_span){start, schedule->clock(), SK_SEVERAL_DEMES,
                                                  generation, .kind = kind});
}

static void end_wait(scheduler *own, uint32_t generation) {
    if (own->waiting)
        add_span(own, SK_SPAN_WAIT, own->waiting_since, generation);
    own->waiting = false;
}

static bool take_off(scheduler *own) {
    const sk_schedule *schedule = own->schedule;
    if (has_given_up(own) || own->started - own->landed == SK_FLIGHTS)
        return false;
    sk_flight *flight = &own->flights[own->started % SK_FLIGHTS];
    board(own, flight);
    if (flight->count == 0)
        return false;
    flight->first = sk_generations_after(&schedule->calendar, flight->leg) + 1;
    flight->last = sk_generations_after(&schedule->calendar, flight->leg + 1);
    flight->receives = epoch_after(own, flight->leg);
    flight->donates = epoch_after(own, flight->leg + 1);
    for (uint32_t i = 0; flight->donates && i < flight->count; i++)
        *held_epoch(own, flight->locals[i], flight->donates) = flight->donates;
    end_wait(own, flight->first - 1);
    own->departures[flight->number] = (departure){schedule->clock(), sk_own_pulse.sent};
    own->started++;
    own->status = schedule->demes.advance(schedule->demes.context, flight, own->err);
    return true;
}

static sk_status donate(const scheduler *own, const sk_flight *flight) {
    const sk_schedule *schedule = own->schedule;
    const sk_routes *routes = schedule->routes;
    const double start = schedule->clock();
    bool sent = false;
    for (uint32_t i = 0; i < flight->count; i++) {
        const uint32_t local = flight->locals[i], epoch = flight->donates;

        for (uint32_t j = 0; j < sk_neighbour_count(&routes->ranks, local); j++) {
            const void *donation = schedule->demes.donation(schedule->demes.context, local, epoch);
            SK_TRY(sk_mailbox_send(own->mailbox, sk_neighbours_of(&routes->ranks, local)[j],
                                   routes->demes[local], epoch, donation, own->err));
            sent = true;
        }
    }
    if (sent)
        add_span(own, SK_SPAN_DONATE, start, flight->last);
    return SK_OK;
}

/* Tells the watchdog how long a whole leg takes. If other ranks score for this one and got no work,
 * the flight was replayed from the log, and its time says nothing. */
static void time_leg(const scheduler *own, const sk_flight *flight) {
    const sk_schedule *schedule = own->schedule;
    const departure *start = &own->departures[flight->number];
    if (flight->first > flight->last ||
        (schedule->comm->size == 1 && sk_own_pulse.sent == start->sent))
        return;
    const double leg = (schedule->clock() - start->time) / (flight->last - flight->first + 1) *
                       schedule->calendar.period;
    if (leg > sk_own_pulse.leg)
        sk_own_pulse.leg = leg;
}

static bool land(scheduler *own) {
    const sk_demes *demes = &own->schedule->demes;
    const sk_flight *flight = &own->flights[own->landed % SK_FLIGHTS];
    bool landed = false;
    if (!has_given_up(own) && own->landed != own->started)
        own->status = demes->poll(demes->context, flight, &landed, own->err);
    if (!landed || own->status != SK_OK)
        return false;
    own->landed++;
    time_leg(own, flight);
    sk_pulse_poll();
    for (uint32_t i = 0; i < flight->count; i++)
        own->demes[flight->locals[i]].ended++;
    if (flight->donates)
        own->status = donate(own, flight);
    return true;
}

static bool take_mail(scheduler *own) {
    const sk_schedule *schedule = own->schedule;
    sk_own_pulse.awaits_engine = own->started != own->landed && !has_given_up(own);
    sk_mailbox_poll(own->mailbox);
    sk_own_pulse.awaits_engine = false;
    if (own->mailbox->starved && own->status == SK_OK)
        own->status = sk_mailbox_starved(own->mailbox, own->err);
    bool any = false;
    for (const sk_letter *letter; (letter = sk_mailbox_take(own->mailbox)); any = true) {
        const uint32_t source = schedule->routes->source_of[letter->deme];
        if (has_given_up(own))
            continue;
        schedule->demes.deliver(schedule->demes.context, source, letter->epoch, letter->donation);
        *held_epoch(own, source, letter->epoch) = letter->epoch;
    }
    return any;
}

static bool cast_vote(scheduler *own) {
    const sk_schedule *schedule = own->schedule;
    const uint32_t leg = own->votes->cast;
    if (leg >= own->legs || leg > own->votes->read + SK_VOTE_LAG)
        return false;
    for (uint32_t local = 0; local < schedule->routes->locals; local++)
        if (own->demes[local].ended <= leg && !has_given_up(own))
            return false;
    uint32_t stop = has_given_up(own) ? SK_STOP_FAILURE : 0;
    const uint32_t generations = sk_generations_after(&schedule->calendar, leg + 1) -
                                 sk_generations_after(&schedule->calendar, leg);
    const void *report = schedule->demes.report(schedule->demes.context, leg, generations, &stop);
    sk_votes_cast(own->votes, stop, report);
    return true;
}

static bool read_vote(scheduler *own) {
    const sk_schedule *schedule = own->schedule;
    const uint32_t leg = own->votes->read;
    uint32_t stop;
    const void *reports;
    if (!sk_votes_read(own->votes, &stop, &reports))
        return false;
    if (stop)
        own->legs = SK_MIN(own->legs, leg + SK_VOTE_LAG + 1);
    own->stop |= stop;
    const uint32_t last = sk_generations_after(&schedule->calendar, leg + 1);
    if (schedule->comm->rank > 0 || has_given_up(own))
        return true;
    end_wait(own, last);
    const double start = schedule->clock();
    own->status = schedule->audience.take(schedule->audience.context, last, reports, own->err);
    add_span(own, SK_SPAN_COLLECT, start, last);
    return true;
}

/* There is one take-off a round: on a CPU that is the whole computation, and its donations must
 * leave before the next begins. A rank waits when it has nothing under way and nothing ready. */
static void loop(scheduler *own) {
    const sk_schedule *schedule = own->schedule;
    double moved_at = schedule->clock();
    bool moved = true;
    while (own->votes->read < own->legs) {
        moved = moved && take_off(own);
        if (!own->waiting && own->started == own->landed) {
            own->waiting = true;
            own->waiting_since = schedule->clock();
        }
        moved |= take_mail(own);
        while (land(own) || cast_vote(own) || read_vote(own))
            moved = true;
        if (moved) {
            moved_at = schedule->clock();
            continue;
        }
        if (schedule->demes.catch_up && own->started - own->landed == 1 && !has_given_up(own))
            own->status = schedule->demes.catch_up(schedule->demes.context, own->err);
        schedule->pause(schedule->clock() - moved_at);
    }
    end_wait(own, sk_generations_after(&schedule->calendar, own->legs));
}

static sk_status prepare(scheduler *own, sk_error *err) {
    const sk_schedule *schedule = own->schedule;
    const sk_routes *routes = schedule->routes;
    own->demes = SK_NEW(&own->arena, deme_state, routes->locals);
    own->held = SK_NEW(&own->arena, uint32_t, (size_t)routes->sources * SK_RING);
    if (!own->demes || !own->held)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < SK_FLIGHTS; i++) {
        own->flights[i].number = i;
        if (!(own->flights[i].locals = SK_NEW(&own->arena, uint32_t, routes->locals)))
            return SK_NO_MEMORY(err);
    }
    const uint32_t done = sk_legs_within(&schedule->calendar, schedule->calendar.start);
    SK_TRY(sk_votes_open(own->votes, schedule->comm, schedule->placement->counts,
                         schedule->demes.report_bytes, done > 0 ? done - 1 : 0, &own->arena, err));
    own->first_real_leg = done;
    for (uint32_t local = 0; local < routes->locals; local++)
        own->demes[local] = (deme_state){own->votes->cast, own->votes->cast};
    return sk_mailbox_open(own->mailbox, schedule->comm, schedule->demes.donation_bytes, err);
}

void sk_post_poll(void *post) {
    sk_mailbox_poll(&((sk_post *)post)->mailbox);
    sk_votes_poll(&((sk_post *)post)->votes);
}

sk_status sk_schedule_run(const sk_schedule *schedule, uint32_t *generations, uint32_t *stop,
                          sk_error *err) {
    scheduler own = {.schedule = schedule,
                     .mailbox = &schedule->post->mailbox,
                     .votes = &schedule->post->votes,
                     .legs = sk_calendar_legs(&schedule->calendar),
                     .err = err};
    const sk_status prepared = prepare(&own, err);
    sk_status status = sk_comm_agree(schedule->comm, prepared, err);
    if (status == SK_OK && prepared == SK_OK) {
        sk_own_pulse.is_scheduling = true;
        loop(&own);
        sk_own_pulse.is_scheduling = false;
        sk_mailbox_close(own.mailbox);
        status = sk_comm_agree(schedule->comm, own.status, err);
    }
    sk_mailbox_discard(own.mailbox);
    sk_arena_free(&own.arena);
    *generations = sk_generations_after(&schedule->calendar, own.legs);
    *stop = own.stop;
    return status;
}

sk_status sk_fly_alone(const sk_demes *demes, const sk_flight *flight, sk_error *err) {
    SK_TRY(demes->advance(demes->context, flight, err));
    if (demes->catch_up)
        SK_TRY(demes->catch_up(demes->context, err));
    for (bool landed = false; !landed; sk_pause(0))
        SK_TRY(demes->poll(demes->context, flight, &landed, err));
    return SK_OK;
}
