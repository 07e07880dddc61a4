#include "cli/model.h"

#include "model/filter.h"

static bool are_utf8(const sk_schema *schema) {
    bool good = sk_is_utf8(schema->names[schema->input_count]);
    for (uint32_t i = 0; i < schema->input_count; i++)
        good = good && sk_is_utf8(schema->names[i]) &&
               (!schema->inputs[i].level || sk_is_utf8(schema->inputs[i].level));
    for (uint32_t i = 0; i < schema->column_count; i++)
        good = good && sk_is_utf8(schema->columns[i].name);
    for (uint32_t i = 0; i < schema->class_count; i++)
        good = good && sk_is_utf8(schema->classes[i]);
    return good;
}

static sk_status choose(const sk_summary *summary, const sk_arguments *arguments, const char **text,
                        sk_error *err) {
    *text = summary->best.solution;
    if (!arguments->model)
        return SK_OK;
    if (summary->front_count == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has one model and no front; leave out --model",
                       arguments->file);
    uint64_t index;
    if (!sk_parse_whole(arguments->model, &index) || index >= summary->front_count)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--model must be from 0 to %u, not '%s'; skerry show %s lists the models",
                       summary->front_count - 1, arguments->model, arguments->file);
    *text = summary->front[index].solution;
    return SK_OK;
}

static sk_status unpack(sk_stored_model *stored, const sk_arrays *arrays, const char *text,
                        sk_arena *arena, sk_error *err) {
    SK_TRY(sk_schema_unpack(arrays, arena, &stored->schema, err));
    if (!are_utf8(&stored->schema) || !sk_is_utf8(text))
        return SK_FAIL(err, SK_BAD_INPUT, "a name is not UTF-8");
    const sk_array *radius = sk_arrays_find(arrays, "radius");
    stored->radius = radius ? radius->data : NULL;
    if (radius &&
        (radius->type != SK_U32 || radius->rows != 1 || *stored->radius > SK_MOST_RADIUS ||
         sk_filter_inputs(*stored->radius) != stored->schema.input_count))
        return SK_FAIL(err, SK_BAD_INPUT, "/problem/radius does not match its inputs");
    return sk_model_parse(&stored->model, arena, &stored->schema, text, err);
}

sk_status sk_load_model(sk_stored_model *stored, const sk_arguments *arguments, sk_arena *arena,
                        sk_error *err) {
    static const char *const names[] = {SK_SCHEMA_ARRAYS, "radius", NULL};
    const char *text;
    sk_arrays arrays;
    SK_TRY(sk_summary_read(&stored->summary, arena, arguments->file, err));
    if (stored->summary.has_vectors)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s holds the solution of an optimisation problem, which is no model; "
                       "skerry show %s --json has it, as best.solution",
                       arguments->file, arguments->file);
    SK_TRY(choose(&stored->summary, arguments, &text, err));
    SK_TRY(sk_summary_read_problem(&arrays, arena, arguments->file, names, err));
    const sk_status status = unpack(stored, &arrays, text, arena, err);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "%s is damaged: %s", arguments->file, err->message);
    return status;
}
