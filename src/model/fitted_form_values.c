/* A fitted form among a result's values. */
#include "model/fitted_form.h"

#include "data/formula.h"

#include <stdio.h>

static const char *const noise_names[] = {"unknown", "equal",    "weights",
                                          "sigma",   "relative", "log",
                                          "poisson", "classes",  "proportional"};

/* A constant's texts, in the order that JSON has them after its value and error. */
static const struct {
    const char *path;
    size_t offset;
} labels[] = {{"constants/group", offsetof(sk_fitted_constant, group)},
              {"constants/target", offsetof(sk_fitted_constant, target)},
              {"constants/unit", offsetof(sk_fitted_constant, unit)}};

static const char **label_of(sk_fitted_constant *constant, size_t label) {
    return (const char **)((char *)constant + labels[label].offset);
}

typedef struct {
    const char *group;
    char path[128];
} folder;

/* It lasts until the next call. */
static const char *path_in(folder *self, const char *name) {
    snprintf(self->path, sizeof self->path, "%s/%s", self->group, name);
    return self->path;
}

/* The stored formula calls the constants #0, #1 and so on, with more signs if an input begins with
 * one. NULL when memory runs out. */
static const char **names_of(const sk_fitted_form *form, sk_arena *arena) {
    const size_t inputs = form->schema->input_count;
    const char **names = SK_NEW(arena, const char *, inputs + form->count);
    const char *longest = "";
    for (size_t i = 0; names && i < inputs; i++) {
        names[i] = form->schema->names[i];
        longest = strspn(names[i], "#") > strspn(longest, "#") ? names[i] : longest;
    }
    for (uint32_t k = 0; names && k < form->count; k++)
        if (!(names[inputs + k] =
                  sk_arena_format(arena, "#%.*s%u", (int)strspn(longest, "#"), longest, k)))
            return NULL;
    return names;
}

static void put_constants(const sk_fitted_form *form, sk_values *values, folder *in) {
    const uint32_t count = form->count;
    const char **names = sk_values_new_texts(values, path_in(in, "constants/name"), count);
    double *numbers = sk_values_new_array(values, path_in(in, "constants/value"), SK_F64, count, 0);
    double *errors = sk_values_new_array(values, path_in(in, "constants/error"), SK_F64, count, 0);
    for (uint32_t k = 0; k < count && !values->failed; k++) {
        names[k] = sk_values_copy_text(values, form->constants[k].name);
        numbers[k] = form->constants[k].value;
        errors[k] = sk_fitted_error(form, k);
    }
    for (size_t label = 0; label < SK_LENGTH(labels); label++) {
        bool is_used = false;
        for (uint32_t k = 0; k < count; k++)
            is_used |= *label_of(&form->constants[k], label) != NULL;
        const char **texts =
            is_used ? sk_values_new_texts(values, path_in(in, labels[label].path), count) : NULL;
        for (uint32_t k = 0; texts && k < count; k++) {
            const char *text = *label_of(&form->constants[k], label);
            texts[k] = sk_values_copy_text(values, text ? text : "");
        }
    }
}

static void put_correlations(const sk_fitted_form *form, sk_values *values, folder *in) {
    const uint32_t count = form->count;
    double *all = sk_values_new_array(values, path_in(in, "correlations"), SK_F64, count, count);
    for (uint32_t at = 0; all && at < count * count; at++)
        all[at] = sk_correlation(&form->covariance, at / count, at % count);
}

static void put_scale(const sk_fitted_form *form, sk_values *values, folder *in) {
    sk_values_put_number(values, path_in(in, "uncertainty/squares"), form->squares);
    sk_values_put_number(values, path_in(in, "uncertainty/dof"), form->dof);
    sk_values_put_number(values, path_in(in, "uncertainty/scale"), form->scale);
    sk_values_put_count(values, path_in(in, "uncertainty/scaled"), form->is_scaled);
}

static void put_formula(const sk_fitted_form *form, sk_values *values, folder *in) {
    SK_SCOPED(sk_arena) scratch = {0};
    SK_SCOPED(sk_text) text = {0};
    const char **names = names_of(form, &scratch);
    if (names)
        sk_write_expression(&text, &form->formula, names,
                            form->functions ? form->functions->names : NULL, &sk_plain_notation);
    values->failed |= !names || text.failed;
    sk_values_put_text(values, path_in(in, "uncertainty/formula"), sk_text_get(&text));
    sk_values_put_number(values, path_in(in, "uncertainty/usual_sigma"), form->usual_sigma);
    sk_values_put_number(values, path_in(in, "uncertainty/sigma_power"), form->sigma_power);
}

void sk_fitted_form_put(const sk_fitted_form *form, sk_values *values, const char *group) {
    folder *in = &(folder){.group = group};
    sk_values_put_text(values, path_in(in, "form"), form->text);
    put_constants(form, values, in);
    sk_values_put_text(values, path_in(in, "uncertainty/noise"), noise_names[form->noise]);
    sk_values_put_text(values, path_in(in, "uncertainty/note"), form->note ? form->note : "");
    if (form->has_errors)
        put_scale(form, values, in);
    if (sk_has_correlations(form))
        put_correlations(form, values, in);
    if (form->covariance.root)
        sk_values_put_array(values, path_in(in, "uncertainty"),
                            &(sk_array){"covariance_root", SK_F64, form->count, form->count,
                                        form->covariance.root});
    if (form->covariance.root && form->formula.count)
        put_formula(form, values, in);
}

sk_status sk_fitted_forms_join(const sk_fitted_form *forms, const sk_schema *schema,
                               sk_values *values, const char *group, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    SK_SCOPED(sk_text) text = {0};
    folder *in = &(folder){.group = group};
    sk_fitted_form all = {.has_errors = true};
    size_t count = 0;
    for (uint32_t k = 0; k < schema->target_count; k++)
        count += forms[k].count;
    all.constants = SK_TRY_NEW(&scratch, sk_fitted_constant, count, err);
    for (uint32_t k = 0; k < schema->target_count; k++) {
        if (!forms[k].text)
            return SK_OK;
        sk_text_add(&text, "%s%s = %s", k ? "\n" : "", sk_target_name(schema, k), forms[k].text);
        for (uint32_t i = 0; i < forms[k].count; i++) {
            all.constants[all.count] = forms[k].constants[i];
            all.constants[all.count++].target = sk_target_name(schema, k);
        }
    }
    values->failed |= text.failed;
    sk_values_put_text(values, path_in(in, "form"), sk_text_get(&text));
    put_constants(&all, values, in);
    return SK_OK;
}

static const char *text_or_null(const char *text) { return *text ? text : NULL; }

static void get_constants(sk_fitted_form *form, const sk_values *values, folder *in) {
    for (uint32_t k = 0; k < form->count; k++) {
        sk_fitted_constant *constant = &form->constants[k];
        constant->name = sk_value_text_at(sk_values_find(values, path_in(in, "constants/name")), k);
        constant->value =
            sk_value_number_at(sk_values_find(values, path_in(in, "constants/value")), k);
        constant->error =
            sk_value_number_at(sk_values_find(values, path_in(in, "constants/error")), k);
        form->covariance.undetermined[k] = isinf(constant->error);
        for (size_t label = 0; label < SK_LENGTH(labels); label++)
            *label_of(constant, label) = text_or_null(
                sk_value_text_at(sk_values_find(values, path_in(in, labels[label].path)), k));
    }
}

static void get_uncertainty(sk_fitted_form *form, const sk_values *values, folder *in) {
    for (size_t noise = 0; noise < SK_LENGTH(noise_names); noise++)
        if (!strcmp(sk_values_text(values, path_in(in, "uncertainty/noise")), noise_names[noise]))
            form->noise = (sk_noise)noise;
    form->note = text_or_null(sk_values_text(values, path_in(in, "uncertainty/note")));
    form->squares = sk_values_number(values, path_in(in, "uncertainty/squares"));
    form->dof = sk_values_number(values, path_in(in, "uncertainty/dof"));
    form->scale = sk_values_number(values, path_in(in, "uncertainty/scale"));
    form->is_scaled = sk_values_number(values, path_in(in, "uncertainty/scaled")) == 1;
    form->usual_sigma = sk_values_number(values, path_in(in, "uncertainty/usual_sigma"));
    form->sigma_power = sk_values_number(values, path_in(in, "uncertainty/sigma_power"));
    const sk_value *root = sk_values_find(values, path_in(in, "uncertainty/covariance_root"));
    if (root && root->kind == SK_VALUE_ARRAY && !root->is_text && root->type == SK_F64 &&
        root->rows == form->count && root->columns == form->count)
        form->covariance.root = root->data;
}

sk_status sk_fitted_form_get(sk_fitted_form *form, const sk_values *values, const char *group,
                             const sk_schema *schema, const sk_definitions *functions,
                             sk_arena *arena, sk_error *err) {
    folder *in = &(folder){.group = group};
    *form = (sk_fitted_form){text_or_null(sk_values_text(values, path_in(in, "form"))),
                             .functions = functions, .schema = schema, .has_errors = true};
    form->count = (uint32_t)sk_values_rows(values, path_in(in, "constants/name"));
    form->constants = SK_TRY_NEW(arena, sk_fitted_constant, form->count, err);
    form->covariance.count = form->count;
    form->covariance.undetermined = SK_TRY_NEW(arena, bool, form->count, err);
    get_constants(form, values, in);
    get_uncertainty(form, values, in);
    const char *formula = sk_values_text(values, path_in(in, "uncertainty/formula"));
    if (!schema || !*formula || !form->covariance.root)
        return SK_OK;
    const sk_vocabulary known = {SK_TRY_ALLOC(names_of(form, arena), err),
                                 schema->input_count + form->count, .functions = functions};
    return sk_expression_parse(&form->formula, arena, formula, &known, err);
}
