/* Scores one generation of an evolved population in several ways, and prints a line of JSON for
 * each.
 *
 *     skerry-scoring JOB.yaml GENERATIONS WAY[,WAY...] [key.path=value ...]
 *
 * The demes first evolve apart, on the first two blocks of rows. A way is `interpret`, `compile:T`
 * or `unaligned:T`, where T counts threads. */
#include "evaluators/compiler/compiler.h"
#include "run/deme.h"
#include "run/rank_context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sk_plan plan;
    sk_rank_context rank_context;
    sk_compiler *compiler;
    sk_local_demes local_demes;
    sk_demes demes;
    sk_deme_batch deme_batch;
    sk_deme *evolved, scored; /* each deme, and space for one more */
} bench;

static sk_status open_bench(bench *self, const sk_job_request *request, sk_error *err) {
    const sk_comm alone = SK_LONE_RANK;
    sk_plan *plan = &self->plan;
    SK_TRY(sk_plan_make(plan, &alone, request, 1, NULL, err));
    if (!plan->genome->form)
        return SK_FAIL(err, SK_BAD_INPUT, "the job must evolve programs");
    self->compiler = (sk_compiler *)plan->evaluator; /* which on one rank is the outermost */
    plan->scoring.settings.evaluator = SK_COMPILE;
    plan->scoring.settings.overlap = true;
    SK_TRY(sk_rank_context_open(&self->rank_context, &plan->arena, &alone, plan->scoring.backend,
                                &(sk_tuning){0}, NULL, err));
    SK_TRY(sk_local_demes_open(&self->local_demes, plan, 0, self->rank_context.engine, &plan->arena,
                               err));
    const uint32_t demes = plan->islands.demes;
    self->demes = sk_local_demes_start(&self->local_demes, &(sk_segment){0});
    self->deme_batch =
        (sk_deme_batch){.count = demes, .locals = SK_TRY_NEW(&plan->arena, uint32_t, demes, err)};
    self->evolved = SK_TRY_NEW(&plan->arena, sk_deme, demes, err);
    for (uint32_t deme = 0; deme < demes; deme++) {
        self->deme_batch.locals[deme] = deme;
        SK_TRY(sk_deme_new(&self->evolved[deme], &self->local_demes, &plan->arena, err));
    }
    return sk_deme_new(&self->scored, &self->local_demes, &plan->arena, err);
}

static sk_status evolve(bench *self, uint32_t generations, sk_error *err) {
    sk_interpreter *interpreter = sk_interpreter_of(self->compiler);
    interpreter->blocks = SK_MIN(interpreter->cases.blocks, 2);
    for (uint32_t generation = 1; generation <= generations; generation++) {
        self->deme_batch.first = self->deme_batch.last = generation;
        SK_TRY(sk_run_batch_alone(&self->demes, &self->deme_batch, err));
    }
    interpreter->blocks = interpreter->cases.blocks;
    for (uint32_t deme = 0; deme < self->deme_batch.count; deme++)
        sk_deme_export(&self->evolved[deme], &self->local_demes, deme, generations);
    self->deme_batch.first = self->deme_batch.last = generations + 1;
    return SK_OK;
}

static sk_status choose_way(bench *self, const char *way, sk_error *err) {
    sk_compiler *compiler = self->compiler;
    const char *colon = strchr(way, ':');
    const uint32_t threads = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
    const bool align = strncmp(way, "compile:", strlen("compile:")) == 0;
    sk_compiler_unload(compiler);
    compiler->state.is_on = false;
    compiler->state.totals = (sk_compiled){0};
    if (strcmp(way, "interpret") == 0)
        return SK_OK;
    if (threads < 1 || threads > 1024 ||
        (!align && strncmp(way, "unaligned:", strlen("unaligned:")) != 0))
        return SK_FAIL(err, SK_BAD_INPUT, "%s is not interpret, compile:T or unaligned:T", way);
    if (!self->rank_context.engine->is_gpu)
        return SK_FAIL(err, SK_BAD_INPUT, "%s needs a GPU", way);
    self->plan.scoring.settings.align = align;
    compiler->threads = threads;
    compiler->state.is_on = true;
    return sk_jit_open(&compiler->jit, err);
}

static sk_status measure(bench *self, const char *way, sk_error *err) {
    sk_local_demes *local_demes = &self->local_demes;
    SK_TRY(choose_way(self, way, err));
    for (uint32_t deme = 0; deme < self->deme_batch.count; deme++)
        sk_deme_import(&self->evolved[deme], local_demes);
    local_demes->timeline->seconds[SK_SPAN_SCORE] = 0;
    sk_statistics *statistics = &local_demes->statistics[self->deme_batch.vote_interval % SK_RING];
    sk_statistics_begin(statistics, self->deme_batch.first);
    SK_TRY(sk_run_batch_alone(&self->demes, &self->deme_batch, err));
    uint64_t digest = 0;
    const double gp_ops = sk_exact_sum_value(statistics->totals->gp_ops),
                 size = sk_exact_sum_value(statistics->totals->size) / self->deme_batch.count;
    for (uint32_t deme = 0; deme < self->deme_batch.count; deme++) {
        sk_deme_export(&self->scored, local_demes, deme, self->deme_batch.last);
        digest = sk_digest_add(digest, sk_deme_hash(&self->scored));
    }
    const sk_compiled *compiled = &self->compiler->state.totals;
    printf(
        "{\"way\": \"%s\", \"digest\": \"%016" PRIx64 "\", \"gp_ops\": %.0f, \"mean_size\": %.1f, "
        "\"scoring_seconds\": %.6f, \"compiling_seconds\": %.6f, \"programs\": %.0f, "
        "\"steps\": %.0f, \"kernels\": %.0f, \"merged_steps\": %.0f}\n",
        way, digest, gp_ops, size, local_demes->timeline->seconds[SK_SPAN_SCORE], compiled->seconds,
        compiled->programs, compiled->steps, compiled->kernels, compiled->merged_steps);
    return sk_engine_status(self->rank_context.engine, err);
}

static sk_status run(bench *self, int count, char **words, sk_error *err) {
    const unsigned long generations = count > 3 ? strtoul(words[2], NULL, 10) : 0;
    if (generations < 1 || generations > SK_MAX_GENERATIONS)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "usage: skerry-scoring JOB.yaml GENERATIONS WAY[,WAY...] [key.path=value ...]");
    const sk_job_request request = {words[1], (const char *const *)words + 4,
                                    .setting_count = (uint32_t)count - 4};
    SK_TRY(open_bench(self, &request, err));
    SK_TRY(evolve(self, (uint32_t)generations, err));
    for (const char *way; (way = strsep(&words[3], ","));)
        SK_TRY(measure(self, way, err));
    return SK_OK;
}

int main(int count, char **words) {
    static bench self;
    sk_error err;
    const sk_status status = run(&self, count, words, &err);
    if (status != SK_OK)
        fprintf(stderr, "skerry-scoring: %s\n", err.message);
    if (self.compiler)
        sk_compiler_unload(self.compiler);
    sk_rank_context_close(&self.rank_context);
    sk_plan_free(&self.plan);
    return status != SK_OK;
}
