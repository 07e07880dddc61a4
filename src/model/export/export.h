/* A model in other languages. docs/models.md says what each export defines. */
#ifndef SK_MODEL_EXPORT_EXPORT_H
#define SK_MODEL_EXPORT_EXPORT_H

#include "model/fitted_form.h"
#include "model/model.h"

typedef struct {
    sk_text *out;          /* the caller checks `failed` */
    const sk_model *model; /* as sk_model_parse() gave it, with names and labels in UTF-8 */
    sk_arena *arena;
    const sk_listener *listener;
    sk_error *err;
    const sk_fitted_form *forms; /* one for each target, or one for all, or none */
    uint32_t form_count;
} sk_export;

/* Each adds whole lines. */
sk_status sk_export_c(const sk_export *to);
sk_status sk_export_python(const sk_export *to);
sk_status sk_export_sympy(const sk_export *to);
sk_status sk_export_latex(const sk_export *to);
sk_status sk_export_latex_errors(const sk_export *to); /* its forms, and their constants */
sk_status sk_export_dot(const sk_export *to);

#endif
