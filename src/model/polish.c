#include "model/polish.h"

#include "base/constants.h"
#include "base/power.h"
#include "model/description.h"
#include "model/shorten.h"
#include "model/simplify.h"

/* What a change may cost, in nats. */
static const double to_drop_digits = 0.1, to_round = 0.01;

/* The nearest fraction with a small numerator and denominator, or NaN if none is near. */
static double small_fraction(double value, int most_parts) {
    double best = (double)NAN;
    for (int parts = 1; parts <= most_parts; parts++) {
        const double whole = floor(fabs(value) * parts + 0.5),
                     near = (value < 0 ? -whole : whole) / parts;
        if (whole <= 12 && fabs(near - value) <= (parts > 2 ? 0.01 : 0.03) * fabs(value) &&
            !(fabs(best - value) <= fabs(near - value)))
            best = near;
    }
    return best;
}

/* A number with a dimension could be simple only by chance. */
static bool has_dimension(const sk_polisher *self, uint32_t k) {
    return sk_is_dimensioned(self->sample->units, *self->formula, self->places[k]);
}

/* Wholes and halves are taken whenever they fit, as are thirds and quarters for an exponent.
 * Most exponents are simple, so one may cost all that its digits would. */
static sk_status take_small_fractions(sk_polisher *self) {
    for (uint32_t k = 0; k < self->count; k++) {
        const bool exponent = sk_is_exponent(*self->formula, self->places[k]);
        const double number = *sk_polisher_number(self, k),
                     value = small_fraction(number, exponent ? 4 : 2);
        const bool may_be_chance = fabs(value - number) > 1e-6 * fabs(value);
        if (isnan(value) || (may_be_chance && has_dimension(self, k)))
            continue;
        if (self->refit)
            sk_polisher_factorise(self, 1e-12);
        const double digits = sk_precise_apply(
            SK_LOG,
            fabs(value) / (sk_polisher_freedom(self, k) * sqrt(sk_polisher_worth(self, 0.5))), 0);
        SK_TRY(sk_polisher_try(
            self, k, value,
            sk_polisher_worth(self, exponent && digits > SK_TO_BE_SIMPLE && digits < 30
                                        ? digits
                                        : SK_TO_BE_SIMPLE)));
    }
    return SK_OK;
}

/* Any number is near some multiple of pi or of a root. So one is taken only if it is much shorter
 * to describe than the digits that the data has fixed. */
static sk_status take_simple_constants(sk_polisher *self) {
    for (uint32_t k = 0; k < self->count; k++) {
        if (self->refit)
            sk_polisher_factorise(self, 1e-12);
        const double value = *sk_polisher_number(self, k),
                     allowance = sk_polisher_worth(self, SK_TO_BE_SIMPLE),
                     slack = SK_MAX(sk_polisher_freedom(self, k) * sqrt(allowance),
                                    1e-13 * fabs(value));
        sk_simple_constant near;
        if (!self->pinned[k] && slack < fabs(value) &&
            sk_simple_constant_near(value, slack, &near) && !has_dimension(self, k) &&
            near.nats + 1 < sk_precise_apply(SK_LOG, fabs(value) / slack, 0))
            SK_TRY(sk_polisher_try(self, k, near.value, allowance));
    }
    return SK_OK;
}

/* An exact formula keeps more digits than float32 had. */
static const double finer_floor = 1e-6;

static sk_status drop_digits(sk_polisher *self) {
    for (uint32_t k = 0; k < self->count; k++)
        for (int digits = 2; digits < 16 && !self->pinned[k]; digits++)
            SK_TRY(sk_polisher_try(self, k, sk_with_digits(*sk_polisher_number(self, k), digits),
                                   sk_polisher_worth(self, to_drop_digits)));
    return SK_OK;
}

static double decade_of(double value) {
    return floor(sk_precise_apply(SK_LOG, fabs(value), 0) / sk_precise_apply(SK_LOG, 10, 0));
}

/* Pins numbers j and k at one size, which is the best for both, if they agree within their errors.
 */
static sk_status try_as_one(sk_polisher *self, uint32_t j, uint32_t k) {
    const double first = *sk_polisher_number(self, j), second = *sk_polisher_number(self, k),
                 sign = first * second < 0 ? -1 : 1, gap = first - sign * second,
                 before = self->fitness, allowance = sk_polisher_worth(self, 1.5 * SK_TO_BE_SIMPLE);
    if (!(fabs(gap) < 0.25 * fabs(first)) ||
        !sk_act_alike(*self->formula, self->places[j], self->places[k]))
        return SK_OK;
    if (self->pinned[j])
        return sk_polisher_try(self, k, sign * first, allowance);
    sk_polisher_factorise(self, 1e-12);
    const double of_second = sk_whole_power(sk_polisher_freedom(self, k), 2),
                 of_first = sk_whole_power(sk_polisher_freedom(self, j), 2),
                 shared = sign * self->vector[k] * of_first,
                 share = (of_first - shared) / (of_first + of_second - 2 * shared),
                 error =
                     sqrt((of_first - share * (of_first - shared)) * sk_polisher_worth(self, 0.5)),
                 digits = 2 + decade_of(first) - decade_of(error);
    if (!(digits >= 2 && digits < 17))
        return SK_OK;
    const double value = sk_with_digits(first - share * gap, (int)digits);
    sk_polisher_save(self, self->moves);
    SK_TRY(sk_polisher_try(self, j, value, allowance));
    if (self->pinned[j])
        SK_TRY(sk_polisher_try(self, k, sign * value, before + allowance - self->fitness));
    if (self->pinned[k])
        return sk_polisher_descend(self, 3, -HUGE_VAL);
    sk_polisher_restore(self, self->moves);
    self->pinned[j] = false;
    self->fitness = before;
    return sk_polisher_look(self);
}

/* A law may use a constant twice, where a tree fits each use apart. Under constraints they stay
 * apart, since each may have a unit of its own. */
static sk_status take_repeats(sk_polisher *self) {
    for (uint32_t k = 0; !self->sample->limits && k < self->count; k++)
        for (uint32_t j = 0; j < k && !self->pinned[k]; j++)
            SK_TRY(try_as_one(self, j, k));
    return SK_OK;
}

/* Rounds each fitted number at the second digit of its standard error, as the table of constants
 * does. Numbers that are closely correlated need more digits, or the fit would suffer. */
static sk_status round_to_errors(sk_polisher *self) {
    double *digits = self->moves;
    for (uint32_t k = 0; k < self->count; k++)
        self->pinned[k] &= sk_is_exponent(*self->formula, self->places[k]) ||
                           sk_is_exact_number(*sk_polisher_number(self, k));
    SK_TRY(sk_polisher_descend(self, 3, -HUGE_VAL));
    SK_TRY(take_repeats(self));
    sk_polisher_factorise(self, 1e-12);
    for (uint32_t k = 0; k < self->count; k++)
        digits[k] = 2 + decade_of(*sk_polisher_number(self, k)) -
                    decade_of(sk_polisher_freedom(self, k) * sqrt(sk_polisher_worth(self, 0.5)));
    /* One that is 2.01 to eight digits was surely chosen so. */
    for (uint32_t k = 0; k < self->count; k++)
        if (!self->pinned[k] && digits[k] >= 6 && digits[k] < 17)
            SK_TRY(sk_polisher_try(self, k,
                                   sk_with_digits(*sk_polisher_number(self, k), (int)digits[k] - 4),
                                   sk_polisher_worth(self, to_drop_digits)));
    sk_polisher_save(self, self->start);
    for (int more = 0; more < 12; more++) {
        for (uint32_t k = 0; k < self->count; k++)
            if (!self->pinned[k])
                *sk_polisher_number(self, k) =
                    sk_with_digits(self->start[k], (int)SK_MIN(SK_MAX(digits[k], 2) + more, 17));
        if (sk_sample_fitness(self->sample, *self->formula) <=
            self->fitness + sk_polisher_worth(self, to_round))
            return SK_OK;
    }
    sk_polisher_restore(self, self->start);
    return SK_OK;
}

/* Once the price has its finer floor. Rows with no noise give no errors to round to. */
static sk_status round_numbers(sk_polisher *self, bool is_large) {
    const double excess = SK_MAX(sk_excess_loss(self->price, self->fitness), self->price.noise);
    if (self->refit && excess * finer_floor > self->price.floor)
        return round_to_errors(self);
    self->unchecked = is_large;
    return drop_digits(self);
}

sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_polisher *self = &(sk_polisher){formula, sample, price, refit, .err = err};
    SK_TRY(sk_polisher_open(self, &scratch));
    SK_TRY(sk_shorten(self, allowed));
    if (!(self->fitness < HUGE_VAL))
        return SK_OK;
    SK_TRY(sk_drop_small_terms(self, allowed));
    SK_TRY(take_small_fractions(self));
    self->price.floor *= finer_floor;
    SK_TRY(take_simple_constants(self));
    SK_TRY(round_numbers(self, false));
    /* A number may have become 1 after all, or an exponent 2. */
    if (self->count > 0 && sk_saving(self, 0, *sk_polisher_number(self, 0), allowed) > 0)
        sk_simplify_given(self->formula, allowed, self->sample->positive);
    return SK_OK;
}

/* They were made exact on a few rows. Where errors are stated, all the rows may overrule that. */
static sk_status pin_exact_numbers(sk_polisher *self) {
    const double to_overrule = 8; /* nats, or four standard errors */
    const bool may_overrule = self->price.noise > 0;
    if (may_overrule) {
        SK_TRY(sk_polisher_look(self));
        sk_polisher_factorise(self, 1e-12);
        sk_polisher_solve(self, memcpy(self->kept, self->normal + (size_t)self->count * self->count,
                                       self->count * sizeof(double)));
    }
    for (uint32_t k = 0; k < self->count; k++)
        self->pinned[k] =
            sk_is_exact_number(*sk_polisher_number(self, k)) &&
            !(may_overrule && fabs(self->kept[k]) > sk_polisher_freedom(self, k) *
                                                        sqrt(sk_polisher_worth(self, to_overrule)));
    return SK_OK;
}

sk_status sk_refit(sk_expression *formula, const sk_sample *sample, sk_price price, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_polisher *self = &(sk_polisher){formula, sample, price, true, .err = err};
    SK_TRY(sk_polisher_open(self, &scratch));
    sk_polisher_find_numbers(self);
    if (!self->refit || !(self->fitness < HUGE_VAL))
        return SK_OK;
    self->price.floor *= finer_floor;
    /* Errors shrink with all the rows, though the price of a node stops falling. */
    self->price.relative = SK_MIN(price.relative, 2.0 / (double)sample->rows);
    SK_TRY(pin_exact_numbers(self));
    SK_TRY(sk_polisher_descend(self, 2, -HUGE_VAL));
    return round_numbers(self, true);
}
