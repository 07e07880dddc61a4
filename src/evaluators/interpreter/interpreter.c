#include "evaluators/interpreter/interpreter.h"

#include "evaluators/interpreter/interpreter.cu"

/* This bounds the memory for sums, however many rows there are. */
enum { MOST_SUMS = 1 << 24 };

static sk_cases share_of(const sk_interpreter *self, sk_cases cases) {
    if (self->rows) {
        cases.columns = self->rows->columns;
        cases.rows = self->rows->rows;
        cases.blocks = self->rows->blocks;
    }
    return cases;
}

sk_cases sk_scored_cases(const sk_interpreter *self, const sk_offspring *offspring) {
    return share_of(self, offspring->cases);
}

/* A rank that scores only some rows may still have to fit constants on any, across the bus. */
static void load_table(sk_interpreter *self, sk_workspace *workspace) {
    sk_engine *engine = workspace->engine;
    const sk_cases *table = workspace->subproblem.cases;
    const size_t bytes = sk_cases_words(table) * sizeof(float);
    if (!self->rows && !table->sampler)
        workspace->cases.columns = sk_engine_share(engine, table->columns, bytes, 1);
    else if (self->rows && workspace->genome->reads_rows)
        workspace->cases.columns = engine->calls->map(engine, table->columns, bytes);
    if (workspace->cases.rows >= self->cases.rows)
        self->cases = share_of(self, workspace->cases);
    self->blocks = self->cases.blocks;
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    sk_interpreter *self = (sk_interpreter *)evaluator;
    sk_engine *engine = setup->workspace->engine;
    const sk_genome *genome = setup->workspace->genome;
    const size_t scratch = genome->form->least_scratch(&genome->bounds);
    if (scratch > engine->scratch_limit)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the largest program needs %s of shared memory, and %s has %s; give the "
                       "genome fewer nodes or registers, or set backend to cpu",
                       sk_label_bytes(scratch).text, engine->name,
                       sk_label_bytes(engine->scratch_limit).text);
    *self = (sk_interpreter){*evaluator, setup->workspace, .rows = setup->rows};
    for (sk_workspace *workspace = setup->workspace; workspace; workspace = workspace->next)
        load_table(self, workspace);
    const uint32_t capacity = setup->demes * evaluator->plan->size;
    const uint32_t most_sums = genome->form->needs_outputs ? SK_MOST_OUTPUTS : MOST_SUMS;
    self->most_programs = SK_MIN(capacity, SK_MAX(most_sums / SK_MAX(self->blocks, 1), 1));
    const size_t sums = (size_t)self->most_programs * self->blocks;
    self->sums = SK_ENGINE_NEW(engine, float, sums);
    if (genome->form->needs_outputs)
        self->outputs = SK_ENGINE_NEW(engine, float, sums *SK_BLOCK_ROWS);
    if (self->cases.sampler && self->cases.sampler->check)
        self->claims = SK_ENGINE_NEW(engine, uint32_t, capacity);
    return SK_OK;
}

static void lower(const sk_workspace *workspace, sk_offspring offspring) {
    const sk_genome *genome = workspace->genome;
    const sk_sampler *sampler = offspring.cases.sampler;
    const bool inherits = sampler ? sampler->check != NULL : genome->skip_unchanged;
    offspring.parents = inherits ? offspring.parents : NULL;
    genome->type->lower(genome, workspace->engine, &offspring);
}

void sk_total_losses(const sk_interpreter *self, const sk_offspring *offspring,
                     const sk_evaluation *done, const uint32_t *items) {
    sk_engine *engine = self->workspace->engine;
    const uint32_t each = self->rows ? self->rows->slice_blocks : done->blocks;
    sk_total_args args = {done->count,
                          done->first,
                          .batch = offspring->batch,
                          .work = offspring->programs.work,
                          .weight = self->rows ? 1 : offspring->units.weight,
                          .fitness = offspring->pool.fitness,
                          .is_listed = items};
    if (items)
        memcpy(args.listed, items, done->count * sizeof *items);
    for (uint32_t block = 0; block < done->blocks; block += each) {
        args.blocks = SK_MIN(each, done->blocks - block);
        args.sums = done->sums + (size_t)block * done->count;
        if (self->rows)
            args.fitness = self->rows->sums + (size_t)(block / each) * offspring->items;
        if (args.blocks > 8 * SK_WARP)
            sk_engine_launch(
                engine, &sk_long_total,
                (sk_launch){args.items, args.blocks, SK_WARP, SK_WARP * sizeof(double)}, &args);
        else
            sk_engine_launch(engine, &sk_total, (sk_launch){args.items, .cost = 10 + args.blocks},
                             &args);
    }
}

void sk_interpret(const sk_interpreter *self, const sk_offspring *offspring, uint32_t blocks) {
    const sk_cases cases = sk_scored_cases(self, offspring);
    blocks = SK_MIN(blocks, cases.blocks);
    for (uint32_t first = 0; first < offspring->items; first += self->most_programs) {
        const uint32_t count = SK_MIN(self->most_programs, offspring->items - first);
        const sk_evaluation evaluation = {
            offspring->programs, cases, first, count, 0, blocks, self->sums, self->outputs};
        self->workspace->genome->form->run(self->workspace->engine, &evaluation);
        sk_total_losses(self, offspring, &evaluation, NULL);
    }
}

static void check(const sk_interpreter *self, const sk_offspring *offspring) {
    const sk_workspace *workspace = sk_workspace_of(self->workspace, &offspring->batch);
    const sk_sampler *sampler = workspace->cases.sampler;
    const uint32_t count = offspring->batch.count;
    const sk_proof_args args = {count,
                                offspring->batch,
                                offspring->pool.fitness,
                                offspring->programs.work,
                                workspace->cases.rows,
                                sampler->checked,
                                sk_unproved_fitness(workspace->units.weight),
                                self->claims};
    sk_engine_launch(workspace->engine, &sk_claim,
                     (sk_launch){count, offspring->batch.size, .team = SK_WARP}, &args);
    sampler->check(
        sampler, workspace->engine,
        &(sk_claims){offspring->programs, workspace->sample_source, count, self->claims});
    sk_engine_launch(workspace->engine, &sk_uphold, (sk_launch){count, .cost = 10}, &args);
}

static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    (void)err;
    const sk_interpreter *self = (const sk_interpreter *)evaluator;
    const sk_genome *genome = self->workspace->genome;
    if (request->stages & SK_IMPROVE && genome->improves) {
        genome->type->improve(genome, self->workspace->engine, request->offspring);
        sk_timer_mark(&request->timer, SK_SPAN_IMPROVE);
    }
    if (request->stages & SK_LOWER)
        lower(self->workspace, *request->offspring);
    if (request->stages & SK_SCORE)
        sk_interpret(self, request->offspring, self->blocks);
    if (request->stages & SK_CHECK && self->claims)
        check(self, request->offspring);
    if (request->stages & SK_SCORE)
        sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

sk_interpreter *sk_interpreter_new(sk_scoring_plan *plan) {
    static const sk_evaluator_calls calls = {submit, sk_poll_at_once, .open = open};
    const sk_genome *genome = plan->genome;
    const uint32_t rows = sk_largest_cases(plan)->rows;
    const double passes = (plan->cases->has_bit_columns ? SK_DIVIDE_UP(rows, 32) : rows) +
                          (double)genome->improve_passes * SK_MIN(rows, genome->improve_rows);
    plan->cost = (double)genome->most_work * passes;
    return sk_evaluator_new(plan, &calls, sizeof(sk_interpreter));
}
