/* The moves that take a constant or a function away. */
#include "model/covariance.h"
#include "problems/dynamics/moves.h"

/* A constant is not tried at a value that is more standard errors away than this. */
static const double farthest = 5;

/* Another value for a constant, and how many standard errors away that is. */
typedef struct {
    uint32_t constant;
    double value, distance;
} change;

/* A fitted system's constants. */
typedef struct {
    const sk_system *system;
    const sk_equations *equations;
    sk_named_equations named;
    sk_covariance covariance;
    uint32_t count;
    change changes[SK_MOST_MOVES]; /* the nearest first */
} estimate;

/* The summand that has a constant as its coefficient, or NULL. */
static const sk_summand *summand_of(const sk_moves *self, const estimate *of, uint32_t constant) {
    for (uint32_t state = 0; state < self->shooting->data->states; state++) {
        const sk_sum *sum = &of->equations->sums[state];
        for (const sk_summand *item = sum->items; item < sum->items + sum->count; item++)
            if (fabs(item->coefficient) == of->named.values[constant])
                return item;
    }
    return NULL;
}

static bool is_exponent(const sk_moves *self, const estimate *of, uint32_t constant) {
    for (uint32_t state = 0; state < self->shooting->data->states; state++) {
        const sk_expression formula = of->system->formulas[state];
        for (const sk_term *term = formula.terms; term + 1 < formula.terms + formula.count; term++)
            if (term->kind == SK_TERM_NUMBER && fabs(term->number) == of->named.values[constant] &&
                term[1].kind == SK_TERM_FUNCTION && term[1].index == SK_POW)
                return true;
    }
    return false;
}

static double error_of(const sk_moves *self, const estimate *of, uint32_t constant) {
    return sk_standard_error(&of->covariance, constant) / sqrt(self->share);
}

static void offer(estimate *of, uint32_t constant, double value, double error) {
    const change own = {constant, value, fabs(value - of->named.values[constant]) / error};
    if (!(own.distance <= farthest))
        return;
    uint32_t at = of->count;
    for (; at > 0 && own.distance < of->changes[at - 1].distance; at--)
        if (at < SK_MOST_MOVES)
            of->changes[at] = of->changes[at - 1];
    if (at < SK_MOST_MOVES)
        of->changes[at] = own;
    of->count += of->count < SK_MOST_MOVES;
}

/* What one state loses, another often gains. */
static void offer_ties(const sk_moves *self, estimate *of, uint32_t constant) {
    const sk_summand *own = summand_of(self, of, constant);
    for (uint32_t k = 0; own && own->factor.count && k < constant; k++) {
        const sk_summand *other = summand_of(self, of, k);
        if (other && sk_shape_hash(other->factor) == sk_shape_hash(own->factor))
            offer(of, constant, of->named.values[k],
                  error_of(self, of, constant) + error_of(self, of, k));
    }
}

static void offer_changes(const sk_moves *self, estimate *of, uint32_t k, bool is_last) {
    const double error = error_of(self, of, k);
    offer(of, k, 0, error);
    if (is_exponent(self, of, k))
        offer(of, k, floor(2 * of->named.values[k] + 0.5) / 2, error);
    else if (!summand_of(self, of, k) || (is_last && !(error > 0.05 && error < HUGE_VAL)))
        offer(of, k, 1, error);
    if (is_last)
        offer_ties(self, of, k);
}

static sk_status propose_formulas(sk_moves *self, const sk_expression *formulas) {
    for (uint32_t state = 0; state < self->shooting->data->states; state++)
        SK_TRY(sk_multiply_out(formulas[state], self->allowed, self->arena,
                               &self->items[self->count].sums[state], self->err));
    self->count++;
    return SK_OK;
}

/* A small variable is as good as its sine. Where equations share that term, none would gain by
 * changing it alone. */
static sk_status propose_without_sine(sk_moves *self, const sk_system *system, uint32_t variable) {
    sk_expression formulas[SK_MOST_STATES] = {0};
    uint32_t sines = 0;
    for (uint32_t state = 0; state < self->shooting->data->states; state++) {
        const sk_expression from = system->formulas[state];
        sk_expression *own = &formulas[state];
        own->terms = SK_TRY_NEW(self->arena, sk_term, from.count, self->err);
        for (const sk_term *term = from.terms; term < from.terms + from.count; term++)
            if (term->kind == SK_TERM_FUNCTION && term->index == SK_SIN &&
                term[-1].kind == SK_TERM_NAME && term[-1].index == variable)
                sines++;
            else
                own->terms[own->count++] = *term;
    }
    return sines > 1 ? propose_formulas(self, formulas) : SK_OK;
}

static sk_status propose(sk_moves *self, const estimate *of, change wanted, double *values) {
    const uint32_t states = self->shooting->data->states;
    sk_expression formulas[SK_MOST_STATES];
    memcpy(values, of->named.values, of->named.count * sizeof *values);
    values[wanted.constant] = wanted.value;
    SK_TRY(sk_set_constants(of->system->formulas, states, &of->named, values, self->arena, formulas,
                            self->err));
    return propose_formulas(self, formulas);
}

sk_status sk_propose_simpler(sk_moves *self, const sk_system *system, const sk_equations *from,
                             bool is_last, uint32_t most) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_trajectories *data = self->shooting->data;
    estimate of = {system, .equations = from};
    SK_TRY(sk_name_constants(system->formulas, data->states, data->variables, &scratch, &of.named,
                             self->err));
    SK_TRY(sk_covariance_of(&system->residuals, &scratch, &of.covariance, self->err));
    double *values = SK_TRY_NEW(&scratch, double, of.named.count, self->err);
    for (uint32_t k = 0; of.named.count == of.covariance.count && k < of.named.count; k++)
        offer_changes(self, &of, k, is_last);
    for (uint32_t i = 0; i < of.count && self->count < most; i++)
        SK_TRY(propose(self, &of, of.changes[i], values));
    for (uint32_t i = 0; is_last && i < data->variables && self->count < most; i++)
        SK_TRY(propose_without_sine(self, system, i));
    return SK_OK;
}
