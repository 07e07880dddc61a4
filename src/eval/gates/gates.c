#include "cpu/tiles.h"
#include "eval/gates/run.h"

#define WIDE_KERNEL(name, half)                                                                    \
    static void half##_on_cpu(const void *args, uint64_t begin, uint64_t end,                      \
                              const sk_worker *worker) {                                           \
        SK_AS_WIDE_AS(worker->tiles, sk_gates).half(args, begin, end, worker);                     \
    }                                                                                              \
    SK_KERNEL_FROM(name, half##_on_cpu)

WIDE_KERNEL(sk_gate_score, score);
WIDE_KERNEL(sk_truth_draw, draw);
WIDE_KERNEL(sk_truth_check, check);

/* So many warps fill a GPU, and take little time when there is nothing to check. */
enum { CHECKERS = 8192 };

static size_t scratch_for(uint32_t slots) {
    return (size_t)slots * SK_TRUTH_WORDS * sizeof(uint32_t);
}

static size_t least_scratch(const sk_programs *programs) { return scratch_for(programs->slots); }

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_gate_args args = {evaluation->count * evaluation->blocks, *evaluation};
    const sk_launch shape = {args.items, 4 * (uint64_t)evaluation->programs.stride, SK_WARP,
                             least_scratch(&evaluation->programs)};
    sk_engine_launch(engine, &sk_gate_score, shape, &args);
}

const sk_form sk_gate_form = {least_scratch, false, run, NULL};

static void draw(const sk_sampler *sampler, sk_engine *engine, const sk_drawing *drawing) {
    const sk_truth_table *table = sampler->source;
    const sk_truth_draw_args args = {drawing->cases.blocks, *drawing, false};
    sk_engine_launch(engine, &sk_truth_draw,
                     (sk_launch){args.items, 40000, SK_WARP, scratch_for(table->slots)}, &args);
}

static uint32_t blocks_of(const sk_truth_table *table) {
    return 1u << (SK_MAX(table->inputs, SK_INNER_INPUTS) - SK_INNER_INPUTS);
}

static void check(const sk_sampler *sampler, sk_engine *engine, const sk_claims *claims) {
    const sk_truth_table *table = sampler->source;
    const sk_truth_check_args args = {SK_MIN(blocks_of(table), CHECKERS), *claims,
                                      blocks_of(table)};
    const sk_launch shape = {args.items, 2000, SK_WARP,
                             scratch_for(SK_MAX(table->slots, claims->programs.slots))};
    sk_engine_launch(engine, &sk_truth_check, shape, &args);
}

static sk_status take_all(sk_cases *cases, const sk_truth_table *table, sk_arena *arena,
                          sk_error *err) {
    const sk_worker worker = {sk_arena_alloc(arena, scratch_for(table->slots), 1), NULL};
    cases->columns = SK_NEW(arena, float, sk_cases_words(cases));
    if (!worker.scratch || !cases->columns)
        return SK_NO_MEMORY(err);
    const sk_truth_draw_args args = {cases->blocks, {*cases, .source = table}, true};
    sk_gates_portable.draw(&args, 0, args.items, &worker);
    return SK_OK;
}

sk_status sk_truth_cases(sk_cases *cases, sk_truth_table *table, uint32_t rows, sk_arena *arena,
                         sk_error *err) {
    for (uint32_t place = 0; place < SK_BLOCK_TRUTHS; place++)
        for (uint32_t input = 0; input < SK_INNER_INPUTS; input++)
            table->columns[input][place / 32] |= (place >> input & 1) << place % 32;
    memset(table->columns[SK_INNER_INPUTS + 1], 0xFF, sizeof *table->columns);
    const uint64_t all = (uint64_t)1 << table->inputs;
    rows = (uint32_t)SK_MIN(rows, all);
    *cases =
        (sk_cases){NULL, table->inputs, rows, SK_DIVIDE_UP(rows, SK_BLOCK_TRUTHS), .truths = true};
    if (rows == all)
        return take_all(cases, table, arena, err);
    sk_sampler *sampler = SK_NEW(arena, sk_sampler, 1);
    if (!(cases->sampler = sampler))
        return SK_NO_MEMORY(err);
    *sampler = (sk_sampler){draw, check, table, sizeof *table};
    return SK_OK;
}
