#include "cli/model.h"

#include "model/filter.h"
#include "record/migrations/migrations.h"

static sk_status choose(const sk_summary *summary, const sk_arguments *arguments, const char **text,
                        sk_error *err) {
    const sk_value *front = sk_values_find(&summary->values, "front/solution");
    *text = summary->best.solution;
    if (!arguments->model)
        return SK_OK;
    if (!front)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has one model and no front; leave out --model",
                       arguments->file);
    uint64_t index;
    if (!sk_parse_whole(arguments->model, &index) || index >= front->rows)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--model must be from 0 to %u, not '%s'; skerry show %s lists the models",
                       (uint32_t)front->rows - 1, arguments->model, arguments->file);
    *text = sk_value_text_at(front, index);
    return SK_OK;
}

static sk_status unpack(sk_stored_model *stored, const sk_arrays *arrays, const char *text,
                        sk_arena *arena, sk_error *err) {
    SK_TRY(sk_schema_unpack(arrays, arena, &stored->schema, err));
    const sk_array *radius = sk_arrays_find(arrays, "radius");
    stored->radius = radius ? radius->data : NULL;
    if (radius &&
        (radius->type != SK_U32 || radius->rows != 1 || *stored->radius > SK_MOST_RADIUS ||
         sk_filter_inputs(*stored->radius) != stored->schema.input_count))
        return SK_FAIL(err, SK_BAD_INPUT, "/problem/radius does not match its inputs");
    return sk_parse_stored_model(&stored->summary, &stored->model, arena, &stored->schema, text,
                                 err);
}

sk_status sk_load_model(sk_stored_model *stored, const sk_arguments *arguments, sk_arena *arena,
                        sk_error *err) {
    const char *text;
    SK_TRY(sk_summary_read(&stored->summary, arena, arguments->file, err));
    if (sk_solutions_are_json(&stored->summary.values))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s holds the solution of an optimisation problem, which is no model; "
                       "skerry show %s --json has it, as best.solution",
                       arguments->file, arguments->file);
    SK_TRY(choose(&stored->summary, arguments, &text, err));
    const sk_arrays arrays = sk_values_arrays(&stored->summary.values, "problem");
    const sk_status status = unpack(stored, &arrays, text, arena, err);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "%s is damaged: %s", arguments->file, err->message);
    return status;
}
