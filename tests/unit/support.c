#include "tests/unit/support.h"

#include "cpu/engine.h"
#include "cuda/engine.h"
#include "problems/programs.h"
#include "run/registry.h"

#include <float.h>
#include <stdlib.h>

bench open_bench(void **state) {
    const char *name = *state;
    const bool gpu = strcmp(name, "cuda") == 0;
    bench own = {0};
    sk_error err;
    int devices;
    sk_status status =
        gpu ? sk_cuda_devices(&devices, &err) : sk_cpu_open(2, name, &own.engine, &err);
    if (gpu && status == SK_OK)
        status = sk_cuda_open(0, &own.engine, &err);
    if (status != SK_OK && gpu && getenv("SKERRY_REQUIRE_GPU"))
        fail_msg("%s", err.message);
    if (status != SK_OK)
        skip();
    return own;
}

void close_bench(bench *self) {
    self->engine->calls->finish(self->engine);
    MUST(sk_engine_status(self->engine, &err));
    self->engine->calls->close(self->engine);
    sk_arena_free(&self->arena);
}

void *download(bench *self, const void *from, size_t bytes) {
    void *copy = sk_arena_alloc(&self->arena, bytes, 1);
    self->engine->calls->copy(self->engine, SK_COMPUTE, copy, from, bytes);
    self->engine->calls->finish(self->engine);
    MUST(sk_engine_status(self->engine, &err));
    return copy;
}

sk_genome *make_genome(bench *self, const char *yaml, uint32_t inputs) {
    sk_job job;
    sk_genome *genome;
    MUST(sk_job_from_text(&job, &self->arena, "test", yaml, &err));
    for (int i = 0; i < 2 && !sk_job_find(&job, "type"); i++)
        MUST(sk_job_suggest(&job, i ? "linear_scaling" : "fit_constants", "false", &err));
    const sk_problem_type problem = {"test", "tree",
                                     SK_PROGRAM_PROBLEM(.is_boolean = strstr(yaml, "nand"))};
    MUST(sk_configure_genome(&job, job.root, &problem, &genome, &err));
    sk_signature *signature = SK_NEW(&self->arena, sk_signature, 1);
    *signature = SK_FORMULA_SIGNATURE;
    genome->signature = signature;
    genome->type->bind(genome, inputs);
    return genome;
}

sk_cases make_cases(bench *self, uint32_t inputs, uint32_t rows) {
    const uint32_t blocks = SK_DIVIDE_UP(rows, SK_BLOCK_ROWS);
    const size_t floats = ((size_t)inputs + 2) * blocks * SK_BLOCK_ROWS;
    return (sk_cases){SK_NEW(&self->arena, float, floats), inputs, rows, blocks, .weighted = false};
}

float *column_of(const sk_cases *cases, uint32_t column) {
    return (float *)sk_cases_column(cases, column, 0);
}

offspring make_offspring(bench *self, const sk_genome *genome, uint32_t size,
                         uint32_t generations) {
    sk_engine *engine = self->engine;
    uint32_t *parents = SK_NEW(&self->arena, uint32_t, 2 * (size_t)size);
    sk_random random = sk_random_at(5, 0, 0, 0, SK_DRAW_SELECT);
    for (uint32_t i = 0; i < 2 * size; i++)
        parents[i] = i == 1 ? SK_CLONE : sk_random_below(&random, size);
    sk_offspring work = {size,
                         {SK_ENGINE_NEW(engine, sk_member, 1), 1, size, 1, .seed = 42},
                         sk_pool_new(engine, SK_ENGINE_MEMORY, size, sk_genome_row(genome)),
                         .before =
                             sk_pool_new(engine, SK_ENGINE_MEMORY, size, sk_genome_row(genome))};
    genome->type->create(genome, engine, &work);
    work.parents = engine->calls->share(engine, parents, 2 * sizeof *parents * size);
    while (work.batch.generation < generations) {
        const sk_pool older = work.before;
        work.before = work.pool;
        work.pool = older;
        work.batch.generation++;
        genome->type->breed(genome, engine, &work);
    }
    return (offspring){work.batch, work.pool};
}

sk_pool download_pool(bench *self, const offspring *made) {
    const sk_pool copy =
        sk_pool_new(self->engine, SK_PINNED_MEMORY, made->batch.size, made->pool.row);
    sk_pool_transfer(self->engine, copy, made->pool, made->batch.size);
    self->engine->calls->finish(self->engine);
    return copy;
}

sk_interpreter *open_interpreter(bench *self, const sk_genome *genome, const sk_cases *cases,
                                 sk_units units, uint32_t size) {
    struct {
        sk_job job;
        sk_scoring_plan plan;
        sk_workspace workspace;
    } *all = sk_arena_alloc(&self->arena, 1, sizeof *all);
    all->job.arena = &self->arena;
    all->plan = (sk_scoring_plan){&all->job, .genome = genome, .cases = cases, .subproblems = 1,
                                  .size = size};
    sk_interpreter *interpreter = sk_interpreter_new(&all->plan);
    sk_workspace_open(&all->workspace, self->engine, genome, (sk_subproblem){cases, .units = units},
                      size);
    MUST(sk_evaluator_open(&interpreter->evaluator,
                           &(sk_evaluator_setup){&all->workspace, .demes = 1}, &err));
    return interpreter;
}

void score(sk_interpreter *interpreter, const offspring *made) {
    const sk_offspring all =
        sk_workspace_offspring(interpreter->workspace, &made->batch, &made->pool);
    sk_request request = {.offspring = &all, .stages = SK_ALL_STAGES & ~SK_IMPROVE};
    MUST(sk_evaluator_submit(&interpreter->evaluator, &request, &err));
}

bool same_float(float a, float b) {
    return sk_float_bits(a) == sk_float_bits(b) || (isnan(a) && isnan(b));
}

uint32_t awkward_values(float values[MOST_AWKWARD]) {
    /* clang-format off */
    static const float sizes[] = {
        0, 0x1p-149f, 0x3p-149f, 0x1p-140f, 0x1.fffffcp-127f, FLT_MIN, 0x1.8p-126f, 0x1p-120f,
        0x1.fffffep-101f, 0x1p-100f, 0x1p-75f, 0x1p-64f, 1e-10f, FLT_EPSILON, 0.1f, 0.5f, 0.625f,
        0x1.fffffep-1f, 1, 0x1.000002p0f, 1.5f, 1.5707964f, 2, 2.5f, 3, 3.1415927f, 9.5f, 87.4f,
        88.72f, 88.73f, 103.9f, 104.1f, 0x1p17f, 0x1.000002p17f, 0x1p22f, 8388609, 0x1p24f, 1e10f,
        0x1p64f, 1e30f, 0x1p126f, 0x1.000002p126f, 0x1p127f, FLT_MAX, INFINITY, NAN};
    /* clang-format on */
    for (size_t i = 0; i < 2 * SK_LENGTH(sizes); i++)
        values[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
    return 2 * SK_LENGTH(sizes);
}
