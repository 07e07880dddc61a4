#include "methods/compiler.h"

enum { PROBING, PROBED, FETCHED, SCORING, SCORED, MARKS_EACH };

_Static_assert(MARKS_EACH *SK_COMPILER_SIDES == SK_COMPILER_MARKS, "each side has its marks");
_Static_assert((int)SK_MOST_MERGED <= (int)SK_WARP, "a group's items can be listed for a total");

/* A probe times the interpreter on so many blocks of all programs, which fill any GPU. */
enum { PROBE_ITEMS = 1 << 14 };

/* Probes, and looks at batches that are then interpreted, each take at most one part in so many. */
enum { PATIENCE = 64 };

static uint32_t mark_number(const sk_compiler *own, uint32_t side, uint32_t which) {
    return own->first_mark + side * MARKS_EACH + which;
}

static void mark(const sk_compiler *own, uint32_t side, uint32_t which) {
    sk_engine *engine = own->scorer->engine;
    engine->calls->mark(engine, which == FETCHED ? SK_DOWNLOAD : SK_COMPUTE,
                        mark_number(own, side, which));
}

/* From a mark to the next. */
static double seconds_from(const sk_compiler *own, uint32_t side, uint32_t which) {
    sk_engine *engine = own->scorer->engine;
    const double start = engine->calls->time_of(engine, mark_number(own, side, which));
    return engine->calls->time_of(engine, mark_number(own, side, which + 1)) - start;
}

static double passes_in(const sk_compiler *own, uint32_t blocks) {
    const sk_scorer *scorer = own->scorer;
    return SK_MIN((double)blocks * SK_BLOCK_ROWS, (double)scorer->cases.rows) *
           SK_MAX(scorer->programs.iterations, 1);
}

static sk_instruction *code_of(const sk_compiler *own, const sk_offspring *offspring) {
    return own->code + (size_t)offspring->batch.room * offspring->programs.stride;
}

void sk_compiler_open(sk_compiler *own, const sk_scorer *scorer, uint32_t capacity,
                      uint32_t first_mark) {
    sk_engine *engine = scorer->engine;
    const size_t items = (size_t)SK_MOST_MERGED * scorer->cases.blocks;
    *own = (sk_compiler){scorer, .first_mark = first_mark};
    own->code = SK_PINNED_NEW(engine, sk_instruction, (size_t)capacity * scorer->programs.stride);
    own->sums = SK_ENGINE_NEW(engine, float, items);
    own->outputs = SK_ENGINE_NEW(engine, float, SK_MIN(items, SK_MOST_OUTPUTS) * SK_BLOCK_ROWS);
}

static bool may_pay(const sk_compiler *own) {
    return sk_compiling_may_pay(&own->costs, passes_in(own, own->scorer->cases.blocks),
                                own->how.threads);
}

bool sk_compiler_is_wanted(const sk_compiler *own) {
    return own->how.jit && (own->how.always || sk_now() >= own->next_look);
}

void sk_compiler_fetch(sk_compiler *own, uint32_t side, const sk_offspring *offspring) {
    const sk_scorer *scorer = own->scorer;
    sk_engine *engine = scorer->engine;
    sk_offspring pruned = *offspring;
    pruned.programs.pruned = true;
    sk_scorer_lower(scorer, &pruned);
    if (!own->how.always && sk_now() >= own->next_probe) {
        own->next_probe = HUGE_VAL;
        own->sides[side].probed_blocks =
            SK_MIN(SK_DIVIDE_UP(PROBE_ITEMS, offspring->items), scorer->blocks);
        mark(own, side, PROBING);
        sk_scorer_interpret(scorer, offspring, own->sides[side].probed_blocks);
        mark(own, side, PROBED);
        sk_scorer_lower(scorer, &pruned); /* since interpreting may take off work that it spares */
    }
    engine->calls->order(engine, SK_DOWNLOAD, SK_COMPUTE);
    engine->calls->copy(engine, SK_DOWNLOAD, code_of(own, offspring), offspring->programs.code,
                        (size_t)offspring->items * offspring->programs.stride * sizeof *own->code);
    mark(own, side, FETCHED);
}

static bool await_code(const sk_compiler *own, uint32_t side) {
    sk_engine *engine = own->scorer->engine;
    const double start = sk_now();
    while (!engine->calls->reached(engine, mark_number(own, side, FETCHED)) &&
           engine->status == SK_OK) {
        sk_engine_meanwhile(engine);
        sk_pause(sk_now() - start);
    }
    return engine->status == SK_OK;
}

/* From the side's last scoring, and from any probe of this batch. */
static void learn(sk_compiler *own, uint32_t side, double own_steps) {
    sk_compiler_side *past = &own->sides[side];
    if (past->timed_steps > 0)
        *(past->was_compiled ? &own->costs.running : &own->costs.interpreting) =
            seconds_from(own, side, SCORING) / past->timed_steps;
    if (past->probed_blocks == 0)
        return;
    const double seconds = seconds_from(own, side, PROBING);
    if (own_steps > 0)
        own->costs.interpreting = seconds / (own_steps * passes_in(own, past->probed_blocks));
    own->next_probe = sk_now() + (own_steps > 0 ? PATIENCE * seconds : 0);
    past->probed_blocks = 0;
}

static sk_bundling bundling_for(const sk_compiler *own) {
    const sk_scorer *scorer = own->scorer;
    return (sk_bundling){
        scorer->genome->form,
        {scorer->genome->bounds, scorer->cases.blocks, scorer->engine->architecture},
        scorer->cases.rows,
        own->how.threads,
        own->how.align,
        own->how.overlaps,
        HUGE_VAL};
}

static bool pays(sk_compiler *own, const sk_bundle *bundle, double grouping) {
    const sk_demand demand = {passes_in(own, own->scorer->cases.blocks),
                              (double)bundle->own_steps,
                              (double)bundle->passed_steps,
                              sk_bundle_burden(bundle, own->how.threads),
                              grouping,
                              own->how.overlaps};
    return bundle->count == 0 ? own->paid : sk_compiling_pays(&own->costs, &demand);
}

/* Puts the bundle in the place of the side's last. Where the batch may as well be interpreted, the
 * compiler is given up if it fails, or takes far longer than that would. */
static bool compile(sk_compiler *own, uint32_t side, sk_bundle *bundle) {
    sk_engine *engine = own->scorer->engine;
    sk_bundling how = bundling_for(own);
    sk_error err;
    if (!own->how.always)
        how.patience = 1 + 2 * own->costs.interpreting * (double)bundle->own_steps *
                               passes_in(own, own->scorer->cases.blocks);
    const sk_status status =
        sk_bundle_compile(bundle, &how, own->how.jit, engine, &own->sides[side].bundle, &err);
    if (bundle->count > 0)
        own->costs.compiling = bundle->seconds / sk_bundle_burden(bundle, own->how.threads);
    if (status != SK_OK) {
        sk_error_set(&err, "%s; set evaluator to interpret", err.message);
        sk_engine_fail(engine, own->how.always ? status : SK_OK, &err);
        return false;
    }
    own->sides[side].bundle = *bundle;
    own->totals.programs += (double)bundle->programs;
    own->totals.steps += (double)bundle->own_steps;
    own->totals.kernels += bundle->count;
    own->totals.merged_steps += (double)bundle->merged_steps;
    return true;
}

sk_span sk_compiler_prepare(sk_compiler *own, uint32_t side, const sk_offspring *offspring) {
    sk_engine *engine = own->scorer->engine;
    const sk_batch *batch = &offspring->batch;
    const sk_bundling how = bundling_for(own);
    const bool fetched = await_code(own, side), always = own->how.always;
    const double start = sk_now();
    sk_bundle bundle = {0};
    sk_error err;
    if (fetched) {
        const double steps =
            always ? 0 : sk_count_steps(&how, code_of(own, offspring), offspring->items);
        learn(own, side, steps);
        own->sides[side].timed_steps = steps * passes_in(own, own->scorer->blocks);
    }
    const bool groups = fetched && (always || may_pay(own));
    if (groups)
        sk_engine_fail(
            engine,
            sk_bundle_make(&bundle, &how, code_of(own, offspring), batch->count, batch->size, &err),
            &err);
    own->paid = groups && engine->status == SK_OK &&
                (always || pays(own, &bundle, sk_now() - start)) && compile(own, side, &bundle);
    own->sides[side].was_compiled = own->paid;
    if (own->paid) {
        own->sides[side].timed_steps =
            (double)bundle.passed_steps * passes_in(own, own->scorer->blocks);
        own->totals.evaluations += offspring->born;
        own->totals.seconds += sk_now() - start;
        own->next_look = 0;
    } else {
        sk_bundle_free(&bundle, engine);
        own->next_look = sk_now() + PATIENCE * SK_MAX(sk_now() - start, 1e-3);
    }
    return (sk_span){start, sk_now(), SK_SEVERAL_DEMES, batch->generation, .kind = SK_SPAN_COMPILE};
}

static void run_kernel(const sk_compiler *own, const sk_bundled *kernel,
                       const sk_offspring *offspring) {
    const sk_scorer *scorer = own->scorer;
    const uint32_t members = kernel->group->merged.members, most = SK_MOST_OUTPUTS / members;
    const uint32_t each = SK_DIVIDE_UP(scorer->blocks, SK_DIVIDE_UP(scorer->blocks, most));
    const sk_evaluation all = {.cases = scorer->cases,
                               .count = members,
                               .blocks = scorer->blocks,
                               .sums = own->sums,
                               .outputs = own->outputs};
    for (sk_evaluation part = all; part.first_block < all.blocks; part.first_block += each) {
        part.blocks = SK_MIN(each, all.blocks - part.first_block);
        part.sums = all.sums + (size_t)part.first_block * members;
        sk_bundled_run(kernel, scorer->engine, &part);
    }
    sk_scorer_total(scorer, offspring, &all, kernel->group->items);
}

void sk_compiler_score(sk_compiler *own, uint32_t side, const sk_offspring *offspring) {
    const sk_bundle *bundle = &own->sides[side].bundle;
    if (own->scorer->engine->status != SK_OK)
        return;
    mark(own, side, SCORING);
    if (own->sides[side].was_compiled)
        for (uint32_t i = 0; i < bundle->count; i++)
            run_kernel(own, &bundle->kernels[i], offspring);
    else
        sk_scorer_interpret(own->scorer, offspring, own->scorer->blocks);
    mark(own, side, SCORED);
}

void sk_compiler_close(sk_compiler *own) {
    if (!own->how.jit)
        return;
    sk_engine *engine = own->scorer->engine;
    engine->calls->finish(engine);
    for (uint32_t side = 0; side < SK_COMPILER_SIDES; side++)
        sk_bundle_free(&own->sides[side].bundle, engine);
}
