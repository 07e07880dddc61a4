/* Graph code on the CPU: each node is one tile over a strip of rows. */
#include "eval/graph/graph.h"

#include "base/kernel.h"
#include "eval/block.h"

/* Iterations use their values again and again, so they work on strips that fit the nearest cache.
 */
static size_t strip_rows(const sk_programs *programs) {
    return programs->iterations ? 128 : SK_BLOCK_ROWS;
}

static size_t copies(const sk_programs *programs) { return programs->iterations ? 2 : 1; }

typedef struct {
    const sk_programs *programs;
    const sk_instruction *slots;
    uint32_t nodes, leaves;
    float *values; /* for each copy, `strip` for each slot */
    size_t strip;
} machine;

static void load_leaves(const machine *graph, const sk_evaluation *evaluation, uint32_t block,
                        size_t start, size_t rows) {
    const size_t slots = graph->nodes + graph->leaves;
    for (size_t copy = 0; copy < copies(&evaluation->programs); copy++)
        for (uint32_t slot = graph->nodes; slot < slots; slot++) {
            const sk_instruction leaf = graph->slots[slot];
            float *to = graph->values + (copy * slots + slot) * graph->strip;
            if (leaf.head == SK_GRAPH_COLUMN)
                memcpy(to, sk_cases_column(&evaluation->cases, leaf.operand, block) + start,
                       rows * sizeof *to);
            else
                for (size_t row = 0; row < rows; row += SK_TILE_STEP)
                    sk_constant_operand(to + row, leaf.operand);
        }
}

static void run_nodes(const machine *graph, const float *from, float *to, size_t rows,
                      const sk_tiles *tiles) {
    for (uint32_t slot = 0; slot < graph->nodes; slot++) {
        const sk_instruction node = graph->slots[slot];
        sk_tile_apply(tiles, graph->programs, node.head, to + slot * graph->strip,
                      sk_column_operand(from + sk_graph_low(node.operand) * graph->strip),
                      sk_column_operand(from + sk_graph_high(node.operand) * graph->strip), rows);
    }
}

static void run_item(const sk_evaluation *evaluation, uint64_t item, const sk_worker *worker) {
    const sk_instruction *code = sk_item_code(evaluation, item);
    const uint32_t block = sk_item_block(evaluation, item);
    const uint32_t iterations = evaluation->programs.iterations;
    const size_t block_rows = sk_tile_rows(&evaluation->cases, block);
    float *output = worker->scratch;
    const machine graph = {&evaluation->programs,      code + 1,
                           sk_graph_low(code[0].head), sk_graph_high(code[0].head),
                           output + SK_BLOCK_ROWS,     strip_rows(&evaluation->programs)};
    const size_t apart = iterations ? (graph.nodes + graph.leaves) * graph.strip : 0;
    for (size_t start = 0; start < block_rows; start += graph.strip) {
        const size_t rows = SK_MIN(graph.strip, block_rows - start);
        float *from = graph.values, *to = graph.values + apart;
        load_leaves(&graph, evaluation, block, start, rows);
        if (iterations)
            memset(from, 0, graph.nodes * graph.strip * sizeof *from);
        for (uint32_t pass = 0; pass < SK_MAX(iterations, 1); pass++) {
            run_nodes(&graph, from, to, rows, worker->tiles);
            float *latest = to;
            to = from;
            from = latest;
        }
        memcpy(output + start, from + code[0].operand * graph.strip, rows * sizeof *output);
    }
    sk_block_finish(evaluation, item, sk_column_operand(output), output, worker->tiles);
}

static void run_items(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    for (uint64_t item = begin; item < end; item++)
        run_item(args, item, worker);
}

SK_KERNEL_FROM(sk_graph_lean, run_items);
SK_KERNEL_FROM(sk_graph_full, run_items);

static size_t scratch_for(const sk_programs *programs, size_t strip) {
    return (SK_BLOCK_ROWS + copies(programs) * programs->slots * strip) * sizeof(float);
}

static size_t least_scratch(const sk_programs *programs) { return scratch_for(programs, 4); }

/* Each block on a GPU takes the widest strip that its own graph can have in this much memory. */
static size_t gpu_scratch(const sk_programs *programs) {
    const size_t roomy = 44 << 10; /* five blocks to a multiprocessor */
    const size_t enough = scratch_for(programs, strip_rows(programs));
    return SK_MAX(least_scratch(programs), SK_MIN(enough, roomy));
}

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_programs *programs = &evaluation->programs;
    const sk_launch shape = {
        .items = (uint64_t)evaluation->count * evaluation->blocks,
        .cost = 20 * (uint64_t)programs->slots * SK_MAX(programs->iterations, 1),
        .team = programs->iterations ? 256 : SK_BLOCK_ROWS / 4,
        .scratch =
            engine->is_gpu ? gpu_scratch(programs) : scratch_for(programs, strip_rows(programs))};
    sk_engine_launch(engine, sk_is_lean(evaluation) ? &sk_graph_lean : &sk_graph_full, shape,
                     evaluation);
}

const sk_form sk_graph_form = {least_scratch, run};
