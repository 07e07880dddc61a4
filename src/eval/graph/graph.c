/* Graph code on the CPU: each node is one tile over a strip of rows. */
#include "eval/graph/graph.h"

#include "base/kernel.h"
#include "eval/block.h"

void sk_graph_load_leaves(const sk_graph *graph, const sk_cases *cases, sk_strip strip,
                          float *values) {
    for (uint32_t slot = graph->nodes; slot < graph->slots; slot++) {
        const sk_instruction leaf = graph->code[slot];
        float *to = values + slot * strip.pitch;
        if (leaf.head == SK_GRAPH_COLUMN)
            memcpy(to, sk_cases_column(cases, leaf.operand, strip.block) + strip.start,
                   strip.rows * sizeof *to);
        else
            for (size_t row = 0; row < strip.rows; row += SK_TILE_STEP)
                sk_constant_operand(to + row, leaf.operand);
    }
}

void sk_graph_run_nodes(const sk_graph *graph, const sk_programs *programs, sk_strip strip,
                        const float *from, float *to, const sk_tiles *tiles) {
    for (uint32_t slot = 0; slot < graph->nodes; slot++) {
        const sk_instruction node = graph->code[slot];
        sk_tile_apply(tiles, programs, node.head, to + slot * strip.pitch,
                      sk_column_operand(from + sk_graph_low(node.operand) * strip.pitch),
                      sk_column_operand(from + sk_graph_high(node.operand) * strip.pitch),
                      strip.rows);
    }
}

static void sk_graph_once_cpu(const void *args, uint64_t begin, uint64_t end,
                              const sk_worker *worker) {
    const sk_evaluation *evaluation = args;
    for (uint32_t item = (uint32_t)begin; item < end; item++) {
        const sk_graph graph = sk_graph_of(evaluation, item);
        if (graph.nodes == 0)
            continue;
        const uint32_t block = sk_item_block(evaluation, item);
        const sk_strip strip = {block, 0, sk_tile_rows(&evaluation->cases, block), SK_BLOCK_ROWS};
        float *values = worker->scratch, *output = values + graph.output * strip.pitch;
        sk_graph_load_leaves(&graph, &evaluation->cases, strip, values);
        sk_graph_run_nodes(&graph, &evaluation->programs, strip, values, values, worker->tiles);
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

const sk_form sk_graph_form = {least_scratch, false, run};
