#include "cpu/tiles.h"
#include "eval/gates/run.h"

#include <assert.h>

#define WIDE_KERNEL(name, half)                                                                    \
    static void half##_on_cpu(const void *args, uint64_t begin, uint64_t end,                      \
                              const sk_worker *worker) {                                           \
        SK_AS_WIDE_AS(worker->tiles, sk_gates).half(args, begin, end, worker);                     \
    }                                                                                              \
    SK_KERNEL_FROM(name, half##_on_cpu)

WIDE_KERNEL(sk_gate_score, score);
WIDE_KERNEL(sk_truth_label, label);
WIDE_KERNEL(sk_truth_check, check);
SK_KERNEL(sk_truth_draw, sk_truth_draw_args);

/* This many warps fill a GPU, and take little time when there is nothing to check. */
enum { CHECKERS = 8192 };

static size_t scratch_for(uint32_t slots) {
    return (size_t)slots * SK_BIT_BLOCK_WORDS * sizeof(uint32_t);
}

static size_t least_scratch(const sk_programs *programs) { return scratch_for(programs->slots); }

/* A GPU keeps the stack in registers. */
static sk_launch shape_for(const sk_engine *engine, uint32_t items, uint64_t cost, uint32_t slots) {
    assert(slots <= SK_MOST_GATE_SLOTS);
    return (sk_launch){items, cost, SK_WARP, engine->is_gpu ? 0 : scratch_for(slots)};
}

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_gate_args args = {evaluation->count * evaluation->blocks, *evaluation};
    const sk_programs *programs = &evaluation->programs;
    sk_engine_launch(engine, &sk_gate_score,
                     shape_for(engine, args.items, 4 * (uint64_t)programs->stride, programs->slots),
                     &args);
}

const sk_form sk_gate_form = {least_scratch, false, run, NULL};

static void draw(const sk_sampler *sampler, sk_engine *engine, const sk_drawing *drawing) {
    const sk_truth_table *table = sampler->source;
    sk_truth_draw_args args = {drawing->cases.blocks * SK_BIT_BLOCK_WORDS, *drawing, false};
    sk_engine_launch(engine, &sk_truth_draw, (sk_launch){args.items, .cost = 150}, &args);
    args.items = drawing->cases.blocks;
    sk_engine_launch(engine, &sk_truth_label, shape_for(engine, args.items, 2000, table->slots),
                     &args);
}

static uint32_t blocks_of(const sk_truth_table *table) {
    return 1u << (SK_MAX(table->inputs, SK_INNER_INPUTS) - SK_INNER_INPUTS);
}

static void check(const sk_sampler *sampler, sk_engine *engine, const sk_claims *claims) {
    const sk_truth_table *table = sampler->source;
    const sk_truth_check_args args = {SK_MIN(blocks_of(table), CHECKERS), *claims,
                                      blocks_of(table)};
    const uint32_t slots = SK_MAX(table->slots, claims->programs.slots);
    sk_engine_launch(engine, &sk_truth_check, shape_for(engine, args.items, 2000, slots), &args);
}

static sk_status take_all(sk_cases *cases, const sk_truth_table *table, sk_arena *arena,
                          sk_error *err) {
    const sk_worker worker = {SK_TRY_NEW(arena, char, scratch_for(table->slots), err), NULL};
    cases->columns = SK_TRY_NEW(arena, float, sk_cases_words(cases), err);
    const sk_truth_draw_args args = {cases->blocks, {*cases, .source = table}, true};
    sk_truth_draw_cpu(&args, 0, (uint64_t)cases->blocks * SK_BIT_BLOCK_WORDS, &worker);
    sk_gates_portable.label(&args, 0, cases->blocks, &worker);
    return SK_OK;
}

sk_status sk_truth_cases(sk_cases *cases, sk_truth_table *table, uint32_t rows, sk_arena *arena,
                         sk_error *err) {
    for (uint32_t place = 0; place < SK_BLOCK_BITS; place++)
        for (uint32_t input = 0; input < SK_INNER_INPUTS; input++)
            table->columns[input][place / 32] |= (place >> input & 1) << place % 32;
    memset(table->columns[SK_INNER_INPUTS + 1], 0xFF, sizeof *table->columns);
    const uint64_t all = (uint64_t)1 << table->inputs;
    rows = (uint32_t)SK_MIN(rows, all);
    *cases = (sk_cases){NULL, table->inputs, rows, SK_DIVIDE_UP(rows, SK_BLOCK_BITS),
                        .has_bit_columns = true};
    if (rows == all)
        return take_all(cases, table, arena, err);
    sk_sampler *sampler = SK_TRY_NEW(arena, sk_sampler, 1, err);
    cases->sampler = sampler;
    *sampler = (sk_sampler){draw, check, table, sizeof *table, all};
    return SK_OK;
}
