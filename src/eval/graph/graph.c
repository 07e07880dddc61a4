#include "eval/builds.h"
#include "eval/graph/strip.h"

static void sk_graph_once_cpu(const void *args, uint64_t begin, uint64_t end,
                              const sk_worker *worker) {
    const sk_evaluation *evaluation = args;
    for (uint32_t item = (uint32_t)begin; item < end; item++) {
        const sk_graph graph = sk_graph_of(evaluation, item);
        if (graph.nodes == 0)
            continue;
        const uint32_t block = sk_item_block(evaluation, item);
        const sk_graph_strip strip = {block, 0, sk_tile_rows(&evaluation->cases, block),
                                      SK_BLOCK_ROWS};
        float *values = worker->scratch, *output = values + graph.output * strip.pitch;
        sk_graph_load_leaves(graph, &evaluation->cases, strip, values);
        sk_graph_run_nodes(graph, &evaluation->programs, strip, values, values, worker->tiles);
        sk_block_finish(evaluation, item, sk_column_operand(output), output, worker->tiles);
    }
}

SK_KERNEL_BUILDS(sk_graph_once);

static size_t scratch_for(const sk_programs *programs, size_t strip) {
    return (SK_BLOCK_ROWS + programs->slots * strip) * sizeof(float);
}

static size_t least_scratch(const sk_programs *programs) { return scratch_for(programs, 4); }

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_programs *programs = &evaluation->programs;
    /* Each block on a GPU takes the widest strip that its own graph can have in this much memory:
     * five blocks to a multiprocessor. */
    const size_t roomy = SK_MAX(least_scratch(programs), 44 << 10);
    const size_t enough = scratch_for(programs, SK_BLOCK_ROWS);
    const sk_launch shape = {.items = (uint64_t)evaluation->count * evaluation->blocks,
                             .cost = 20 * (uint64_t)programs->slots,
                             .team = SK_BLOCK_ROWS / 4,
                             .scratch = engine->is_gpu ? SK_MIN(enough, roomy) : enough};
    sk_engine_launch(engine, sk_graph_once[sk_build_for(evaluation)], shape, evaluation);
}

/* Register allocation, going backwards: a node gets a register at its last reader, and frees it
 * where it is computed. So the registers are few, and programs that end alike get the same ones. */
static uint32_t straighten(const sk_programs *programs, const sk_instruction *code,
                           sk_step *steps) {
    (void)programs;
    enum { UNREAD = UINT16_MAX };
    const sk_graph graph = sk_graph_at(code);
    uint16_t registers[SK_GRAPH_MOST_NODES], vacant[SK_GRAPH_MOST_NODES];
    uint32_t used = 1, vacancies = 0, first = graph.nodes;
    memset(registers, 0xFF, graph.nodes * sizeof *registers);
    registers[graph.output] = 0;
    for (uint32_t node = graph.nodes; node-- > 0;) {
        if (registers[node] == UNREAD)
            continue;
        vacant[vacancies++] = registers[node];
        for (uint32_t pair = graph.code[node].operand, i = 0; i < 2; i++, pair >>= 16)
            if (sk_graph_low(pair) < graph.nodes && registers[sk_graph_low(pair)] == UNREAD)
                registers[sk_graph_low(pair)] = vacancies ? vacant[--vacancies] : (uint16_t)used++;
        steps[--first] = sk_graph_step(graph, registers, node, registers[node]);
    }
    memmove(steps, steps + first, (graph.nodes - first) * sizeof *steps);
    return graph.nodes - first;
}

const sk_form sk_graph_form = {least_scratch, false, run, straighten};
