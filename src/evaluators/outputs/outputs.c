#include "evaluators/outputs/outputs.h"

#include "evaluators/interpreter/interpreter.h"

#include "evaluators/outputs/outputs.cu"

typedef struct {
    sk_evaluator evaluator;
    const sk_scored_output *outputs;
    sk_workspace *workspaces; /* a list, in which each output is as a subproblem is */
    uint32_t *sizes;          /* of one output's programs, as `losses` are */
    double *losses;
} outputs_evaluator;

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    outputs_evaluator *self = (outputs_evaluator *)evaluator;
    const sk_genome *genome = evaluator->plan->genome;
    const uint32_t count = genome->signature->outputs,
                   capacity = setup->demes * evaluator->plan->size;
    sk_engine *engine = setup->workspace->engine;
    self->workspaces = SK_TRY_NEW(setup->arena, sk_workspace, count, err);
    for (uint32_t k = 0; k < count; k++) {
        const sk_subproblem own = {self->outputs[k].cases, self->outputs[k].units, .number = k};
        if (k == 0)
            sk_workspace_open(self->workspaces, engine, genome->of_first_output, own, capacity);
        else
            sk_workspace_add(self->workspaces, &self->workspaces[k], own);
    }
    self->sizes = SK_ENGINE_NEW(engine, uint32_t, capacity);
    self->losses = SK_ENGINE_NEW(engine, double, capacity);
    sk_evaluator_setup inner = *setup;
    inner.workspace = self->workspaces;
    return sk_evaluator_open(evaluator->inner, &inner, err);
}

static sk_status add_output(const outputs_evaluator *self, const sk_offspring *whole, uint32_t k,
                            sk_error *err) {
    const sk_genome *genome = self->evaluator.plan->genome;
    sk_engine *engine = self->workspaces->engine;
    sk_batch batch = whole->batch;
    sk_pool pool = whole->pool;
    batch.subproblem = k;
    pool.sizes = self->sizes;
    pool.fitness = self->losses;
    const sk_offspring own = sk_workspace_offspring(self->workspaces, &batch, &pool);
    genome->type->swap_outputs(genome, engine, whole, k);
    SK_TRY(sk_evaluator_submit(self->evaluator.inner,
                               &(sk_request){.offspring = &own, .stages = SK_LOWER | SK_SCORE},
                               err));
    genome->type->swap_outputs(genome, engine, whole, k);
    const sk_output_sum_args args = {whole->items,
                                     batch,
                                     self->losses,
                                     whole->pool.fitness,
                                     self->outputs[k].units.least,
                                     self->outputs[k].weight,
                                     k == 0};
    sk_engine_launch(engine, &sk_add_output, (sk_launch){args.items, .cost = 10}, &args);
    return SK_OK;
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    const outputs_evaluator *self = (const outputs_evaluator *)evaluator;
    const sk_genome *genome = evaluator->plan->genome;
    if (request->stages & SK_LOWER)
        genome->type->lower(genome, self->workspaces->engine, request->offspring);
    if (!(request->stages & SK_SCORE))
        return SK_OK;
    for (uint32_t k = 0; k < genome->signature->outputs; k++)
        SK_TRY(add_output(self, request->offspring, k, err));
    sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

sk_evaluator *sk_outputs_evaluator_new(sk_scoring_plan *plan, const sk_scored_output *outputs) {
    static const sk_evaluator_calls calls = {submit, sk_poll_at_once, .open = open};
    outputs_evaluator *self =
        sk_evaluator_wrap((sk_evaluator *)sk_interpreter_new(plan), &calls, sizeof *self);
    plan->settings.split = SK_BY_INDIVIDUALS;
    plan->cost *= plan->genome->signature->outputs;
    if (self)
        self->outputs = outputs;
    return (sk_evaluator *)self;
}
