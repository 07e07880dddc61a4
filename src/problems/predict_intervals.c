#include "problems/predict_intervals.h"

#include "base/csv.h"

static sk_status refuse(const sk_stored_model *stored, const sk_fitted_form *form, sk_error *err) {
    if (stored->schema.class_count)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--interval is for numbers, and %s predicts a class; see --probabilities",
                       stored->path);
    return SK_FAIL(err, SK_BAD_INPUT, "--interval needs the errors of the model in %s, but %s",
                   stored->path,
                   form->note && !form->covariance.root
                       ? form->note
                       : "it has none. They come with a model of one line whose constants were "
                         "polished, as by genome.type: tree; an older result gets them if it is "
                         "run further, with --resume");
}

/* NULL if the result has none, or it is damaged. */
static const char *fitted_sigma(const sk_values *values, uint32_t target) {
    const sk_value *names = sk_values_find(values, "problem/sigma_name");
    if (!names || names->is_text || names->type != SK_U8)
        return NULL;
    const char *name = names->data, *end = name + names->rows;
    for (const char *zero; (zero = memchr(name, 0, (size_t)(end - name))); name = zero + 1)
        if (target-- == 0)
            return name;
    return NULL;
}

/* For several targets, --sigma has a name for each, with commas between them. */
static sk_status name_sigmas(sk_interval_columns *self, const sk_prediction *request,
                             sk_arena *arena, sk_error *err) {
    char *rest = request->sigma ? SK_TRY_ALLOC(sk_arena_copy(arena, request->sigma), err) : NULL;
    for (uint32_t k = 0; k < self->count; k++) {
        const char *given = strsep(&rest, self->count > 1 ? "," : "");
        if (request->sigma && !rest != (k + 1 == self->count))
            return SK_FAIL(
                err, SK_BAD_INPUT,
                "--sigma needs a column for each of the %u targets, with commas between them",
                self->count);
        self->sigma[k] =
            (sk_sigma_column){given ? given + strspn(given, self->count > 1 ? " " : "")
                                    : fitted_sigma(&request->stored->summary.values, k),
                              .is_required = given};
    }
    return SK_OK;
}

sk_status sk_interval_columns_open(sk_interval_columns *self, const sk_prediction *request,
                                   sk_arena *arena, sk_error *err) {
    const sk_stored_model *stored = request->stored;
    if (request->sigma && !(fitted_sigma(&stored->summary.values, 0) && request->interval > 0))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--sigma is for --interval, with a model that was fitted with "
                       "problem.sigma");
    if (request->interval == 0)
        return SK_OK;
    sk_fitted_form *forms;
    *self = (sk_interval_columns){.schema = &stored->schema};
    SK_TRY(sk_load_forms(stored, arena, &forms, &self->count, err));
    SK_TRY(name_sigmas(self, request, arena, err));
    self->targets = SK_TRY_NEW(arena, sk_intervals, self->count, err);
    for (uint32_t k = 0; k < self->count; k++) {
        if (!sk_has_intervals(&forms[k]))
            return refuse(stored, &forms[k], err);
        SK_TRY(sk_intervals_open(&self->targets[k], &forms[k], request->interval, arena, err));
    }
    return SK_OK;
}

void sk_put_interval_names(const sk_interval_columns *self, FILE *file) {
    for (uint32_t i = 0; i < 2 * self->count; i++) {
        const char *target = sk_target_name(self->schema, i / 2);
        /* A target that is itself named low or high must not give two columns one name. */
        const bool is_plain =
            self->count == 1 && strcmp(target, "low") != 0 && strcmp(target, "high") != 0;
        fputc(',', file);
        if (is_plain)
            fputs(i ? "high" : "low", file);
        else
            sk_csv_put_text(file, "", target, i % 2 ? "_high" : "_low");
    }
}

sk_extent sk_interval_of_row(const sk_interval_columns *self, uint32_t target,
                             const double *const *inputs, size_t row, double prediction) {
    if (!isfinite(prediction))
        return (sk_extent){(double)NAN, (double)NAN};
    const double sigma = inputs[self->schema->input_count + target][row];
    const sk_extent found = sk_interval_at(&self->targets[target], inputs, row, sigma);
    return (sk_extent){SK_MIN(prediction, found.least), SK_MAX(prediction, found.greatest)};
}

static void note_sigma(const sk_interval_columns *self, uint32_t target,
                       const sk_prediction *request) {
    static const char *const growths[] = {"", " times the root of the prediction's size",
                                          " times the prediction's size"};
    const sk_fitted_form *form = self->targets[target].form;
    const sk_sigma_column *sigma = &self->sigma[target];
    if (sigma->lacking)
        sk_note(request->listener,
                "%s has no sigma (%.40s) on %zu row%s, so their intervals take that of the "
                "training rows: %.2g%s",
                request->data, sigma->name, sigma->lacking, sk_plural(sigma->lacking),
                form->usual_sigma, growths[(form->sigma_power > 0) + (form->sigma_power > 0.5)]);
    if (form->is_scaled)
        sk_note(request->listener,
                "%s has been multiplied by %.3g, since chi2/dof was %.3g in training",
                self->count > 1 ? sigma->name : "sigma", form->scale, form->squares / form->dof);
}

void sk_note_intervals(const sk_interval_columns *self, const sk_prediction *request) {
    for (uint32_t k = 0; k < self->count && self->sigma[k].name; k++)
        note_sigma(self, k, request);
}
