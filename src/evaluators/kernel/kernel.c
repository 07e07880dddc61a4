#include "evaluators/kernel/kernel.h"

typedef struct {
    sk_evaluator evaluator;
    const sk_objective *objective;
    sk_engine *engine;
    const void *tables[SK_OBJECTIVE_TABLES]; /* in engine memory */
} kernel_evaluator;

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    (void)err;
    kernel_evaluator *self = (kernel_evaluator *)evaluator;
    const sk_objective_table *tables = self->objective->tables;
    self->engine = setup->workspace->engine;
    for (uint32_t i = 0; i < SK_OBJECTIVE_TABLES; i++)
        self->tables[i] = sk_engine_share(self->engine, tables[i].data, tables[i].bytes, 1);
    return SK_OK;
}

static void launch(const kernel_evaluator *self, const sk_request *request,
                   sk_objective_kernel task, sk_span_kind kind) {
    sk_objective_args args = sk_objective_args_of(request->offspring);
    args.local_search = self->evaluator.plan->genome->local_search;
    memcpy(args.tables, self->tables, sizeof args.tables);
    memcpy(args.parameters, self->objective->parameters, sizeof args.parameters);
    task.shape.items = args.items;
    sk_engine_launch(self->engine, task.kernel, task.shape, &args);
    sk_timer_mark(&request->timer, kind);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    (void)err;
    const kernel_evaluator *self = (const kernel_evaluator *)evaluator;
    const sk_genome *genome = evaluator->plan->genome;
    sk_objective_kernel search = self->objective->search;
    search.shape.cost *= genome->local_search;
    if (request->stages & SK_IMPROVE && genome->improves)
        launch(self, request, search, SK_SPAN_IMPROVE);
    if (request->stages & SK_SCORE)
        launch(self, request, self->objective->score, SK_SPAN_SCORE);
    return SK_OK;
}

sk_evaluator *sk_kernel_evaluator_new(sk_scoring_plan *plan, const sk_objective *objective) {
    static const sk_evaluator_calls calls = {submit, sk_poll_at_once, .open = open}, none = {0};
    plan->cost = plan->genome->words + (double)objective->score.shape.cost +
                 (double)objective->search.shape.cost * plan->genome->local_search;
    kernel_evaluator *self =
        sk_evaluator_new(plan, objective->score.kernel ? &calls : &none, sizeof *self);
    if (self)
        self->objective = objective;
    return (sk_evaluator *)self;
}
