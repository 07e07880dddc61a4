#include "record/summary.h"

#include "base/json.h"
#include "record/checksum.h"
#include "record/migrations/migrations.h"

#include <stdio.h>

/* The root's attribute that lists the summary's groups, in the order that they are shown. */
static const char group_list[] = "summary_groups";

bool sk_solutions_are_json(const sk_values *values) {
    const char *form = sk_values_text(values, "solutions");
    return strcmp(form, "lists") == 0 || strcmp(form, "maps") == 0;
}

uint32_t sk_result_targets(const sk_values *values) {
    const sk_values targets = sk_values_within(values, "targets");
    uint32_t count = 0;
    SK_EACH_MEMBER (member, &targets.root)
        count++;
    return count;
}

bool sk_targets_share_a_program(const sk_values *values) {
    return sk_result_targets(values) && sk_values_find(values, "best/genes");
}

sk_values sk_target_values(const sk_values *values, uint32_t target) {
    char path[32];
    snprintf(path, sizeof path, "targets/%u", target);
    return sk_values_within(values, path);
}

void sk_put_target_values(sk_values *values, uint32_t target, const sk_values *tree) {
    char path[32];
    snprintf(path, sizeof path, "targets/%u", target);
    sk_values_put_tree(values, path, tree);
}

/* 0 for a value that is no such count. */
static uint32_t count_at(const sk_values *values, const char *path) {
    const double number = sk_values_number(values, path);
    return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static void set_copies(sk_summary *summary) {
    const sk_values *values = &summary->values;
    summary->format_version = count_at(values, "format_version");
    summary->generations = count_at(values, "generations");
    summary->status = sk_values_text(values, "status");
    summary->job = sk_values_text(values, "job");
    summary->digest = sk_values_text(values, "digest");
    summary->best.fitness = sk_values_number(values, "best/fitness");
    summary->best.solution = sk_values_text(values, "best/solution");
}

sk_status sk_summary_write(sk_summary *summary, sk_store *store, sk_error *err) {
    sk_values *values = &summary->values;
    SK_SCOPED(sk_text) groups = {0};
    SK_EACH_MEMBER (member, &values->root)
        if (member->kind == SK_VALUE_GROUP)
            sk_text_add(&groups, "%s%s", groups.length ? " " : "", member->name);
    sk_values_put_text(values, group_list, sk_text_get(&groups));
    sk_values_put_count(values, "format_version", SK_FORMAT_VERSION);
    values->failed |= groups.failed;
    if (values->failed)
        return SK_NO_MEMORY(err);
    set_copies(summary);
    sk_store_put_values(store, values);
    return SK_OK;
}

/* Closes the store, and says whether all could be read. */
static bool read_values(sk_store *store, sk_values *values) {
    sk_store_get_values(store, "", values);
    const char *listed = sk_values_text(values, group_list);
    char *rest = (char *)sk_values_copy_text(values, *listed ? listed : sk_former_groups);
    for (const char *group; !values->failed && (group = strsep(&rest, " "));)
        if (sk_store_has(store, group, NULL))
            sk_store_get_values(store, group, values);
    return sk_store_close(store) && !values->failed;
}

static bool has_all_fields(const sk_values *values) {
    static const char *const fields[] = {
        "skerry_version", "status",           "stopped_by",   "job",         "fingerprint",
        "digest",         "backend",          "math",         "evaluator",   "goal",
        "solutions",      "generations",      "ranks",        "evaluations", "gp_ops",
        "mean_size",      "size_sum",         "best/fitness", "best/size",   "best/deme",
        "best/solution",  "best/fitness_name"};
    for (size_t i = 0; i < SK_LENGTH(fields); i++)
        if (sk_values_rows(values, fields[i]) != 1)
            return false;
    return true;
}

/* Such texts are printed as they are, so each must be a list or an object on one line. */
static bool solutions_parse(const sk_value *value) {
    SK_EACH_MEMBER (member, value)
        if (!solutions_parse(member))
            return false;
    for (uint64_t i = 0; i < value->rows && strcmp(value->name, "solution") == 0; i++) {
        const char *text = sk_value_text_at(value, i);
        json_t *parsed = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
        const bool is_valid = parsed && !strpbrk(text, "\t\r\n");
        json_decref(parsed);
        if (!is_valid)
            return false;
    }
    return true;
}

sk_status sk_summary_read(sk_summary *summary, sk_arena *arena, const char *path, sk_error *err) {
    *summary = (sk_summary){.values.arena = arena};
    sk_values *values = &summary->values;
    bool has_checksum;
    SK_TRY(sk_checksum_verify(path, &has_checksum, err));
    sk_store store;
    if (has_checksum)
        sk_store_open(&store, path);
    else
        SK_TRY(sk_open_without_checksum(&store, path, err));
    const bool is_read = read_values(&store, values);
    const uint32_t format = count_at(values, "format_version");
    if (format > SK_FORMAT_VERSION)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has format %u, and this Skerry reads up to %d; update it", path, format,
                       SK_FORMAT_VERSION);
    if (!has_checksum && format > SK_LAST_FORMAT_WITHOUT_CHECKSUM)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is damaged: it has lost its checksum. Put back a copy; or, if you "
                       "changed it on purpose, call skerry.update_checksum() in Python",
                       path);
    if (!is_read || format == 0 || (!has_checksum && !sk_values_are_consistent(values)) ||
        sk_migrate_values(values, format, err) != SK_OK || !has_all_fields(values) ||
        (sk_solutions_are_json(values) && !solutions_parse(&values->root)))
        return sk_not_a_result(path, err);
    set_copies(summary);
    return SK_OK;
}
