#include "record/migrations/migrations.h"

typedef struct {
    sk_values *values;
    const char *from, *to;
} renaming;

/* Of the call whose opening bracket is at `at`. */
static uint32_t operand_count(const char *at) {
    uint32_t count = 1;
    for (int depth = 0; *at && (depth += (*at == '(') - (*at == ')')) > 0; at = sk_token_end(at))
        count += depth == 1 && *at == ',';
    return count;
}

/* Renames the function in a formula or a model. The bodies of definitions call only built-in
 * functions, and a call with three operands is the built-in ifneg. */
static const char *rename_calls(const renaming *change, const char *text) {
    sk_text out = {0};
    const char *line = text;
    bool in_body = false;
    for (const char *at = text, *end; *at; at = end) {
        end = sk_token_end(at);
        const size_t length = (size_t)(end - at);
        const char *bracket = end + strspn(end, " \t");
        if (!in_body && *bracket == '(' && length == strlen(change->from) &&
            strncmp(at, change->from, length) == 0 && operand_count(bracket) < 3)
            sk_text_add(&out, "%s", change->to);
        else
            sk_text_append(&out, at, length);
        line = *at == '\n' ? end : line;
        in_body = *at != '\n' && (in_body || (*at == '=' && strncmp(line, "where ", 6) == 0));
    }
    const char *renamed = sk_text_keep(&out, change->values->arena);
    change->values->failed |= !renamed;
    return renamed ? renamed : text;
}

static void rename_in_models(const renaming *change, const char *path) {
    const sk_value *models = sk_values_find(change->values, path);
    for (uint64_t i = 0; models && models->is_text && i < models->rows; i++)
        ((const char **)models->data)[i] = rename_calls(change, sk_value_text_at(models, i));
}

static bool is_defined(const sk_node *functions, const char *name) {
    SK_EACH_CHILD (item, functions)
        if (item->kind == SK_NODE_MAP && sk_node_find(item, name))
            return true;
    return false;
}

static sk_status rename_function(sk_values *values, const sk_job *job, sk_node *definition,
                                 sk_error *err) {
    sk_text name = {0};
    sk_text_add(&name, "%s_", definition->key);
    while (!name.failed && is_defined(definition->parent->parent, name.data))
        sk_text_add(&name, "_");
    const renaming change = {values, definition->key,
                             SK_TRY_ALLOC(sk_text_keep(&name, values->arena), err)};
    definition->key = change.to;
    const sk_node *starts = sk_job_find(job, "genome.start");
    for (sk_node *start = starts ? starts->first : NULL; start; start = start->next)
        start->text = rename_calls(&change, start->text);
    rename_in_models(&change, "best/solution");
    rename_in_models(&change, "front/solution");
    return SK_OK;
}

sk_status sk_migrate_function_names(sk_values *values, sk_job *job, bool *changed, sk_error *err) {
    const sk_node *functions = sk_job_find(job, "genome.functions");
    for (sk_node *item = functions ? functions->first : NULL; item; item = item->next)
        SK_EACH_CHILD (definition, item)
            if (definition->key && sk_is_built_in_name(definition->key)) {
                SK_TRY(rename_function(values, job, definition, err));
                *changed = true;
            }
    return SK_OK;
}
