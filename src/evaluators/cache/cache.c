#include "evaluators/cache/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char text[33];
} point_key;

/* A request that has had no reply. There is one for each slot of the run. */
typedef struct waiter {
    uint64_t number;
    point_key key;
    struct waiter *next; /* that waits for the same evaluation, or is ready too */
} waiter;

typedef struct {
    sk_evaluator evaluator;
    sk_evaluation_log *log;
    json_t *known;      /* by key: the bytes of a point's values */
    json_t *under_way;  /* by key: the slot of the request that is being evaluated */
    json_t *stragglers; /* the keys whose known values are only presumed */
    waiter *waiters, *ready;
    uint64_t hits;
} cache;

/* Hashes a point as it reads back from the log, where 2 and 2.0 are one number. It is empty if
 * memory runs out. */
static point_key key_of_solution(const json_t *solution) {
    point_key key = {""};
    char *text = json_dumps(solution, JSON_COMPACT);
    if (text)
        snprintf(key.text, sizeof key.text, "%016" PRIx64 "%016" PRIx64,
                 sk_hash_bytes(text, strlen(text), 0), sk_hash_bytes(text, strlen(text), 1));
    free(text);
    return key;
}

static point_key key_of(const cache *self, const uint32_t *genes) {
    const sk_black_box *box = self->log->box;
    sk_text text = {0};
    sk_json_write(&text, box->describe(box->problem, genes), 0);
    json_t *solution = json_loads(sk_text_get(&text), JSON_DECODE_INT_AS_REAL, NULL);
    const point_key key = key_of_solution(solution);
    json_decref(solution);
    sk_text_free(&text);
    return key;
}

static bool remember(cache *self, point_key key, const double *values) {
    json_t *bytes =
        json_stringn_nocheck((const char *)values, self->log->journal.values * sizeof *values);
    return json_object_set_new(self->known, key.text, bytes) == 0 && *key.text;
}

static bool look_up(const cache *self, point_key key, uint64_t number, sk_reply *reply) {
    const json_t *bytes = json_object_get(self->known, key.text);
    if (bytes) {
        *reply = (sk_reply){number, .outcome = SK_ANSWERED, .is_cached = true};
        memcpy(reply->values, json_string_value(bytes), json_string_length(bytes));
    }
    return bytes;
}

static bool take_logged(void *context, const json_t *solution, const double *values) {
    return remember(context, key_of_solution(solution), values);
}

static sk_status fill(cache *self, sk_error *err) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    self->known = json_object();
    self->under_way = json_object();
    self->stragglers = json_object();
    self->waiters = SK_NEW(plan->job->arena, waiter, sk_population_size(plan));
    if (!self->known || !self->under_way || !self->stragglers || !self->waiters)
        return SK_NO_MEMORY(err);
    return sk_journal_visit(&self->log->journal, take_logged, self, err);
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    const sk_comm *comm = evaluator->run->comm;
    SK_TRY(sk_evaluator_start(evaluator->inner, err));
    return sk_comm_agree(comm, comm->rank == 0 ? fill((cache *)evaluator, err) : SK_OK, err);
}

/* The queue looks at the clock and at signals only while it polls. So a new request is answered
 * there, or a run that has seen every point could not be stopped. */
static bool recall(sk_evaluator *evaluator, const sk_request *request, sk_reply *reply) {
    const cache *self = (const cache *)evaluator;
    return sk_evaluator_recall(evaluator->inner, request, reply) ||
           (request->is_replayed &&
            look_up(self, key_of(self, request->genes), request->number, reply));
}

static void push(waiter **list, waiter *one) {
    one->next = *list;
    *list = one;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    cache *self = (cache *)evaluator;
    waiter *one = &self->waiters[request->number % sk_population_size(evaluator->plan)];
    *one = (waiter){request->number, .key = key_of(self, request->genes)};
    if (!*one->key.text)
        return SK_NO_MEMORY(err);
    const json_t *first = json_object_get(self->under_way, one->key.text);
    if (first || json_object_get(self->known, one->key.text)) {
        push(first ? &self->waiters[json_integer_value(first)].next : &self->ready, one);
        return SK_OK;
    }
    SK_TRY(sk_evaluator_submit(evaluator->inner, request, err));
    return request->is_declined || json_object_set_new(self->under_way, one->key.text,
                                                       json_integer(one - self->waiters)) == 0
               ? SK_OK
               : SK_NO_MEMORY(err);
}

/* Those that wait for a straggler go on with it. Says whether there was memory. */
static bool take_first_reply(cache *self, const sk_reply *reply) {
    waiter *first = &self->waiters[reply->number % sk_population_size(self->evaluator.plan)];
    json_object_del(self->under_way, first->key.text);
    for (waiter *one; (one = first->next); push(&self->ready, one))
        first->next = one->next;
    return remember(self, first->key, reply->values) &&
           (reply->outcome != SK_STRAGGLING ||
            json_object_set_new(self->stragglers, first->key.text, json_null()) == 0);
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    cache *self = (cache *)evaluator;
    SK_TRY(sk_evaluator_poll(evaluator->inner, self->ready ? 0 : wait, reply, err));
    if (reply->outcome == SK_PENDING && self->ready) {
        self->hits += look_up(self, self->ready->key, self->ready->number, reply);
        self->ready = self->ready->next;
    } else if (reply->outcome < SK_OUTCOMES && reply->has_straggled) {
        const point_key key = key_of(self, reply->genes);
        json_object_del(self->stragglers, key.text);
        return remember(self, key, reply->values) ? SK_OK : SK_NO_MEMORY(err);
    } else if (reply->outcome < SK_OUTCOMES || reply->outcome == SK_STRAGGLING) {
        return take_first_reply(self, reply) ? SK_OK : SK_NO_MEMORY(err);
    }
    return SK_OK;
}

static sk_status cancel(sk_evaluator *evaluator, sk_error *err) {
    cache *self = (cache *)evaluator;
    const char *key;
    const json_t *unused;
    json_object_foreach(self->stragglers, key, unused) json_object_del(self->known, key);
    json_object_clear(self->stragglers);
    json_object_clear(self->under_way);
    self->ready = NULL;
    return sk_evaluator_cancel(evaluator->inner, err);
}

static void report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    sk_evaluator_report(evaluator->inner, evaluations, values);
    if (values)
        sk_values_put_number(values, "workers/cached", (double)((const cache *)evaluator)->hits);
}

static void close_cache(sk_evaluator *evaluator) {
    cache *self = (cache *)evaluator;
    json_decref(self->known);
    json_decref(self->under_way);
    json_decref(self->stragglers);
    self->known = self->under_way = self->stragglers = NULL;
    sk_evaluator_close(evaluator->inner);
}

sk_evaluator *sk_cache_new(sk_evaluation_log *log) {
    static const sk_evaluator_calls calls = {submit,
                                             poll,
                                             cancel,
                                             .recall = recall,
                                             .start = start,
                                             .report = report,
                                             .close = close_cache};
    cache *self = sk_evaluator_wrap((sk_evaluator *)log, &calls, sizeof *self);
    if (self)
        self->log = log;
    return (sk_evaluator *)self;
}
