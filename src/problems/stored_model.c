#include "problems/programs.h"
#include "record/migrations/migrations.h"

static sk_status choose(const sk_summary *summary, const char *path, const char *number,
                        const char **text, sk_error *err) {
    const sk_value *front = sk_values_find(&summary->values, "front/solution");
    *text = summary->best.solution;
    if (!number)
        return SK_OK;
    if (!front)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has one model and no front; leave out --model", path);
    uint64_t index;
    if (!sk_parse_whole(number, &index) || index >= front->rows)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--model must be from 0 to %u, not '%s'; skerry show %s lists the models",
                       (uint32_t)front->rows - 1, number, path);
    *text = sk_value_text_at(front, index);
    return SK_OK;
}

sk_status sk_load_model(sk_stored_model *stored, const char *path, const char *number,
                        sk_arena *arena, sk_error *err) {
    const char *text;
    stored->path = path;
    SK_TRY(sk_summary_read(&stored->summary, arena, path, err));
    if (sk_solutions_are_json(&stored->summary.values))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s holds the solution of an optimisation problem, which is no model; "
                       "skerry show %s --json has it, as best.solution",
                       path, path);
    SK_TRY(choose(&stored->summary, path, number, &text, err));
    const sk_arrays arrays = sk_values_arrays(&stored->summary.values, "problem");
    sk_status status = sk_schema_unpack(&arrays, arena, &stored->schema, err);
    if (status == SK_OK)
        status = sk_parse_stored_model(&stored->summary, &stored->model, arena, &stored->schema,
                                       text, err);
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "%s is damaged: %s", path, err->message);
    return status;
}

sk_status sk_apply_model(const sk_problem_type *type, const sk_prediction *request, sk_arena *arena,
                         sk_error *err) {
    const bool has_its_own =
        type->family == &sk_program_family && sk_program_traits_of(type)->apply;
    return (has_its_own ? sk_program_traits_of(type)->apply : sk_predict_table)(request, arena,
                                                                                err);
}
