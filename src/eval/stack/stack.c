/* Stack code on the CPU: each instruction is one tile over a block of rows. */
#include "eval/stack/stack.h"

#include "eval/block.h"
#include "eval/builds.h"

enum { MAX_SLOTS = 32, LEVEL_FLOATS = SK_BLOCK_ROWS + SK_TILE_STEP };

static uint32_t function_of(uint32_t head) {
    return head >> 16 ? head >> 16 : (head & SK_STACK_ACTION) % SK_STACK_SWAPPED;
}

/* Each level of the stack has room for a block and a constant. A column is used where it lies. */
static void run_item(const sk_evaluation *evaluation, uint64_t item, const sk_worker *worker) {
    const sk_instruction *code = sk_item_code(evaluation, item);
    if (code[0].head == 0)
        return;
    const uint32_t block = sk_item_block(evaluation, item);
    const size_t rows = sk_tile_rows(&evaluation->cases, block);
    sk_operand stack[MAX_SLOTS + 2], top = {worker->scratch, 0};
    float *room = worker->scratch;
    size_t depth = 0;
    for (uint32_t i = 1; i <= code[0].head; i++) {
        const uint32_t head = code[i].head, action = head & SK_STACK_ACTION;
        sk_operand operand = top;
        if (head & SK_STACK_COLUMN) {
            operand =
                sk_column_operand(sk_cases_column(&evaluation->cases, code[i].operand, block));
        } else if (head & SK_STACK_CONSTANT) {
            operand = sk_constant_operand(room + LEVEL_FLOATS + SK_BLOCK_ROWS, code[i].operand);
        } else if (head & SK_STACK_POP && depth > 0) {
            operand = stack[--depth];
            room -= LEVEL_FLOATS;
        }
        if (action == SK_STACK_LOAD) {
            stack[depth++] = top;
            room += LEVEL_FLOATS;
            top = operand;
            continue;
        }
        const bool swapped = action >= SK_STACK_SWAPPED;
        sk_tile_apply(worker->tiles, &evaluation->programs, function_of(head), room,
                      swapped ? operand : top, swapped ? top : operand, rows);
        top = sk_column_operand(room);
    }
    sk_block_finish(evaluation, item, top, room, worker->tiles);
}

static void sk_stack_cpu(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    for (uint64_t item = begin; item < end; item++)
        run_item(args, item, worker);
}

SK_KERNEL_BUILDS(sk_stack);

static size_t least_scratch(const sk_programs *programs) {
    return (size_t)programs->slots * SK_BLOCK_ROWS * sizeof(float);
}

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    sk_programs programs = evaluation->programs;
    /* A GPU's lean builds have one slot in registers. */
    programs.slots -= engine->is_gpu && programs.slots > 0 && sk_is_lean(evaluation);
    const sk_launch shape = {.items = (uint64_t)evaluation->count * evaluation->blocks,
                             .cost = 20 * (uint64_t)programs.stride,
                             .team = SK_WARP,
                             .scratch = engine->is_gpu ? least_scratch(&programs)
                                                       : ((size_t)programs.slots + 3) *
                                                             LEVEL_FLOATS * sizeof(float)};
    sk_engine_launch(engine, sk_stack[sk_build_for(evaluation)], shape, evaluation);
}

/* The accumulator is the register after those of the stack. */
static uint32_t straighten(const sk_programs *programs, const sk_instruction *code,
                           sk_step *steps) {
    (void)programs;
    for (uint32_t i = 1, depth = 0; i <= code[0].head; i++) {
        const uint32_t head = code[i].head, action = head & SK_STACK_ACTION;
        const sk_socket top = {SK_IN_REGISTER, depth};
        sk_socket operand = top;
        if (head & (SK_STACK_COLUMN | SK_STACK_CONSTANT))
            operand =
                (sk_socket){head & SK_STACK_COLUMN ? SK_IN_COLUMN : SK_IN_STEP, code[i].operand};
        else if (head & SK_STACK_POP)
            operand.value = --depth;
        const bool loads = action == SK_STACK_LOAD, swapped = !loads && action >= SK_STACK_SWAPPED;
        depth += loads && i > 1;
        *steps++ = sk_step_make(loads ? SK_STEP_COPY : function_of(head), depth,
                                swapped ? operand : top, swapped ? top : operand, SK_NO_OPERAND);
    }
    return code[0].head;
}

const sk_form sk_stack_form = {least_scratch, false, run, straighten};
