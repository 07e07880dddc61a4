#include "islands/settings.h"

#include "islands/calendar.h"
#include "islands/edge_list.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_DEMES = 8, MAX_SIZE = 1 << 24 };

typedef struct {
    uint32_t demes, size, interval, migrants_per, transfer;
    sk_node *topology, *shape, *migrants;
} values;

static const char *const pers[] = {"neighbour", "deme", NULL};
static const char *const transfers[] = {"smart", "naive", NULL};

static const sk_key keys[] = {
    {SK_KEY(values, demes) SK_KEY_COUNT, NULL, 1, SK_MAX_DEMES},
    {SK_KEY(values, size) SK_KEY_COUNT, "1024", 1, MAX_SIZE},
    {SK_KEY(values, topology) SK_KEY_SCALAR, "torus"},
    {SK_KEY(values, shape) SK_KEY_ANY},
    {SK_KEY(values, interval) SK_KEY_COUNT, "10", 1, SK_MAX_GENERATIONS},
    {SK_KEY(values, migrants) SK_KEY_SCALAR, "2%"},
    {SK_KEY(values, migrants_per) SK_KEY_CHOICE, "neighbour", .choices = pers},
    {SK_KEY(values, transfer) SK_KEY_CHOICE, "smart", .choices = transfers},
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

/* Other topologies ignore a shape, so that one --set changes the topology. */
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
    if (islands->shape == SK_TORUS && demes != islands->demes)
        return SK_NODE_FAIL(node, err, "%u by %u is %u demes, but islands.demes is %u", rows,
                            islands->columns, demes, islands->demes);
    return SK_OK;
}

static sk_status state_demes(const sk_islands *islands, sk_job *job, sk_error *err) {
    if (islands->demes == 0 || sk_node_find(islands->section, "demes"))
        return SK_OK;
    char number[16];
    snprintf(number, sizeof number, "%u", islands->demes);
    return sk_job_fill(job, islands->section, "demes", number, err);
}

sk_status sk_islands_configure(sk_islands *islands, sk_job *job, sk_node *section, sk_error *err) {
    values given = {0};
    SK_TRY(sk_job_read(job, section, keys, &given, err));
    *islands = (sk_islands){.demes = given.demes,
                            .size = given.size,
                            .interval = given.interval,
                            .traffic.per_deme = given.migrants_per == 1,
                            .naive = given.transfer == 1,
                            .section = section};
    SK_TRY(sk_node_part(given.migrants, given.size, &islands->traffic.migrants, err));
    SK_TRY(read_topology(islands, job, given.topology, err));
    if (given.shape)
        SK_TRY(read_shape(islands, given.shape, err));
    if (islands->demes == 0 && !islands->file)
        islands->demes = DEFAULT_DEMES;
    return state_demes(islands, job, err);
}

sk_status sk_islands_load(sk_islands *islands, sk_job *job, sk_arrays *arrays, sk_error *err) {
    if (!islands->file)
        return SK_OK;
    sk_edge *edges;
    uint32_t count;
    SK_TRY(sk_edge_list_read(islands->file, job->arena, &islands->demes, &edges, &count, err));
    sk_arrays_add(arrays, "edges", SK_U32, count, 2, edges);
    return state_demes(islands, job, err);
}

sk_status sk_islands_connect(const sk_islands *islands, const sk_arrays *arrays, sk_arena *arena,
                             sk_topology *topology, sk_error *err) {
    if (!islands->file)
        return sk_topology_make(topology, arena, islands->shape, islands->demes, islands->columns,
                                err);
    const sk_array *edges = sk_arrays_get(arrays, "edges");
    return sk_topology_from_edges(topology, arena, edges->data, (uint32_t)edges->rows,
                                  islands->demes, err);
}
