#include "evaluators/integrator/integrator.h"

#include "cpu/tiles.h"

static void integrate_on_cpu(const void *args, uint64_t begin, uint64_t end,
                             const sk_worker *worker) {
    SK_AS_WIDE_AS(worker->tiles, sk_integrate)(args, begin, end, worker);
}

SK_KERNEL_FROM(sk_integrate, integrate_on_cpu);

/* A program runs four times in a step. */
enum { RUNS = 4 * SK_SEGMENT_STEPS * SK_SEGMENTS };

typedef struct {
    sk_evaluator evaluator;
    const sk_segments *given;
    sk_segments *shared; /* the same, with their arrays in engine memory */
    sk_engine *engine;
} integrator;

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    integrator *self = (integrator *)evaluator;
    sk_engine *engine = self->engine = setup->workspace->engine;
    self->shared = SK_TRY_NEW(setup->arena, sk_segments, evaluator->plan->subproblems, err);
    for (const sk_workspace *own = setup->workspace; own; own = own->next) {
        const sk_segments given = self->given[own->subproblem.number];
        self->shared[own->subproblem.number] =
            (sk_segments){sk_engine_share(engine, given.points,
                                          sk_segment_point_count(given.variables), sizeof(float)),
                          sk_engine_share(engine, given.steps, SK_SEGMENTS, sizeof(float)),
                          sk_engine_share(engine, given.weights, SK_SEGMENTS, sizeof(float)),
                          given.variables, given.state};
    }
    return sk_evaluator_open(evaluator->inner, setup, err);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    const integrator *self = (const integrator *)evaluator;
    const sk_offspring *offspring = request->offspring;
    SK_TRY(sk_evaluator_submit(evaluator->inner, request, err));
    if (!(request->stages & SK_SCORE))
        return SK_OK;
    const sk_integrate_args args = {offspring->items, offspring->batch, offspring->programs,
                                    self->shared[offspring->batch.subproblem],
                                    offspring->pool.fitness};
    const sk_launch shape = {args.items, RUNS / 8 * evaluator->plan->genome->most_work, SK_WARP,
                             SK_SEGMENTS * sizeof(float)};
    sk_engine_launch(self->engine, &sk_integrate, shape, &args);
    sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

sk_evaluator *sk_integrator_new(sk_evaluator *inner, const sk_segments *segments) {
    static const sk_evaluator_calls calls = {submit, .open = open};
    integrator *self = sk_evaluator_wrap(inner, &calls, sizeof *self);
    if (!self)
        return NULL;
    self->given = segments;
    inner->plan->cost += (double)inner->plan->genome->most_work * RUNS;
    return &self->evaluator;
}
