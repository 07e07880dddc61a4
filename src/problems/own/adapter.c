#include "problems/own/adapter.h"

#include "base/timeline.h"
#include "problems/own/plugin_batch.h"

#include <stdio.h>

SK_BRISK_WARP_KERNEL(sk_pack_plugin_batch, sk_plugin_batch_args);
SK_KERNEL(sk_unpack_plugin_batch, sk_plugin_batch_args);

static size_t stride_of(const sk_problem *problem) {
    return problem->signature.fields[0].quads * sizeof(sk_quad);
}

static size_t values_of(const sk_problem *problem) {
    return problem->signature.goals.objectives + problem->signature.goals.constraints;
}

static sk_plugin_batch plugin_batch_in(const sk_problem *problem, char *room, size_t items) {
    double *values = (double *)(room + items * stride_of(problem));
    uint32_t *seeds = (uint32_t *)(values + items * values_of(problem));
    return (sk_plugin_batch){(uint32_t *)room, values, seeds, seeds + items};
}

static sk_scoring batch_of(const sk_problem *problem, sk_plugin_batch plugin_batch,
                           uint32_t count) {
    return (sk_scoring){NULL,
                        count,
                        stride_of(problem),
                        plugin_batch.genes,
                        plugin_batch.seeds,
                        .values = plugin_batch.values};
}

/* The host is spared the clones. */
static sk_status score_on_host(const sk_adapter *own, sk_plugin_batch plugin_batch, uint32_t items,
                               sk_error *err) {
    const size_t words = stride_of(&own->problem) / sizeof(uint32_t),
                 each = values_of(&own->problem);
    uint32_t count = 0;
    for (uint32_t item = 0; item < items; count += plugin_batch.wanted[item++]) {
        memmove(plugin_batch.genes + count * words, plugin_batch.genes + item * words,
                count < item ? words * sizeof(uint32_t) : 0);
        plugin_batch.seeds[count] = plugin_batch.seeds[item];
    }
    if (count > 0)
        SK_TRY(
            sk_user_code_score(&own->user_code, batch_of(&own->problem, plugin_batch, count), err));
    for (uint32_t item = items; item-- > 0;)
        if (plugin_batch.wanted[item])
            memmove(plugin_batch.values + item * each, plugin_batch.values + --count * each,
                    each * sizeof(double));
    return SK_OK;
}

static void call_out(const sk_objective *objective, sk_engine *engine,
                     const sk_objective_args *objective_args, sk_objective_room room) {
    const sk_adapter *own =
        (const sk_adapter *)((const char *)objective - offsetof(sk_problem, objective));
    const sk_problem *problem = &own->problem;
    const uint32_t items = objective_args->items;
    const sk_plugin_batch_args args = {
        items,      *objective_args, problem->signature.goals,
        own->demes, own->size,       plugin_batch_in(problem, room.engine, items)};
    sk_engine_launch(engine, &sk_pack_plugin_batch,
                     (sk_launch){items, 100 + problem->signature.fields[0].quads, .team = SK_WARP},
                     &args);
    const bool crosses = engine->is_gpu && own->user_code.setup.device < 0;
    if (crosses) {
        engine->calls->copy(engine, SK_COMPUTE, room.host, room.engine,
                            items * objective->room_each);
        engine->calls->finish(engine);
    }
    if (engine->status != SK_OK)
        return;
    sk_error err;
    const sk_plugin_batch plugin_batch =
        crosses ? plugin_batch_in(problem, room.host, items) : args.plugin_batch;
    sk_scoring batch = batch_of(problem, plugin_batch, items);
    batch.stream = crosses ? NULL : engine->stream;
    sk_engine_fail(engine,
                   batch.stream ? sk_user_code_score(&own->user_code, batch, &err)
                                : score_on_host(own, plugin_batch, items, &err),
                   &err);
    if (crosses)
        engine->calls->copy(engine, SK_COMPUTE, args.plugin_batch.values, plugin_batch.values,
                            items * values_of(problem) * sizeof(double));
    sk_engine_launch(engine, &sk_unpack_plugin_batch, (sk_launch){items, .cost = 20}, &args);
}

void sk_adapter_score_batches(sk_adapter *adapter) {
    sk_problem *problem = &adapter->problem;
    problem->objective.call_out = call_out;
    problem->objective.room_each =
        stride_of(problem) + values_of(problem) * sizeof(double) + 2 * sizeof(uint32_t);
}

typedef struct {
    sk_worker_pool worker_pool;
    const sk_adapter *adapter;
    uint32_t *genes, seed;
    uint64_t number;
    bool is_busy;
} single;

static sk_status give(sk_worker_pool *worker_pool, uint64_t number, const uint32_t *genes,
                      uint32_t seed, sk_error *err) {
    (void)err;
    single *own = (single *)worker_pool;
    memcpy(own->genes, genes, stride_of(&own->adapter->problem));
    own->seed = seed;
    own->number = number;
    own->is_busy = true;
    return SK_OK;
}

static sk_status take(sk_worker_pool *worker_pool, double wait, sk_verdict *verdict, bool *ended,
                      sk_error *err) {
    single *own = (single *)worker_pool;
    const sk_problem *problem = &own->adapter->problem;
    if (!(*ended = own->is_busy)) {
        sk_pause(wait > 0);
        return SK_OK;
    }
    own->is_busy = false;
    *verdict = (sk_verdict){own->number, .seconds = -sk_now()};
    for (size_t i = 0; i < values_of(problem); i++)
        verdict->values[i] = (double)NAN;
    SK_TRY(sk_user_code_score(
        &own->adapter->user_code,
        batch_of(problem, (sk_plugin_batch){own->genes, verdict->values, &own->seed, NULL}, 1),
        err));
    verdict->seconds += sk_now();
    for (size_t i = 0; i < values_of(problem); i++)
        verdict->outcome = isfinite(verdict->values[i]) ? verdict->outcome : SK_BAD_ANSWER;
    if (verdict->outcome != SK_ANSWERED)
        snprintf(verdict->message, sizeof verdict->message,
                 "%.400s gave a value that is not finite", own->adapter->user_code.name);
    return SK_OK;
}

static void drop(sk_worker_pool *worker_pool) { ((single *)worker_pool)->is_busy = false; }

sk_status sk_adapter_score_singly(sk_adapter *adapter, sk_arena *arena,
                                  sk_worker_pool **worker_pool, sk_error *err) {
    single *own = SK_NEW(arena, single, 1);
    uint32_t *genes = sk_arena_alloc(arena, stride_of(&adapter->problem), 1);
    if (!own || !genes)
        return SK_NO_MEMORY(err);
    *own = (single){{1, true, give, take, .drop = drop}, adapter, .genes = genes};
    *worker_pool = &own->worker_pool;
    return SK_OK;
}
