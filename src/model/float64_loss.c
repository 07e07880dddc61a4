#include "model/float64_loss.h"

#include "base/precise.h"
#include "model/model.h"

#include <stdlib.h>

enum { RUN = 256 }; /* rows at a time */

sk_status sk_float64_loss_rows(const sk_float64_loss *float64_loss, const double *outputs,
                               const double *wanted, size_t rows, double *losses, sk_error *err) {
    if (float64_loss->kind == SK_LOSS_USER)
        return sk_listing_evaluate(&(sk_listing){.value = float64_loss->formula}, NULL,
                                   (const double *[]){outputs, wanted}, 2, rows, losses, err);
    for (size_t row = 0; row < rows; row++) {
        const double output = outputs[row], error = fabs(output - wanted[row]);
        const double within = SK_MIN(error, float64_loss->bend);
        if (float64_loss->kind == SK_LOSS_LOGISTIC)
            losses[row] =
                (SK_MAX(output, 0) - output * wanted[row]) +
                sk_precise_apply(SK_LOG, 1 + sk_precise_apply(SK_EXP, -fabs(output), 0), 0);
        else if (float64_loss->kind == SK_LOSS_HUBER)
            losses[row] = within * (error - within / 2);
        else
            losses[row] = float64_loss->kind == SK_LOSS_SQUARED ? error * error : error;
    }
    return SK_OK;
}

sk_status sk_sample_outputs(const sk_sample *sample, sk_expression formula, double *outputs,
                            sk_error *err) {
    return sk_listing_evaluate(&(sk_listing){.value = formula}, sample->functions, sample->inputs,
                               sample->input_count, sample->rows, outputs, err);
}

double sk_sample_fitness(const sk_sample *sample, sk_expression formula) {
    double *outputs = malloc(2 * sample->rows * sizeof *outputs), sum = HUGE_VAL;
    sk_error err;
    if (outputs && sk_sample_outputs(sample, formula, outputs, &err) == SK_OK &&
        sk_float64_loss_rows(sample->float64_loss, outputs, sample->wanted, sample->rows,
                             outputs + sample->rows, &err) == SK_OK) {
        sum = 0;
        for (size_t row = 0; row < sample->rows; row++)
            sum += sample->weights[row] * outputs[sample->rows + row];
    }
    free(outputs);
    return isfinite(sum) ? sum * sample->unit : HUGE_VAL;
}

typedef double run[RUN];

/* For each term, its values and then the formula's derivatives by them. */
typedef struct {
    const sk_sample *sample;
    sk_expression formula;
    run *values, *slopes;
    uint32_t *left; /* where each function's first operand is */
    size_t first, rows;
    sk_error *err;
} pass;

static sk_status map(const pass *self, uint32_t function, const double *a, const double *b,
                     double *out) {
    if (function < SK_FIRST_USER_FUNCTION) {
        sk_precise_map(function, a, b, self->rows, out);
        return SK_OK;
    }
    const sk_listing body = {
        .value = self->sample->functions->bodies[function - SK_FIRST_USER_FUNCTION]};
    return sk_listing_evaluate(&body, NULL, (const double *[]){a, b}, 2, self->rows, out,
                               self->err);
}

static sk_status go_forward(const pass *self) {
    for (uint32_t at = 0; at < self->formula.count; at++) {
        const sk_term term = self->formula.terms[at];
        if (term.kind == SK_TERM_FUNCTION)
            SK_TRY(map(self, term.index, self->values[self->left[at]], self->values[at - 1],
                       self->values[at]));
        else if (term.kind == SK_TERM_NAME)
            memcpy(self->values[at], self->sample->inputs[term.index] + self->first,
                   self->rows * sizeof(double));
        for (size_t row = 0; term.kind == SK_TERM_NUMBER && row < self->rows; row++)
            self->values[at][row] = term.number;
    }
    return SK_OK;
}

/* Hands the slopes of the function at `at` to one operand. Beyond arithmetic, it goes by
 * differences. */
static sk_status hand_down(const pass *self, uint32_t at, uint32_t operand) {
    const uint32_t function = self->formula.terms[at].index;
    const bool first = operand == self->left[at];
    const double *a = self->values[self->left[at]], *b = self->values[at - 1],
                 *above = self->slopes[at];
    const double *value = self->values[at], *x = self->values[operand];
    double *slopes = self->slopes[operand];
    run moved;
    if (function > SK_DIV) {
        for (size_t row = 0; row < self->rows; row++)
            moved[row] = x[row] * (1 + 0x1p-26);
        SK_TRY(map(self, function, first ? moved : a, first ? b : moved, slopes));
    }
    for (size_t row = 0; row < self->rows; row++) {
        double slope = first || function == SK_ADD ? 1 : -1;
        if (function == SK_MUL)
            slope = first ? b[row] : a[row];
        else if (function == SK_DIV)
            slope = (first ? 1 : -value[row]) / b[row];
        else if (function > SK_DIV)
            slope = x[row] != 0 ? (slopes[row] - value[row]) / (moved[row] - x[row]) : 0;
        slopes[row] = slope * above[row];
    }
    return SK_OK;
}

/* Each row's slope and curvature of the loss, by differences. */
static sk_status probe_loss(const pass *self, const double *outputs, const double *wanted,
                            double *slopes, double *curvatures) {
    const sk_float64_loss *float64_loss = self->sample->float64_loss;
    const bool relative = float64_loss->kind == SK_LOSS_USER; /* perhaps */
    run steps, moved, losses[2];
    double typical = 0;
    for (size_t row = 0; row < self->rows; row++)
        typical += fabs(outputs[row] - wanted[row]) / (double)self->rows;
    for (size_t row = 0; row < self->rows; row++) {
        const double near = fabs(outputs[row] - wanted[row]) + 1e-3 * fabs(wanted[row]);
        const double scale = relative ? SK_MIN(typical, near) : typical;
        steps[row] = 1e-4 * scale + 1e-13 * fabs(outputs[row]) + 1e-150;
    }
    for (int side = 0; side < 2; side++) {
        for (size_t row = 0; row < self->rows; row++)
            moved[row] = outputs[row] + (2 * side - 1) * steps[row];
        SK_TRY(
            sk_float64_loss_rows(float64_loss, moved, wanted, self->rows, losses[side], self->err));
    }
    for (size_t row = 0; row < self->rows; row++) {
        const double step = steps[row], error = outputs[row] - wanted[row];
        slopes[row] = (losses[1][row] - losses[0][row]) / (2 * step);
        curvatures[row] = fabs(slopes[row]) / SK_MAX(fabs(error), 100 * step);
    }
    return SK_OK;
}

/* As sk_row_parabola(): gives the root of each row's weighted curvature, and its slope over that.
 */
static sk_status weigh_rows(const pass *self, double *factors, double *errors) {
    const sk_sample *sample = self->sample;
    const double *outputs = self->values[self->formula.count - 1],
                 *wanted = sample->wanted + self->first;
    const bool squared = sample->float64_loss->kind == SK_LOSS_SQUARED;
    run slopes, curvatures;
    const bool logistic = sample->float64_loss->kind == SK_LOSS_LOGISTIC;
    for (size_t row = 0; logistic && row < self->rows; row++) {
        const double chance = 1 / (1 + sk_precise_apply(SK_EXP, -outputs[row], 0));
        slopes[row] = chance - wanted[row];
        curvatures[row] = chance * (1 - chance) + 0.01 * fabs(slopes[row]);
    }
    if (!squared && !logistic)
        SK_TRY(probe_loss(self, outputs, wanted, slopes, curvatures));
    for (size_t row = 0; row < self->rows; row++) {
        const double slope = squared ? 2 * (outputs[row] - wanted[row]) : slopes[row];
        const double curvature = squared ? 2 : curvatures[row];
        factors[row] = sqrt(sample->unit * sample->weights[self->first + row] * curvature);
        errors[row] = curvature > 0 ? factors[row] * slope / curvature : 0;
    }
    return SK_OK;
}

static double product(const double *a, const double *b, size_t rows) {
    double sums[4] = {0};
    size_t row = 0;
    for (; row + 4 <= rows; row += 4) {
        sums[0] += a[row] * b[row];
        sums[1] += a[row + 1] * b[row + 1];
        sums[2] += a[row + 2] * b[row + 2];
        sums[3] += a[row + 3] * b[row + 3];
    }
    for (; row < rows; row++)
        sums[0] += a[row] * b[row];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static sk_status add_run(const pass *self, const uint32_t *numbers, uint32_t count,
                         double *normal) {
    const sk_term *terms = self->formula.terms;
    run errors;
    SK_TRY(go_forward(self));
    SK_TRY(weigh_rows(self, self->slopes[self->formula.count - 1], errors));
    for (uint32_t at = self->formula.count; at-- > 0;) {
        if (terms[at].kind != SK_TERM_FUNCTION)
            continue;
        if (terms[at - 1].kind != SK_TERM_NAME)
            SK_TRY(hand_down(self, at, at - 1));
        if (self->left[at] != at - 1 && terms[self->left[at]].kind != SK_TERM_NAME)
            SK_TRY(hand_down(self, at, self->left[at]));
    }
    for (size_t i = 0; i < count; i++) {
        normal[(size_t)count * count + i] += product(self->slopes[numbers[i]], errors, self->rows);
        for (size_t j = 0; j <= i; j++)
            normal[j * count + i] = normal[i * count + j] +=
                product(self->slopes[numbers[i]], self->slopes[numbers[j]], self->rows);
    }
    return SK_OK;
}

sk_status sk_sample_curvature(const sk_sample *sample, sk_expression formula, uint32_t count,
                              double *normal, double *jacobian, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    pass self = {sample, formula, .err = err};
    self.values = SK_TRY_NEW(&scratch, run, formula.count, err);
    self.slopes = SK_TRY_NEW(&scratch, run, formula.count, err);
    self.left = SK_TRY_NEW(&scratch, uint32_t, formula.count, err);
    uint32_t *numbers = SK_TRY_NEW(&scratch, uint32_t, formula.count, err);
    for (uint32_t at = 0, found = 0; at < formula.count; at++) {
        const sk_term *term = &formula.terms[at];
        if (term->kind == SK_TERM_NUMBER)
            numbers[found++] = at;
        else if (term->kind == SK_TERM_FUNCTION)
            self.left[at] = sk_function_arity(term->index) == 1
                                ? at - 1
                                : (uint32_t)(sk_operand_start(term - 1) - formula.terms) - 1;
    }
    memset(normal, 0, ((size_t)count + 1) * count * sizeof *normal);
    for (; self.first < sample->rows; self.first += RUN) {
        self.rows = SK_MIN(sample->rows - self.first, (size_t)RUN);
        SK_TRY(add_run(&self, numbers, count, normal));
        for (size_t i = 0; jacobian && i < count; i++)
            for (size_t row = 0; row < self.rows; row++)
                jacobian[(self.first + row) * count + i] = self.slopes[numbers[i]][row];
    }
    return SK_OK;
}
