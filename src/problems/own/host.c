#include "problems/own/host.h"

#include "base/timeline.h"
#include "problems/own/tray.h"

#include <stdio.h>

SK_BRISK_WARP_KERNEL(sk_lay_tray, sk_tray_args);
SK_KERNEL(sk_clear_tray, sk_tray_args);

static size_t stride_of(const sk_problem *problem) {
    return problem->judge.layout.quads * sizeof(sk_quad);
}

static size_t values_of(const sk_problem *problem) {
    return problem->goals.objectives + problem->goals.constraints;
}

static sk_tray tray_in(const sk_problem *problem, char *room, size_t items) {
    double *values = (double *)(room + items * stride_of(problem));
    uint32_t *seeds = (uint32_t *)(values + items * values_of(problem));
    return (sk_tray){(uint32_t *)room, values, seeds, seeds + items};
}

static sk_scoring batch_of(const sk_problem *problem, sk_tray tray, uint32_t count) {
    return (sk_scoring){NULL,       count,      stride_of(problem),
                        tray.genes, tray.seeds, .values = tray.values};
}

/* The host is spared the clones. */
static sk_status score_on_host(const sk_hosting *own, sk_tray tray, uint32_t items, sk_error *err) {
    const size_t words = stride_of(&own->problem) / sizeof(uint32_t),
                 each = values_of(&own->problem);
    uint32_t count = 0;
    for (uint32_t item = 0; item < items; count += tray.wanted[item++]) {
        memmove(tray.genes + count * words, tray.genes + item * words,
                count < item ? words * sizeof(uint32_t) : 0);
        tray.seeds[count] = tray.seeds[item];
    }
    if (count > 0)
        SK_TRY(sk_guest_score(&own->guest, batch_of(&own->problem, tray, count), err));
    for (uint32_t item = items; item-- > 0;)
        if (tray.wanted[item])
            memmove(tray.values + item * each, tray.values + --count * each, each * sizeof(double));
    return SK_OK;
}

static void call_out(const sk_judge *judge, sk_engine *engine, const sk_judging *judging,
                     sk_judge_room room) {
    const sk_hosting *own = (const sk_hosting *)((const char *)judge - offsetof(sk_problem, judge));
    const sk_problem *problem = &own->problem;
    const uint32_t items = judging->items;
    const sk_tray_args args = {items,      *judging,  problem->goals,
                               own->demes, own->size, tray_in(problem, room.engine, items)};
    sk_engine_launch(engine, &sk_lay_tray,
                     (sk_launch){items, 100 + judge->layout.quads, .team = SK_WARP}, &args);
    const bool crosses = engine->is_gpu && own->guest.setup.device < 0;
    if (crosses) {
        engine->calls->copy(engine, SK_COMPUTE, room.host, room.engine, items * judge->room_each);
        engine->calls->finish(engine);
    }
    if (engine->status != SK_OK)
        return;
    sk_error err;
    const sk_tray tray = crosses ? tray_in(problem, room.host, items) : args.tray;
    sk_scoring batch = batch_of(problem, tray, items);
    batch.stream = crosses ? NULL : engine->stream;
    sk_engine_fail(engine,
                   batch.stream ? sk_guest_score(&own->guest, batch, &err)
                                : score_on_host(own, tray, items, &err),
                   &err);
    if (crosses)
        engine->calls->copy(engine, SK_COMPUTE, args.tray.values, tray.values,
                            items * values_of(problem) * sizeof(double));
    sk_engine_launch(engine, &sk_clear_tray, (sk_launch){items, .cost = 20}, &args);
}

void sk_host_batches(sk_hosting *hosting) {
    sk_problem *problem = &hosting->problem;
    problem->judge.call_out = call_out;
    problem->judge.room_each =
        stride_of(problem) + values_of(problem) * sizeof(double) + 2 * sizeof(uint32_t);
}

typedef struct {
    sk_hands hands;
    const sk_hosting *hosting;
    uint32_t *genes, seed;
    uint64_t number;
    bool is_busy;
} single;

static sk_status give(sk_hands *hands, uint64_t number, const uint32_t *genes, uint32_t seed,
                      sk_error *err) {
    (void)err;
    single *own = (single *)hands;
    memcpy(own->genes, genes, stride_of(&own->hosting->problem));
    own->seed = seed;
    own->number = number;
    own->is_busy = true;
    return SK_OK;
}

static sk_status take(sk_hands *hands, double wait, sk_verdict *verdict, bool *ended,
                      sk_error *err) {
    single *own = (single *)hands;
    const sk_problem *problem = &own->hosting->problem;
    if (!(*ended = own->is_busy)) {
        sk_pause(wait > 0);
        return SK_OK;
    }
    own->is_busy = false;
    *verdict = (sk_verdict){own->number, .seconds = -sk_now()};
    for (size_t i = 0; i < values_of(problem); i++)
        verdict->values[i] = (double)NAN;
    SK_TRY(sk_guest_score(
        &own->hosting->guest,
        batch_of(problem, (sk_tray){own->genes, verdict->values, &own->seed, NULL}, 1), err));
    verdict->seconds += sk_now();
    for (size_t i = 0; i < values_of(problem); i++)
        verdict->outcome = isfinite(verdict->values[i]) ? verdict->outcome : SK_BAD_ANSWER;
    if (verdict->outcome != SK_ANSWERED)
        snprintf(verdict->message, sizeof verdict->message,
                 "%.400s gave a value that is not finite", own->hosting->guest.name);
    return SK_OK;
}

static void drop(sk_hands *hands) { ((single *)hands)->is_busy = false; }

sk_status sk_host_singly(sk_hosting *hosting, sk_arena *arena, sk_hands **hands, sk_error *err) {
    single *own = SK_NEW(arena, single, 1);
    uint32_t *genes = sk_arena_alloc(arena, stride_of(&hosting->problem), 1);
    if (!own || !genes)
        return SK_NO_MEMORY(err);
    *own = (single){{1, true, give, take, .drop = drop}, hosting, .genes = genes};
    *hands = &own->hands;
    return SK_OK;
}
