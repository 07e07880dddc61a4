#include "evaluators/evaluator.h"

void *sk_evaluator_new(sk_scoring_plan *plan, const sk_evaluator_calls *calls, size_t bytes) {
    sk_evaluator *self = sk_arena_alloc(plan->job->arena, 1, bytes);
    if (self)
        *self = (sk_evaluator){calls, .plan = plan};
    return self;
}

void *sk_evaluator_wrap(sk_evaluator *inner, const sk_evaluator_calls *calls, size_t bytes) {
    sk_evaluator *self = inner ? sk_evaluator_new(inner->plan, calls, bytes) : NULL;
    if (self) {
        self->inner = inner;
        self->load = inner->load;
    }
    return self;
}

void sk_evaluator_attach(sk_evaluator *self, sk_run_view *run) {
    for (; self; self = self->inner)
        self->run = run;
}

sk_status sk_poll_at_once(sk_evaluator *self, double wait, sk_reply *reply, sk_error *err) {
    (void)wait, (void)err;
    reply->number = self->submitted;
    reply->outcome = SK_ANSWERED;
    return SK_OK;
}

/* Moves `self` inwards to the first evaluator that has the call, or to NULL. */
#define FIND(call)                                                                                 \
    while (self && !self->calls->call)                                                             \
    self = self->inner

sk_status sk_evaluator_submit(sk_evaluator *self, sk_request *request, sk_error *err) {
    while (!self->calls->submit)
        self = self->inner;
    self->submitted = request->number;
    return self->calls->submit(self, request, err);
}

sk_status sk_evaluator_poll(sk_evaluator *self, double wait, sk_reply *reply, sk_error *err) {
    FIND(poll);
    reply->outcome = SK_PENDING;
    return self ? self->calls->poll(self, wait, reply, err) : SK_OK;
}

sk_status sk_evaluator_cancel(sk_evaluator *self, sk_error *err) {
    FIND(cancel);
    return self ? self->calls->cancel(self, err) : SK_OK;
}

sk_division sk_evaluator_divide(sk_evaluator *self, uint32_t demes) {
    FIND(divide);
    return self ? self->calls->divide(self, demes) : (sk_division){demes, 1, false};
}

bool sk_evaluator_recall(sk_evaluator *self, const sk_request *request, sk_reply *reply) {
    FIND(recall);
    return self && self->calls->recall(self, request, reply);
}

uint32_t sk_evaluator_confirm(sk_evaluator *self, uint32_t scored, bool has_idle_workers) {
    FIND(confirm);
    return self ? self->calls->confirm(self, scored, has_idle_workers) : scored;
}

sk_status sk_evaluator_claim(sk_evaluator *self, bool *is_replacing, sk_error *err) {
    FIND(claim);
    return self ? self->calls->claim(self, is_replacing, err) : SK_OK;
}

sk_status sk_evaluator_start(sk_evaluator *self, sk_error *err) {
    if (self->run->callback && !self->plan->uses_callback)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "a caller's function scores only a job whose problem.type is plugin");
    FIND(start);
    return self ? self->calls->start(self, err) : SK_OK;
}

sk_status sk_evaluator_open(sk_evaluator *self, sk_evaluator_setup *setup, sk_error *err) {
    FIND(open);
    SK_TRY(self ? self->calls->open(self, setup, err) : SK_OK);
    return sk_engine_status(setup->workspace->engine, err);
}

sk_ending sk_evaluator_next_segment(sk_evaluator *self, const sk_schedule *whole, double time_limit,
                                    const sk_run_progress *progress, sk_schedule *segment) {
    FIND(next_segment);
    return self ? self->calls->next_segment(self, whole, time_limit, progress, segment)
                : sk_next_segment(whole, time_limit, progress, segment);
}

sk_status sk_evaluator_begin(sk_evaluator *self, sk_segment *segment, sk_error *err) {
    FIND(begin);
    return self ? self->calls->begin(self, segment, err) : SK_OK;
}

void sk_evaluator_release(sk_evaluator *self) {
    FIND(release);
    if (self)
        self->calls->release(self);
}

sk_status sk_evaluator_finish(sk_evaluator *self, sk_ending ending, sk_error *err) {
    FIND(finish);
    return self ? self->calls->finish(self, ending, err) : SK_OK;
}

/* Every result names its evaluator, and all but compiled code count as interpreting. */
void sk_evaluator_report(sk_evaluator *self, uint64_t evaluations, sk_values *values) {
    if (values)
        sk_values_put_text(values, "evaluator", "interpret");
    FIND(report);
    if (self)
        self->calls->report(self, evaluations, values);
}

sk_status sk_evaluator_set_aside(sk_evaluator *self, const char *path, bool has_result,
                                 sk_error *err) {
    FIND(set_aside);
    return self ? self->calls->set_aside(self, path, has_result, err) : SK_OK;
}

sk_status sk_evaluator_saved(sk_evaluator *self, sk_error *err) {
    FIND(saved);
    return self ? self->calls->saved(self, err) : SK_OK;
}

void sk_evaluator_close(sk_evaluator *self) {
    FIND(close);
    if (self)
        self->calls->close(self);
}
