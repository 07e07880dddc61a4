#include "evaluators/dispatch/dispatch.h"

#include "comm/mailbox.h"

/* A message has its sender as its deme, and one of these as its epoch. */
enum { POINT, END, REPLY, SIGNAL, FAILURE };

typedef struct {
    uint64_t number;
    uint32_t genes[];
} point;

typedef union {
    sk_reply reply;
    sk_error error;
} news;

/* A request that is under way. It has its own genes, since a straggler's slot is used again. */
typedef struct {
    uint64_t number;
    bool is_used, is_repeat, has_straggled;
    uint32_t *genes;
} open_request;

typedef struct {
    sk_evaluator evaluator;
    sk_worker_load load;
    uint32_t *workers,
        *busy; /* for each rank: its workers, and the points that it has been given */
    sk_mailbox mailbox;
    void *message; /* room for one */
    /* On rank 0: */
    open_request *requests, *end;
    uint32_t noted;  /* a bit for each notice that the user has had */
    double began_at; /* of the segment */
    sk_timeline *timeline;
} dispatcher;

/* How long a rank may watch its workers before it looks for messages. */
static const double between_polls = 1e-3;

static size_t message_bytes(const dispatcher *self) {
    return SK_MAX(sizeof(point) + sk_point_bytes(self->evaluator.plan), sizeof(news));
}

/* Each rank may have a point to go on with, besides those of its workers. */
static sk_status make_requests(dispatcher *self, sk_arena *arena, sk_error *err) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    const size_t count = self->load.workers + plan->ranks, bytes = sk_point_bytes(plan);
    char *genes = SK_TRY_ALLOC(sk_arena_alloc(arena, count, bytes), err);
    self->requests = SK_TRY_NEW(arena, open_request, count, err);
    self->end = self->requests + count;
    for (size_t i = 0; i < count; i++)
        self->requests[i].genes = (uint32_t *)(genes + i * bytes);
    return SK_OK;
}

static open_request *find_request(const dispatcher *self, uint64_t number) {
    open_request *one = self->requests;
    while (!one->is_used || one->number != number)
        one++;
    return one;
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    dispatcher *self = (dispatcher *)evaluator;
    const sk_comm *comm = evaluator->run->comm;
    sk_arena *arena = evaluator->plan->job->arena;
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    self->workers = SK_NEW(arena, uint32_t, comm->size);
    self->busy = SK_NEW(arena, uint32_t, comm->size);
    self->message = sk_arena_alloc(arena, message_bytes(self), 1);
    const bool has_room = self->workers && self->busy && self->message;
    SK_TRY(sk_comm_agree(comm, has_room ? SK_OK : SK_NO_MEMORY(err), err));
    self->load =
        (sk_worker_load){.blocks = evaluator->inner->load->blocks, .answered_at = sk_now()};
    sk_comm_gather_all(comm, &evaluator->inner->load->workers, self->workers,
                       sizeof *self->workers);
    for (uint32_t rank = 0; has_room && rank < comm->size; rank++)
        self->load.workers += self->workers[rank];
    return sk_comm_agree(comm, comm->rank == 0 ? make_requests(self, arena, err) : SK_OK, err);
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    ((dispatcher *)evaluator)->timeline = setup->timeline;
    return sk_evaluator_open(evaluator->inner, setup, err);
}

/* Nothing could say that a message went unsent, so it is tried until there is memory. */
static void send(dispatcher *self, uint32_t rank, uint32_t kind) {
    sk_error ignored;
    while (sk_mailbox_send(&self->mailbox, rank, self->evaluator.run->comm->rank, kind,
                           self->message, &ignored) != SK_OK)
        sk_mailbox_poll(&self->mailbox);
}

static const sk_message *next_message(dispatcher *self) {
    sk_mailbox_poll(&self->mailbox);
    return sk_mailbox_take(&self->mailbox);
}

/* Another rank than 0 works until the segment ends; after a failure, it only waits for that. If its
 * evaluations block, it leaves the next point in the mail meanwhile. */
static void serve(dispatcher *self) {
    sk_evaluator *inner = self->evaluator.inner;
    sk_run_view *run = self->evaluator.run;
    news *report = self->message;
    sk_status status = SK_OK;
    double moved_at = sk_now();
    for (uint32_t busy = 0;;) {
        const sk_message *message = self->load.blocks && busy ? NULL : next_message(self);
        if (message && message->epoch == END)
            return;
        if (run->interrupt && *run->interrupt && !run->is_signalled) {
            run->is_signalled = true;
            send(self, 0, SIGNAL);
        }
        if (status != SK_OK || (!message && !busy)) {
            sk_pause(sk_now() - moved_at);
            continue;
        }
        sk_error error;
        if (message) {
            const point *given = (const point *)message->donation;
            status = sk_evaluator_submit(inner, &(sk_request){given->number, .genes = given->genes},
                                         &error);
            busy++;
        } else {
            status = sk_evaluator_poll(inner, between_polls, &report->reply, &error);
            busy -= report->reply.outcome < SK_OUTCOMES || report->reply.outcome == SK_OUT_OF_STEP;
        }
        if (status != SK_OK) {
            busy = 0;
            report->error = error;
            send(self, 0, FAILURE);
        } else if (!message && report->reply.outcome != SK_PENDING) {
            send(self, 0, REPLY);
        }
        moved_at = sk_now();
    }
}

static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    dispatcher *self = (dispatcher *)evaluator;
    const sk_comm *comm = evaluator->run->comm;
    const sk_status status =
        sk_comm_agree(comm, sk_mailbox_open(&self->mailbox, comm, message_bytes(self), err), err);
    memset(self->busy, 0, comm->size * sizeof *self->busy);
    self->load.under_way = 0;
    for (open_request *one = self->requests; one != self->end; one++)
        one->is_used = false;
    self->began_at = sk_now();
    if (status != SK_OK) {
        sk_mailbox_discard(&self->mailbox);
    } else if (comm->rank > 0) {
        serve(self);
        sk_timeline_add(self->timeline, (sk_span){self->began_at, sk_now(), SK_SEVERAL_DEMES,
                                                  segment->schedule.limit, .kind = SK_SPAN_SCORE});
    }
    return status;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    dispatcher *self = (dispatcher *)evaluator;
    const sk_comm *comm = evaluator->run->comm;
    self->load.offered += (sk_now() - self->began_at) * self->load.workers;
    for (uint32_t rank = 1; comm->rank == 0 && rank < comm->size; rank++)
        send(self, rank, END);
    const sk_status status = sk_evaluator_cancel(evaluator->inner, err);
    sk_mailbox_close(&self->mailbox);
    return status;
}

/* One more than a rank that has room, or 0. If rank 0's own evaluation keeps it from the mail, the
 * others get one more point to go on with, once none is idle. */
static uint32_t find_room(const dispatcher *self) {
    for (uint32_t spare = 0; spare <= self->load.blocks; spare++)
        for (uint32_t rank = self->evaluator.run->comm->size; rank-- > spare;)
            if (self->busy[rank] < self->workers[rank] + spare)
                return rank + 1;
    return 0;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    dispatcher *self = (dispatcher *)evaluator;
    const uint32_t chosen = request->rank ? request->rank : find_room(self);
    if ((request->is_declined = chosen == 0))
        return SK_OK;
    self->busy[chosen - 1]++;
    self->load.under_way++;
    open_request *one = self->requests;
    while (one->is_used)
        one++;
    *one = (open_request){request->number, true, request->is_repeat,
                          .genes =
                              memcpy(one->genes, request->genes, sk_point_bytes(evaluator->plan))};
    if (chosen == 1)
        return sk_evaluator_submit(evaluator->inner,
                                   &(sk_request){one->number, .genes = one->genes}, err);
    point *given = self->message;
    given->number = request->number;
    memcpy(given->genes, request->genes, sk_point_bytes(evaluator->plan));
    send(self, chosen - 1, POINT);
    return SK_OK;
}

static void give_no_values(sk_reply *reply) {
    for (size_t i = 0; i < SK_MOST_VALUES; i++)
        reply->values[i] = (double)NAN;
}

/* After a signal, a failure may be the signal's doing, and is left to be tried again. */
static void take_evaluation(dispatcher *self, uint32_t rank, sk_reply *reply) {
    self->busy[rank]--;
    self->load.under_way--;
    self->load.worked += reply->seconds;
    for (uint32_t earlier = 0; earlier < rank; earlier++)
        reply->worker += self->workers[earlier];
    open_request *one = find_request(self, reply->number);
    one->is_used = reply->is_confirmed = reply->is_cached = false;
    reply->is_repeat = one->is_repeat;
    reply->has_straggled = one->has_straggled;
    reply->genes = one->genes;
    if (reply->outcome == SK_ANSWERED) {
        self->load.answered_at = sk_now();
        self->load.longest = SK_MAX(self->load.longest, reply->seconds);
        return;
    }
    give_no_values(reply);
    if (self->evaluator.run->is_signalled)
        reply->outcome = SK_NOTICE;
}

/* A straggler is given the values of a failure. But nothing can go on without a repeat, or
 * without the only worker. */
static void take_straggler(const dispatcher *self, sk_reply *reply) {
    open_request *one = find_request(self, reply->number);
    one->has_straggled = !one->is_repeat && self->load.workers > 1;
    reply->outcome = one->has_straggled ? SK_STRAGGLING : SK_PENDING;
    give_no_values(reply);
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    dispatcher *self = (dispatcher *)evaluator;
    sk_run_view *run = evaluator->run;
    const sk_message *message = next_message(self);
    if (message && message->epoch == FAILURE)
        return SK_FAIL(err, SK_FAILED, "its helper, rank %u: %s", message->deme, message->donation);
    if (message && message->epoch == REPLY)
        memcpy(reply, message->donation, sizeof *reply);
    if (!message && (wait > 0 || !self->load.blocks))
        SK_TRY(sk_evaluator_poll(evaluator->inner,
                                 run->comm->size > 1 ? SK_MIN(wait, between_polls) : wait, reply,
                                 err));
    run->is_signalled |=
        (message && message->epoch == SIGNAL) || (run->interrupt && *run->interrupt);
    if (reply->outcome < SK_OUTCOMES) {
        take_evaluation(self, message ? message->deme : 0, reply);
    } else if (reply->outcome == SK_STRAGGLING) {
        take_straggler(self, reply);
    } else if (reply->outcome == SK_NOTICE && !(self->noted >> reply->number & 1)) {
        self->noted |= 1u << reply->number;
        sk_note(run->listener, "%s", reply->message);
    }
    self->load.is_worth_waiting = self->load.blocks && self->load.under_way > self->busy[0];
    return SK_OK;
}

static void report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    const dispatcher *self = (const dispatcher *)evaluator;
    sk_evaluator_report(evaluator->inner, evaluations, values);
    if (!values)
        return;
    sk_values_put_number(values, "workers/busy",
                         self->load.offered > 0 ? self->load.worked / self->load.offered : 0);
    sk_values_put_number(values, "workers/count", self->load.workers);
}

sk_evaluator *sk_dispatch_new(sk_evaluator *inner) {
    static const sk_evaluator_calls calls = {
        submit, poll, cancel, .start = start, .open = open, .begin = begin, .report = report};
    dispatcher *self = sk_evaluator_wrap(inner, &calls, sizeof *self);
    if (self)
        self->evaluator.load = &self->load;
    return (sk_evaluator *)self;
}
