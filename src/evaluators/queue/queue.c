#include "evaluators/queue/queue.h"

#include "evaluators/queue/guesses.h"
#include "evaluators/queue/idling.h"

static const double seconds_of_overtime = 3; /* without an answer, in the first generation */
static const double between_signals = 0.02;  /* the longest that a signal goes unnoticed */

/* Of all demes together, in one segment. Each segment ends with idle workers, so they are long. */
enum { MOST_DEME_GENERATIONS = 4096 };

/* A deme's latest request. */
typedef struct {
    sk_request request;
    uint32_t generation;
    uint32_t furthest;  /* the last generation that it has submitted in this start */
    uint32_t missing;   /* answers */
    uint32_t next, end; /* the part of `waiting` that has its points */
    bool is_open;       /* it has had no reply */
} deme;

/* Only rank 0 uses all this. A place is a slot's number among those of all demes. */
typedef struct {
    sk_evaluator evaluator;
    sk_engine *engine;
    sk_timeline *timeline;
    deme *demes;
    sk_pool pool;              /* in host memory: each deme's latest offspring */
    uint32_t *parents;         /* of one deme */
    uint32_t *waiting, queued; /* the places that wait for a worker, and their number */
    double *free_at;           /* when each worker last replied */
    sk_idling idling;
    bool has_noted_overtime;

    sk_segment *segment;
    uint32_t horizon; /* 0, or the last generation to be scored, for a checkpoint or the target */
    sk_guesses guesses;
    bool is_mistaken;       /* a straggler has answered */
    uint64_t scored, shown; /* the segment's evaluations so far; and when progress was last shown */
    double best;            /* of those */

    /* What the last segment leaves to the next: */
    sk_ending closed_by;
    bool is_stuck;       /* it was closed, and not even one generation could be recalled */
    uint32_t next_limit; /* the horizon, if it was abandoned there; or 0 */
} queue;

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    sk_warn_of_few_points(evaluator);
    return SK_OK;
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    queue *self = (queue *)evaluator;
    const sk_scoring_plan *plan = evaluator->plan;
    *self = (queue){.evaluator = *evaluator};
    SK_TRY(sk_evaluator_open(evaluator->inner, setup, err));
    if (setup->rank > 0)
        return SK_OK;
    self->engine = setup->workspace->engine;
    self->timeline = setup->timeline;
    self->pool = sk_pool_new(self->engine, SK_PINNED_MEMORY, sk_population_size(plan),
                             sk_genome_row(plan->genome));
    self->parents = SK_PINNED_NEW(self->engine, uint32_t, 2 * (size_t)plan->size);
    self->demes = SK_NEW(setup->arena, deme, plan->demes);
    self->waiting = SK_NEW(setup->arena, uint32_t, sk_population_size(plan));
    self->free_at = SK_NEW(setup->arena, double, evaluator->load->workers);
    const bool has_room =
        sk_guesses_open(&self->guesses, plan, evaluator->load->workers, setup->arena);
    return has_room && self->demes && self->waiting && self->free_at ? SK_OK : SK_NO_MEMORY(err);
}

/* The last generation of the vote interval that follows so many. */
static uint32_t vote_interval_end(sk_schedule schedule, uint32_t generations) {
    schedule.limit = UINT32_MAX;
    return sk_generations_after(&schedule, sk_vote_intervals_within(&schedule, generations) + 1);
}

/* Slow scoring is too dear to go on for long after the generation that met the target. */
static uint32_t end_after_target(sk_schedule schedule, uint32_t met) {
    schedule.period = SK_MIN(schedule.period, SK_LONGEST_VOTE_INTERVAL);
    schedule.start = 0;
    return met == 1 ? 1 : vote_interval_end(schedule, met - 1);
}

/* The queue watches the clock and the signals itself. The first generation is a segment of its own
 * if it may have to outlast stop.time, or if vote intervals are short anyway. */
static sk_ending next_segment(sk_evaluator *evaluator, const sk_schedule *whole, double time_limit,
                              const sk_run_progress *given, sk_schedule *segment) {
    queue *self = (queue *)evaluator;
    sk_guesses_allow(&self->guesses, whole->limit);
    sk_run_progress progress = *given;
    progress.signalled = false;
    if (progress.met)
        progress.latest = SK_MIN(progress.latest, end_after_target(*whole, progress.met));
    const sk_ending ending = sk_next_segment(whole, HUGE_VAL, &progress, segment);
    const bool is_first_apart =
        segment->start == 0 && (time_limit < HUGE_VAL || whole->period <= SK_LONGEST_VOTE_INTERVAL);
    const uint32_t wanted = self->closed_by != SK_GOING || is_first_apart ? segment->start + 1
                            : self->next_limit                            ? self->next_limit
                                               : vote_interval_end(*whole, segment->start);
    segment->limit = SK_MIN(segment->limit, wanted);
    return ending == SK_GOING && self->is_stuck ? self->closed_by : ending;
}

static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    queue *self = (queue *)evaluator;
    for (uint32_t i = 0; self->demes && i < evaluator->plan->demes; i++)
        self->demes[i] = (deme){.furthest = self->demes[i].furthest};
    if (self->demes)
        sk_guesses_restart(&self->guesses);
    self->is_mistaken = false;
    self->segment = segment;
    self->queued = self->horizon = self->next_limit = 0;
    self->scored = 0;
    self->best = HUGE_VAL;
    segment->may_be_abandoned = true;
    segment->closed_by = self->closed_by;
    return sk_evaluator_begin(evaluator->inner, segment, err);
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    queue *self = (queue *)evaluator;
    sk_segment *segment = self->segment;
    if (segment->restarts_run)
        segment->closed_by = SK_GOING;
    else if (segment->closed_by != SK_GOING && evaluator->run->is_signalled)
        segment->closed_by = SK_BY_SIGNAL;
    self->closed_by = segment->closed_by;
    self->is_stuck = segment->is_abandoned && self->closed_by != SK_GOING &&
                     segment->schedule.limit == segment->schedule.start + 1;
    SK_TRY(sk_evaluator_cancel(evaluator->inner, err));
    sk_warn_of_idling(&self->idling, evaluator);
    return SK_OK;
}

static sk_division divide(sk_evaluator *evaluator, uint32_t demes) {
    (void)evaluator;
    return (sk_division){1, demes, false};
}

static sk_request point_at(const queue *self, uint32_t place) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    const uint32_t index = place / plan->size;
    return (sk_request){sk_evaluation_number(self->demes[index].generation, plan->demes, index,
                                             plan->size, place % plan->size),
                        .genes = sk_pool_genes(&self->pool, place)};
}

static void lower_horizon(queue *self, uint32_t generation) {
    self->horizon =
        SK_MIN(generation, self->horizon ? self->horizon : self->segment->schedule.limit);
}

static void take_values(queue *self, uint32_t place, const sk_reply *reply) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    sk_pool_set_values(&self->pool, place, plan->genome->signature->goals, reply->values);
    if (self->pool.fitness[place] <= plan->target)
        lower_horizon(self, end_after_target(self->segment->schedule,
                                             self->demes[place / plan->size].generation));
    if (reply->is_cached && isnan(*reply->values))
        sk_guesses_lend(&self->guesses, place / plan->size);
    self->best = SK_MIN(self->best, self->pool.fitness[place]);
    self->scored++;
}

/* A deme's rows: in the pool of its request, or in the host's. */
static sk_pool rows_of(const queue *self, const sk_request *request, bool on_host) {
    const uint32_t size = self->evaluator.plan->size;
    return on_host ? sk_pool_from(&self->pool, request->first.deme * size)
                   : sk_pool_from(&request->offspring->pool, request->first.local * size);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    queue *self = (queue *)evaluator;
    const sk_offspring *offspring = request->offspring;
    const uint32_t size = evaluator->plan->size, generation = offspring->batch.generation;
    sk_engine *engine = self->engine;
    sk_pool_transfer(engine, rows_of(self, request, true), rows_of(self, request, false), size);
    if (offspring->parents)
        engine->calls->copy(engine, SK_COMPUTE, self->parents, offspring->parents,
                            2 * sizeof *self->parents * size);
    engine->calls->finish(engine);
    SK_TRY(sk_engine_status(engine, err));

    deme *asking = &self->demes[request->first.deme];
    const bool is_replayed = generation <= asking->furthest;
    *asking = (deme){*request, generation, SK_MAX(asking->furthest, generation), .is_open = true};
    self->guesses.demes[request->first.deme].latest = generation;
    asking->next = asking->end = request->first.deme * size;
    for (uint32_t slot = 0; slot < size; slot++) {
        if (offspring->parents && self->parents[2 * slot + 1] == SK_CLONE)
            continue;
        const uint32_t place = request->first.deme * size + slot;
        sk_request point = point_at(self, place);
        sk_reply reply;
        reply.is_cached = false;
        point.is_replayed = is_replayed;
        if (sk_evaluator_recall(evaluator->inner, &point, &reply)) {
            take_values(self, place, &reply);
            continue;
        }
        self->waiting[asking->end++] = place;
        self->queued++;
        asking->missing++;
    }
    return SK_OK;
}

/* The deme that is furthest behind goes first, so that one which a slow evaluation has held up
 * catches up before the others must wait for it. Points beyond the horizon are not handed out,
 * nor those that rest on a guess while too many do. */
static sk_status hand_out(queue *self, sk_error *err) {
    const bool may_risk = sk_guesses_are_affordable(&self->guesses);
    while (self->queued > 0) {
        deme *last = NULL;
        for (deme *one = self->demes; one < self->demes + self->evaluator.plan->demes; one++)
            if (one->next < one->end && (!last || one->generation < last->generation) &&
                (may_risk || one->generation <= self->guesses.demes[one - self->demes].doubted))
                last = one;
        if (!last || (self->horizon && last->generation > self->horizon))
            break;
        sk_request point = point_at(self, self->waiting[last->next]);
        SK_TRY(sk_evaluator_submit(self->evaluator.inner, &point, err));
        if (point.is_declined)
            break;
        last->next++;
        self->queued--;
    }
    return SK_OK;
}

static uint32_t generation_of(const queue *self, const sk_reply *reply) {
    return (uint32_t)(reply->number / sk_population_size(self->evaluator.plan)) + 1;
}

static void account_for(queue *self, uint32_t index, const sk_reply *reply) {
    sk_idling_add(&self->idling, reply);
    if (reply->is_cached)
        return;
    const double now = sk_now(), start = SK_MAX(now - reply->seconds, self->free_at[reply->worker]);
    self->free_at[reply->worker] = now;
    sk_timeline_add(self->timeline,
                    (sk_span){start, now, (int32_t)index, generation_of(self, reply),
                              SK_SPAN_EVALUATE, false, reply->worker + 1});
}

static void note_mistake(queue *self, const sk_reply *reply) {
    if (!self->is_mistaken)
        sk_note(self->evaluator.run->listener,
                "warning: an evaluation that seemed to hang has answered, after %.2g s. The search "
                "goes back to use it, and any that were made without it are beyond the budget",
                reply->seconds);
    self->is_mistaken = true;
}

/* A straggler has two replies. One that has answered is never settled. */
static void take_reply(queue *self, const sk_reply *reply) {
    const uint32_t place = reply->number % sk_population_size(self->evaluator.plan),
                   index = place / self->evaluator.plan->size;
    if (reply->outcome == SK_STRAGGLING)
        sk_guesses_add(&self->guesses, reply->number);
    else
        account_for(self, index, reply);
    if (!reply->has_straggled) {
        take_values(self, place, reply);
        self->demes[index].missing--;
    } else if (reply->outcome == SK_ANSWERED) {
        note_mistake(self, reply);
    } else {
        sk_guesses_settle(&self->guesses, reply->number);
    }
}

/* The last generation that all demes have had scored, with no stragglers. */
static uint32_t scored_generations(const queue *self) {
    uint32_t least = SK_MIN(self->segment->schedule.limit, sk_guesses_first(&self->guesses) - 1);
    for (const deme *one = self->demes; one < self->demes + self->evaluator.plan->demes; one++)
        least = SK_MIN(least, one->generation - (one->missing > 0));
    return least;
}

/* The run's history hears of a segment only at its end, and then shows its last generation. */
static void show_progress(queue *self) {
    sk_run_view *run = self->evaluator.run;
    const double seconds = sk_now() - self->segment->zero;
    if (self->scored == self->shown || self->evaluator.load->longest == 0 || seconds < 1)
        return;
    run->show_progress(run, SK_MIN(scored_generations(self), self->segment->schedule.limit - 1),
                       self->best, self->scored, seconds);
    self->shown = self->scored;
}

/* Without its first generation a run has no result, so that goes on for as long as answers come. */
static bool is_out_of_time(queue *self) {
    const sk_worker_load *load = self->evaluator.load;
    const double now = sk_now();
    if (now < self->segment->deadline || self->segment->schedule.start > 0)
        return now >= self->segment->deadline;
    if (load->longest > 0 && !self->has_noted_overtime)
        sk_note(
            self->evaluator.run->listener,
            "warning: stop.time has passed, and the run goes on until its first generation ends");
    self->has_noted_overtime |= load->longest > 0;
    return now > load->answered_at + SK_MAX(seconds_of_overtime, 3 * load->longest);
}

/* Once the segment is closed, it takes what has ended, and starts nothing. For a checkpoint, no
 * deme goes beyond the generation that the slowest is in. */
static sk_status work(queue *self, double wait, sk_error *err) {
    sk_segment *segment = self->segment;
    if (self->evaluator.run->is_signalled)
        segment->closed_by = SK_BY_SIGNAL;
    else if (is_out_of_time(self))
        segment->closed_by = SK_BY_TIME;
    if (sk_now() >= segment->checkpoint)
        lower_horizon(self, SK_MAX(scored_generations(self), segment->schedule.start) + 1);
    const bool is_closed = segment->closed_by != SK_GOING;
    if (!is_closed && !self->is_mistaken)
        SK_TRY(hand_out(self, err));
    sk_reply reply;
    SK_TRY(sk_evaluator_poll(self->evaluator.inner, is_closed ? 0 : SK_MIN(wait, between_signals),
                             &reply, err));
    if (reply.outcome < SK_OUTCOMES || reply.outcome == SK_STRAGGLING)
        take_reply(self, &reply);
    segment->is_abandoned |= self->is_mistaken && self->evaluator.load->under_way == 0;
    segment->is_abandoned |=
        is_closed && reply.outcome == SK_PENDING && !self->evaluator.load->is_worth_waiting;
    show_progress(self);
    return SK_OK;
}

/* A deme goes on while its answers are being confirmed, but it does not end the segment. Nor does
 * it if the horizon is nearer. */
static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    queue *self = (queue *)evaluator;
    const sk_worker_load *load = evaluator->load;
    const uint32_t limit = self->segment->schedule.limit;
    const uint32_t confirmed = sk_evaluator_confirm(evaluator->inner, scored_generations(self),
                                                    load->under_way + self->queued < load->workers);
    const bool may_end = confirmed >= limit && (!self->horizon || self->horizon == limit);
    for (deme *one = self->demes; one < self->demes + evaluator->plan->demes; one++)
        if (one->is_open && one->missing == 0 && (one->generation < limit || may_end)) {
            one->is_open = false;
            sk_pool_transfer(self->engine, rows_of(self, &one->request, false),
                             rows_of(self, &one->request, true), evaluator->plan->size);
            sk_timer_mark(&one->request.timer, SK_SPAN_SCORE);
            reply->number = one->request.number;
            reply->outcome = SK_ANSWERED;
            return SK_OK;
        }
    if (self->horizon && confirmed >= self->horizon && load->under_way == 0) {
        self->next_limit = self->horizon;
        self->segment->is_abandoned = true;
    } else {
        SK_TRY(work(self, wait, err));
    }
    return self->segment->is_abandoned ? SK_FAIL(err, SK_FAILED, "the segment was abandoned")
                                       : SK_OK;
}

sk_evaluator *sk_queue_new(sk_evaluator *inner) {
    static const sk_evaluator_calls calls = {submit,
                                             poll,
                                             cancel,
                                             divide,
                                             .start = start,
                                             .open = open,
                                             .next_segment = next_segment,
                                             .begin = begin};
    sk_evaluator *self = sk_evaluator_wrap(inner, &calls, sizeof(queue));
    if (self) {
        self->plan->leaders = 1;
        self->plan->most_parts = self->plan->demes;
        self->plan->period =
            SK_MIN(self->plan->interval, SK_MAX(MOST_DEME_GENERATIONS / self->plan->demes,
                                                (uint32_t)SK_LONGEST_VOTE_INTERVAL));
    }
    return self;
}
