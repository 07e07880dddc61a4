#include "problems/own/answer.h"

#include "job/yaml.h"

#include <strings.h>

static sk_status read_numbers(const sk_node *node, const char *what, uint32_t count, double *values,
                              sk_error *err) {
    const bool is_list = node && node->kind == SK_NODE_LIST;
    if (!node || (is_list ? node->count : 1) != count)
        return SK_FAIL(err, SK_BAD_INPUT, "it needs %u number%s for %s", count, sk_plural(count),
                       what);
    node = is_list ? node->first : node;
    for (uint32_t i = 0; i < count; i++, node = node->next)
        if (!sk_parse_number(node->text, &values[i]))
            return SK_FAIL(err, SK_BAD_INPUT, "it has no finite number for %s", what);
    return SK_OK;
}

static sk_status read_values(const sk_problem *problem, const sk_node *root, double *values,
                             sk_error *err) {
    const sk_goals goals = problem->goals;
    if (root->kind != SK_NODE_MAP)
        return read_numbers(root, goals.constraints ? "fitness and constraints" : "fitness",
                            goals.objectives + goals.constraints, values, err);
    const sk_node *fitness = sk_node_find(root, "fitness");
    if (fitness)
        SK_TRY(read_numbers(fitness, "fitness", goals.objectives, values, err));
    for (uint32_t i = 0; !fitness && i < goals.objectives; i++)
        SK_TRY(read_numbers(sk_node_find(root, problem->objective_names[i]),
                            problem->objective_names[i], 1, &values[i], err));
    const sk_node *constraints = sk_node_find(root, "constraints");
    if (!goals.constraints && constraints && (constraints->count || *constraints->text))
        return SK_FAIL(err, SK_BAD_INPUT, "it has constraints, and problem.constraints is 0");
    return goals.constraints ? read_numbers(constraints, "constraints", goals.constraints,
                                            values + goals.objectives, err)
                             : SK_OK;
}

sk_status sk_read_answer(const sk_problem *problem, const char *line, uint32_t seed, double *values,
                         sk_error *err) {
    sk_arena arena = {0};
    sk_node *root;
    char *copy = sk_arena_text(&arena, line, strlen(line));
    if (!copy)
        return SK_NO_MEMORY(err);
    /* YAML has all of JSON's escapes but surrogates and zero. */
    for (char *at = copy; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] == 'u' && (strncasecmp(at + 2, "d", 1) == 0 || strncmp(at + 2, "0000", 4) == 0))
            at[1] = 't';
    sk_status status = sk_yaml_parse(&arena, copy, strlen(copy),
                                     (sk_origin){SK_FROM_FILE, "the answer", 0}, &root, err);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "it is not JSON");
    uint64_t echo = seed;
    const sk_node *node =
        status == SK_OK && root->kind == SK_NODE_MAP ? sk_node_find(root, "seed") : NULL;
    if (node && (!sk_parse_whole(node->text, &echo) || echo != seed))
        status = SK_FAIL(err, SK_BAD_INPUT, "it was asked about the seed %u", seed);
    if (status == SK_OK)
        status = read_values(problem, root, values, err);
    sk_arena_free(&arena);
    return status;
}
