/* The constants of a table's formulas, and their errors. */
#include "model/description.h"
#include "problems/regression/table_problem.h"

sk_noise sk_table_noise(const sk_table_problem *self) {
    switch (self->named_loss) {
    case SK_MSE:
    case SK_AUTO_LOSS:
        return self->has_sigma                ? SK_NOISE_SIGMA
               : self->columns.train.weighted ? SK_NOISE_WEIGHTS
                                              : SK_NOISE_EQUAL;
    case SK_RELATIVE:
        return SK_NOISE_RELATIVE;
    case SK_LOGARITHMIC:
        return SK_NOISE_LOG;
    case SK_POISSON:
        return SK_NOISE_POISSON;
    case SK_CLASS_LOSS:
        return SK_NOISE_CLASSES;
    default:
        return SK_NOISE_UNKNOWN;
    }
}

sk_status sk_table_fit_form(const sk_table_problem *self, const sk_style *style, double most_cases,
                            sk_fit_limits limits, sk_fitted_form *form, sk_arena *arena,
                            sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_sample sample;
    sk_style certain = *style; /* of its classes' labels */
    certain.price.absolute = 0;
    form->noise = sk_table_noise(self);
    form->schema = &self->columns.schema;
    form->functions = style->functions;
    SK_TRY(sk_take_sample(self, &certain, form->formula, most_cases, &scratch, &sample, err));
    return sk_fit_form(form, &sample, limits, arena, err);
}

/* Polishing also makes an exponent a whole number, or some quarters. */
static bool is_fitted(sk_expression formula, uint32_t at) {
    const sk_term term = formula.terms[at];
    return term.kind == SK_TERM_NUMBER && !sk_is_exact_number(term.number) &&
           !(sk_is_exponent(formula, at) && 4 * term.number == floor(4 * term.number));
}

/* Constants are c1, c2 and so on, with underscores if the table has such a name. */
static const char *name_for(const sk_schema *schema, uint32_t number, sk_arena *arena) {
    const char *name = sk_arena_format(arena, "c%u", number);
    while (name && sk_is_among(name, schema->names, schema->input_count + 1))
        name = sk_arena_format(arena, "%s_", name);
    return name;
}

/* Makes the number at `at` a constant. Its unit may be NULL. */
static sk_status add_constant(const sk_schema *schema, uint32_t at, const char *unit,
                              sk_arena *arena, sk_fitted_form *form, sk_error *err) {
    const uint32_t k = form->count++;
    form->constants[k] =
        (sk_fitted_constant){SK_TRY_ALLOC(name_for(schema, k + 1, arena), err), .unit = unit,
                             .value = form->formula.terms[at].number};
    form->formula.terms[at] = (sk_term){SK_TERM_NAME, schema->input_count + k, 0};
    return SK_OK;
}

static sk_status write_form(const sk_schema *schema, const sk_definitions *functions,
                            sk_arena *arena, sk_fitted_form *form, sk_error *err) {
    const size_t inputs = schema->input_count;
    const char **names = SK_TRY_NEW(arena, const char *, inputs + form->count, err);
    memcpy(names, schema->names, inputs * sizeof *names);
    for (uint32_t k = 0; k < form->count; k++)
        names[inputs + k] = form->constants[k].name;
    sk_text text = {0};
    sk_write_value(&text, form->formula, names, schema, functions);
    form->text = SK_TRY_ALLOC(sk_text_keep(&text, arena), err);
    return SK_OK;
}

/* A number that has a unit is a constant, however simple it is. */
static bool has_unit(sk_expression formula, uint32_t at, const char *const *units) {
    return units[at] && strcmp(units[at], "1") != 0 && formula.terms[at].number != 0;
}

/* Names the numbers that are to be fitted, which include any at `freed`. `units` gets each
 * number's. */
static sk_status name_constants(const sk_table_problem *self, sk_expression formula, uint32_t freed,
                                const char **units, sk_arena *arena, sk_fitted_form *form,
                                sk_error *err) {
    form->constants = SK_TRY_NEW(arena, sk_fitted_constant, formula.count, err);
    form->formula = (sk_expression){SK_TRY_NEW(arena, sk_term, formula.count, err), formula.count};
    memcpy(form->formula.terms, formula.terms, formula.count * sizeof *formula.terms);
    SK_TRY(sk_name_units(self->constraints.column_units, formula, units, arena, err));
    for (uint32_t at = 0; at < formula.count; at++)
        if (is_fitted(formula, at) || at == freed ||
            (has_unit(formula, at, units) && !sk_is_reference_factor(formula, at)))
            SK_TRY(add_constant(&self->columns.schema, at, units[at], arena, form, err));
    return SK_OK;
}

/* Gives each repeat of a constant the name of its first use, times -1 if need be. The form's terms
 * then no longer match the formula's. */
static sk_status join_repeats(const sk_schema *schema, sk_expression formula, sk_arena *arena,
                              sk_fitted_form *form, sk_error *err) {
    sk_term *named = form->formula.terms,
            *terms = SK_TRY_NEW(arena, sk_term, 3 * (size_t)formula.count, err);
    uint32_t count = 0;
    form->count = 0;
    for (uint32_t at = 0; at < formula.count; at++) {
        const uint32_t first = sk_first_use(formula, at);
        const bool is_negated = formula.terms[first].number != formula.terms[at].number;
        if (first == at && named[at].kind != formula.terms[at].kind) {
            named[at] = formula.terms[at];
            SK_TRY(add_constant(schema, at, NULL, arena, form, err));
        }
        if (is_negated)
            terms[count++] = (sk_term){SK_TERM_NUMBER, 0, -1};
        terms[count++] = named[first];
        if (is_negated)
            terms[count++] = (sk_term){SK_TERM_FUNCTION, SK_MUL, 0};
    }
    form->formula = (sk_expression){terms, count};
    return SK_OK;
}

/* Once the others are fitted: names the rest that have units, as does the 1 of log(1 * x). They are
 * exact, so their rows of the covariance are 0. */
static sk_status name_references(const sk_schema *schema, sk_expression formula,
                                 const char *const *units, sk_arena *arena, sk_fitted_form *form,
                                 sk_error *err) {
    const sk_covariance old = form->covariance;
    for (uint32_t at = 0; at < formula.count; at++)
        if (form->formula.terms[at].kind == SK_TERM_NUMBER && has_unit(formula, at, units))
            SK_TRY(add_constant(schema, at, units[at], arena, form, err));
    const size_t count = form->count;
    if (!old.root || count == old.count)
        return SK_OK;
    form->covariance =
        (sk_covariance){form->count, old.rank, SK_TRY_NEW(arena, double, count *count, err),
                        SK_TRY_NEW(arena, bool, count, err)};
    for (size_t k = 0; k < old.count; k++) {
        memcpy(form->covariance.root + k * count, old.root + k * old.count,
               old.count * sizeof *old.root);
        form->covariance.undetermined[k] = old.undetermined[k];
    }
    return SK_OK;
}

/* Where the best fit would break a constraint, the constants stay as they are printed. Otherwise
 * their `units` follow the fitted exponents. */
static sk_status keep_constraints(const sk_table_problem *self, const sk_style *style,
                                  sk_expression printed, const char **units, sk_arena *arena,
                                  sk_fitted_form *form, sk_error *err) {
    const uint32_t inputs = self->columns.schema.input_count;
    const sk_term *terms = form->formula.terms;
    sk_expression best = {SK_TRY_NEW(arena, sk_term, printed.count, err), printed.count};
    memcpy(best.terms, printed.terms, printed.count * sizeof *terms);
    for (uint32_t at = 0; at < printed.count; at++)
        if (terms[at].kind != printed.terms[at].kind)
            best.terms[at].number = form->constants[terms[at].index - inputs].value;
    if (!sk_keeps_constraints(self, style, best)) {
        sk_withhold_errors(form,
                           "there are no errors, since the constants that fit best would break "
                           "the job's units or shape");
        best = printed;
    }
    SK_TRY(sk_name_units(self->constraints.column_units, best, units, arena, err));
    for (uint32_t at = 0; at < printed.count; at++)
        if (terms[at].kind != printed.terms[at].kind) {
            form->constants[terms[at].index - inputs].value = best.terms[at].number;
            form->constants[terms[at].index - inputs].unit = units[at];
        }
    return SK_OK;
}

/* The numbers start near their best, and need come no nearer than a small share of an error. */
static const sk_fit_limits short_fit = {.most_steps = 20, .tolerance = 1e-12};

sk_status sk_table_name_constants(const sk_table_problem *self, const sk_style *style,
                                  double most_cases, sk_arena *arena, sk_solution *solution,
                                  sk_error *err) {
    const sk_schema *schema = &self->columns.schema;
    const sk_expression formula = solution->formula;
    if ((!style->refit && !self->constraints.column_units) || sk_model_listings(schema) > 1)
        return SK_OK;
    const char **units = SK_TRY_NEW(arena, const char *, formula.count, err);
    sk_fitted_form *form = SK_TRY_NEW(arena, sk_fitted_form, 1, err);
    solution->form = form;
    SK_TRY(name_constants(self, formula, UINT32_MAX, units, arena, form, err));
    if (!style->limits)
        SK_TRY(join_repeats(schema, formula, arena, form, err));
    if (style->refit)
        SK_TRY(sk_table_fit_form(self, style, most_cases, short_fit, form, arena, err));
    if (style->refit && style->limits)
        SK_TRY(keep_constraints(self, style, formula, units, arena, form, err));
    /* Even an exact number was first fitted to the rows, and so used one of them up. */
    uint32_t numbers = 0;
    for (uint32_t at = 0; at < formula.count; at++)
        numbers += formula.terms[at].kind == SK_TERM_NUMBER;
    if (form->is_scaled && numbers >= self->columns.train.rows)
        sk_withhold_errors(form, "there are no errors, since that takes more rows than numbers");
    SK_TRY(name_references(schema, formula, units, arena, form, err));
    SK_TRY(write_form(schema, style->functions, arena, form, err));
    if (!form->schema) /* it was not fitted, and so has no intervals */
        form->formula.count = 0;
    return SK_OK;
}

/* Adds a line on the exact number at `at`, unless the rows cannot fix it, or have no noise. */
static sk_status free_number(const sk_table_problem *self, const sk_style *style,
                             sk_expression formula, uint32_t at, sk_text *note, sk_error *err) {
    enum { MOST_CASES = 1 << 15 };
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_schema *schema = &self->columns.schema;
    sk_fitted_form form = {0};
    const char **units = SK_TRY_NEW(&scratch, const char *, formula.count, err);
    SK_TRY(name_constants(self, formula, at, units, &scratch, &form, err));
    SK_TRY(
        sk_table_fit_form(self, style, MOST_CASES * style->share, short_fit, &form, &scratch, err));
    const uint32_t k = form.formula.terms[at].index - schema->input_count;
    const double error = sk_fitted_error(&form, k);
    if (!(error > 1e-6 * fabs(formula.terms[at].number) && error < HUGE_VAL))
        return SK_OK;
    const sk_rounded rounded = sk_round_to_error(form.constants[k].value, error);
    sk_text_add(note, "%sthe %s", note->length ? "\n" : "",
                sk_is_exponent(formula, at) ? "exponent " : "");
    sk_write_value(note, (sk_expression){formula.terms + at, 1}, schema->names, schema, NULL);
    sk_text_add(note, " is taken as exact; fitted, it would be %s +/- %s", rounded.value,
                rounded.error);
    return SK_OK;
}

sk_status sk_note_exact_numbers(const sk_table_problem *self, const sk_style *style,
                                sk_arena *arena, sk_solution *solution, sk_error *err) {
    enum { MOST_NOTED = 4 };
    const sk_expression formula = solution->formula;
    if (!solution->form || !solution->form->has_errors)
        return SK_OK;
    SK_SCOPED(sk_text) note = {0};
    sk_fitted_form *form = SK_TRY_NEW(arena, sk_fitted_form, 1, err);
    *form = *solution->form;
    sk_text_add(&note, "%s", form->note ? form->note : "");
    for (uint32_t at = 0, freed = 0; at < formula.count && freed < MOST_NOTED; at++)
        if (style->limits ? form->formula.terms[at].kind == SK_TERM_NUMBER
                          : formula.terms[at].kind == SK_TERM_NUMBER && !is_fitted(formula, at)) {
            SK_TRY(free_number(self, style, formula, at, &note, err));
            freed++;
        }
    form->note = note.length ? SK_TRY_ALLOC(sk_text_keep(&note, arena), err) : NULL;
    solution->form = form;
    return SK_OK;
}

void sk_add_degrees_of_freedom(const sk_solution *solution, const sk_model *model,
                               sk_measures *train) {
    const sk_listing *listing = model->listings;
    double fitted = 0;
    for (uint32_t step = 0; !solution->form && step <= listing->step_count; step++) {
        const sk_expression formula =
            step < listing->step_count ? listing->steps[step] : listing->value;
        for (uint32_t at = 0; at < formula.count; at++)
            fitted += is_fitted(formula, at);
    }
    if (solution->form)
        fitted = solution->form->covariance.rank;
    if (!isnan(sk_measure_of(train, "chi2")))
        train->items[train->count++] = (sk_measure){"dof", sk_measure_of(train, "rows") - fitted};
}
