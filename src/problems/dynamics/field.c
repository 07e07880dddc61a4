#include "problems/dynamics/field.h"

#include "problems/dynamics/sums.h"

/* The constant of this magnitude, or their count if there is none. */
static uint32_t constant_of(const sk_named_equations *named, double number) {
    uint32_t k = 0;
    while (k < named->count && named->values[k] != fabs(number))
        k++;
    return k;
}

sk_status sk_name_constants(const sk_expression *formulas, uint32_t states, uint32_t variables,
                            sk_arena *arena, sk_named_equations *named, sk_error *err) {
    size_t most = 0;
    for (uint32_t state = 0; state < states; state++)
        most += formulas[state].count;
    *named = (sk_named_equations){.values = SK_TRY_NEW(arena, double, most, err)};
    for (uint32_t state = 0; state < states; state++) {
        const sk_expression given = formulas[state];
        sk_term *terms = SK_TRY_NEW(arena, sk_term, 3 * (size_t)given.count, err), *next = terms;
        for (uint32_t at = 0; at < given.count; at++) {
            const double number = given.terms[at].number;
            if (!sk_is_free_number(given, at)) {
                *next++ = given.terms[at];
                continue;
            }
            const uint32_t k = constant_of(named, number);
            named->values[k] = fabs(number);
            named->count += k == named->count;
            if (number < 0)
                *next++ = (sk_term){SK_TERM_NUMBER, 0, -1};
            *next++ = (sk_term){SK_TERM_NAME, variables + k, 0};
            if (number < 0)
                *next++ = (sk_term){SK_TERM_FUNCTION, SK_MUL, 0};
        }
        named->formulas[state] = (sk_expression){terms, (uint32_t)(next - terms)};
    }
    return SK_OK;
}

sk_status sk_set_constants(const sk_expression *formulas, uint32_t states,
                           const sk_named_equations *named, const double *values, sk_arena *arena,
                           sk_expression *copies, sk_error *err) {
    for (uint32_t state = 0; state < states; state++) {
        const sk_expression given = formulas[state];
        sk_term *terms = SK_TRY_NEW(arena, sk_term, given.count, err);
        for (uint32_t at = 0; at < given.count; at++) {
            terms[at] = given.terms[at];
            if (sk_is_free_number(given, at))
                terms[at].number =
                    (terms[at].number < 0 ? -1 : 1) * values[constant_of(named, terms[at].number)];
        }
        copies[state] = (sk_expression){terms, given.count};
    }
    return SK_OK;
}

static uint32_t next_row(const sk_field_integrator *self) {
    return self->is_backward ? self->row - 1 : self->row + 1;
}

/* Inputs go straight from the present row to the next. */
static void set_names(const sk_field_integrator *self, double time, const double *states) {
    const sk_trajectories *data = self->data;
    const double *before = sk_observed(data, self->row), *after = sk_observed(data, next_row(self));
    memcpy(self->names, states, data->states * sizeof *states);
    for (uint32_t i = data->states; i < data->variables; i++)
        self->names[i] = before[i] + (after[i] - before[i]) * time /
                                         (data->times[next_row(self)] - data->times[self->row]);
}

/* The sensitivity equations of one state, from the gradient of its formula. */
static void derive_columns(const sk_field_integrator *self, uint32_t state, const double *columns,
                           double *restrict slopes) {
    const uint32_t states = self->data->states;
    double *probed = slopes + states + self->constant_count;
    memset(slopes, 0, self->columns * sizeof *slopes);
    memcpy(slopes + states, self->gradient + self->data->variables,
           self->constant_count * sizeof *slopes);
    for (uint32_t k = 0; state == self->probes.state && k < self->probes.count; k++)
        sk_differentiate(self->formulas[states + k], NULL, 0, 1, self->names, probed + k, NULL);
    for (uint32_t other = 0; other < states; other++, columns += self->columns) {
        const double factor = self->gradient[other];
        for (uint32_t k = 0; factor != 0 && k < self->columns; k++)
            slopes[k] += factor * columns[k];
    }
}

static void derive(void *context, double time, const double *numbers, double *slopes) {
    const sk_field_integrator *self = context;
    const uint32_t states = self->data->states;
    set_names(self, time, numbers);
    for (uint32_t state = 0; state < states; state++) {
        sk_differentiate(self->formulas[state], NULL, 0, 1, self->names, slopes + state,
                         self->columns ? self->gradient : NULL);
        if (self->columns)
            derive_columns(self, state, numbers + states,
                           slopes + states + (size_t)state * self->columns);
    }
}

/* To the differentiator, the variables are constants too. */
sk_status sk_field_open(sk_field_integrator *self, const sk_trajectories *data,
                        const sk_named_equations *equations, const sk_definitions *functions,
                        const sk_probes *probes, sk_arena *arena, sk_error *err) {
    const uint32_t states = data->states, names = data->variables + equations->count;
    *self = (sk_field_integrator){data, probes ? states + equations->count + probes->count : 0,
                                  .constant_count = equations->count,
                                  .probes = probes ? *probes : (sk_probes){0}};
    self->ode =
        (sk_ode){derive, self, states * (1 + self->columns), states, .may_be_stiff = !probes};
    self->numbers = SK_TRY_NEW(arena, double, self->ode.size, err);
    self->names = SK_TRY_NEW(arena, double, 2 * (size_t)names, err);
    self->gradient = self->names + names;
    self->constants = self->names + data->variables;
    for (uint32_t k = 0; k < equations->count; k++)
        self->constants[k] = equations->values[k];
    self->formulas = SK_TRY_NEW(arena, sk_differentiator *, states + self->probes.count, err);
    self->cost = (uint64_t)self->ode.size * (25 + 4 * states);
    for (uint32_t i = 0; i < states + self->probes.count; i++) {
        const sk_expression formula =
            i < states ? equations->formulas[i] : self->probes.factors[i - states];
        SK_TRY(
            sk_differentiator_open(&self->formulas[i], formula, functions, 0, names, arena, err));
        self->cost += (uint64_t)(2 + formula.count) * (i < states ? 80 : 40);
    }
    return sk_ode_open(&self->ode, arena, err);
}

void sk_field_start(sk_field_integrator *self, uint32_t row, const double *states) {
    const uint32_t count = self->data->states;
    self->row = row;
    memset(self->numbers, 0, self->ode.size * sizeof *self->numbers);
    memcpy(self->numbers, states, count * sizeof *states);
    for (uint32_t state = 0; self->columns && state < count; state++)
        self->numbers[count + state * (self->columns + 1)] = 1;
    sk_ode_restart(&self->ode);
}

sk_ode_outcome sk_field_advance(sk_field_integrator *self) {
    const double span = self->data->times[next_row(self)] - self->data->times[self->row];
    sk_ode_outcome outcome = SK_ODE_ARRIVED;
    if (span != 0)
        outcome = sk_ode_advance(&self->ode, span, self->numbers);
    else /* an input may jump here */
        sk_ode_restart(&self->ode);
    self->row = next_row(self);
    return outcome;
}
