#include "methods/generational/selection.h"

#include "base/power.h"
#include "methods/generational/pressure.h"

typedef struct {
    sk_selection selection;
    uint32_t tournament;
    sk_node *pressure, *elite, *parsimony;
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
    selection->tournament = given->tournament;
    if (given->pressure && sk_tournament_for(size, given->pressure->text, selection->replacement,
                                             &selection->tournament, err) != SK_OK)
        return SK_NODE_FAIL(given->pressure, err, "%s", err->message);
    if (given->tournament > size && !selection->replacement)
        return SK_NODE_FAIL(sk_node_find(section, "tournament"), err,
                            "%u is more than a deme's %u individuals; lower it, or raise "
                            "islands.size",
                            given->tournament, size);
    return SK_OK;
}

#define OWN(field) .name = #field, .offset = offsetof(values, selection.field), .kind =

sk_status sk_selection_read(sk_selection *selection, sk_job *job, sk_node *section, uint32_t size,
                            bool fitted, sk_error *err) {
    bool by_pressure;
    SK_TRY(choose_measure(section, &by_pressure, err));
    const char *usual = fitted && size >= 64 ? "12" : "7";
    const sk_key keys[] = {
        {SK_KEY(values, tournament) SK_KEY_COUNT, by_pressure ? NULL : usual, 1, SK_MAX_TOURNAMENT},
        {SK_KEY(values, pressure) SK_KEY_SCALAR},
        {OWN(replacement) SK_KEY_FLAG, "false"},
        {SK_KEY(values, elite) SK_KEY_SCALAR, fitted ? "25%" : "1"},
        {SK_KEY(values, parsimony) SK_KEY_ANY, fitted ? "[0.2%, 2%]" : "0"},
        {OWN(duplicates) SK_KEY_FLAG, fitted ? "false" : "true"},
        {OWN(restart) SK_KEY_COUNT, fitted ? "15" : "0", 0, 1 << 30},
        {OWN(front) SK_KEY_FLAG, "true"},
        {OWN(in_place) SK_KEY_FLAG, "false"},
        {0}};
    values given = {0};
    SK_TRY(sk_job_read(job, section, keys, &given, err));
    *selection = given.selection;
    SK_TRY(read_tournament(&given, section, size, selection, err));
    SK_TRY(sk_node_part(given.elite, size, &selection->elite, err));
    return read_parsimony(given.parsimony, selection->parsimony, err);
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
