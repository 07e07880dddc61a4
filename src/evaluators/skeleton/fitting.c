#include "evaluators/skeleton/fitting.h"

#include "evaluators/skeleton/fitting.cu"

/* The passes over the rows that fitting an individual takes, roughly. */
enum { PASSES = 50 };

/* The most fitters that work at once, and the most doubles that they take together. */
enum { FITTERS_ON_CPU = 256, FITTERS_ON_GPU = 16384, MOST_DOUBLES = 1 << 27 };

typedef struct {
    sk_evaluator evaluator;
    const sk_skeleton *skeleton;
    sk_engine *engine;
    sk_skeleton_scoring args; /* with `items` at its most */
} skeleton_evaluator;

static sk_fitted_rows share_rows(sk_engine *engine, const sk_skeleton *skeleton) {
    const sk_fitted_rows *rows = &skeleton->rows;
    return (sk_fitted_rows){
        sk_engine_share(engine, rows->columns, rows->count, skeleton->columns * sizeof(double)),
        sk_engine_share(engine, rows->wanted, rows->count, sizeof(double)),
        sk_engine_share(engine, rows->root_weights, rows->count, sizeof(double)),
        sk_engine_share(engine, rows->starts, rows->groups + 1, sizeof(uint32_t)),
        rows->count,
        rows->groups};
}

/* Breeding sees the parts' arguments as its cases. */
static void share_arguments(sk_workspace *workspace, const sk_cases *arguments) {
    workspace->cases = *arguments;
    workspace->cases.columns = sk_engine_share(workspace->engine, arguments->columns,
                                               sk_cases_words(arguments), sizeof(float));
    workspace->cases.ranges =
        sk_engine_share(workspace->engine, arguments->ranges, arguments->inputs, sizeof(sk_range));
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    (void)err;
    skeleton_evaluator *self = (skeleton_evaluator *)evaluator;
    const sk_skeleton *skeleton = self->skeleton;
    const sk_skeleton_shape *shape = &skeleton->shape;
    sk_engine *engine = self->engine = setup->workspace->engine;
    const sk_fitter_room room = {(uint32_t)evaluator->plan->genome->most_work, shape->constants,
                                 shape->groups};
    const size_t doubles = sk_fitter_doubles(room),
                 most = SK_MIN((size_t)(engine->is_gpu ? FITTERS_ON_GPU : FITTERS_ON_CPU),
                               MOST_DOUBLES / doubles),
                 fitters = SK_MAX(SK_MIN((size_t)setup->demes * evaluator->plan->size, most), 1);
    share_arguments(setup->workspace, &skeleton->arguments);
    self->args = (sk_skeleton_scoring){
        (uint32_t)fitters,
        .shape = *shape,
        .nodes = sk_engine_share(engine, skeleton->nodes, skeleton->size, sizeof(sk_formula_node)),
        .size = skeleton->size,
        .rules = sk_engine_share(engine, skeleton->rules, shape->named, sizeof(sk_constant_rule)),
        .rows = share_rows(engine, skeleton),
        .limits = sk_engine_share(engine, skeleton->limits, 1, sizeof *skeleton->limits),
        .room = room,
        .memory = SK_ENGINE_NEW(engine, double, fitters *doubles),
        .doubles = doubles};
    return SK_OK;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    (void)err;
    const skeleton_evaluator *self = (const skeleton_evaluator *)evaluator;
    const sk_offspring *offspring = request->offspring;
    sk_skeleton_scoring args = self->args;
    args.individuals = offspring->items;
    args.batch = offspring->batch;
    args.pool = offspring->pool;
    args.work = offspring->programs.work;
    const sk_launch shape = {SK_MIN(args.items, args.individuals),
                             .cost = (uint64_t)evaluator->plan->cost};
    sk_launch_items(self->engine, &sk_skeleton_score, shape, &args);
    sk_timer_mark(&request->timer, SK_SPAN_IMPROVE);
    return SK_OK;
}

sk_evaluator *sk_skeleton_evaluator_new(sk_scoring_plan *plan, const sk_skeleton *skeleton) {
    static const sk_evaluator_calls calls = {submit, sk_poll_at_once, .open = open};
    /* Each thread fits a whole individual, which takes a large population to keep a GPU busy. */
    plan->prefers_cpu = true;
    plan->cost = (double)PASSES * (double)plan->genome->most_work * skeleton->rows.count;
    skeleton_evaluator *self = sk_evaluator_new(plan, &calls, sizeof *self);
    if (self)
        self->skeleton = skeleton;
    return (sk_evaluator *)self;
}
