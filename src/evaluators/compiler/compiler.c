#include "evaluators/compiler/compiler.h"

/* Each side's marks in the engine's streams. */
enum { PROBING, PROBED, FETCHED, SCORING, SCORED, MARKS_EACH };

_Static_assert((int)SK_MOST_MERGED <= (int)SK_WARP, "a group's items can be listed for a total");

/* A probe times the interpreter on so many blocks of all programs, which fill any GPU. */
enum { PROBE_ITEMS = 1 << 14 };

/* Probes, and looks at programs that are then interpreted, each take at most one part in so many of
 * the time. */
enum { PATIENCE = 64 };

typedef struct sk_compiler_state state;

static uint32_t mark_number(const state *now, const sk_compiler_side *side, uint32_t which) {
    return now->first_mark + (uint32_t)(side - now->sides) * MARKS_EACH + which;
}

static void mark(const state *now, const sk_compiler_side *side, uint32_t which) {
    now->engine->calls->mark(now->engine, which == FETCHED ? SK_DOWNLOAD : SK_COMPUTE,
                             mark_number(now, side, which));
}

/* From a mark to the next. */
static double seconds_from(const state *now, const sk_compiler_side *side, uint32_t which) {
    sk_engine *engine = now->engine;
    const double start = engine->calls->time_of(engine, mark_number(now, side, which));
    return engine->calls->time_of(engine, mark_number(now, side, which + 1)) - start;
}

/* Even where interpreting would be faster. */
static bool always_compiles(const sk_compiler *self) {
    return self->evaluator.plan->settings.evaluator == SK_COMPILE;
}

/* How often a program runs on so many blocks, or on all if there are fewer. */
static double passes_in(const sk_compiler *self, uint32_t blocks) {
    return SK_MIN((double)blocks * SK_BLOCK_ROWS, (double)sk_interpreter_of(self)->cases.rows) *
           SK_MAX(self->evaluator.plan->genome->bounds.iterations, 1);
}

static sk_instruction *code_of(const state *now, const sk_offspring *offspring) {
    return now->code + (size_t)offspring->batch.room * offspring->programs.stride;
}

static sk_status open(sk_evaluator *evaluator, sk_evaluator_setup *setup, sk_error *err) {
    sk_compiler *self = (sk_compiler *)evaluator;
    const sk_scoring_plan *plan = evaluator->plan;
    sk_engine *engine = setup->workspace->engine;
    state *now = &self->state;
    *now = (state){self->threads && !setup->is_trial,
                   plan->settings.overlap && setup->demes > 1,
                   .engine = engine,
                   .timeline = setup->timeline,
                   .first_mark = setup->marks,
                   .capacity = setup->demes * plan->size,
                   .totals = self->released};
    SK_TRY(sk_evaluator_open(evaluator->inner, setup, err));
    if (!sk_may_compile(plan))
        return SK_OK;
    const size_t items = (size_t)SK_MOST_MERGED * sk_interpreter_of(self)->cases.blocks;
    setup->marks += SK_COMPILER_SIDES * MARKS_EACH;
    now->code =
        SK_PINNED_NEW(engine, sk_instruction, (size_t)now->capacity * plan->genome->bounds.stride);
    now->work = SK_ENGINE_NEW(engine, uint64_t, now->capacity);
    now->sums = SK_ENGINE_NEW(engine, float, items);
    now->outputs = SK_ENGINE_NEW(engine, float, SK_MIN(items, SK_MOST_OUTPUTS) * SK_BLOCK_ROWS);
    return SK_OK;
}

static sk_division divide(sk_evaluator *evaluator, uint32_t demes) {
    sk_compiler *self = (sk_compiler *)evaluator;
    state *now = &self->state;
    now->is_wanted = now->is_on && (always_compiles(self) || sk_now() >= now->next_look);
    if (now->is_wanted && now->overlaps)
        return (sk_division){SK_DIVIDE_UP(demes, SK_COMPILER_SIDES), SK_COMPILER_SIDES, true};
    return sk_evaluator_divide(evaluator->inner, demes);
}

/* Interpreting takes the work that it spares off each program's, so that is put back. */
static void probe(sk_compiler *self, sk_compiler_side *side, const sk_offspring *offspring) {
    state *now = &self->state;
    sk_engine *engine = now->engine;
    const size_t bytes = offspring->items * sizeof *now->work;
    now->next_probe = HUGE_VAL;
    side->probed_blocks =
        SK_MIN(SK_DIVIDE_UP(PROBE_ITEMS, offspring->items), sk_interpreter_of(self)->blocks);
    engine->calls->copy(engine, SK_COMPUTE, now->work, offspring->programs.work, bytes);
    mark(now, side, PROBING);
    sk_interpret(sk_interpreter_of(self), offspring, side->probed_blocks);
    mark(now, side, PROBED);
    engine->calls->copy(engine, SK_COMPUTE, offspring->programs.work, now->work, bytes);
}

/* Code that is lowered alone is for other ranks too, which may compile it even if this one does
 * not. */
static sk_status submit(sk_evaluator *evaluator, sk_request *request, sk_error *err) {
    sk_compiler *self = (sk_compiler *)evaluator;
    state *now = &self->state;
    const bool scores = request->stages & SK_SCORE;
    if (scores ? !now->is_wanted : !self->is_planned)
        return sk_evaluator_submit(evaluator->inner, request, err);
    sk_offspring pruned = *request->offspring;
    pruned.programs.pruned = true;
    sk_request lowering = *request;
    lowering.offspring = &pruned;
    lowering.stages &= ~SK_SCORE;
    SK_TRY(sk_evaluator_submit(evaluator->inner, &lowering, err));
    if (!scores)
        return SK_OK;
    sk_compiler_side *side = &now->sides[now->submitted++ % SK_COMPILER_SIDES];
    side->request = *request;
    if (!always_compiles(self) && sk_now() >= now->next_probe)
        probe(self, side, request->offspring);
    now->engine->calls->order(now->engine, SK_DOWNLOAD, SK_COMPUTE);
    now->engine->calls->copy(now->engine, SK_DOWNLOAD, code_of(now, &pruned), pruned.programs.code,
                             (size_t)pruned.items * pruned.programs.stride * sizeof *now->code);
    mark(now, side, FETCHED);
    sk_timer_mark(&request->timer, SK_SPAN_SCORE);
    return SK_OK;
}

static sk_status await_code(const state *now, const sk_compiler_side *side, sk_error *err) {
    sk_engine *engine = now->engine;
    const double start = sk_now();
    while (!engine->calls->reached(engine, mark_number(now, side, FETCHED)) &&
           engine->status == SK_OK) {
        sk_engine_meanwhile(engine);
        sk_pause(sk_now() - start);
    }
    return sk_engine_status(engine, err);
}

/* Updates the costs from the side's last scoring, and from any probe of programs of so many steps.
 */
static void learn(sk_compiler *self, sk_compiler_side *side, double steps) {
    state *now = &self->state;
    if (side->timed_steps > 0)
        *(side->was_compiled ? &now->costs.running : &now->costs.interpreting) =
            seconds_from(now, side, SCORING) / side->timed_steps;
    if (side->probed_blocks == 0)
        return;
    const double seconds = seconds_from(now, side, PROBING);
    if (steps > 0)
        now->costs.interpreting = seconds / (steps * passes_in(self, side->probed_blocks));
    now->next_probe = sk_now() + (steps > 0 ? PATIENCE * seconds : 0);
    side->probed_blocks = 0;
}

static sk_bundling bundling_for(const sk_compiler *self, const sk_compiler_side *side) {
    const sk_scoring_plan *plan = self->evaluator.plan;
    const sk_cases cases = sk_scored_cases(sk_interpreter_of(self), side->request.offspring);
    return (sk_bundling){plan->genome->form,
                         {plan->genome->bounds, cases.blocks, self->state.engine->architecture},
                         cases.rows,
                         self->threads,
                         plan->settings.align,
                         self->state.overlaps,
                         HUGE_VAL};
}

static bool pays(sk_compiler *self, const sk_bundle *bundle, double grouping) {
    const sk_demand demand = {passes_in(self, UINT32_MAX),
                              (double)bundle->own_steps,
                              (double)bundle->passed_steps,
                              sk_bundle_critical_path(bundle, self->threads),
                              grouping,
                              self->state.overlaps};
    return bundle->count == 0 ? self->state.paid : sk_compiling_pays(&self->state.costs, &demand);
}

/* Puts the bundle in the place of the side's last. Where the programs may as well be interpreted,
 * compiling is given up if it fails, or takes far longer than that would. */
static bool compile(sk_compiler *self, sk_compiler_side *side, sk_bundle *bundle) {
    state *now = &self->state;
    sk_bundling how = bundling_for(self, side);
    sk_error err;
    if (!always_compiles(self))
        how.patience = 1 + 2 * now->costs.interpreting * (double)bundle->own_steps *
                               passes_in(self, UINT32_MAX);
    const sk_status status =
        sk_bundle_compile(bundle, &how, &self->jit, now->engine, &side->bundle, &err);
    if (bundle->count > 0)
        now->costs.compiling = bundle->seconds / sk_bundle_critical_path(bundle, self->threads);
    if (status != SK_OK) {
        sk_error_set(&err, "%s; set evaluator to interpret", err.message);
        sk_engine_fail(now->engine, always_compiles(self) ? status : SK_OK, &err);
        return false;
    }
    side->bundle = *bundle;
    now->totals.programs += (double)bundle->programs;
    now->totals.steps += (double)bundle->own_steps;
    now->totals.kernels += bundle->count;
    now->totals.merged_steps += (double)bundle->merged_steps;
    return true;
}

/* Compiles the side's programs, whose code is on the host, if it must or if that pays. */
static void prepare(sk_compiler *self, sk_compiler_side *side) {
    state *now = &self->state;
    const sk_offspring *offspring = side->request.offspring;
    const sk_batch *batch = &offspring->batch;
    const sk_bundling how = bundling_for(self, side);
    const bool always = always_compiles(self);
    const double start = sk_now(), passes = passes_in(self, sk_interpreter_of(self)->blocks);
    const double steps =
        always ? 0 : sk_count_steps(&how, code_of(now, offspring), offspring->items);
    learn(self, side, steps);
    sk_bundle bundle = {0};
    sk_error err;
    const bool groups =
        always || sk_compiling_may_pay(&now->costs, passes_in(self, UINT32_MAX), self->threads);
    if (groups)
        sk_engine_fail(
            now->engine,
            sk_bundle_make(&bundle, &how, code_of(now, offspring), batch->count, batch->size, &err),
            &err);
    now->paid = side->was_compiled = groups && now->engine->status == SK_OK &&
                                     (always || pays(self, &bundle, sk_now() - start)) &&
                                     compile(self, side, &bundle);
    side->timed_steps = (now->paid ? (double)bundle.passed_steps : steps) * passes;
    if (now->paid) {
        now->totals.evaluations += offspring->born;
        now->totals.seconds += sk_now() - start;
        now->next_look = 0;
    } else {
        sk_bundle_free(&bundle, now->engine);
        now->next_look = sk_now() + PATIENCE * SK_MAX(sk_now() - start, 1e-3);
    }
    sk_timeline_add(now->timeline, (sk_span){start, sk_now(), SK_SEVERAL_DEMES, batch->generation,
                                             .kind = SK_SPAN_COMPILE});
}

static void run_kernel(const sk_compiler *self, const sk_bundled *kernel,
                       const sk_offspring *offspring) {
    const sk_interpreter *interpreter = sk_interpreter_of(self);
    const uint32_t members = kernel->group->merged.members, most = SK_MOST_OUTPUTS / members;
    const sk_cases cases = sk_scored_cases(interpreter, offspring);
    const uint32_t blocks = SK_MIN(interpreter->blocks, cases.blocks),
                   each = SK_DIVIDE_UP(blocks, SK_DIVIDE_UP(blocks, most));
    const sk_evaluation all = {.cases = cases,
                               .count = members,
                               .blocks = blocks,
                               .sums = self->state.sums,
                               .outputs = self->state.outputs};
    for (sk_evaluation part = all; part.first_block < all.blocks; part.first_block += each) {
        part.blocks = SK_MIN(each, all.blocks - part.first_block);
        part.sums = all.sums + (size_t)part.first_block * members;
        sk_bundled_run(kernel, self->state.engine, &part);
    }
    sk_total_losses(interpreter, offspring, &all, kernel->group->items);
}

static sk_status poll(sk_evaluator *evaluator, double wait, sk_reply *reply, sk_error *err) {
    sk_compiler *self = (sk_compiler *)evaluator;
    state *now = &self->state;
    if (now->polled == now->submitted)
        return sk_evaluator_poll(evaluator->inner, wait, reply, err);
    sk_compiler_side *side = &now->sides[now->polled++ % SK_COMPILER_SIDES];
    const sk_offspring *offspring = side->request.offspring;
    const sk_interpreter *interpreter = sk_interpreter_of(self);
    sk_workspace_sample(interpreter->workspace, &offspring->batch);
    SK_TRY(await_code(now, side, err));
    prepare(self, side);
    SK_TRY(sk_engine_status(now->engine, err));
    sk_timer_mark(&side->request.timer, SK_TIMER_START);
    mark(now, side, SCORING);
    if (side->was_compiled)
        for (uint32_t i = 0; i < side->bundle.count; i++)
            run_kernel(self, &side->bundle.kernels[i], offspring);
    else
        sk_interpret(interpreter, offspring, interpreter->blocks);
    mark(now, side, SCORED);
    sk_timer_mark(&side->request.timer, SK_SPAN_SCORE);
    reply->number = side->request.number;
    reply->outcome = SK_ANSWERED;
    return SK_OK;
}

void sk_compiler_unload(sk_compiler *self) {
    state *now = &self->state;
    if (now->submitted == 0)
        return;
    now->submitted = now->polled = 0;
    now->engine->calls->finish(now->engine);
    for (uint32_t side = 0; side < SK_COMPILER_SIDES; side++)
        sk_bundle_free(&now->sides[side].bundle, now->engine);
}

static void release(sk_evaluator *evaluator) {
    sk_compiler *self = (sk_compiler *)evaluator;
    sk_compiler_unload(self);
    self->released = self->state.totals;
}

static void close_compiler(sk_evaluator *evaluator) {
    sk_compiler_unload((sk_compiler *)evaluator);
}

sk_evaluator *sk_compiler_new(sk_interpreter *interpreter) {
    static const sk_evaluator_calls calls = {submit,
                                             poll,
                                             .divide = divide,
                                             .claim = sk_compiler_claim,
                                             .start = sk_compiler_start,
                                             .open = open,
                                             .release = release,
                                             .report = sk_compiler_report,
                                             .close = close_compiler};
    sk_compiler *self = sk_evaluator_wrap((sk_evaluator *)interpreter, &calls, sizeof *self);
    if (self) {
        self->is_planned = sk_may_compile(self->evaluator.plan);
        self->evaluator.plan->most_parts = SK_COMPILER_SIDES;
    }
    return (sk_evaluator *)self;
}
