#include "evaluators/plugin/plugin.h"

#include "evaluators/code.h"
#include "evaluators/plugin/user_code.h"

#include <stdio.h>

#include "evaluators/plugin/plugin.cu"

_Static_assert((int)SK_GENES_BITS == SK_BITS && (int)SK_GENES_REAL == SK_REALS &&
                   (int)SK_GENES_PERMUTATION == SK_PERMUTATION &&
                   (int)SK_GENES_ASSIGNMENT == SK_CHOICES,
               "plug-ins are given the field's kind");

typedef struct {
    sk_evaluator evaluator;
    sk_plugin_settings settings;
    sk_user_code code;
    size_t stride,
        values; /* for one individual: the bytes of its genes, and how many values it has */
    sk_engine *engine;
    char *on_engine, *on_host; /* room for a batch; the second is pinned */
    sk_worker_load load;       /* if it takes points, of which one may wait in `on_host` */
} plugin;

static size_t bytes_for(const plugin *self, size_t items) {
    return items * (self->stride + self->values * sizeof(double) + 2 * sizeof(uint32_t));
}

static sk_plugin_batch batch_in(const plugin *self, char *memory, size_t items) {
    double *values = (double *)(memory + items * self->stride);
    uint32_t *seeds = (uint32_t *)(values + items * self->values);
    return (sk_plugin_batch){(uint32_t *)memory, values, seeds, seeds + items};
}

static sk_status score(const plugin *self, sk_plugin_batch batch, uint32_t count, void *stream,
                       sk_error *err) {
    return sk_user_code_score(&self->code,
                              (sk_scoring){NULL, count, self->stride, batch.genes, batch.seeds,
                                           .values = batch.values, .stream = stream},
                              err);
}

static sk_status load_code(plugin *self, sk_error *err) {
    const sk_run_view *run = self->evaluator.run;
    const sk_plugin_settings *settings = &self->settings;
    const sk_signature *signature = self->evaluator.plan->genome->signature;
    sk_user_code *code = &self->code;
    if (!settings->library == !run->callback)
        return SK_NODE_FAIL(
            settings->section, err,
            settings->library
                ? "has a library, so the caller's function would not be used; leave one out"
                : "needs library, the file of a plug-in");
    if (settings->library)
        SK_TRY(sk_user_code_load(code, settings->library, err));
    else
        *code = (sk_user_code){"the caller's function", .state = run->callback_state,
                               .on_host = run->callback};
    const bool on_gpu = code->on_gpu && run->engine->is_gpu && !settings->takes_points;
    if (!on_gpu && !code->on_host)
        return SK_FAIL(err, SK_BAD_INPUT, "%s lacks the symbol skerry_score, which %s", code->name,
                       settings->takes_points ? "slow scoring needs" : "a rank with no GPU needs");
    const sk_field *field = signature->fields;
    code->setup = (sk_setup){field->type == SK_F64 ? (uint32_t)SK_GENES_FLOAT64 : field->kind,
                             field->length,
                             field->choices,
                             signature->goals.objectives,
                             signature->goals.constraints,
                             settings->options,
                             settings->folder,
                             run->threads,
                             on_gpu ? run->engine->device : -1};
    return sk_user_code_open(code, err);
}

static sk_status start(sk_evaluator *evaluator, sk_error *err) {
    return sk_comm_agree(evaluator->run->comm, load_code((plugin *)evaluator, err), err);
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    (void)err;
    plugin *self = (plugin *)evaluator;
    const size_t items =
        self->settings.takes_points ? 1 : (size_t)setup->demes * evaluator->plan->size;
    self->engine = setup->workspace->engine;
    self->on_engine = SK_ENGINE_NEW(self->engine, char, bytes_for(self, items));
    self->on_host = SK_PINNED_NEW(self->engine, char, bytes_for(self, items));
    return SK_OK;
}

static void close_plugin(sk_evaluator *evaluator) {
    sk_user_code_release(&((plugin *)evaluator)->code);
}

/* The host is spared the clones. */
static sk_status score_on_host(const plugin *self, sk_plugin_batch batch, uint32_t items,
                               sk_error *err) {
    const size_t words = self->stride / sizeof(uint32_t), each = self->values;
    uint32_t count = 0;
    for (uint32_t item = 0; item < items; count += batch.wanted[item++]) {
        memmove(batch.genes + count * words, batch.genes + item * words,
                count < item ? self->stride : 0);
        batch.seeds[count] = batch.seeds[item];
    }
    if (count > 0)
        SK_TRY(score(self, batch, count, NULL, err));
    for (uint32_t item = items; item-- > 0;)
        if (batch.wanted[item])
            memmove(batch.values + item * each, batch.values + --count * each,
                    each * sizeof(double));
    return SK_OK;
}

static sk_status submit_offspring(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    const plugin *self = (const plugin *)evaluator;
    const sk_scoring_plan *plan = evaluator->plan;
    sk_engine *engine = self->engine;
    if (!(request->stages & SK_SCORE))
        return SK_OK;
    const uint32_t items = request->offspring->items;
    const sk_plugin_batch_args args = {items,
                                       sk_objective_args_of(request->offspring),
                                       plan->genome->signature->goals,
                                       plan->demes,
                                       plan->size,
                                       batch_in(self, self->on_engine, items)};
    sk_engine_launch(engine, &sk_pack_plugin_batch,
                     (sk_launch){items, 100 + request->offspring->field.quads, .team = SK_WARP},
                     &args);
    const bool crosses = engine->is_gpu && self->code.setup.device < 0;
    void *stream = crosses ? NULL : engine->stream;
    if (crosses) {
        engine->calls->copy(engine, SK_COMPUTE, self->on_host, self->on_engine,
                            bytes_for(self, items));
        engine->calls->finish(engine);
    }
    SK_TRY(sk_engine_status(engine, err));
    const sk_plugin_batch batch =
        crosses ? batch_in(self, self->on_host, items) : args.plugin_batch;
    SK_TRY(stream ? score(self, batch, items, stream, err)
                  : score_on_host(self, batch, items, err));
    if (crosses)
        engine->calls->copy(engine, SK_COMPUTE, args.plugin_batch.values, batch.values,
                            items * self->values * sizeof(double));
    sk_engine_launch(engine, &sk_unpack_plugin_batch, (sk_launch){items, .cost = 20}, &args);
    sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

static sk_status submit_point(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    (void)err;
    plugin *self = (plugin *)evaluator;
    memcpy(self->on_host, request->genes, self->stride);
    self->load.under_way = 1;
    return SK_OK;
}

static sk_status poll_point(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    plugin *self = (plugin *)evaluator;
    if (!self->load.under_way) {
        sk_pause(wait > 0);
        return SK_OK;
    }
    self->load.under_way = 0;
    uint32_t seed = sk_evaluation_seed(evaluator->plan->seed, evaluator->submitted);
    *reply = (sk_reply){evaluator->submitted, SK_ANSWERED, .seconds = -sk_now()};
    for (size_t i = 0; i < self->values; i++)
        reply->values[i] = (double)NAN;
    SK_TRY(score(self, (sk_plugin_batch){(uint32_t *)self->on_host, reply->values, &seed, NULL}, 1,
                 NULL, err));
    reply->seconds += sk_now();
    for (size_t i = 0; i < self->values; i++)
        reply->outcome = isfinite(reply->values[i]) ? reply->outcome : SK_BAD_ANSWER;
    if (reply->outcome != SK_ANSWERED)
        snprintf(reply->message, sizeof reply->message, "%.400s gave a value that is not finite",
                 self->code.name);
    return SK_OK;
}

static sk_status cancel_point(sk_evaluator *evaluator, sk_error *err) {
    (void)err;
    evaluator->load->under_way = 0;
    return SK_OK;
}

/* A library that will not load is reported as the run starts. */
static bool can_score_on_gpu(sk_plugin_settings settings) {
    sk_user_code code = {0};
    sk_error ignored;
    const bool can = settings.library && !settings.takes_points &&
                     sk_user_code_load(&code, settings.library, &ignored) == SK_OK && code.on_gpu;
    sk_user_code_release(&code);
    return can;
}

sk_evaluator *sk_plugin_new(sk_scoring_plan *plan, sk_plugin_settings settings) {
#define LIFE .claim = sk_code_claim, .start = start, .open = open, .close = close_plugin
    static const sk_evaluator_calls for_offspring = {submit_offspring, sk_poll_at_once, LIFE},
                                    for_points = {submit_point, poll_point, cancel_point, LIFE};
    plugin *self =
        sk_evaluator_new(plan, settings.takes_points ? &for_points : &for_offspring, sizeof *self);
    const sk_goals goals = plan->genome->signature->goals;
    plan->cost = plan->genome->words;
    plan->uses_callback = true;
    plan->prefers_cpu = plan->prefers_cpu && !can_score_on_gpu(settings);
    if (self) {
        *self = (plugin){self->evaluator, settings, .stride = sk_point_bytes(plan),
                         .values = goals.objectives + goals.constraints,
                         .load = {.workers = 1, .blocks = true}};
        self->evaluator.load = &self->load;
    }
    return (sk_evaluator *)self;
}
