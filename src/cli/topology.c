/* skerry topology */
#include "cli/cli.h"
#include "islands/distances.h"
#include "islands/edge_list.h"
#include "islands/placement.h"
#include "islands/shapes.h"

#include <stdlib.h>
#include <unistd.h>

static sk_status read_grid(const char *text, sk_pattern *pattern, sk_error *err) {
    char *end;
    const unsigned long rows = strtoul(text, &end, 10);
    uint64_t columns;
    if (!*end || !strchr("x,", *end) || !sk_parse_whole(end + 1, &columns) || rows < 1 ||
        columns < 1 || columns > SK_MAX_DEMES / rows)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "--shape must be rows and columns, such as 3x4, for up to %d demes, not '%s'",
            SK_MAX_DEMES, text);
    if (!sk_is_grid(pattern->shape))
        return SK_FAIL(err, SK_BAD_INPUT, "--shape is for a torus or a lattice");
    if (pattern->demes && pattern->demes != rows * columns)
        return SK_FAIL(err, SK_BAD_INPUT, "--shape %s is %u demes, but --demes is %u", text,
                       (uint32_t)(rows * columns), pattern->demes);
    pattern->demes = (uint32_t)(rows * columns);
    pattern->columns = (uint32_t)columns;
    return SK_OK;
}

static sk_status read_file(const char *path, uint32_t demes, sk_arena *arena, sk_topology *topology,
                           sk_error *err) {
    sk_edge *edges;
    uint32_t count;
    SK_TRY(sk_edge_list_read(path, arena, &demes, &edges, &count, err));
    sk_edge_list_note_lone(path, edges, count, &sk_terminal);
    return sk_topology_from_edges(topology, arena, edges, count, demes, err);
}

static sk_status refuse_name(const char *name, sk_error *err) {
    sk_error_set(err, "there is no topology '%.80s'; give a file of edges, or one of", name);
    for (size_t i = 0; sk_shape_names[i]; i++)
        sk_error_add(err, "%s %s", i ? "," : "", sk_shape_names[i]);
    return SK_BAD_INPUT;
}

static sk_status make(const sk_arguments *arguments, sk_arena *arena, sk_topology *topology,
                      sk_error *err) {
    const char *name = arguments->file;
    sk_pattern pattern = {SK_NO_EDGES, arguments->demes, .seed = 1};
    const bool named = sk_shape_named(name, &pattern.shape);
    if (!named && !strpbrk(name, "./") && access(name, F_OK) != 0)
        return refuse_name(name, err);
    if (arguments->shape)
        SK_TRY(read_grid(arguments->shape, &pattern, err));
    if (arguments->seed && !sk_parse_whole(arguments->seed, &pattern.seed))
        return SK_FAIL(err, SK_BAD_INPUT, "--seed must be a whole number, not '%s'",
                       arguments->seed);
    if (!named)
        return read_file(name, pattern.demes, arena, topology, err);
    if (pattern.demes == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "say how many demes: skerry topology %s --demes N", name);
    return sk_topology_make(topology, arena, pattern, err);
}

/* An edge that goes both ways is listed once, from its lower end. */
static bool is_listed(const sk_topology *topology, sk_edge edge, bool *one_way) {
    *one_way = !sk_topology_has(topology, (sk_edge){edge.to, edge.from});
    return *one_way || edge.from < edge.to;
}

static void print_dot(const sk_topology *topology, const sk_placement *placement) {
    printf("digraph demes {\n  layout=neato;\n  node [shape=circle, colorscheme=set312];\n");
    for (uint32_t deme = 0; deme < topology->demes; deme++)
        if (placement)
            printf("  %u [style=filled, fillcolor=%u, tooltip=\"rank %u\"];\n", deme,
                   placement->rank_of[deme] % 12 + 1, placement->rank_of[deme]);
        else
            printf("  %u;\n", deme);
    bool one_way;
    for (const sk_edge *edge = topology->edges; edge < topology->edges + topology->edge_count;
         edge++)
        if (is_listed(topology, *edge, &one_way))
            printf("  %u -> %u%s;\n", edge->from, edge->to, one_way ? "" : " [dir=none]");
    printf("}\n");
}

static sk_status describe(const sk_topology *topology, const sk_placement *placement, bool json,
                          sk_error *err) {
    sk_distances distances;
    SK_TRY(sk_distances_measure(topology, &distances, err));
    uint32_t edges = 0, one_ways = 0, crossing = 0;
    for (const sk_edge *edge = topology->edges; edge < topology->edges + topology->edge_count;
         edge++) {
        bool one_way;
        if (!is_listed(topology, *edge, &one_way))
            continue;
        edges++;
        one_ways += one_way;
        crossing += placement && placement->rank_of[edge->from] != placement->rank_of[edge->to];
    }
    const uint64_t pairs = (uint64_t)topology->demes * (topology->demes - 1);
    const bool apart = pairs > 0 && distances.paths == 0;
    const sk_measure figures[] = {
        {"demes", topology->demes},
        {"edges", edges},
        {"one_way_edges", one_ways},
        {"mean_distance",
         apart ? (double)NAN : (double)distances.steps / (double)SK_MAX(distances.paths, 1)},
        {"diameter", apart ? (double)NAN : distances.diameter},
        {"pairs_without_path", (double)(pairs - distances.paths)},
        {"edges_between_ranks", crossing}};
    json_t *object = json ? json_object() : NULL;
    for (size_t i = 0; i < SK_LENGTH(figures) - !placement; i++) {
        const double value = figures[i].value;
        if (json)
            sk_json_set(&object, figures[i].name, sk_json_number(sk_with_digits(value, 10)));
        else if (isnan(value))
            printf("%-21snone\n", figures[i].name);
        else
            printf("%-21s%.*f\n", figures[i].name, value == floor(value) ? 0 : 3, value);
    }
    return json ? sk_print_json(object, 0, err) : SK_OK;
}

static sk_status show_topology(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    const bool json = arguments->given & SK_FLAG_JSON, dot = arguments->given & SK_FLAG_DOT;
    if (json && dot)
        return SK_FAIL(err, SK_BAD_INPUT, "give --json or --dot, not both");
    sk_topology topology = {0};
    SK_TRY(make(arguments, arena, &topology, err));
    if (arguments->ranks > topology.demes)
        return SK_FAIL(err, SK_BAD_INPUT, "--ranks %u is more than the %u deme%s", arguments->ranks,
                       topology.demes, sk_plural(topology.demes));
    sk_placement placed, *placement = arguments->ranks ? &placed : NULL;
    if (placement)
        SK_TRY(sk_place(placement, arena, &topology, (sk_sharing){.ranks = arguments->ranks}, err));
    if (!dot)
        return describe(&topology, placement, json, err);
    print_dot(&topology, placement);
    return SK_OK;
}

const sk_command sk_topology_command = {
    "topology", "NAME|FILE", "describe a topology, or write it as DOT",
    SK_FLAG_DEMES | SK_FLAG_SHAPE | SK_FLAG_SEED | SK_FLAG_RANKS | SK_FLAG_JSON | SK_FLAG_DOT,
    .run = show_topology};
