/* A candidate as the user sees it: a model with numbers, and a form with named constants.
 *
 * In the model, a constant that varies is a step: the sum of its values, each times its group's
 * input, over the sum of those inputs. A row of no known group so has no value. */
#include "model/simplify.h"
#include "problems/form/candidate.h"

typedef struct {
    sk_candidate *candidate;
    const sk_form_problem *problem;
    const sk_schema *schema;
    sk_expression prediction; /* of the target, from the inputs and the constants */
    const char **names;       /* of the inputs, and then of the constants */
    sk_arena *arena;
    sk_error *err;
} presenter;

static bool varies(const presenter *self, uint32_t c) {
    return self->candidate->fitter.varies >> c & 1;
}

/* Gives a part's constants that are negative in all groups the other sign, where the formula can
 * show it: a rate is then positive, as in exp(-c2 * t). */
static sk_status show_signs(sk_candidate *candidate, sk_arena *arena, sk_error *err) {
    const sk_fitter old = candidate->fitter;
    sk_constant_set negative = old.varies & ~sk_all_constants(old.named);
    for (uint32_t group = 0; group < old.rows.groups; group++)
        for (uint32_t c = 0; c < old.constants; c++)
            negative &= sk_group_values(&old, group)[c] < 0 ? negative : ~SK_CONSTANT(c);
    for (uint32_t c = 0; c < old.constants; c++) {
        sk_term terms[] = {{SK_TERM_NUMBER, 0, -1},
                           {SK_TERM_NAME, SK_FIRST_CONSTANT + c, 0},
                           {SK_TERM_FUNCTION, SK_MUL, 0}};
        for (uint32_t part = 0; negative >> c & 1 && part < SK_MOST_PARTS; part++)
            SK_TRY(sk_substitute(&candidate->parts[part], SK_FIRST_CONSTANT + c,
                                 &(sk_expression){terms, 3}, 1, arena, err));
    }
    SK_TRY(sk_candidate_open(candidate, old.constants, old.varies, arena, err));
    for (size_t at = 0; at < (size_t)old.rows.groups * old.constants; at++)
        candidate->fitter.values[at] =
            old.values[at] * (negative >> at % old.constants & 1 ? -1 : 1);
    return SK_OK;
}

/* The parts' constants are c1, c2 and so on, but for names that are taken. */
static sk_status name_constants(presenter *self) {
    const uint32_t inputs = self->schema->input_count, named = self->candidate->fitter.named;
    const char **names = self->names =
        SK_TRY_NEW(self->arena, const char *, inputs + SK_MOST_CONSTANTS, self->err);
    memcpy(names, self->schema->names, inputs * sizeof *names);
    memcpy(names + inputs, self->problem->names, named * sizeof *names);
    for (uint32_t c = named, number = 1; c < self->candidate->fitter.constants; number++) {
        names[inputs + c] = SK_TRY_ALLOC(sk_arena_format(self->arena, "c%u", number), self->err);
        c += !sk_is_among(names[inputs + c], names, inputs + named) &&
             strcmp(names[inputs + c], self->schema->names[inputs]) != 0;
    }
    return SK_OK;
}

/* A copy of a text with -a for each (-1) * a that leads a formula or a bracket. */
static sk_status with_minus_signs(const presenter *self, const char *text, const char **out) {
    static const char sign[] = "(-1) * ";
    sk_text plain = {0};
    for (const char *at = text, *end; *at; at = end) {
        const bool is_sign =
            strncmp(at, sign, strlen(sign)) == 0 && (at == text || at[-1] == '(' || at[-1] == '\n');
        end = is_sign ? at + strlen(sign) : sk_token_end(at);
        sk_text_append(&plain, is_sign ? "-" : at, is_sign ? 1 : (size_t)(end - at));
    }
    *out = SK_TRY_ALLOC(sk_text_keep(&plain, self->arena), self->err);
    return SK_OK;
}

/* Writes a formula, with the constants in `by_name` by their names and the rest as numbers. */
static sk_status write_formula(const presenter *self, sk_expression formula,
                               sk_constant_set by_name, const char **out) {
    const sk_fitter *fitter = &self->candidate->fitter;
    sk_term terms[SK_MOST_CONSTANTS];
    for (uint32_t c = 0; c < fitter->constants; c++)
        terms[c] = by_name >> c & 1 ? (sk_term){SK_TERM_NAME, self->schema->input_count + c, 0}
                                    : (sk_term){SK_TERM_NUMBER, 0, fitter->values[c]};
    SK_TRY(sk_substitute_terms(&formula, SK_FIRST_CONSTANT, terms, fitter->constants, self->arena,
                               self->err));
    sk_tidy_signs(&formula);
    SK_SCOPED(sk_text) text = {0};
    sk_write_value(&text, formula, self->names, self->schema, NULL);
    return text.failed ? SK_NO_MEMORY(self->err) : with_minus_signs(self, text.data, out);
}

static sk_status write_part(const presenter *self, uint32_t part, sk_presented_form *out) {
    const sk_written_call *call = &self->problem->calls[self->problem->first_calls[part]];
    sk_expression body = self->candidate->parts[part];
    const char *head = call->name.text, *argument;
    for (uint32_t i = 0; i < call->count; i++) {
        SK_TRY(write_formula(self, call->arguments[i], 0, &argument));
        head = SK_TRY_ALLOC(sk_arena_format(self->arena, "%s%s%s%s", head, i ? ", " : "(", argument,
                                            i + 1 < call->count ? "" : ")"),
                            self->err);
    }
    out->heads[part] = head;
    SK_TRY(sk_substitute(&body, 0, call->arguments, call->count, self->arena, self->err));
    return write_formula(self, body, self->candidate->fitter.varies, &out->bodies[part]);
}

/* Adds the sum over the groups of each one's input, times a term of its own if there are `terms`.
 */
static void add_choice(const presenter *self, sk_term *terms, sk_terms *out) {
    for (uint32_t group = 0; group < self->problem->group_count; group++) {
        if (terms)
            sk_terms_append(out, (sk_expression){terms + group, 1});
        sk_terms_add_name(out, self->problem->first_level + group);
        if (terms)
            sk_terms_add_call(out, SK_MUL);
        if (group)
            sk_terms_add_call(out, SK_ADD);
    }
}

/* Lists the constants, and gives the form a formula that chooses among a group's. */
static sk_status list_constants(const presenter *self, sk_fitted_form *form) {
    const sk_fitter *fitter = &self->candidate->fitter;
    const uint32_t inputs = self->schema->input_count, groups = fitter->rows.groups;
    const sk_unknowns all = sk_unknowns_of(fitter, sk_all_constants(fitter->constants));
    sk_expression meanings[SK_MOST_CONSTANTS];
    sk_term *names = SK_TRY_NEW(self->arena, sk_term, groups, self->err);
    form->count = (uint32_t)sk_fitted_values(fitter);
    form->constants = SK_TRY_NEW(self->arena, sk_fitted_constant, form->count, self->err);
    for (uint32_t unknown = 0; unknown < all.count; unknown++) {
        const uint32_t c = all.constants[unknown];
        for (uint32_t group = 0; group < (varies(self, c) ? groups : 1); group++) {
            const double value = sk_group_values(fitter, group)[c];
            const uint32_t place = sk_place_in_form(&all, unknown, group);
            names[group] = (sk_term){SK_TERM_NAME, inputs + place, 0};
            form->constants[place] = (sk_fitted_constant){
                self->names[inputs + c],
                varies(self, c) ? self->schema->inputs[self->problem->first_level + group].level
                                : NULL,
                .unit = self->problem->units[c], .value = value,
                .at_bound = c < fitter->named &&
                            (value <= fitter->rules[c].low || value >= fitter->rules[c].high)};
        }
        sk_terms terms = {0};
        if (varies(self, c)) {
            add_choice(self, names, &terms);
            add_choice(self, NULL, &terms);
            sk_terms_add_call(&terms, SK_DIV);
        } else {
            sk_terms_append(&terms, (sk_expression){names, 1});
        }
        SK_TRY(sk_terms_keep(&terms, self->arena, &meanings[c], self->err));
    }
    form->formula = self->prediction;
    return sk_substitute(&form->formula, SK_FIRST_CONSTANT, meanings, fitter->constants,
                         self->arena, self->err);
}

/* Without groups, the last steps are by QR, which keeps digits that normal equations lose. */
static sk_status estimate(const presenter *self, sk_fitted_form *form) {
    const sk_form_problem *problem = self->problem;
    sk_fitter *fitter = &self->candidate->fitter;
    form->noise = sk_table_noise(&problem->table);
    form->schema = self->schema;
    if (problem->groups || sk_has_own_left(problem)) {
        form->formula.count = sk_has_own_left(problem) ? 0 : form->formula.count;
        return sk_estimate_by_groups(self->candidate, form, self->arena, self->err);
    }
    double low[SK_MOST_CONSTANTS], high[SK_MOST_CONSTANTS];
    for (uint32_t c = 0; c < fitter->constants; c++) {
        low[c] = sk_within_bounds(fitter, c, -HUGE_VAL);
        high[c] = sk_within_bounds(fitter, c, HUGE_VAL);
    }
    SK_TRY(sk_table_fit_form(&problem->table, &(sk_style){0}, fitter->rows.count,
                             (sk_fit_limits){low, high, .most_steps = 200}, form, self->arena,
                             self->err));
    for (uint32_t c = 0; c < fitter->constants; c++)
        fitter->values[c] = form->constants[c].value;
    return SK_OK;
}

/* Drops the digits that hardly change the loss. A user's own constants keep at least eight. */
static void round_values(sk_candidate *candidate) {
    sk_fitter *fitter = &candidate->fitter;
    const sk_group_range all = sk_all_groups(fitter);
    const double loss = sk_loss_of(fitter, all),
                 most = loss * (1 + 1e-6) + 1e-26 * candidate->rows->price.null;
    sk_copy_values(fitter, fitter->kept, fitter->values, all);
    for (int digits = 4; digits <= 17; digits++) {
        for (size_t at = 0; at < (size_t)all.to * fitter->constants; at++) {
            const uint32_t c = (uint32_t)(at % fitter->constants);
            fitter->values[at] = sk_within_bounds(
                fitter, c,
                sk_with_digits(fitter->kept[at], c < fitter->named ? SK_MAX(digits, 8) : digits));
        }
        if (fabs(sk_loss_of(fitter, all) - loss) <= most - loss)
            return;
    }
}

/* Step 0 is the sum of the groups' inputs, and the constants that vary follow it. */
static sk_status write_model(const presenter *self, const char **text) {
    const sk_fitter *fitter = &self->candidate->fitter;
    const uint32_t inputs = self->schema->input_count;
    sk_expression steps[SK_MOST_CONSTANTS + 1];
    uint32_t labels[SK_MOST_CONSTANTS + 1] = {0};
    sk_term meanings[SK_MOST_CONSTANTS],
        *numbers = SK_TRY_NEW(self->arena, sk_term, fitter->rows.groups, self->err);
    sk_listing listing = {1, .steps = steps, .labels = labels, .value = self->prediction};
    sk_terms terms = {0};
    add_choice(self, NULL, &terms);
    SK_TRY(sk_terms_keep(&terms, self->arena, &steps[0], self->err));
    for (uint32_t c = 0; c < fitter->constants; c++) {
        for (uint32_t group = 0; group < fitter->rows.groups; group++)
            numbers[group] = (sk_term){SK_TERM_NUMBER, 0, sk_group_values(fitter, group)[c]};
        meanings[c] =
            varies(self, c) ? (sk_term){SK_TERM_NAME, inputs + listing.step_count, 0} : numbers[0];
        if (!varies(self, c))
            continue;
        add_choice(self, numbers, &terms);
        sk_terms_add_name(&terms, inputs);
        sk_terms_add_call(&terms, SK_DIV);
        labels[listing.step_count] = listing.step_count;
        SK_TRY(sk_terms_keep(&terms, self->arena, &steps[listing.step_count++], self->err));
    }
    SK_TRY(sk_substitute_terms(&listing.value, SK_FIRST_CONSTANT, meanings, fitter->constants,
                               self->arena, self->err));
    SK_TRY(sk_model_text(&(sk_model){self->schema, NULL, &listing}, self->arena, text, self->err));
    return with_minus_signs(self, *text, text);
}

sk_status sk_candidate_present(sk_candidate *candidate, sk_arena *arena, sk_presented_form *out,
                               sk_error *err) {
    const sk_form_problem *problem = candidate->problem;
    presenter self = {candidate,        problem,        &problem->table.columns.schema,
                      problem->inverse, .arena = arena, .err = err};
    sk_fitted_form *form = SK_TRY_NEW(arena, sk_fitted_form, 1, err);
    sk_expression right;
    SK_TRY(show_signs(candidate, arena, err));
    SK_TRY(sk_candidate_formula(candidate, arena, &right, err));
    SK_TRY(sk_substitute(&self.prediction, SK_THE_TARGET, &right, 1, arena, err));
    SK_TRY(name_constants(&self));
    SK_TRY(write_formula(&self, self.prediction, ~(sk_constant_set)0, &form->text));
    SK_TRY(list_constants(&self, form));
    SK_TRY(estimate(&self, form));
    out->solution.form = form;
    round_values(candidate);
    for (uint32_t part = 0; part < problem->skeleton.shape.parts; part++)
        SK_TRY(write_part(&self, part, out));
    return candidate->fitter.varies ? write_model(&self, &out->solution.text)
                                    : write_formula(&self, self.prediction, 0, &out->solution.text);
}
