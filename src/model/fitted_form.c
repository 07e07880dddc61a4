/* The errors of a fitted form's constants, and what must be said of them. */
#include "model/fitted_form.h"

#include "base/precise.h"

/* Two constants whose correlation is beyond this are hardly told apart. */
static const double close_correlation = 0.999;

void sk_add_constant_label(sk_text *out, const sk_fitted_constant *constant) {
    const char *target = constant->target, *group = constant->group;
    const size_t start = out->length;
    sk_text_add(out, "%s", constant->name);
    if (target || group)
        sk_text_add(out, "[%s%s%s]", target ? target : "", target && group ? ", " : "",
                    group ? group : "");
    for (size_t at = start; at < out->length; at++) /* a label must not drive the terminal */
        if ((unsigned char)out->data[at] < ' ')
            out->data[at] = ' ';
}

static void start_line(sk_text *note) { sk_text_add(note, "%s", note->length ? "\n" : ""); }

/* Lists the constants whose flags are set, at the start of a line, and gives their number. */
static uint32_t list_constants(const sk_fitted_form *form, const bool *flags, sk_text *note) {
    enum { MOST_LISTED = 6 };
    uint32_t count = 0;
    for (uint32_t k = 0; k < form->count; k++)
        count += flags[k];
    if (count)
        start_line(note);
    for (uint32_t k = 0, listed = 0; k < form->count && listed < MOST_LISTED; k++) {
        if (!flags[k])
            continue;
        sk_text_add(note, "%s", listed == 0 ? "" : listed + 1 == count ? " and " : ", ");
        sk_add_constant_label(note, &form->constants[k]);
        listed++;
    }
    if (count > MOST_LISTED)
        sk_text_add(note, " and %u more", count - MOST_LISTED);
    return count;
}

static void note_constants(const sk_fitted_form *form, bool *flags, sk_text *note) {
    const uint32_t undetermined = list_constants(form, form->covariance.undetermined, note);
    if (undetermined)
        sk_text_add(note, undetermined > form->count - form->covariance.rank
                              ? " cannot be told apart: other values of them fit just as well"
                              : " cannot be found from these rows: other values fit just as well");
    for (uint32_t k = 0; sk_has_correlations(form) && k < form->count; k++)
        for (uint32_t other = 0; other < k; other++)
            if (fabs(sk_correlation(&form->covariance, k, other)) > close_correlation)
                flags[k] = flags[other] = true;
    if (list_constants(form, flags, note))
        sk_text_add(note,
                    " can hardly be told apart: with a correlation beyond %g, a change in one is "
                    "made up by another",
                    close_correlation);
    for (uint32_t k = 0; k < form->count; k++)
        flags[k] = form->constants[k].at_bound;
    if (list_constants(form, flags, note))
        sk_text_add(note, " stopped at a bound, so the errors are only a rough guide");
}

/* How many standard deviations a chi-square is above its mean, by Wilson and Hilferty's rule. */
static double deviations_of(double chi2, double dof) {
    const double variance = 2 / (9 * dof);
    return (sk_precise_apply(SK_CBRT, chi2 / dof, 0) - (1 - variance)) / sqrt(variance);
}

/* Chance goes so far to one side once in a hundred times. */
static const double most_deviations = 2.326;

/* Where the noise states the residuals' size: widens the errors if that is clearly too small. */
static void check_stated_size(sk_fitted_form *form, sk_text *note) {
    const double ratio = form->squares / form->dof,
                 deviations = deviations_of(form->squares, form->dof);
    const bool counts = form->noise == SK_NOISE_POISSON;
    form->is_scaled = deviations > most_deviations;
    if (form->is_scaled)
        sk_text_add(note,
                    "chi2/dof is %.3g, too high for chance: either %s, or the formula is wrong. "
                    "The errors have been multiplied by %.3g, which allows only for the first",
                    ratio, counts ? "the counts vary more than Poisson's" : "sigma is too small",
                    sqrt(ratio));
    else if (deviations < -most_deviations)
        sk_text_add(note,
                    "chi2/dof is %.3g, too low for chance: %s, and so the errors may be %.3g times "
                    "too large",
                    ratio, counts ? "the counts vary less than Poisson's" : "sigma seems too large",
                    1 / sqrt(SK_MAX(ratio, 1e-32)));
}

static void note_bias(const sk_fitted_form *form, sk_text *note) {
    const double percent = 200 * form->scale * form->scale;
    if (form->noise == SK_NOISE_PROPORTIONAL)
        sk_text_add(note, "the constants are corrected for the relative loss, whose best fit is ");
    else if (sk_is_biased(form))
        sk_text_add(note, "the errors do not allow for the relative loss's best fit being ");
    else
        return;
    if (percent < 20)
        sk_text_add(note, "about %.2g%% too low", percent);
    else
        sk_text_add(note, "far too low");
}

static void set_scale(sk_fitted_form *form, sk_text *note) {
    const bool is_stated = form->noise == SK_NOISE_SIGMA || form->noise == SK_NOISE_POISSON;
    form->is_scaled = !is_stated && form->noise != SK_NOISE_CLASSES;
    if (is_stated && form->dof > 0)
        check_stated_size(form, note);
    form->scale = form->is_scaled ? sqrt(form->squares / form->dof) : 1;
    note_bias(form, note);
    for (size_t i = 0; i < (size_t)form->count * form->count; i++)
        form->covariance.root[i] *= form->scale;
}

sk_status sk_fitted_form_estimate(sk_fitted_form *form, const sk_residuals *residuals,
                                  sk_arena *arena, sk_error *err) {
    SK_TRY(sk_covariance_of(residuals, arena, &form->covariance, err));
    return sk_fitted_form_conclude(form, residuals->squares, residuals->rows, arena, err);
}

sk_status sk_fitted_form_conclude(sk_fitted_form *form, double squares, size_t rows,
                                  sk_arena *arena, sk_error *err) {
    SK_SCOPED(sk_text) note = {0};
    bool *flags = SK_TRY_NEW(arena, bool, form->count, err);
    form->squares = squares;
    form->dof = (double)rows - form->covariance.rank;
    set_scale(form, &note);
    if (!isfinite(form->squares) || (form->is_scaled && form->dof < 1)) {
        sk_withhold_errors(form,
                           isfinite(form->squares)
                               ? "there are no errors, since that takes more rows than constants"
                               : "there are no errors, since the loss has no value on some rows");
        return SK_OK;
    }
    form->has_errors = true;
    for (uint32_t k = 0; k < form->count; k++)
        form->constants[k].error = sk_standard_error(&form->covariance, k);
    note_constants(form, flags, &note);
    form->note = note.length ? SK_TRY_ALLOC(sk_text_keep(&note, arena), err) : NULL;
    return SK_OK;
}
