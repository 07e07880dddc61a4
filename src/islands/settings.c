#include "islands/settings.h"

#include "islands/edge_list.h"
#include "islands/schedule.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_DEMES = 8, MOST_DEMES_OF_DEFAULT_TORUS = 16 };

typedef struct {
    uint32_t demes, size, interval, migrants_per, donors, replace, transfer, placement;
    sk_node *topology, *shape, *migrants, *weights;
} values;

static const char *const pers[] = {"neighbour", "deme", NULL};
static const char *const donors[] = {"best", "random", "tournament", NULL}; /* by sk_donors */
static const char *const victims[] = {"random", "worst", NULL};
static const char *const placements[] = {"compact", "scattered", "dynamic", NULL};
static const char *const transfers[] = {"smart", "naive", NULL};

static const sk_key keys[] = {
    {SK_KEY(values, demes) SK_KEY_COUNT, NULL, 1, SK_MAX_DEMES},
    {SK_KEY(values, size) SK_KEY_COUNT, "1024", 1, SK_MAX_DEME_SIZE},
    {SK_KEY(values, topology) SK_KEY_SCALAR, "torus"},
    {SK_KEY(values, shape) SK_KEY_ANY},
    {SK_KEY(values, interval) SK_KEY_COUNT, "10", 1, SK_MAX_GENERATIONS},
    {SK_KEY(values, migrants) SK_KEY_SCALAR, "2%"},
    {SK_KEY(values, migrants_per) SK_KEY_CHOICE, "neighbour", .choices = pers},
    {SK_KEY(values, donors) SK_KEY_CHOICE, "best", .choices = donors},
    {SK_KEY(values, replace) SK_KEY_CHOICE, "random", .choices = victims},
    {SK_KEY(values, transfer) SK_KEY_CHOICE, "smart", .choices = transfers},
    {SK_KEY(values, placement) SK_KEY_CHOICE, "dynamic", .choices = placements},
    {SK_KEY(values, weights) SK_KEY_ANY},
    {0}};

static sk_status read_topology(sk_islands *islands, sk_job *job, sk_node *node, sk_error *err) {
    uint32_t shape;
    if (sk_node_choice(node, sk_shape_names, &shape, err) == SK_OK) {
        islands->shape = (sk_shape)shape;
        return SK_OK;
    }
    const bool looks_like_path = strpbrk(node->text, "./");
    SK_TRY(sk_job_resolve_path(job, node, err));
    islands->file = node->text;
    if (!looks_like_path && access(node->text, F_OK) != 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s; it may also be a file of edges", err->message);
    return SK_OK;
}

/* Topologies other than grids ignore the shape, so that one --set can change the topology. */
static sk_status read_shape(sk_islands *islands, const sk_node *node, sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be rows and columns, such as [3, 4]");
    uint32_t rows;
    SK_TRY(sk_node_count(node->first, 1, SK_MAX_DEMES, &rows, err));
    const uint32_t most_columns = SK_MAX_DEMES / rows;
    SK_TRY(sk_node_count(node->last, 1, most_columns, &islands->columns, err));
    const uint32_t demes = rows * islands->columns;
    if (islands->demes == 0 && !islands->file)
        islands->demes = demes;
    if (sk_is_grid(islands->shape) && demes != islands->demes)
        return SK_NODE_FAIL(node, err, "%u by %u is %u demes, but islands.demes is %u", rows,
                            islands->columns, demes, islands->demes);
    return SK_OK;
}

static sk_status read_weight(const sk_node *node, double *weight, sk_error *err) {
    return sk_node_number(node, 1e-9, 1e15, weight, err);
}

static sk_status read_weights(sk_islands *islands, const sk_node *node, sk_error *err) {
    islands->measures_weights = strcmp(node->text, "measured") == 0;
    if (islands->measures_weights || strcmp(node->text, "equal") == 0)
        return SK_OK;
    if (node->kind != SK_NODE_LIST || node->count == 0)
        return SK_NODE_FAIL(
            node, err, "must be equal, measured, or the speed of each rank, such as [1, 1, 0.5]");
    islands->weights = node;
    double weight;
    SK_EACH_CHILD (child, node)
        SK_TRY(read_weight(child, &weight, err));
    return SK_OK;
}

static sk_status state_demes(const sk_islands *islands, sk_job *job, sk_error *err) {
    if (islands->demes == 0 || sk_node_find(islands->section, "demes"))
        return SK_OK;
    char number[16];
    snprintf(number, sizeof number, "%u", islands->demes);
    return sk_job_fill(job, islands->section, "demes", number, err);
}

/* A migrant crosses a torus in a time that grows as the root of the demes, or as the demes if their
 * number is prime. In a de Bruijn graph it grows as the logarithm. */
static sk_status choose_topology(sk_islands *islands, sk_job *job, sk_error *err) {
    if (islands->columns || islands->demes <= MOST_DEMES_OF_DEFAULT_TORUS)
        return SK_OK;
    islands->shape = SK_DE_BRUIJN;
    return sk_job_fill(job, islands->section, "topology", sk_shape_names[islands->shape], err);
}

sk_status sk_islands_configure(sk_islands *islands, sk_job *job, sk_node *section, sk_error *err) {
    const sk_node *topology = sk_node_find(section, "topology");
    const bool has_topology = topology && topology->kind != SK_NODE_NULL;
    values given = {0};
    SK_TRY(sk_job_read(job, section, keys, &given, err));
    *islands = (sk_islands){.demes = given.demes,
                            .size = given.size,
                            .interval = given.interval,
                            .traffic = {.per_deme = given.migrants_per == 1,
                                        .donors = (sk_donors)given.donors,
                                        .replaces_worst = given.replace == 1},
                            .naive = given.transfer == 1,
                            .scattered = given.placement == 1,
                            .dynamic = given.placement == 2,
                            .section = section};
    SK_TRY(sk_node_part(given.migrants, given.size, &islands->traffic.migrants, err));
    SK_TRY(read_topology(islands, job, given.topology, err));
    if (given.weights)
        SK_TRY(read_weights(islands, given.weights, err));
    if (given.shape)
        SK_TRY(read_shape(islands, given.shape, err));
    if (islands->demes == 0 && !islands->file)
        islands->demes = DEFAULT_DEMES;
    if (!has_topology)
        SK_TRY(choose_topology(islands, job, err));
    return state_demes(islands, job, err);
}

sk_status sk_islands_load(sk_islands *islands, sk_job *job, sk_arrays *arrays,
                          const sk_listener *listener, sk_error *err) {
    if (!islands->file)
        return SK_OK;
    sk_edge *edges;
    uint32_t count;
    SK_TRY(sk_edge_list_read(islands->file, job->arena, &islands->demes, &edges, &count, err));
    sk_edge_list_note_lone(islands->file, edges, count, listener);
    sk_arrays_add(arrays, "edges", SK_U32, count, 2, edges);
    return state_demes(islands, job, err);
}

static sk_status connect_one(const sk_islands *islands, const sk_arrays *arrays, uint64_t seed,
                             sk_arena *arena, sk_topology *topology, sk_error *err) {
    if (!islands->file)
        return sk_topology_make(
            topology, arena, (sk_pattern){islands->shape, islands->demes, islands->columns, seed},
            err);
    const sk_array *edges = sk_arrays_get(arrays, "edges");
    return sk_topology_from_edges(topology, arena, edges->data, (uint32_t)edges->rows,
                                  islands->demes, err);
}

sk_status sk_islands_connect(sk_islands *islands, const sk_arrays *arrays, uint64_t seed,
                             uint32_t subproblems, sk_arena *arena, sk_topology *topology,
                             sk_error *err) {
    SK_TRY(connect_one(islands, arrays, seed, arena, topology, err));
    if (subproblems > 1)
        SK_TRY(sk_topology_repeat(topology, arena, subproblems, err));
    islands->demes = topology->demes;
    return SK_OK;
}

/* A short list of weights is repeated, so that one node's weights serve any number of nodes. A lone
 * rank ignores them, and so can replay any job. */
sk_status sk_islands_weigh(const sk_islands *islands, uint32_t ranks, sk_arena *arena,
                           double **weights, sk_error *err) {
    const sk_node *list = islands->weights;
    *weights = NULL;
    if (!list || ranks == 1)
        return SK_OK;
    if (ranks % list->count)
        return SK_NODE_FAIL(list, err,
                            "%u weights do not fit %u ranks; give one for each rank, or a list "
                            "that repeats a whole number of times, or `measured`",
                            list->count, ranks);
    *weights = SK_TRY_NEW(arena, double, ranks, err);
    for (uint32_t rank = 0; rank < ranks;)
        SK_EACH_CHILD (child, list)
            SK_TRY(read_weight(child, &(*weights)[rank++], err));
    return SK_OK;
}
