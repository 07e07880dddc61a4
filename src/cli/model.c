#include "cli/model.h"

#include "model/filter.h"
#include "model/text.h"

static bool mend_names(const sk_arrays *arrays) {
    bool good = true;
    for (const sk_array *array = arrays->items; array < arrays->items + arrays->count; array++) {
        char *at = array->data;
        const size_t count = array->type == SK_U8 ? sk_array_bytes(array) : 0;
        for (size_t i = 0; i < count && !at[count - 1]; i += strlen(at + i) + 1)
            good &= sk_mend_utf8(at + i);
    }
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
    char *mended = sk_arena_text(arena, text, strlen(text));
    if (!mended)
        return SK_NO_MEMORY(err);
    if (!sk_mend_utf8(mended) || !mend_names(arrays))
        return SK_FAIL(err, SK_BAD_INPUT, "a name is not UTF-8");
    SK_TRY(sk_schema_unpack(arrays, arena, &stored->schema, err));
    const sk_array *radius = sk_arrays_find(arrays, "radius");
    stored->radius = radius ? radius->data : NULL;
    if (radius &&
        (radius->type != SK_U32 || radius->rows != 1 || *stored->radius > SK_MOST_RADIUS ||
         sk_filter_inputs(*stored->radius) != stored->schema.input_count))
        return SK_FAIL(err, SK_BAD_INPUT, "/problem/radius does not match its inputs");
    if (stored->summary.format_version < SK_FIRST_FORMAT_WITH_CONSTANTS)
        return sk_model_parse_literally(&stored->model, arena, &stored->schema, mended, err);
    return sk_model_parse(&stored->model, arena, &stored->schema, mended, err);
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
