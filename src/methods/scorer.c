#include "methods/scorer.h"

#include "methods/fitness.h"
#include "methods/proof.h"

SK_KERNEL(sk_total, sk_total_args);
SK_WARP_KERNEL(sk_long_total, sk_total_args);
SK_WARP_KERNEL(sk_claim, sk_proof_args);
SK_KERNEL(sk_uphold, sk_proof_args);

/* This bounds the memory for sums, however many rows there are. */
enum { MOST_SUMS = 1 << 24 };

static const void *share_any(sk_engine *engine, const void *host, size_t count, size_t size) {
    return host ? engine->calls->share(engine, host, count * size) : NULL;
}

static void open_cases(sk_scorer *scorer, const sk_cases *cases, uint32_t capacity) {
    sk_engine *engine = scorer->engine;
    const sk_sampler *sampler = cases->sampler;
    scorer->cases.ranges = share_any(engine, cases->ranges, cases->inputs, sizeof(sk_range));
    scorer->cases.loss.user_function =
        share_any(engine, cases->loss.user_function, 1, sizeof(sk_user_function));
    if (!sampler) {
        scorer->cases.columns =
            share_any(engine, cases->columns, sk_cases_words(cases), sizeof(float));
        return;
    }
    scorer->cases.columns = SK_ENGINE_NEW(engine, float, sk_cases_words(cases));
    scorer->source = share_any(engine, sampler->source, sampler->source_bytes, 1);
    scorer->drawn = SK_PINNED_NEW(engine, uint32_t, 1);
    if (sampler->check)
        scorer->claims = SK_ENGINE_NEW(engine, uint32_t, capacity);
}

/* Vectors do no GPops, so their work stays 0. */
static sk_status open_objective(sk_scorer *scorer, uint32_t capacity, sk_error *err) {
    sk_engine *engine = scorer->engine;
    const sk_objective *objective = scorer->genome->objective;
    sk_objective_args *args = &scorer->objective_args;
    const sk_field *field = scorer->genome->signature->fields;
    *args = (sk_objective_args){.field = *field, .local_search = scorer->genome->local_search};
    args->field.bounds = share_any(engine, field->bounds, field->quads, 4 * sizeof(sk_range));
    for (uint32_t i = 0; i < SK_OBJECTIVE_TABLES; i++)
        args->tables[i] =
            share_any(engine, objective->tables[i].data, objective->tables[i].bytes, 1);
    memcpy(args->parameters, objective->parameters, sizeof args->parameters);
    if (objective->call_out)
        scorer->room =
            (sk_objective_room){SK_ENGINE_NEW(engine, char, capacity * objective->room_each),
                                SK_PINNED_NEW(engine, char, capacity * objective->room_each)};
    scorer->programs.code = SK_ENGINE_NEW(engine, sk_instruction, 1);
    scorer->programs.work = SK_ENGINE_NEW(engine, uint64_t, capacity);
    return sk_engine_status(engine, err);
}

static sk_objective_args judging_of(const sk_scorer *scorer, const sk_offspring *offspring) {
    sk_objective_args args = scorer->objective_args;
    args.items = offspring->items;
    args.batch = offspring->batch;
    args.pool = offspring->pool;
    args.parents = offspring->parents;
    args.renewed = offspring->renewed;
    return args;
}

static void call_objective(const sk_scorer *scorer, const sk_offspring *offspring,
                           sk_objective_kernel task) {
    const sk_objective_args args = judging_of(scorer, offspring);
    task.shape.items = args.items;
    sk_engine_launch(scorer->engine, task.kernel, task.shape, &args);
}

sk_status sk_scorer_open(sk_scorer *scorer, sk_engine *engine, const sk_genome *genome,
                         const sk_cases *cases, sk_units units, uint32_t capacity, sk_error *err) {
    if (genome->objective) {
        *scorer = (sk_scorer){engine, genome, .units = units};
        return open_objective(scorer, capacity, err);
    }
    const size_t scratch = genome->form->least_scratch(&genome->bounds);
    if (scratch > engine->scratch_limit)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the largest program needs %s of shared memory, and %s has %s; give the "
                       "genome fewer nodes or registers, or set backend to cpu",
                       sk_label_bytes(scratch).text, engine->name,
                       sk_label_bytes(engine->scratch_limit).text);
    const bool keeps_outputs = genome->form->needs_outputs;
    const uint32_t most = (keeps_outputs ? SK_MOST_OUTPUTS : MOST_SUMS) / cases->blocks;
    *scorer = (sk_scorer){engine,
                          genome,
                          *cases,
                          units,
                          genome->bounds,
                          .share = SK_MIN(capacity, SK_MAX(most, 1)),
                          .blocks = cases->blocks};
    if (keeps_outputs)
        scorer->outputs =
            SK_ENGINE_NEW(engine, float, (size_t)scorer->share * cases->blocks * SK_BLOCK_ROWS);
    open_cases(scorer, cases, capacity);
    if (genome->passes.count)
        scorer->selected_features = SK_ENGINE_NEW(engine, uint32_t, genome->passes.keep[0]);
    scorer->programs.user_functions = share_any(engine, genome->bounds.user_functions,
                                                SK_USER_FUNCTIONS, sizeof(sk_user_function));
    scorer->starts = share_any(engine, genome->starts, genome->start_count,
                               (genome->words + 1) * sizeof(uint32_t));
    scorer->programs.code =
        SK_ENGINE_NEW(engine, sk_instruction, (size_t)capacity * genome->bounds.stride);
    scorer->programs.work = SK_ENGINE_NEW(engine, uint64_t, capacity);
    scorer->sums = SK_ENGINE_NEW(engine, float, scorer->share * cases->blocks);
    return sk_engine_status(engine, err);
}

sk_offspring sk_scorer_offspring(const sk_scorer *scorer, const sk_batch *batch,
                                 const sk_pool *pool) {
    const sk_sampler *sampler = scorer->cases.sampler;
    if (sampler && scorer->drawn && *scorer->drawn != batch->generation) {
        *scorer->drawn = batch->generation;
        sampler->draw(sampler, scorer->engine,
                      &(sk_drawing){scorer->cases, scorer->source, batch->seed, batch->generation});
    }
    sk_programs programs = scorer->programs;
    programs.code = sk_program_code(&programs, batch->room);
    programs.work += batch->room;
    return (sk_offspring){
        sk_batch_items(batch),
        *batch,
        *pool,
        .programs = programs,
        .cases = scorer->cases,
        .units = scorer->units,
        .starts = scorer->starts,
        .start_count = scorer->genome->start_count,
        .selected_features = {scorer->selected_features,
                              sk_passes_kept(&scorer->genome->passes, batch->generation)},
        .born = sk_batch_items(batch),
        .field = scorer->objective_args.field};
}

void sk_scorer_improve(const sk_scorer *scorer, const sk_offspring *offspring) {
    const sk_genome *genome = scorer->genome;
    if (scorer->group_scorer) {
        scorer->group_scorer->improve(scorer->group_scorer->context, offspring);
    } else if (genome->objective) {
        sk_objective_kernel search = genome->objective->search;
        search.shape.cost *= genome->local_search;
        call_objective(scorer, offspring, search);
    } else {
        genome->type->improve(genome, scorer->engine, offspring);
    }
}

void sk_scorer_lower(const sk_scorer *scorer, const sk_offspring *offspring) {
    const sk_genome *genome = scorer->genome;
    sk_offspring lowering = *offspring;
    const sk_sampler *sampler = scorer->cases.sampler;
    const bool inherits = sampler ? sampler->check != NULL : genome->skip_unchanged;
    lowering.parents = inherits ? offspring->parents : NULL;
    genome->type->lower(genome, scorer->engine, &lowering);
}

void sk_scorer_total(const sk_scorer *scorer, const sk_offspring *offspring,
                     const sk_evaluation *done, const uint32_t *items) {
    sk_total_args total = {done->count,          done->first,
                           done->blocks,         offspring->batch,
                           done->sums,           offspring->programs.work,
                           scorer->units.weight, offspring->pool.fitness,
                           .is_listed = items};
    if (items)
        memcpy(total.listed, items, done->count * sizeof *items);
    if (done->blocks > 8 * SK_WARP)
        sk_engine_launch(scorer->engine, &sk_long_total,
                         (sk_launch){done->count, done->blocks, SK_WARP, SK_WARP * sizeof(double)},
                         &total);
    else
        sk_engine_launch(scorer->engine, &sk_total,
                         (sk_launch){done->count, .cost = 10 + done->blocks}, &total);
}

void sk_scorer_interpret(const sk_scorer *scorer, const sk_offspring *offspring, uint32_t blocks) {
    for (uint32_t first = 0; first < offspring->items; first += scorer->share) {
        const uint32_t count = SK_MIN(scorer->share, offspring->items - first);
        const sk_evaluation evaluation = {
            offspring->programs, scorer->cases,  first, count, 0, blocks,
            scorer->sums,        scorer->outputs};
        scorer->genome->form->run(scorer->engine, &evaluation);
        sk_scorer_total(scorer, offspring, &evaluation, NULL);
    }
}

static void prove(const sk_scorer *scorer, const sk_offspring *offspring) {
    const sk_sampler *sampler = scorer->cases.sampler;
    const uint32_t count = offspring->batch.count;
    const sk_proof_args args = {count,
                                offspring->batch,
                                offspring->pool.fitness,
                                offspring->programs.work,
                                scorer->cases.rows,
                                sampler->checked,
                                sk_unproved_fitness(scorer->units.weight),
                                scorer->claims};
    sk_engine_launch(scorer->engine, &sk_claim,
                     (sk_launch){count, offspring->batch.size, .team = SK_WARP}, &args);
    sampler->check(sampler, scorer->engine,
                   &(sk_claims){offspring->programs, scorer->source, count, scorer->claims});
    sk_engine_launch(scorer->engine, &sk_uphold, (sk_launch){count, .cost = 10}, &args);
}

void sk_scorer_run(const sk_scorer *scorer, const sk_offspring *offspring) {
    const sk_objective *objective = scorer->genome->objective;
    if (!objective)
        sk_scorer_lower(scorer, offspring);
    if (scorer->group_scorer)
        scorer->group_scorer->score(scorer->group_scorer->context, offspring);
    else if (!objective)
        sk_scorer_interpret(scorer, offspring, scorer->blocks);
    else if (objective->call_out)
        objective->call_out(objective, scorer->engine,
                            (const sk_objective_args[]){judging_of(scorer, offspring)},
                            scorer->room);
    else
        call_objective(scorer, offspring, objective->score);
    if (scorer->claims)
        prove(scorer, offspring);
}

sk_status sk_predict(sk_engine *engine, const sk_genome *genome, sk_individual individual,
                     const sk_cases *cases, float *outputs, sk_error *err) {
    const sk_engine_calls *calls = engine->calls;
    const size_t rows = (size_t)cases->blocks * SK_BLOCK_ROWS;
    const sk_pool pool = sk_pool_new(engine, SK_ENGINE_MEMORY, 1, sk_genome_row(genome));
    const sk_batch batch = {.members = SK_ENGINE_NEW(engine, sk_member, 1), .count = 1, .size = 1};
    float *values = SK_ENGINE_NEW(engine, float, rows);
    sk_scorer scorer;
    SK_TRY(sk_scorer_open(&scorer, engine, genome, cases, (sk_units){1, .reach = 1}, 1, err));
    calls->copy(engine, SK_COMPUTE, pool.genes[0], individual.genes,
                genome->words * sizeof *individual.genes);
    calls->copy(engine, SK_COMPUTE, pool.sizes, &individual.size, sizeof individual.size);
    const sk_offspring offspring = sk_scorer_offspring(&scorer, &batch, &pool);
    scorer.outputs = values;
    sk_scorer_run(&scorer, &offspring);
    calls->copy(engine, SK_COMPUTE, outputs, values, rows * sizeof *values);
    calls->finish(engine);
    return sk_engine_status(engine, err);
}
