#include "eval/cyclic/cyclic.h"

#include "eval/builds.h"
#include "eval/graph/strip.h"
#include "eval/outputs.h"

/* Says whether any of the first `live` rows differs, and notes the check for each that does. */
static bool has_changed(const sk_graph *graph, sk_graph_strip strip, const float *from,
                        const float *to, size_t live, uint32_t check, uint32_t *changed,
                        const sk_tiles *tiles) {
    uint32_t differs[SK_CYCLIC_ROWS] = {0};
    for (size_t at = 0; at < graph->nodes * strip.pitch; at += strip.pitch)
        tiles->differ(differs, from + at, to + at, strip.rows);
    bool any = false;
    for (size_t row = 0; row < live; row++) {
        changed[row] = differs[row] ? check : changed[row];
        any |= differs[row] != 0;
    }
    return any;
}

static void run_strip(const sk_evaluation *evaluation, uint32_t item, size_t start,
                      const sk_worker *worker) {
    const sk_programs *programs = &evaluation->programs;
    const sk_graph graph = sk_graph_of(evaluation, item);
    const uint32_t block = sk_item_block(evaluation, item);
    const size_t block_rows = sk_cases_rows_in(&evaluation->cases, block);
    if (graph.nodes == 0 || start >= block_rows)
        return;
    const size_t live = SK_MIN(block_rows - start, SK_CYCLIC_ROWS);
    const sk_graph_strip strip = {block, start, SK_DIVIDE_UP(live, SK_TILE_STEP) * SK_TILE_STEP,
                                  SK_CYCLIC_ROWS};
    float *from = worker->scratch, *to = from + graph.slots * strip.pitch;
    sk_graph_load_leaves(graph, &evaluation->cases, strip, from);
    sk_graph_load_leaves(graph, &evaluation->cases, strip, to);
    memset(from, 0, graph.nodes * strip.pitch * sizeof *from);
    uint32_t changed[SK_CYCLIC_ROWS] = {0};
    uint32_t check = programs->skip_settled ? SK_CYCLIC_FIRST_CHECK : 0;
    for (uint32_t done = 1; done <= programs->iterations; done++) {
        sk_graph_run_nodes(graph, programs, strip, from, to, worker->tiles);
        float *latest = to;
        to = from;
        from = latest;
        if (done == check &&
            !has_changed(&graph, strip, from, to, live, check, changed, worker->tiles))
            break;
        check *= done == check ? 2 : 1;
    }
    memcpy(evaluation->outputs + (size_t)item * SK_BLOCK_ROWS + start,
           from + graph.output * strip.pitch, strip.rows * sizeof *from);
    uint64_t spared = 0;
    for (size_t row = 0; programs->skip_settled && row < live; row++)
        spared += sk_cyclic_spared(programs, changed[row]);
    __atomic_fetch_sub(sk_cyclic_work(evaluation, item), spared * graph.nodes, __ATOMIC_RELAXED);
}

static void sk_cyclic_iterate_cpu(const void *args, uint64_t begin, uint64_t end,
                                  const sk_worker *worker) {
    const sk_evaluation *evaluation = args;
    const uint32_t strips = sk_cyclic_strips(&evaluation->cases);
    for (uint64_t i = begin; i < end; i++)
        run_strip(evaluation, (uint32_t)(i / strips), i % strips * SK_CYCLIC_ROWS, worker);
}

SK_KERNEL_BUILDS(sk_cyclic_iterate);

/* A word for each row, and two copies of the slots. */
static size_t scratch_for(const sk_programs *programs, size_t rows) {
    return (1 + 2 * SK_DIVIDE_UP(programs->slots * rows, SK_CYCLIC_ROWS)) * SK_CYCLIC_ROWS *
           sizeof(float);
}

static size_t least_scratch(const sk_programs *programs) { return scratch_for(programs, 4); }

static void run(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_programs *programs = &evaluation->programs;
    const uint64_t items = (uint64_t)evaluation->count * evaluation->blocks;
    /* A GPU splits a strip into as few parts as its threads and memory allow. */
    const uint32_t groups = SK_DIVIDE_UP(programs->nodes, SK_CYCLIC_NODES_EACH);
    uint32_t rows = SK_CYCLIC_ROWS;
    while (engine->is_gpu && rows > 4 &&
           (rows / 2 >= evaluation->cases.rows || groups * rows / 4 > SK_CYCLIC_MOST_THREADS ||
            scratch_for(programs, rows) > engine->scratch_limit))
        rows /= 2;
    const sk_launch shape = {.items = items * sk_cyclic_strips(&evaluation->cases),
                             .cost = 5 * (uint64_t)programs->slots * programs->iterations,
                             .team = SK_MAX(SK_DIVIDE_UP(groups * rows / 4, SK_WARP), 2) * SK_WARP,
                             .scratch = scratch_for(programs, rows)};
    sk_engine_launch(engine, sk_cyclic_iterate[sk_build_for(evaluation)], shape, evaluation);
    sk_sum_outputs(engine, evaluation);
}

/* New values wait in a second set of registers until all are made. */
static uint32_t straighten(const sk_programs *programs, const sk_instruction *code,
                           sk_step *steps) {
    const sk_graph graph = sk_graph_at(code);
    uint16_t registers[SK_GRAPH_MOST_NODES];
    for (uint32_t node = 0; node < graph.nodes; node++)
        registers[node] = (uint16_t)(node == graph.output ? 0 : node + 1);
    for (uint32_t node = 0; node < graph.nodes; node++) {
        const sk_socket waiting = {SK_IN_REGISTER, programs->nodes + 1 + node};
        steps[node] = sk_graph_step(graph, registers, node, waiting.value);
        steps[graph.nodes + node] =
            sk_step_make(SK_STEP_COPY, registers[node], SK_NO_OPERAND, waiting, SK_NO_OPERAND);
    }
    return 2 * graph.nodes;
}

const sk_form sk_cyclic_form = {least_scratch, true, run, straighten};
