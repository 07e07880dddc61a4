#include "record/json.h"

#include <inttypes.h>

/* The fields that every summary has, in their order, and what they are if the tree lacks them. */
static const char standard_fields[] =
    "{\"format_version\": null, \"skerry_version\": null, \"status\": null, \"stopped_by\": null,"
    " \"generations\": null, \"digest\": null, \"fingerprint\": null, \"backend\": null,"
    " \"math\": null, \"evaluator\": null, \"ranks\": null, \"goal\": null, \"best\": null,"
    " \"front\": [], \"details\": null, \"workers\": null, \"train\": null, \"test\": null,"
    " \"estimate\": null, \"target_met\": null, \"evaluations\": null, \"gp_ops\": null,"
    " \"mean_size\": null, \"compiled\": null, \"seconds\": null}";

/* The same for each of several targets. */
static const char target_fields[] =
    "{\"name\": null, \"fitness_name\": null, \"best\": null, \"front\": [],"
    " \"train\": null, \"test\": null, \"estimate\": null}";

/* What is kept for resuming and for tools, and what is put elsewhere. */
static const char *const left_out[] = {
    "search",     "targets",           "problem",      "predictions",
    "best/genes", "best/fitness_name", "front/chosen", "front/objective_names"};

static bool is_shown(const sk_values *values, const sk_value *value) {
    for (size_t i = 0; i < SK_LENGTH(left_out); i++)
        if (value == sk_values_find(values, left_out[i]))
            return false;
    return strcmp(value->name, "covariance_root") != 0;
}

static json_t *convert_text(const sk_values *values, const sk_value *value, const char *text) {
    if (strcmp(value->name, "solution") != 0 || !sk_solutions_are_json(values))
        return *text ? sk_json_string(text) : json_null();
    sk_text verbatim = {0};
    sk_text_append(&verbatim, text, strlen(text));
    return sk_json_verbatim(&verbatim);
}

static json_t *convert_element(const sk_values *values, const sk_value *value, uint64_t index) {
    if (value->is_text)
        return convert_text(values, value, sk_value_text_at(value, index));
    if (value->type != SK_U64 || index >= value->rows)
        return sk_json_number(sk_value_number_at(value, index));
    sk_text digits = {0};
    sk_text_add(&digits, "%" PRIu64, ((const uint64_t *)value->data)[index]);
    return sk_json_verbatim(&digits);
}

static json_t *convert_row(const sk_values *values, const sk_value *value, uint64_t row) {
    if (value->columns == 0)
        return convert_element(values, value, row);
    json_t *list = json_array();
    for (uint64_t column = 0; column < value->columns; column++)
        sk_json_append(&list, convert_element(values, value, row * value->columns + column));
    return list;
}

static bool holds_row_groups(const sk_value *member) {
    return member->kind == SK_VALUE_GROUP && strcmp(member->name, SK_ROW_GROUPS) == 0;
}

/* The last array of a group that is a table; otherwise NULL. */
static const sk_value *last_column(const sk_values *values, const sk_value *group) {
    const sk_value *last = NULL;
    SK_EACH_MEMBER (member, group) {
        if (!is_shown(values, member) || holds_row_groups(member))
            continue;
        if (member->kind != SK_VALUE_ARRAY)
            return NULL;
        last = member;
    }
    return last;
}

static json_t *convert(const sk_values *values, const sk_value *value);

/* Adds a group's members, or with a `row`, that row of each. */
static void add_members(const sk_values *values, const sk_value *group, const uint64_t *row,
                        json_t **object) {
    const sk_value *own = NULL;
    SK_EACH_MEMBER (member, group)
        if (row && holds_row_groups(member))
            own = sk_values_find(&(sk_values){.root = *group}, sk_row_group("", *row).path + 1);
        else if (is_shown(values, member))
            sk_json_set(object, member->name,
                        row ? convert_row(values, member, *row) : convert(values, member));
    if (own)
        add_members(values, own, NULL, object);
}

static json_t *convert_members(const sk_values *values, const sk_value *group,
                               const uint64_t *row) {
    json_t *object = json_object();
    add_members(values, group, row, &object);
    return object;
}

static json_t *convert(const sk_values *values, const sk_value *value) {
    if (value->kind == SK_VALUE_SCALAR)
        return convert_element(values, value, 0);
    const bool is_group = value->kind == SK_VALUE_GROUP;
    const sk_value *column = is_group ? last_column(values, value) : value;
    if (!column)
        return convert_members(values, value, NULL);
    json_t *list = json_array();
    for (uint64_t row = 0; row < column->rows; row++)
        sk_json_append(&list, is_group ? convert_members(values, value, &row)
                                       : convert_row(values, value, row));
    return list;
}

/* In JSON, `best` has the number of its row of the front, and all that the row has. The front is a
 * list, so the names of its objectives go beside it. */
static void link_front(const sk_values *values, json_t **root) {
    const sk_value *names = sk_values_find(values, "front/objective_names");
    json_t *best = json_object_get(*root, "best"),
           *chosen = sk_json_number(sk_values_number(values, "front/chosen"));
    json_object_update_missing(
        best, json_array_get(json_object_get(*root, "front"), (size_t)json_integer_value(chosen)));
    json_object_set_new(best, "model", chosen);
    if (names)
        sk_json_set(root, "objective_names", convert(values, names));
}

static json_t *convert_tree(const sk_values *values, const char *fields) {
    json_t *root = json_loads(fields, 0, NULL);
    SK_EACH_MEMBER (member, &values->root)
        if (member->kind == SK_VALUE_GROUP ? is_shown(values, member)
                                           : json_object_get(root, member->name) != NULL)
            sk_json_set(&root, member->name, convert(values, member));
    link_front(values, &root);
    return root;
}

json_t *sk_summary_json(const sk_summary *summary) {
    json_t *root = convert_tree(&summary->values, standard_fields);
    const uint32_t count = sk_result_targets(&summary->values);
    if (count == 0)
        return root;
    json_t *targets = json_array();
    for (uint32_t k = 0; k < count; k++) {
        const sk_values values = sk_target_values(&summary->values, k);
        json_t *target = convert_tree(&values, target_fields);
        sk_json_set(&target, "fitness_name",
                    sk_json_string(sk_values_text(&values, "best/fitness_name")));
        sk_json_append(&targets, target);
    }
    sk_json_set(&root, "targets", targets);
    return root;
}
