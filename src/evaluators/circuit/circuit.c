#include "evaluators/circuit/circuit.h"

#include "genomes/cgp/circuit.h"

#include "evaluators/circuit/circuit.cu"

typedef struct {
    sk_evaluator evaluator;
    sk_bit_table table;   /* in host memory */
    sk_circuit_args args; /* but for the batch and its pool */
    sk_engine *engine;
} circuit_evaluator;

/* By default a large table has fewer, so that a generation takes about as long. */
static uint32_t steps_for(const sk_genome *genome, sk_bit_table table) {
    return genome->local_search ? genome->local_search
                                : SK_MIN(SK_MAX(16000 / table.words, 25), 1000);
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    (void)err;
    circuit_evaluator *self = (circuit_evaluator *)evaluator;
    const sk_genome *genome = evaluator->plan->genome;
    sk_engine *engine = self->engine = setup->workspace->engine;
    sk_circuit_args *args = &self->args;
    *args = (sk_circuit_args){.rules = ((const sk_circuit_genome *)genome)->rules,
                              .table = self->table,
                              .steps = steps_for(genome, self->table)};
    args->table.columns =
        sk_engine_share(engine, self->table.columns, sk_bit_column_count(&self->table),
                        self->table.words * sizeof(uint64_t));
    const size_t words = (size_t)setup->demes * evaluator->plan->size * sk_search_words(args);
    args->memory = SK_ENGINE_NEW(engine, uint64_t, words);
    return SK_OK;
}

/* Improving gives the scores too. */
static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    (void)err;
    const circuit_evaluator *self = (const circuit_evaluator *)evaluator;
    const sk_genome *genome = evaluator->plan->genome;
    const sk_offspring *offspring = request->offspring;
    if (request->stages & SK_IMPROVE) {
        sk_circuit_args args = self->args;
        args.batch = offspring->batch;
        args.pool = offspring->pool;
        sk_launch_items(self->engine, &sk_circuit_search,
                        (sk_launch){offspring->items, .cost = (uint64_t)evaluator->plan->cost},
                        &args);
        sk_timer_mark(&request->timer, SK_SPAN_IMPROVE);
    }
    if (request->stages & SK_LOWER)
        genome->type->lower(genome, self->engine, offspring);
    if (request->stages & SK_SCORE)
        sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

/* An evaluation stands for so many mutants that its count alone would flatter the search. */
static void report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values) {
    const uint32_t steps =
        steps_for(evaluator->plan->genome, ((circuit_evaluator *)evaluator)->table);
    if (values)
        sk_values_put_number(values, "details/mutants", (double)evaluations * steps);
}

sk_evaluator *sk_circuit_evaluator_new(sk_scoring_plan *plan, sk_bit_table table) {
    static const sk_evaluator_calls calls = {submit, sk_poll_at_once, .open = open,
                                             .report = report};
    plan->cost = (double)plan->genome->most_work * table.words * steps_for(plan->genome, table);
    /* The search is one long series of small steps for each of a few individuals. */
    plan->prefers_cpu = true;
    circuit_evaluator *self = sk_evaluator_new(plan, &calls, sizeof *self);
    if (self)
        self->table = table;
    return (sk_evaluator *)self;
}
