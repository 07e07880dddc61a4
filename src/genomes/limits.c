#include "genomes/limits.h"

enum { GREATEST_COST = 100, DEEPEST = 100 };

/* The function that a node's key names. Any built-in one may be named, since simplifying can bring
 * in a function that the search does not draw. */
static sk_status read_name(const sk_node *node, const sk_genome *genome, uint8_t *function,
                           sk_error *err) {
    const char *names[SK_FUNCTION_COUNT + SK_USER_FUNCTIONS + 1] = {0};
    uint32_t numbers[SK_LENGTH(names)], count = 0, chosen;
    for (uint32_t number = 0; number < SK_FUNCTION_NUMBERS; number++) {
        numbers[count] = number;
        names[count] = number < SK_FUNCTION_COUNT ? sk_function_names[number]
                       : number < SK_FIRST_USER_FUNCTION
                           ? NULL
                           : genome->definitions.names[number - SK_FIRST_USER_FUNCTION];
        count += names[count] != NULL;
    }
    sk_node name = *node;
    name.kind = SK_NODE_SCALAR;
    name.text = node->key;
    if (!sk_is_operator(name.text, &chosen))
        SK_TRY(sk_node_choice(&name, names, &chosen, err));
    *function = (uint8_t)numbers[chosen];
    return SK_OK;
}

static sk_status read_costs(const sk_node *costs, sk_genome *genome, sk_error *err) {
    if (costs->kind != SK_NODE_MAP)
        return SK_NODE_FAIL(costs, err, "must give functions their costs in nodes, as in {sin: 3}");
    SK_EACH_CHILD (node, costs) {
        uint8_t function;
        uint32_t cost;
        SK_TRY(read_name(node, genome, &function, err));
        SK_TRY(sk_node_count(node, 1, GREATEST_COST, &cost, err));
        genome->limits.extra_nodes[function] = (uint8_t)(cost - 1);
    }
    return SK_OK;
}

static sk_status check_nesting_map(const sk_node *node, sk_error *err) {
    return node->kind == SK_NODE_MAP
               ? SK_OK
               : SK_NODE_FAIL(node, err,
                              "must say how deep each function may lie within another, as in "
                              "`nesting: {sin: {sin: 0, cos: 0}}`");
}

static sk_status read_nesting(const sk_node *nesting, sk_genome *genome, sk_error *err) {
    sk_function_limits *limits = &genome->limits;
    SK_TRY(check_nesting_map(nesting, err));
    SK_EACH_CHILD (outer, nesting) {
        sk_nesting_limit limit;
        SK_TRY(read_name(outer, genome, &limit.outer, err));
        SK_TRY(check_nesting_map(outer, err));
        SK_EACH_CHILD (inner, outer) {
            uint32_t most;
            SK_TRY(read_name(inner, genome, &limit.inner, err));
            SK_TRY(sk_node_count(inner, 0, DEEPEST, &most, err));
            if (limits->limit_count == SK_MOST_NESTING_LIMITS)
                return SK_NODE_FAIL(inner, err, "there may be at most %d limits on nesting",
                                    SK_MOST_NESTING_LIMITS);
            limit.most = (uint8_t)most;
            limits->limits[limits->limit_count++] = limit;
        }
    }
    return SK_OK;
}

sk_status sk_read_function_limits(const sk_node *costs, const sk_node *nesting, sk_genome *genome,
                                  sk_error *err) {
    if (costs)
        SK_TRY(read_costs(costs, genome, err));
    return nesting ? read_nesting(nesting, genome, err) : SK_OK;
}
