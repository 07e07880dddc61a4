/* A fitted form, for people. */
#include "model/fitted_form.h"

#include <stdio.h>
#include <stdlib.h>

/* The power of ten of a number's first digit, once it is rounded to so many. */
static int exponent_of(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return (int)strtol(strchr(text, 'e') + 1, NULL, 10);
}

sk_rounded sk_round_to_error(double value, double error) {
    sk_rounded out;
    snprintf(out.value, sizeof out.value, error == 0 ? "%.15g" : "%.6g", value);
    snprintf(out.error, sizeof out.error, "%.2g", error);
    if (!(error > 0 && error < HUGE_VAL && isfinite(value)))
        return out;
    const int last = exponent_of(error, 2) - 1, first = exponent_of(value, 15);
    if (first - last >= 15) {
        snprintf(out.value, sizeof out.value, "%.15g", value);
    } else if (last <= 0 && SK_MAX(first, last) >= -4) {
        snprintf(out.value, sizeof out.value, "%.*f", -last, value);
        snprintf(out.error, sizeof out.error, last < -8 ? "%.*e" : "%.*f", last < -8 ? 1 : -last,
                 error);
    } else if (last > 0 && SK_MAX(first, last) < 6) {
        snprintf(out.value, sizeof out.value, "%.0f",
                 sk_with_digits(value, SK_MAX(first - last + 1, 1)));
        snprintf(out.error, sizeof out.error, "%.0f", sk_with_digits(error, 2));
    } else {
        snprintf(out.value, sizeof out.value, "%.*e", SK_MAX(first - last, 0), value);
        snprintf(out.error, sizeof out.error, "%.1e", error);
    }
    return out;
}

enum { MARGIN = 12, WIDTH = 100, MOST_ROWS = 60 };

/* Adds lines at the margin, and breaks them at spaces. */
static void add_wrapped(const char *label, const char *text, sk_text *out) {
    for (; *text; label = "") {
        size_t length = strcspn(text, "\n");
        if (length > WIDTH - MARGIN) {
            const char *space = memrchr(text, ' ', WIDTH - MARGIN);
            length = space ? (size_t)(space - text) : length;
        }
        sk_text_add(out, "%-*s%.*s\n", MARGIN, label, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

/* Adds spaces, until the characters from byte `start` on fill so many columns. */
static void pad(sk_text *out, size_t start, int width) {
    for (size_t at = start; at < out->length; at++)
        width -= (out->data[at] & 0xC0) != 0x80;
    sk_text_add(out, "%*s", SK_MAX(width, 0), "");
}

typedef struct {
    int label, value, error;
} widths;

static void add_row(const sk_fitted_form *form, uint32_t k, widths width, sk_text *out) {
    const sk_fitted_constant *constant = &form->constants[k];
    const double error = sk_fitted_error(form, k);
    const sk_rounded rounded = sk_round_to_error(constant->value, error);
    size_t start = out->length;
    sk_add_constant_label(out, constant);
    pad(out, start, width.label);
    sk_text_add(out, " = %*s", width.value, rounded.value);
    start = out->length;
    if (!isnan(error))
        sk_text_add(out, " +/- %s", isinf(error) ? "?" : rounded.error);
    if (constant->unit && strcmp(constant->unit, "1") != 0) {
        pad(out, start, width.error + 5);
        sk_text_add(out, "  %s", constant->unit);
    }
    sk_text_add(out, "\n");
}

static void add_constants(const sk_fitted_form *form, sk_text *out) {
    const uint32_t rows = SK_MIN(form->count, (uint32_t)MOST_ROWS);
    widths width = {0};
    for (uint32_t k = 0; k < rows; k++) {
        SK_SCOPED(sk_text) label = {0};
        const sk_rounded rounded =
            sk_round_to_error(form->constants[k].value, sk_fitted_error(form, k));
        sk_add_constant_label(&label, &form->constants[k]);
        width = (widths){SK_MAX(width.label, (int)label.length),
                         SK_MAX(width.value, (int)strlen(rounded.value)),
                         SK_MAX(width.error, (int)strlen(rounded.error))};
    }
    for (uint32_t k = 0; k < rows; k++) {
        sk_text_add(out, "%-*s", MARGIN, k ? "" : "constants");
        add_row(form, k, width, out);
    }
    if (rows < form->count)
        sk_text_add(out, "%*s... (%u, which show --json has in full)\n", MARGIN, "", form->count);
}

/* The strongest few of those beyond a half. */
static void add_correlations(const sk_fitted_form *form, sk_text *out) {
    enum { MOST_SHOWN = 3 };
    double limit = 2;
    for (int shown = 0; shown < MOST_SHOWN; shown++) {
        uint32_t first = 0, second = 0;
        double strongest = 0.5;
        for (uint32_t k = 0; k < form->count; k++)
            for (uint32_t other = 0; other < k; other++) {
                const double correlation = sk_correlation(&form->covariance, k, other);
                if (fabs(correlation) > fabs(strongest) && fabs(correlation) < limit) {
                    strongest = correlation;
                    first = other;
                    second = k;
                }
            }
        if (first == second)
            break;
        sk_text_add(out, "%s", shown ? ";  " : "correlated  ");
        sk_add_constant_label(out, &form->constants[first]);
        sk_text_add(out, ", ");
        sk_add_constant_label(out, &form->constants[second]);
        sk_text_add(out, " %.*f", fabs(strongest) > 0.99 ? 4 : 2, strongest);
        limit = fabs(strongest);
    }
    sk_text_add(out, "%s", limit < 2 ? "\n" : "");
}

void sk_fitted_form_write(const sk_fitted_form *form, sk_text *out) {
    const char *label = "form";
    for (const char *line = form->text && form->count ? form->text : ""; *line; label = "") {
        const size_t length = strcspn(line, "\n");
        sk_text_add(out, "%-*s%.*s\n", MARGIN, label, (int)length, line);
        line += length + (line[length] != '\0');
    }
    add_constants(form, out);
    if (sk_has_correlations(form))
        add_correlations(form, out);
    add_wrapped(form->count ? "" : "constants", form->note ? form->note : "", out);
}

void sk_fitted_form_print(const sk_values *values, const char *group, sk_text *out) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_fitted_form form;
    sk_error err;
    out->failed |= sk_fitted_form_get(&form, values, group, NULL, NULL, &scratch, &err) != SK_OK;
    if (out->failed || (!form.count && !form.note))
        return;
    sk_fitted_form_write(&form, out);
    sk_text_add(out, "\n");
}
