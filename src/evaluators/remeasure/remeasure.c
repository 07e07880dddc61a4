#include "evaluators/remeasure/remeasure.h"

#include <stdlib.h>

enum { MOST_FINALISTS = 16, FEWEST_EVALUATIONS = 16, MOST_EVALUATIONS = 1024 };

static const double added_share = 0.1; /* of the search's evaluations */
static const char stored_finalists[] = "problem/finalists";

/* The best draws of distinct points, best first. Each is a row of doubles: a score, the
 * evaluation's number, and the genes' bytes. So they are the same in whatever order they came. */
enum { FITNESS, VIOLATION, NUMBER, GENES };
typedef struct {
    double *rows;
    uint32_t count;
} finalists;

/* The fresh evaluations of one finalist. */
typedef struct {
    const double *row;
    uint32_t answers;
    double means[SK_MOST_VALUES];
    double squares; /* the sum of the objective's squared deviations */
    sk_score score;
} sample;

typedef struct {
    sk_evaluator evaluator;
    sk_evaluation_log *log;
    size_t width;             /* of a row */
    finalists now, committed; /* the second as of the last segment that was not abandoned */
    const sk_segment *segment;
    uint32_t generations;
    uint64_t next_number;
    sample samples[MOST_FINALISTS];
    bool is_measured; /* the first sample is then the winner's */
} remeasurer;

static void copy(const remeasurer *self, finalists *to, const finalists *from) {
    to->count = from->count;
    if (from->count)
        memcpy(to->rows, from->rows, from->count * self->width * sizeof *to->rows);
}

static bool goes_before(const double *row, const double *other) {
    const sk_score own = {row[FITNESS], row[VIOLATION]}, its = {other[FITNESS], other[VIOLATION]};
    return sk_is_better(own, its) || (!sk_is_better(its, own) && row[NUMBER] < other[NUMBER]);
}

/* The row after the last that may be kept is room for the new one. */
static void offer(remeasurer *self, const sk_reply *reply) {
    const size_t width = self->width, bytes = sk_point_bytes(self->evaluator.plan);
    double *rows = self->now.rows, *offered = rows + MOST_FINALISTS * width;
    offered[VIOLATION] = sk_weigh_values(self->log->box->goals, reply->values, &offered[FITNESS]);
    offered[NUMBER] = (double)reply->number;
    memcpy(offered + GENES, reply->genes, bytes);
    size_t place = 0, dropped = 0;
    while (place < self->now.count && !goes_before(offered, rows + place * width))
        place++;
    while (dropped < SK_MIN(self->now.count, MOST_FINALISTS - 1) &&
           memcmp((const void *)(rows + dropped * width + GENES), reply->genes, bytes) != 0)
        dropped++;
    if (offered[VIOLATION] == HUGE_VAL || place > dropped)
        return;
    self->now.count += dropped == self->now.count;
    memmove(rows + (place + 1) * width, rows + place * width,
            (dropped - place) * width * sizeof *rows);
    memcpy(rows + place * width, offered, width * sizeof *rows);
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    remeasurer *self = (remeasurer *)evaluator;
    const sk_run_view *run = evaluator->run;
    sk_arena *arena = evaluator->plan->job->arena;
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    self->width = GENES + sk_point_bytes(evaluator->plan) / sizeof(double);
    self->now.rows = SK_NEW(arena, double, (MOST_FINALISTS + 1) * self->width);
    self->committed.rows = SK_NEW(arena, double, MOST_FINALISTS * self->width);
    SK_TRY(sk_comm_agree(run->comm,
                         self->now.rows && self->committed.rows ? SK_OK : SK_NO_MEMORY(err), err));
    self->generations = run->generations;
    const sk_value *stored =
        run->stored && run->generations ? sk_values_find(run->stored, stored_finalists) : NULL;
    if (stored && !stored->is_text && stored->type == SK_F64 && stored->columns == self->width &&
        stored->rows <= MOST_FINALISTS)
        copy(self, &self->committed, &(finalists){stored->data, (uint32_t)stored->rows});
    return SK_OK;
}

/* The search leaves some of stop.time for the measuring. */
static sk_status begin(sk_evaluator *evaluator, sk_segment *segment, sk_error *err) {
    remeasurer *self = (remeasurer *)evaluator;
    self->segment = segment;
    self->is_measured = false;
    copy(self, &self->now, &self->committed);
    segment->deadline = segment->zero + (segment->deadline - segment->zero) / (1 + added_share);
    return sk_evaluator_begin(evaluator->inner, segment, err);
}

static bool recall(sk_evaluator *evaluator, const sk_request *request, sk_reply *reply) {
    const bool is_known = sk_evaluator_recall(evaluator->inner, request, reply);
    if (is_known)
        offer((remeasurer *)evaluator, reply);
    return is_known;
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    SK_TRY(sk_evaluator_poll(evaluator->inner, wait, reply, err));
    if (reply->outcome == SK_ANSWERED)
        offer((remeasurer *)evaluator, reply);
    return SK_OK;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    remeasurer *self = (remeasurer *)evaluator;
    if (!self->segment->is_abandoned) {
        copy(self, &self->committed, &self->now);
        self->generations = self->segment->schedule.limit;
    }
    return sk_evaluator_cancel(evaluator->inner, err);
}

static void add_to(sample *self, sk_goals goals, const sk_reply *reply) {
    if (reply->outcome != SK_ANSWERED)
        return;
    const double deviation = *reply->values - *self->means;
    self->answers++;
    for (uint32_t i = 0; i < goals.objectives + goals.constraints; i++)
        self->means[i] += (reply->values[i] - self->means[i]) / self->answers;
    self->squares += deviation * (*reply->values - *self->means);
    self->score.violation = sk_weigh_values(goals, self->means, &self->score.fitness);
}

/* Evaluates each of the first `count` samples so many times. Replies are added up in the order of
 * the requests, so that timing changes no digit. Numbers that are under way together must differ in
 * their slots. A signal cuts it short. */
static sk_status measure(remeasurer *self, uint32_t count, uint32_t times, sk_reply *replies,
                         sk_error *err) {
    sk_evaluator *inner = self->evaluator.inner;
    const uint32_t total = count * times, slots = sk_population_size(inner->plan);
    const uint64_t first = self->next_number;
    self->next_number += total;
    for (uint32_t sent = 0, added = 0; added < total && !inner->run->is_signalled;) {
        for (; sent < SK_MIN(total, added + slots); sent++) {
            sk_request request = {first + sent,
                                  .genes = (const void *)(self->samples[sent % count].row + GENES)};
            SK_TRY(sk_evaluator_submit(inner, &request, err));
            if (request.is_declined)
                break;
            replies[sent].outcome = SK_PENDING;
        }
        sk_reply reply;
        SK_TRY(sk_evaluator_poll(inner, 0.02, &reply, err));
        if (reply.outcome < SK_OUTCOMES)
            replies[reply.number - first] = reply;
        for (; added < sent && replies[added].outcome != SK_PENDING; added++)
            add_to(&self->samples[added % count], self->log->box->goals, &replies[added]);
    }
    return SK_OK;
}

static int compare_samples(const void *first, const void *second) {
    const sample *one = first, *other = second;
    return sk_is_better(one->score, other->score) ? -1
           : sk_is_better(other->score, one->score)
               ? 1
               : (one->row > other->row) - (one->row < other->row);
}

/* Half of the evaluations choose, shared equally among the rounds, and half measure. Their numbers
 * are the highest that have seeds of their own, and differ each time that a run ends. */
static sk_status choose_and_measure(remeasurer *self, sk_error *err) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    const double share = added_share * self->generations * plan->demes * plan->born;
    const uint32_t half = (uint32_t)SK_MIN(SK_MAX(share, FEWEST_EVALUATIONS), MOST_EVALUATIONS) / 2;
    uint32_t rounds = 1;
    while (2u << rounds <= MOST_FINALISTS && (rounds + 1) * (4u << rounds) <= half)
        rounds++;
    uint32_t count = SK_MIN(1u << rounds, self->committed.count);
    sk_note(self->evaluator.run->listener,
            "choosing among the %u best draws, and measuring the winner: up to %u more evaluations",
            count, 2 * half);
    self->next_number = (1u << 31) - (1 + self->generations % 65536) * MOST_EVALUATIONS;
    for (uint32_t i = 0; i < count; i++)
        self->samples[i] =
            (sample){self->committed.rows + i * self->width, .score = SK_WORST_SCORE};
    sk_reply *replies = calloc(half, sizeof *replies);
    sk_status status = replies ? SK_OK : SK_NO_MEMORY(err);
    for (; count > 1 && status == SK_OK; count = (count + 1) / 2) {
        status = measure(self, count, half / rounds / count, replies, err);
        qsort(self->samples, count, sizeof *self->samples, compare_samples);
    }
    *self->samples = (sample){self->samples->row, .score = SK_WORST_SCORE};
    if (status == SK_OK)
        status = measure(self, 1, half, replies, err);
    free(replies);
    self->is_measured = self->samples->answers > 1;
    return status;
}

/* The measuring is a segment with no generations, in which the other ranks serve as in any. */
static sk_status finish(sk_evaluator *evaluator, sk_ending ending, sk_error *err) {
    remeasurer *self = (remeasurer *)evaluator;
    const sk_run_view *run = evaluator->run;
    if (ending != SK_BY_SIGNAL) {
        sk_segment segment = {.schedule = {.limit = self->generations, .start = self->generations}};
        SK_TRY(sk_evaluator_begin(evaluator->inner, &segment, err));
        self->log->is_paused = true;
        const sk_status status = self->committed.count ? choose_and_measure(self, err) : SK_OK;
        self->log->is_paused = false;
        const sk_status cancelled =
            sk_evaluator_cancel(evaluator->inner, status == SK_OK ? err : &(sk_error){""});
        SK_TRY(sk_comm_agree(run->comm, status == SK_OK ? cancelled : status, err));
    }
    if (!self->is_measured)
        sk_note(run->listener,
                "warning: the best has not been measured afresh, so its value may be a lucky draw");
    return sk_evaluator_finish(evaluator->inner, ending, err);
}

static void report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    const remeasurer *self = (const remeasurer *)evaluator;
    const sk_scoring_plan *plan = evaluator->plan;
    sk_evaluator_report(evaluator->inner, evaluations, values);
    if (!values || self->committed.count == 0)
        return;
    double *rows =
        sk_values_new_array(values, stored_finalists, SK_F64, self->committed.count, self->width);
    if (rows)
        copy(self, &(finalists){.rows = rows}, &self->committed);
    if (!self->is_measured)
        return;
    const sample *best = self->samples;
    sk_values_put_array(values, "best",
                        &(sk_array){"genes", SK_U32, sk_point_bytes(plan) / sizeof(uint32_t), 0,
                                    (void *)(best->row + GENES)});
    sk_values_put_count(values, "best/deme",
                        (uint32_t)((uint64_t)best->row[NUMBER] / plan->size % plan->demes));
    sk_values_put_number(values, "best/fitness",
                         self->log->box->goals.maximised ? 0 - best->score.fitness
                                                         : best->score.fitness);
    sk_values_put_number(values, "best/error",
                         sqrt(best->squares / (best->answers - 1) / best->answers));
    sk_values_put_count(values, "best/samples", best->answers);
    if (best->score.violation > 0)
        sk_values_put_number(values, "details/violation", best->score.violation);
}

sk_evaluator *sk_remeasure_new(sk_evaluation_log *log) {
    static const sk_evaluator_calls calls = {.poll = poll,
                                             .cancel = cancel,
                                             .recall = recall,
                                             .start = start,
                                             .begin = begin,
                                             .finish = finish,
                                             .report = report};
    remeasurer *self = sk_evaluator_wrap((sk_evaluator *)log, &calls, sizeof *self);
    if (self)
        self->log = log;
    return (sk_evaluator *)self;
}
