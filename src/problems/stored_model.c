#include "problems/programs.h"
#include "record/migrations/migrations.h"

static sk_status choose(const sk_values *values, const char *path, const char *number,
                        const char **text, uint32_t *place, sk_error *err) {
    const sk_value *front = sk_values_find(values, "front/solution");
    *text = sk_values_text(values, "best/solution");
    *place = 0;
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
    *place = (uint32_t)index + 1;
    return SK_OK;
}

/* With several fronts there is a number for each, and an empty one keeps the chosen model. */
static sk_status choose_each(sk_stored_model *stored, const char *numbers, sk_arena *arena,
                             const char **text, sk_error *err) {
    const sk_schema *schema = &stored->schema;
    const char *texts[SK_MAX_TARGETS];
    char *rest = SK_TRY_ALLOC(sk_arena_copy(arena, numbers), err);
    for (uint32_t k = 0; k < schema->target_count; k++) {
        const char *number = strsep(&rest, ",");
        if (!rest != (k + 1 == schema->target_count))
            return SK_FAIL(
                err, SK_BAD_INPUT,
                "%s has a front for each of %u targets, so --model needs as many numbers "
                "with commas between them, not '%s'; skerry show lists the models",
                stored->path, schema->target_count, numbers);
        const sk_values values = sk_target_values(&stored->summary.values, k);
        number += strspn(number, " ");
        if (choose(&values, stored->path, *number ? number : NULL, &texts[k], &stored->numbers[k],
                   err) != SK_OK)
            return SK_FAIL(err, SK_BAD_INPUT, "for %.40s, %s", sk_target_name(schema, k),
                           err->message);
    }
    return sk_model_join(schema, texts, arena, text, err);
}

static sk_status unless_damaged(sk_status status, const char *path, sk_error *err) {
    if (status == SK_BAD_INPUT)
        sk_error_set(err, "%s is damaged: %s", path, err->message);
    return status;
}

sk_status sk_load_model(sk_stored_model *stored, const char *path, const char *number,
                        sk_arena *arena, sk_error *err) {
    const char *text;
    *stored = (sk_stored_model){.path = path};
    SK_TRY(sk_summary_read(&stored->summary, arena, path, err));
    if (sk_solutions_are_json(&stored->summary.values))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s holds the solution of an optimisation problem, which is no model; "
                       "skerry show %s --json has it, as best.solution",
                       path, path);
    const sk_arrays arrays = sk_values_arrays(&stored->summary.values, "problem");
    SK_TRY(unless_damaged(sk_schema_unpack(&arrays, arena, &stored->schema, err), path, err));
    SK_TRY(number && sk_result_targets(&stored->summary.values) &&
                   !sk_targets_share_a_program(&stored->summary.values)
               ? choose_each(stored, number, arena, &text, err)
               : choose(&stored->summary.values, path, number, &text, stored->numbers, err));
    return unless_damaged(
        sk_parse_stored_model(&stored->summary, &stored->model, arena, &stored->schema, text, err),
        path, err);
}

sk_status sk_load_forms(const sk_stored_model *stored, sk_arena *arena, sk_fitted_form **forms,
                        uint32_t *count, sk_error *err) {
    const sk_values *all = &stored->summary.values;
    const sk_values first = sk_target_values(all, 0);
    const bool has_parts = sk_values_find(&first, "best/form") && stored->schema.target_count;
    bool is_chosen = true;
    for (uint32_t k = 1; k < stored->schema.target_count; k++)
        is_chosen &= stored->numbers[k] == 0;
    *count = has_parts ? stored->schema.target_count : 1;
    *forms = SK_TRY_NEW(arena, sk_fitted_form, *count, err);
    for (uint32_t k = 0; (has_parts || is_chosen) && k < *count; k++) {
        const sk_values values = has_parts ? sk_target_values(all, k) : *all;
        const uint32_t number = stored->numbers[k];
        SK_TRY(unless_damaged(
            sk_fitted_form_get(&(*forms)[k], &values,
                               number ? sk_row_group("front", number - 1).path : "best",
                               &stored->schema, stored->model.functions, arena, err),
            stored->path, err));
    }
    return SK_OK;
}

sk_status sk_apply_model(const sk_problem_type *type, const sk_prediction *request, sk_arena *arena,
                         sk_error *err) {
    const bool has_its_own =
        type->family == &sk_program_family && sk_program_traits_of(type)->apply;
    if (has_its_own && (request->interval > 0 || request->sigma))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--interval and --sigma are for regression and series, and %s is of type %s",
                       request->stored->path, type->name);
    return (has_its_own ? sk_program_traits_of(type)->apply : sk_predict_table)(request, arena,
                                                                                err);
}
