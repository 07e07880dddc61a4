#include "problems/dynamics/answer.h"

#include "model/model.h"
#include "model/simplify.h"

enum { MOST_STEPS = 12 };

double sk_system_nmse(const sk_shooting *shooting, const sk_system *system) {
    const sk_trajectories *data = shooting->data;
    double sum = 0;
    for (uint32_t state = 0; state < data->states; state++) {
        const double deviation = shooting->spreads[state].deviation;
        for (size_t row = 0; deviation > 0 && row < data->rows; row++) {
            const double error =
                (system->fitted[row * data->states + state] - sk_observed(data, row)[state]) /
                deviation;
            sum += isnan(error) ? 0 : error * error / shooting->counts[state];
        }
    }
    return sum / data->states;
}

/* The mean time from one row of a trajectory to the next. */
static double spacing_of(const sk_trajectories *data) {
    double span = 0;
    for (uint32_t k = 0; k < data->count; k++)
        span += data->times[data->firsts[k + 1] - 1] - data->times[data->firsts[k]];
    return span / (data->rows - data->count);
}

/* Goes from short segments to those that last as long as the sample's. If those were whole, it goes
 * on for as long as that shortens the description. */
static sk_status lengthen(const sk_found_systems *found, double thinning, double *weights,
                          sk_arena *arena, sk_dynamics_answer *self, sk_error *err) {
    sk_shooting *shooting = &self->shooting;
    const bool were_whole = found->shooting.segments == found->shooting.data->count;
    double least = HUGE_VAL;
    for (uint32_t length = SK_FIRST_SEGMENT_LENGTH;; length *= SK_SEGMENT_GROWTH) {
        sk_system longer = self->system;
        sk_shooting_cut(shooting, length * thinning);
        SK_TRY(sk_shoot(shooting, &longer, HUGE_VAL, 3, arena, err));
        double nats = longer.fitted ? longer.start_nats : HUGE_VAL;
        for (uint32_t state = 0; longer.fitted && state < shooting->data->states; state++)
            nats += sk_state_nats(shooting, &longer, state);
        if (least < HUGE_VAL && (!longer.fitted || (length > found->length && nats > least))) {
            sk_shooting_cut(shooting, length * thinning / SK_SEGMENT_GROWTH);
            return SK_OK;
        }
        self->system = longer;
        least = nats;
        for (uint32_t state = 0; longer.fitted && state < shooting->data->states; state++)
            sk_weigh_noise(shooting->data, state, longer.fitted, weights);
        if (!longer.fitted || shooting->segments == shooting->data->count ||
            (length >= found->length && !were_whole))
            return SK_OK;
    }
}

/* The starts of all rows are not known, so it begins with the observations. */
static sk_status fit_all_rows(const sk_found_systems *found, const sk_trajectories *all,
                              sk_arena *arena, sk_dynamics_answer *self, sk_error *err) {
    const size_t states = all->states, cells = all->rows * states;
    const double thinning = spacing_of(found->shooting.data) / spacing_of(all);
    double *weights = SK_TRY_NEW(arena, double, cells, err),
           *guess = self->system.fitted = SK_TRY_NEW(arena, double, cells, err);
    for (size_t at = 0; at < cells; at++) {
        guess[at] = sk_observed(all, at / states)[at % states];
        weights[at] = !isnan(guess[at]);
    }
    for (size_t i = 0; i < all->count * states; i++) {
        const size_t first = all->firsts[i / states];
        sk_fill_gaps(all->times + first, guess + first * states + i % states, states,
                     all->firsts[i / states + 1] - first);
    }
    SK_TRY(sk_shooting_open(&self->shooting, all, weights, found->shooting.functions, arena, err));
    return lengthen(found, thinning, weights, arena, self, err);
}

/* Gives each constant in turn the fewest digits that move it by under a sixth of its error, and
 * lets the later ones make up for that. Without units, none becomes 1, which would look like an
 * oversight. */
static sk_status round_constants(const sk_fitted_form *form, sk_arena *arena, double *values,
                                 sk_error *err) {
    const size_t n = form->count;
    const double *root = form->covariance.root;
    double *covariance = SK_TRY_NEW(arena, double, n *n, err);
    for (size_t at = 0; root && at < n * n; at++)
        for (size_t k = 0; k < n; k++)
            covariance[at] += root[at / n * n + k] * root[at % n * n + k];
    for (size_t k = 0; k < n; k++) {
        const double *own = covariance + k * n, value = values[k], variance = own[k];
        for (int digits = 12; digits >= 2; digits--) {
            const double near = sk_with_digits(value, digits);
            if (digits == 12 || ((near != 1 || form->constants[k].unit) &&
                                 (near - value) * (near - value) < variance / 36))
                values[k] = near;
        }
        for (size_t i = k + 1; variance > 0 && i < n; i++) {
            values[i] += own[i] / variance * (values[k] - value);
            for (size_t j = k + 1; j < n; j++)
                covariance[i * n + j] -= own[i] / variance * own[j];
        }
    }
    return SK_OK;
}

/* The text of some formulas whose names are the schema's inputs and then `count` more. */
static sk_status write_system(const sk_dynamics_answer *self, const sk_schema *schema,
                              const sk_expression *formulas, uint32_t count, sk_arena *arena,
                              const char **text, sk_error *err) {
    const uint32_t inputs = schema->input_count, states = sk_target_count(schema);
    const char **names = SK_TRY_NEW(arena, const char *, inputs + count + states, err);
    sk_listing listings[SK_MOST_STATES] = {0};
    sk_schema wider = *schema;
    for (uint32_t i = 0; i < inputs + count + states; i++)
        names[i] = i < inputs           ? schema->names[i]
                   : i < inputs + count ? self->form.constants[i - inputs].name
                                        : schema->names[i - count];
    wider.names = names;
    wider.input_count += count;
    for (uint32_t state = 0; state < states; state++)
        listings[state].value = formulas[state];
    return sk_model_text(&(sk_model){&wider, self->shooting.functions, listings}, arena, text, err);
}

/* The constants are c1, c2 and so on, but for names that a variable has. */
static sk_status make_form(sk_dynamics_answer *self, const sk_schema *schema,
                           const sk_named_equations *named, sk_arena *arena, sk_error *err) {
    sk_fitted_form *form = &self->form;
    *form = (sk_fitted_form){.constants = SK_TRY_NEW(arena, sk_fitted_constant, named->count, err),
                             .count = named->count,
                             .noise = SK_NOISE_EQUAL};
    for (uint32_t k = 0, number = 1; k < named->count; number++) {
        const char *name = SK_TRY_ALLOC(sk_arena_format(arena, "c%u", number), err);
        form->constants[k] = (sk_fitted_constant){name, .value = named->values[k]};
        k += !sk_is_among(name, schema->names, schema->input_count);
    }
    SK_TRY(write_system(self, schema, named->formulas, named->count, arena, &form->text, err));
    /* The residuals are below 1 only where the noise is below the integrator's own errors. */
    sk_residuals residuals = self->system.residuals;
    residuals.squares = SK_MAX(residuals.squares, (double)residuals.rows - residuals.count);
    return residuals.count == named->count ? sk_fitted_form_estimate(form, &residuals, arena, err)
                                           : SK_OK;
}

sk_status sk_dynamics_answer_of(const sk_found_systems *found, const sk_tried_system *entry,
                                const sk_trajectories *all, const sk_schema *schema,
                                sk_arena *arena, sk_dynamics_answer *self, sk_error *err) {
    const uint32_t states = all->states;
    *self = (sk_dynamics_answer){found->shooting, .system = entry->system};
    /* Fitting may have changed signs and phases, so the formulas are written afresh. */
    SK_TRY(
        sk_write_equations(found->rules, entry->equations.sums, arena, self->system.formulas, err));
    if (!sk_keeps_nesting(found->rules, self->system.formulas))
        self->system = entry->system;
    if (all->rows > found->shooting.data->rows)
        SK_TRY(fit_all_rows(found, all, arena, self, err));
    if (self->system.fitted)
        SK_TRY(sk_shoot(&self->shooting, &self->system, HUGE_VAL, MOST_STEPS, arena, err));
    if (!self->system.fitted)
        return SK_OK;
    sk_named_equations named;
    sk_expression rounded[SK_MOST_STATES];
    SK_TRY(sk_name_constants(self->system.formulas, states, all->variables, arena, &named, err));
    SK_TRY(make_form(self, schema, &named, arena, err));
    for (uint32_t k = 0; k < named.count; k++)
        SK_TRY(sk_constant_unit(found->rules, self->system.formulas, named.values[k], arena,
                                &self->form.constants[k].unit, err));
    double *values = SK_TRY_NEW(arena, double, named.count, err);
    SK_TRY(round_constants(&self->form, arena,
                           memcpy(values, named.values, named.count * sizeof *values), err));
    SK_TRY(sk_set_constants(self->system.formulas, states, &named, values, arena, rounded, err));
    for (uint32_t state = 0; state < states; state++)
        sk_tidy_signs(&rounded[state]);
    self->size = sk_equations_size(found->rules, self->system.formulas);
    self->fitness = sk_system_nmse(&self->shooting, &self->system);
    return write_system(self, schema, rounded, 0, arena, &self->text, err);
}
