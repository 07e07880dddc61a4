/* How far a model can be trusted on new rows: its description length, its risks, and an estimate
 * of its errors there. */
#include "model/description.h"
#include "problems/regression/table_problem.h"

sk_status sk_take_sample(const sk_table_problem *self, const sk_style *style, sk_expression formula,
                         double most_cases, sk_arena *arena, sk_sample *sample, sk_error *err) {
    const sk_columns *columns = &self->columns;
    const sk_row_set *train = &columns->train;
    const uint32_t repeats = sk_model_listings(&columns->schema),
                   measured = columns->schema.input_count;
    const size_t taken = sk_sampled_rows(self, train, most_cases), rows = taken * repeats;
    double **inputs = SK_TRY_NEW(arena, double *, self->problem.cases.inputs, err);
    double *wanted = SK_TRY_NEW(arena, double, 2 * rows, err), *weights = wanted + rows, weight = 0;
    /* Where classes can be told apart, fitting would drive the log-odds to infinity, and claim a
     * certainty that so few rows cannot give. A balanced model allows each label a little doubt. */
    const double doubt = style->price.absolute > 0 ? 0.05 / train->rows : 0;
    for (size_t at = 0; at < rows; at++) {
        const size_t row = sk_sampled_row(train, at / repeats, taken);
        wanted[at] = sk_row_wanted(columns, train, row, (uint32_t)(at % repeats));
        wanted[at] += doubt > 0 ? doubt * (1 - 2 * wanted[at]) : 0;
        weight += weights[at] = sk_row_weight(train, row);
    }
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        const uint32_t input = term->index;
        if (term->kind != SK_TERM_NAME || input >= self->problem.cases.inputs || inputs[input])
            continue;
        inputs[input] = SK_TRY_NEW(arena, double, rows, err);
        for (size_t at = 0; at < rows; at++)
            inputs[input][at] = input < measured
                                    ? sk_row_input(columns, train, input,
                                                   sk_sampled_row(train, at / repeats, taken))
                                    : input - measured == at % repeats;
    }
    *sample = (sk_sample){(const double *const *)inputs,
                          self->problem.cases.inputs,
                          wanted,
                          weights,
                          rows,
                          (self->named_loss == SK_SUM_ABS ? train->rows : 1) / weight,
                          &self->float64_loss,
                          style->functions,
                          self->positive,
                          self->constraints.column_units,
                          style->limits};
    return SK_OK;
}

sk_status sk_domain_bind(sk_table_problem *self, sk_arena *arena, sk_error *err) {
    const sk_columns *columns = &self->columns;
    sk_extent *inputs = SK_TRY_NEW(arena, sk_extent, self->problem.cases.inputs, err),
              target = {0, 0};
    bool *positive = SK_TRY_NEW(arena, bool, self->problem.cases.inputs, err);
    self->positive = positive;
    for (uint32_t i = 0; i < columns->schema.input_count; i++) {
        positive[i] = columns->schema.extents[i].least > 0;
        const sk_range range = self->problem.cases.ranges[i];
        const sk_scaling scaling = columns->input_scalings[i];
        if (!columns->schema.inputs[i].level)
            inputs[i] = (sk_extent){scaling.centre + scaling.scale * (double)range.low,
                                    scaling.centre + scaling.scale * (double)range.high};
    }
    for (uint32_t row = 0; !columns->schema.class_count && row < columns->train.rows; row++) {
        const double value = columns->train.target[row];
        target = row == 0
                     ? (sk_extent){value, value}
                     : (sk_extent){SK_MIN(target.least, value), SK_MAX(target.greatest, value)};
    }
    self->domain = (sk_formula_domain){inputs, target, self->named_loss == SK_LOGARITHMIC};
    return SK_OK;
}

/* A formula on a sample of the training cases. */
typedef struct {
    sk_sample sample;
    double *outputs, *leverages;
    double precision; /* in nats */
} trial;

static sk_status try_formula(const sk_table_problem *self, const sk_style *style,
                             sk_expression formula, sk_arena *arena, trial *out, sk_error *err) {
    SK_TRY(sk_take_sample(self, style, formula, SK_MOST_POLISHED, arena, &out->sample, err));
    out->outputs = SK_TRY_NEW(arena, double, out->sample.rows, err);
    out->leverages = SK_TRY_NEW(arena, double, out->sample.rows, err);
    SK_TRY(sk_sample_outputs(&out->sample, formula, out->outputs, err));
    return formula.count ? sk_precision_nats(&out->sample, formula, self->problem.price,
                                             &out->precision, out->leverages, err)
                         : SK_OK;
}

/* Moves each output to where it would be had its row been left out of the fit, to first order. The
 * search has also fitted the formula's shape, which counts as `freedom` more numbers. */
static void leave_each_out(const sk_table_problem *self, const trial *on, double freedom,
                           double *moved) {
    const size_t cases = on->sample.rows;
    const double all = (double)self->columns.train.rows * sk_model_listings(&self->columns.schema);
    const bool logistic = self->float64_loss.kind == SK_LOSS_LOGISTIC;
    /* Under these, the rows that are fitted exactly take all the leverage, and have no error. */
    const bool robust =
        self->float64_loss.kind == SK_LOSS_ABSOLUTE || self->float64_loss.kind == SK_LOSS_HUBER;
    double mean_leverage = 0, mean_curvature = 0;
    for (size_t at = 0; at < cases; at++) {
        moved[at] =
            logistic ? 1 / (1 + sk_precise_apply(SK_EXP, -on->outputs[at], 0)) : on->outputs[at];
        mean_leverage += on->leverages[at] / (double)cases;
        mean_curvature += moved[at] * (1 - moved[at]) / (double)cases;
    }
    for (size_t at = 0; at < cases; at++) {
        const double leverage =
            SK_MIN((robust ? mean_leverage : on->leverages[at]) * (double)cases / all, 0.9);
        const double by_numbers = leverage / (1 - leverage), by_shape = freedom / all,
                     error = moved[at] - on->sample.wanted[at];
        if (logistic)
            moved[at] =
                on->outputs[at] + error * (by_numbers / (moved[at] * (1 - moved[at]) + 1e-9) +
                                           by_shape / (mean_curvature + 1e-3));
        else if (self->named_loss == SK_LOGARITHMIC)
            moved[at] *= sk_precise_apply(SK_POW, moved[at] / on->sample.wanted[at],
                                          (1 + by_numbers) * (1 + by_shape) - 1);
        else
            moved[at] += error * ((1 + by_numbers) * (1 + by_shape) - 1);
    }
}

/* A pole must lower the loss by a fifth, and an aliased wave by a tenth; and each by some nats
 * more, since that is little evidence on a small table. An exact law may end where it likes. But a
 * wave can be exact by following the grid that the rows were rounded to, so it gets no credit for
 * that. A nearly exact model may run five times as far, since the rows then show how it grows. */
static double risk_of(sk_hazards hazards, sk_price price, double fitness) {
    const bool is_exact = sk_excess_loss(price, fitness) < price.floor;
    const double rough = price.least + SK_NEARLY_EXACT * sk_excess_loss(price, price.null);
    double nats = hazards.aliased * (6 + 0.1 / price.relative);
    if (hazards.aliased && fitness < rough)
        nats += sk_error_nats(price, rough) - sk_error_nats(price, fitness);
    if (!is_exact)
        nats +=
            hazards.is_singular * (24 + 0.2 / price.relative) +
            4 * sk_precise_apply(SK_LOG, 1 + (fitness < rough ? 4 : 100) * hazards.overshoot, 0);
    return nats;
}

/* Models can be averaged by their residuals only where the loss grows as the error's square. With
 * under four inputs that gains nothing, and might hide a law. */
static sk_status keep_residuals(const trial *on, sk_arena *arena, sk_solution *solution,
                                sk_error *err) {
    const sk_sample *sample = &on->sample;
    const sk_float64_loss *loss = sample->float64_loss;
    if ((loss->kind != SK_LOSS_SQUARED && loss->kind != SK_LOSS_USER) || sample->input_count < 4)
        return SK_OK;
    const uint32_t count = (uint32_t)SK_MIN(sample->rows, (size_t)SK_MOST_RESIDUALS);
    double outputs[SK_MOST_RESIDUALS], wanted[SK_MOST_RESIDUALS], least[SK_MOST_RESIDUALS],
        *residuals = SK_TRY_NEW(arena, double, count, err);
    for (uint32_t i = 0; i < count; i++) {
        outputs[i] = on->outputs[i * sample->rows / count];
        wanted[i] = sample->wanted[i * sample->rows / count];
    }
    SK_TRY(sk_float64_loss_rows(loss, outputs, wanted, count, residuals, err));
    SK_TRY(sk_float64_loss_rows(loss, wanted, wanted, count, least, err));
    for (uint32_t i = 0; i < count; i++) {
        const double excess = fabs(residuals[i] - (isfinite(least[i]) ? least[i] : 0)),
                     weight = sample->weights[i * sample->rows / count] * (double)sample->rows;
        residuals[i] = copysign(sqrt(excess * weight * sample->unit), outputs[i] - wanted[i]);
    }
    solution->residuals = residuals;
    solution->residual_count = count;
    return SK_OK;
}

sk_status sk_appraise(const sk_table_problem *self, const sk_style *style, sk_arena *arena,
                      sk_solution *solution, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_price price = self->problem.price;
    trial on;
    sk_hazards hazards;
    SK_TRY(try_formula(self, style, solution->formula, &scratch, &on, err));
    SK_TRY(sk_find_hazards(&on.sample, solution->formula, &self->domain, &hazards, err));
    solution->structure = sk_structure_nats(solution->formula, self->problem.cases.inputs,
                                            sk_explained_nats(price, solution->fitness));
    solution->structure +=
        sk_cost_nats(style->limits, solution->formula, self->problem.cases.inputs);
    solution->structure += sk_odd_power_nats(on.sample.units, solution->formula);
    solution->precision = on.precision;
    solution->risk = risk_of(hazards, price, solution->fitness) +
                     sk_unit_nats(on.sample.units, solution->formula);
    solution->is_smooth = sk_is_nearly_exact(price, solution->fitness) &&
                          sk_errors_are_smooth(&on.sample, on.outputs, &self->domain);
    return keep_residuals(&on, arena, solution, err);
}

/* A program that is not one simplified formula has no leverages. */
static sk_status try_model(const sk_table_problem *self, const sk_style *style,
                           const sk_model *model, sk_arena *arena, trial *out, sk_error *err) {
    const sk_columns *columns = &self->columns;
    const uint32_t inputs = columns->schema.input_count,
                   listings = sk_model_listings(&columns->schema);
    bool *read = SK_TRY_NEW(arena, bool, inputs, err);
    sk_expression names = {SK_TRY_NEW(arena, sk_term, inputs, err), 0};
    double *values = SK_TRY_NEW(arena, double, SK_MOST_POLISHED, err);
    out->outputs = SK_TRY_NEW(arena, double, SK_MOST_POLISHED, err);
    out->leverages = SK_TRY_NEW(arena, double, SK_MOST_POLISHED, err);
    sk_model_inputs(model, read);
    for (uint32_t input = 0; input < inputs; input++)
        if (read[input])
            names.terms[names.count++] = (sk_term){SK_TERM_NAME, input, 0};
    SK_TRY(sk_take_sample(self, style, names, SK_MOST_POLISHED, arena, &out->sample, err));
    for (uint32_t k = 0; k < listings; k++) {
        SK_TRY(sk_listing_evaluate(&model->listings[k], model->functions, out->sample.inputs,
                                   inputs, out->sample.rows, values, err));
        for (size_t at = k; at < out->sample.rows; at += listings)
            out->outputs[at] = values[at];
    }
    return SK_OK;
}

/* Choosing a shape gains on noise as fitting so many more numbers would. The factor was measured on
 * real tables; the first nats are those of a line, which needs no search. The terms of a linear
 * formula are cheap, but choosing each still gains about as two numbers would. The first is no
 * choice if all the `offered` inputs may be there. */
static double freedom_of_shape(const sk_solution *solution, uint32_t offered) {
    double inputs = 0;
    for (uint32_t at = 0; at < solution->formula.count; at++)
        inputs += solution->formula.terms[at].kind == SK_TERM_NAME;
    return SK_MAX(1.5 * SK_MAX(solution->structure - 3, 0), 2 * (inputs - (inputs >= offered)));
}

sk_status sk_estimate_errors(const sk_table_problem *self, const sk_style *style,
                             const sk_solution *solution, const sk_model *model,
                             const sk_measures *train, sk_measures *estimate, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    trial on;
    sk_measurement fitted, left_out;
    SK_TRY(solution->formula.count ? try_formula(self, style, solution->formula, &scratch, &on, err)
                                   : try_model(self, style, model, &scratch, &on, err));
    double *moved = SK_TRY_NEW(&scratch, double, on.sample.rows, err);
    leave_each_out(self, &on, freedom_of_shape(solution, self->columns.schema.input_count), moved);
    SK_TRY(sk_measure_outputs(self, &on.sample, on.outputs, &fitted, err));
    SK_TRY(sk_measure_outputs(self, &on.sample, moved, &left_out, err));
    *estimate = *train;
    /* The count of rows, and what follows it, are of the training rows alone. */
    for (estimate->count = 0; strcmp(estimate->items[estimate->count].name, "rows") != 0;) {
        sk_measure *item = &estimate->items[estimate->count++];
        item->value += sk_measure_of(&left_out.measures, item->name) -
                       sk_measure_of(&fitted.measures, item->name);
    }
    return SK_OK;
}
