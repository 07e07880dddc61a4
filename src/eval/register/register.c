/* Register code on the CPU: each step is a tile or two over a strip of rows. */
#include "eval/register/register.h"

#include "eval/block.h"
#include "eval/builds.h"

/* A strip's registers should fit the nearest cache. */
enum { STRIP_ROWS = 256 };

typedef struct {
    float output[SK_BLOCK_ROWS], result[STRIP_ROWS], constants[SK_STEP_OPERANDS][SK_TILE_STEP];
    float registers[][STRIP_ROWS];
} workspace;

typedef struct {
    const sk_evaluation *evaluation;
    const sk_tiles *tiles;
    workspace *room;
    uint32_t block;
    size_t start, rows;
} strip;

static sk_operand fetch(const strip *on, sk_step step, uint32_t operand) {
    const uint32_t kind = sk_step_kind(step, operand), value = step.operands[operand];
    if (kind == SK_IN_STEP)
        return sk_constant_operand(on->room->constants[operand], value);
    return sk_column_operand(
        kind == SK_IN_COLUMN ? sk_cases_column(&on->evaluation->cases, value, on->block) + on->start
                             : on->room->registers[value]);
}

static void run_step(const strip *on, sk_step step) {
    const uint32_t function = sk_step_function(step);
    const bool tested = sk_step_kind(step, SK_STEP_TEST);
    float *const target = on->room->registers[sk_step_target(step)];
    const sk_operand a = fetch(on, step, SK_STEP_A);
    sk_operand value = fetch(on, step, SK_STEP_B);
    if (function != SK_STEP_COPY || !tested) {
        float *const to = tested ? on->room->result : target;
        /* Tiles have no copy, so a copy is the maximum of a value and itself. */
        sk_tile_apply(on->tiles, &on->evaluation->programs,
                      function == SK_STEP_COPY ? SK_MAXIMUM : function, to,
                      sk_function_arity(function) == 2 ? a : value, value, on->rows);
        value = sk_column_operand(to);
    }
    if (tested)
        on->tiles->choose(target, fetch(on, step, SK_STEP_TEST), a, value, on->rows);
}

static void run_item(const sk_evaluation *evaluation, uint64_t item, const sk_worker *worker) {
    const sk_step *steps = (const sk_step *)sk_item_code(evaluation, item);
    if (steps[0].head == 0)
        return;
    const sk_programs *programs = &evaluation->programs;
    workspace *room = worker->scratch;
    strip on = {evaluation, worker->tiles, room, sk_item_block(evaluation, item), 0, 0};
    const size_t rows = sk_tile_rows(&evaluation->cases, on.block);
    for (; on.start < rows; on.start += STRIP_ROWS) {
        on.rows = SK_MIN(rows - on.start, STRIP_ROWS);
        memset(room->registers, 0, programs->slots * sizeof *room->registers);
        for (uint32_t iteration = 0; iteration < programs->iterations; iteration++)
            for (uint32_t i = 1; i <= steps[0].head; i++)
                run_step(&on, steps[i]);
        memcpy(room->output + on.start, room->registers[0], on.rows * sizeof(float));
    }
    sk_block_finish(evaluation, item, sk_column_operand(room->output), room->output, worker->tiles);
}

static void sk_register_cpu(const void *args, uint64_t begin, uint64_t end,
                            const sk_worker *worker) {
    for (uint64_t item = begin; item < end; item++)
        run_item(args, item, worker);
}

SK_KERNEL_BUILDS(sk_register);

static size_t least_scratch(const sk_programs *programs) {
    return (size_t)programs->slots * SK_BLOCK_ROWS * sizeof(float);
}

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_programs *programs = &evaluation->programs;
    const sk_launch shape = {.items = (uint64_t)evaluation->count * evaluation->blocks,
                             .cost = 10 * (uint64_t)programs->stride * programs->iterations,
                             .team = SK_BLOCK_ROWS / SK_REGISTER_ROWS_EACH,
                             .scratch = engine->is_gpu
                                            ? least_scratch(programs)
                                            : sizeof(workspace) + (size_t)programs->slots *
                                                                      STRIP_ROWS * sizeof(float)};
    sk_engine_launch(engine, sk_register[sk_build_for(evaluation)], shape, evaluation);
}

static uint32_t straighten(const sk_programs *programs, const sk_instruction *code,
                           sk_step *steps) {
    (void)programs;
    memcpy(steps, (const sk_step *)code + 1, code[0].head * sizeof *steps);
    return code[0].head;
}

const sk_form sk_register_form = {least_scratch, false, run, straighten};
