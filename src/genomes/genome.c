#include "genomes/genome.h"

sk_status sk_read_functions(const sk_node *node, sk_function_list *list, sk_function_set *set,
                            sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count == 0)
        return SK_NODE_FAIL(node, err,
                            "must be a list of functions, such as " SK_DEFAULT_FUNCTIONS);
    *set = 0;
    SK_EACH_CHILD (child, node) {
        uint32_t function;
        SK_TRY(sk_node_choice(child, sk_function_names, &function, err));
        if (*set >> function & 1)
            return SK_NODE_FAIL(child, err, "%s is listed twice", child->text);
        *set |= (sk_function_set)1 << function;
    }
    list->count = 0;
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++)
        if (*set >> function & 1)
            list->items[list->count++] = (uint8_t)function;
    return SK_OK;
}

sk_status sk_read_constant_range(const sk_node *node, float range[2], sk_error *err) {
    double ends[2];
    SK_TRY(sk_node_range(node, ends, err));
    range[0] = (float)ends[0];
    range[1] = (float)ends[1];
    return SK_OK;
}
