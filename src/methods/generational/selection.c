#include "methods/generational/selection.h"

#include "base/power.h"
#include "base/squarest.h"
#include "operators/pareto.h"
#include "operators/pressure.h"

#include <stdio.h>

typedef struct {
    sk_selection selection;
    uint32_t tournament;
    sk_node *pressure, *elite, *parsimony, *offspring, *grid, *front_parents;
} values;

static sk_status read_parsimony(const sk_node *node, double range[2], sk_error *err) {
    const bool pair = node->kind == SK_NODE_LIST && node->count == 2;
    if (sk_parse_share((pair ? node->first : node)->text, &range[0]) &&
        sk_parse_share((pair ? node->last : node)->text, &range[1]) && range[0] <= range[1] &&
        range[1] <= 1 && (range[0] >= 1e-9 || (range[0] == 0 && range[1] == 0)))
        return SK_OK;
    return SK_NODE_FAIL(node, err,
                        "must be a share from 0 to 1, or two above 0, such as [0.2%%, 2%%]");
}

/* A job gives a tournament or a pressure. One from --set takes the place of the other in the file,
 * so that a study can vary either. */
static sk_status choose_measure(sk_node *section, bool *by_pressure, sk_error *err) {
    sk_node *tournament = sk_node_find(section, "tournament"),
            *pressure = sk_node_find(section, "pressure");
    *by_pressure = pressure && pressure->kind != SK_NODE_NULL;
    if (!*by_pressure || !tournament || tournament->kind == SK_NODE_NULL)
        return SK_OK;
    *by_pressure = pressure->origin.source == SK_FROM_SET;
    if (*by_pressure == (tournament->origin.source == SK_FROM_SET))
        return SK_NODE_FAIL(pressure, err, "sets the tournament, so give only one of the two");
    sk_node_detach(*by_pressure ? tournament : pressure);
    return SK_OK;
}

static sk_status read_tournament(const values *given, const sk_node *section, uint32_t size,
                                 sk_selection *selection, sk_error *err) {
    const bool is_cellular = selection->method == SK_CELLULAR;
    const uint32_t entrants = is_cellular ? sk_neighbourhood_size(selection->neighbourhood) : size;
    selection->tournament = given->tournament;
    if (given->pressure &&
        sk_tournament_for(entrants, given->pressure->text, selection->replacement,
                          &selection->tournament, err) != SK_OK)
        return SK_NODE_FAIL(given->pressure, err, "%s", err->message);
    if (given->tournament > entrants && !selection->replacement)
        return SK_NODE_FAIL(
            sk_node_find(section, "tournament"), err,
            is_cellular
                ? "%u is more than a neighbourhood's %u cells; lower it, or choose a larger "
                  "neighbourhood"
                : "%u is more than a deme's %u individuals; lower it, or raise islands.size",
            given->tournament, entrants);
    return SK_OK;
}

static sk_status read_grid(const sk_node *node, uint32_t size, uint32_t *columns, sk_error *err) {
    *columns = sk_squarest_columns(size);
    if (!node)
        return SK_OK;
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be rows and columns, such as [32, 32]");
    uint32_t rows;
    SK_TRY(sk_node_count(node->first, 1, 1 << 24, &rows, err));
    SK_TRY(sk_node_count(node->last, 1, 1 << 24, columns, err));
    if ((uint64_t)rows * *columns != size)
        return SK_NODE_FAIL(node, err, "%u by %u is %.0f cells, but islands.size is %u", rows,
                            *columns, (double)rows * *columns, size);
    return SK_OK;
}

static sk_status read_offspring(sk_job *job, sk_node *node, uint32_t size, sk_selection *selection,
                                sk_error *err) {
    SK_TRY(sk_node_part(node, size, &selection->offspring, err));
    const uint32_t room = size - selection->elite;
    if (node->origin.source == SK_FROM_DEFAULT && selection->offspring > room && room > 0) {
        char count[16];
        snprintf(count, sizeof count, "%u", selection->offspring = room);
        return sk_job_fill(job, node->parent, "offspring", count, err);
    }
    if (selection->offspring == 0 || selection->offspring > room)
        return SK_NODE_FAIL(
            node, err, "must be at least 1, and at most the %u of a deme that are not its elite",
            room);
    return SK_OK;
}

#define OWN(field) .name = #field, .offset = offsetof(values, selection.field), .kind =

static const char *const methods[] = {"generational", "steady-state", "cellular", "differential",
                                      "nsga2",        "pddr",         NULL};

static sk_status read_method(const char *name, const sk_node *section, uint32_t size,
                             const sk_genome *genome, values *given, sk_error *err) {
    const uint32_t objectives = genome->signature->goals.objectives;
    const sk_node *node = sk_node_find(section, "method");
    while (strcmp(methods[given->selection.method], name) != 0)
        given->selection.method++;
    if (given->selection.method == SK_DIFFERENTIAL && (genome->type->genes != SK_REALS || size < 4))
        return SK_NODE_FAIL(
            node, err,
            "differential evolution needs genome.type real, and islands.size of 4 or more");
    if (objectives > 1 && size > SK_MOST_PARETO_DEME)
        return SK_NODE_FAIL(
            node, err, "%s compares all pairs, so islands.size may be at most %d; use more demes",
            node->text, SK_MOST_PARETO_DEME);
    return SK_OK;
}

/* A method from --set clears the file's keys of another, so that a study can vary it. */
static sk_status refuse_if_given(sk_node *node, const sk_genome *genome, uint32_t method,
                                 sk_error *err) {
    const bool gives_way = node && node->origin.source != SK_FROM_SET &&
                           sk_node_find(node->parent, "method")->origin.source == SK_FROM_SET;
    if (node && node->kind != SK_NODE_NULL && !gives_way)
        return SK_NODE_FAIL(node, err,
                            "does not apply where selection.method is %s and genome.type is %s",
                            methods[method], genome->type->name);
    if (node)
        sk_node_detach(node);
    return SK_OK;
}

/* Each key applies only to some methods or genomes. */
static sk_status read_keys(sk_job *job, sk_node *section, uint32_t size, const sk_genome *genome,
                           values *given, sk_error *err) {
    bool by_pressure;
    SK_TRY(choose_measure(section, &by_pressure, err));
    const uint32_t method = given->selection.method;
    const bool fitted = genome->polish, program = !genome->type->genes, single = method < SK_NSGA2,
               cellular = method == SK_CELLULAR;
    const uint32_t entrants = cellular || !single                      ? 2
                              : method == SK_DIFFERENTIAL && size >= 8 ? 8
                              : !program                               ? 4
                              : fitted && size >= 64                   ? 12
                                                                       : 7;
    const sk_node *replacement = sk_node_find(section, "replacement");
    bool may_repeat = cellular;
    if (replacement && !cellular)
        sk_parse_flag(replacement->text, &may_repeat);
    char usual[16];
    snprintf(usual, sizeof usual, "%u", may_repeat ? entrants : SK_MIN(entrants, size));
    const bool no_elite = method == SK_STEADY_STATE && size == 1;
    const struct {
        bool applies;
        sk_key key;
    } all[] = {
        {true,
         {SK_KEY(values, tournament) SK_KEY_COUNT, by_pressure ? NULL : usual, 1,
          SK_MAX_TOURNAMENT}},
        {true, {SK_KEY(values, pressure) SK_KEY_SCALAR}},
        {true, {OWN(replacement) SK_KEY_FLAG, "false"}},
        {single,
         {SK_KEY(values, elite) SK_KEY_SCALAR, no_elite                    ? "0"
                                               : fitted                    ? "10%"
                                               : method == SK_DIFFERENTIAL ? "0"
                                                                           : "1"}},
        {program, {SK_KEY(values, parsimony) SK_KEY_ANY, fitted ? "[0.2%, 2%]" : "0"}},
        {single, {OWN(duplicates) SK_KEY_FLAG, fitted ? "false" : "true"}},
        {single, {OWN(restart) SK_KEY_COUNT, fitted ? "15" : "0", 0, 1 << 30}},
        {program, {OWN(front) SK_KEY_FLAG, "true"}},
        {fitted && method == SK_GENERATIONAL, {SK_KEY(values, front_parents) SK_KEY_SCALAR, "50%"}},
        {program, {OWN(in_place) SK_KEY_FLAG, "false"}},
        {method == SK_STEADY_STATE, {SK_KEY(values, offspring) SK_KEY_SCALAR, "50%"}},
        {cellular, {OWN(neighbourhood) SK_KEY_CHOICE, "L5", .choices = sk_neighbourhood_names}},
        {cellular, {SK_KEY(values, grid) SK_KEY_ANY}},
        {!single, {OWN(archive) SK_KEY_COUNT, "256", 2 * SK_MOST_OBJECTIVES, SK_MOST_PARETO_DEME}}};
    sk_key keys[SK_LENGTH(all) + 1] = {{0}};
    for (size_t i = 0, count = 0; i < SK_LENGTH(all); i++)
        if (all[i].applies)
            keys[count++] = all[i].key;
        else
            SK_TRY(refuse_if_given(sk_node_find(section, all[i].key.name), genome, method, err));
    return sk_job_read(job, section, keys, given, err);
}

sk_status sk_selection_read(sk_selection *selection, const char *method, sk_job *job,
                            sk_node *section, uint32_t size, const sk_genome *genome,
                            sk_error *err) {
    values given = {.selection.duplicates = true};
    SK_TRY(read_method(method, section, size, genome, &given, err));
    SK_TRY(read_keys(job, section, size, genome, &given, err));
    *selection = given.selection;
    SK_TRY(read_tournament(&given, section, size, selection, err));
    SK_TRY(read_grid(given.grid, size, &selection->columns, err));
    if (given.elite)
        SK_TRY(sk_node_part(given.elite, size, &selection->elite, err));
    if (given.front_parents)
        SK_TRY(sk_node_part(given.front_parents, size, &selection->front_parents, err));
    /* Their mothers take the places of the worst, which must not be the leader or the elite. */
    selection->front_parents = SK_MIN(selection->front_parents, size - SK_MAX(selection->elite, 1));
    if (given.offspring)
        SK_TRY(read_offspring(job, given.offspring, size, selection, err));
    if (selection->in_place && selection->method != SK_GENERATIONAL)
        return SK_NODE_FAIL(
            sk_node_find(section, "in_place"), err,
            "leaves no parents for children to compete with, as they do in %s demes",
            methods[selection->method]);
    return given.parsimony ? read_parsimony(given.parsimony, selection->parsimony, err) : SK_OK;
}

void sk_selection_growths(const sk_selection *selection, double *growths, uint32_t count) {
    /* A root by bisection, since pow() differs between C libraries. */
    const double least = selection->parsimony[0];
    double low = 1, high = 1e9;
    for (int round = 0; round < 100; round++) {
        const double middle = (low + high) / 2;
        *(least * sk_whole_power(middle, count - 1) < selection->parsimony[1] ? &low : &high) =
            middle;
    }
    for (uint32_t deme = 0; deme < count; deme++) {
        uint32_t reversed = 0;
        for (uint32_t bit = 1; bit < count; bit *= 2)
            reversed = 2 * reversed + (deme & bit ? 1 : 0);
        growths[deme] = 1 + least * sk_whole_power(low, reversed);
    }
}
