/* A fitted form: a formula with names in place of its fitted numbers, and what the data say of
 * those. docs/uncertainty.md has the statistics, and docs/results.md the paths. */
#ifndef SK_MODEL_FITTED_FORM_H
#define SK_MODEL_FITTED_FORM_H

#include "base/notation.h"
#include "base/values.h"
#include "data/schema.h"
#include "model/covariance.h"

typedef struct {
    const char *name;                  /* several may share one, if their groups differ */
    const char *group, *target, *unit; /* each may be NULL */
    double value;
    bool at_bound; /* the fit stopped at a limit that the user set */
    double error;  /* see sk_fitted_error() */
} sk_fitted_constant;

/* How observations scatter about a formula, and so what a residual is. */
typedef enum {
    SK_NOISE_UNKNOWN,  /* the loss implies none, so there are no errors */
    SK_NOISE_EQUAL,    /* normal, of one size that the residuals show */
    SK_NOISE_WEIGHTS,  /* the same, over the root of each row's weight */
    SK_NOISE_SIGMA,    /* normal, of a size that each row states */
    SK_NOISE_RELATIVE, /* normal in the error over the observation */
    SK_NOISE_LOG,      /* normal in the logarithm */
    SK_NOISE_POISSON,
    SK_NOISE_CLASSES,     /* the formula is the log-odds of one class of two */
    SK_NOISE_PROPORTIONAL /* normal in the error over the prediction */
} sk_noise;

typedef struct {
    /* Whoever fitted it sets these. */
    const char *text; /* as the user reads it, such as c1 * exp(-c2 * t) */
    sk_fitted_constant *constants;
    uint32_t count;
    sk_noise noise;
    /* The prediction, for intervals; without terms if there are to be none. Its names number the
     * schema's inputs and then all of `constants`, so it must itself choose among groups. */
    sk_expression formula;
    const sk_definitions *functions; /* NULL if it calls none of the job's */
    const sk_schema *schema;
    /* A new row that states no sigma or weight is taken to have this sigma, or a weight of its
     * inverse square, times its prediction's size to this power. */
    double usual_sigma, sigma_power;

    /* sk_fitted_form_estimate() sets these, and the constants' errors. A form may have errors but
     * no covariance, and then has no correlations or intervals. */
    bool has_errors;
    sk_covariance covariance;
    double squares, dof; /* the residuals' sum of squares, and the rows less the rank */
    double scale;        /* the residuals' standard deviation, as the covariance has it */
    bool is_scaled;      /* that was estimated from them, so Student's t applies */
    const char *note;    /* NULL, or lines that a reader of the errors must know */
} sk_fitted_form;

/* Works out the errors, in the arena, from the residuals at the constants' values. Where the noise
 * states the residuals' size, that is believed, unless they are clearly larger. */
sk_status sk_fitted_form_estimate(sk_fitted_form *form, const sk_residuals *residuals,
                                  sk_arena *arena, sk_error *err);

/* Leaves it with no errors, and a note that says why. */
static inline void sk_withhold_errors(sk_fitted_form *form, const char *note) {
    form->has_errors = false;
    form->covariance.root = NULL;
    form->note = note;
}

/* The same for a form that has been given its covariance, for residuals of variance 1. */
sk_status sk_fitted_form_conclude(sk_fitted_form *form, double squares, size_t rows,
                                  sk_arena *arena, sk_error *err);

/* The relative loss favours the rows that fell low. That lowers the whole formula by a share of
 * twice the noise's variance, however many rows there are, while its error shrinks with them. This
 * says whether the bias is over a quarter of that error. */
static inline bool sk_is_biased(const sk_fitted_form *form) {
    return form->noise == SK_NOISE_RELATIVE && form->count && 8 * form->scale * sqrt(form->dof) > 1;
}

/* NaN if it has none, and infinite if the data do not fix the constant. */
static inline double sk_fitted_error(const sk_fitted_form *form, uint32_t constant) {
    return form->has_errors ? form->constants[constant].error : (double)NAN;
}

/* With more constants than this, their correlations would be too many to be of use. */
static inline bool sk_has_correlations(const sk_fitted_form *form) {
    return form->covariance.root && form->count <= 100;
}

/* Puts `form`, `constants`, `correlations` and `uncertainty` into a group of the results: "best",
 * or an sk_row_group() of the front. */
void sk_fitted_form_put(const sk_fitted_form *form, sk_values *values, const char *group);

/* Puts the forms of several targets into one group, with each constant under its target's name. */
sk_status sk_fitted_forms_join(const sk_fitted_form *forms, const sk_schema *schema,
                               sk_values *values, const char *group, sk_error *err);

/* Reads a form back, into the arena. `text` is NULL if the group has no form. The formula is read
 * only if there is a schema; it may call `functions`. Damage gives SK_BAD_INPUT. */
sk_status sk_fitted_form_get(sk_fitted_form *form, const sk_values *values, const char *group,
                             const sk_schema *schema, const sk_definitions *functions,
                             sk_arena *arena, sk_error *err);

/* Adds the form's text, a table of its constants, their strongest correlations, and its note. */
void sk_fitted_form_write(const sk_fitted_form *form, sk_text *out);

/* The same, and a blank line, for the form that a group holds; or nothing, if it has nothing to
 * say. */
void sk_fitted_form_print(const sk_values *values, const char *group, sk_text *out);

/* A value and its error as text: the error to two digits, and the value to the same place. */
typedef struct {
    char value[32], error[32];
} sk_rounded;

sk_rounded sk_round_to_error(double value, double error);

/* Adds a constant's name, and any target and group, as in `k[run 2]`. */
void sk_add_constant_label(sk_text *out, const sk_fitted_constant *constant);

#endif
