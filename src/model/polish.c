#include "model/polish.h"

#include "base/constants.h"
#include "model/cholesky.h"
#include "model/description.h"
#include "model/simplify.h"

/* With more numbers than this, fitting the others again after each change would take too long. */
enum { MOST_REFITTED = 40 };

/* What a change may cost, in nats. A number that goes also saves the price of its nodes. */
static const double to_lose_a_number = 1, to_be_simple = 2, to_drop_digits = 0.1, to_round = 0.01;

typedef struct {
    sk_expression *formula;
    const sk_sample *sample;
    sk_price price;
    bool refit;
    bool unchecked; /* a change is judged by the curvature alone */
    double fitness;
    uint32_t count;
    uint32_t *places;        /* of the numbers, in the formula */
    bool *pinned;            /* for each of those */
    double *normal, *factor; /* see sk_sample_curvature() and sk_cholesky() */
    double *vector, *kept, *start;
    double *moves; /* see shorten() */
    sk_term *copy; /* room for the formula */
    sk_error *err;
} polisher;

static double *number_at(const polisher *self, uint32_t k) {
    return &self->formula->terms[self->places[k]].number;
}

static void save(const polisher *self, double *values) {
    for (uint32_t k = 0; k < self->count; k++)
        values[k] = *number_at(self, k);
}

static void restore(const polisher *self, const double *values) {
    for (uint32_t k = 0; k < self->count; k++)
        *number_at(self, k) = values[k];
}

static sk_status look(polisher *self) {
    return sk_sample_curvature(self->sample, *self->formula, self->count, self->normal, NULL,
                               self->err);
}

static void factorise(const polisher *self, double damping) {
    sk_cholesky(self->normal, self->count, damping, self->pinned, self->factor);
}

static void solve(const polisher *self, double *vector) {
    sk_cholesky_solve(self->factor, self->count, vector);
}

static double worth(const polisher *self, double nats) {
    return sk_worth_of(self->price, self->fitness, nats);
}

/* Levenberg and Marquardt's method, until fitness is at most `enough`. */
static sk_status descend(polisher *self, int trials, double enough) {
    double damping = 1e-9;
    for (bool moved = true; self->refit && self->fitness > enough && trials-- > 0;) {
        if (moved)
            SK_TRY(look(self));
        save(self, self->kept);
        factorise(self, damping);
        solve(self, memcpy(self->vector, self->normal + (size_t)self->count * self->count,
                           self->count * sizeof(double)));
        for (uint32_t k = 0; k < self->count; k++)
            *number_at(self, k) -= isfinite(self->kept[k] - self->vector[k]) ? self->vector[k] : 0;
        const double next = sk_sample_fitness(self->sample, *self->formula),
                     gain = self->fitness - next;
        moved = gain > 0;
        if (moved)
            self->fitness = next;
        else
            restore(self, self->kept);
        if (fabs(gain) < 1e-6 * sk_excess_loss(self->price, self->fitness))
            break;
        damping = moved ? SK_MAX(damping / 30, 1e-12) : damping * 300;
    }
    return SK_OK;
}

/* How far number k can move at a cost in fitness of 1, when the others follow it. For each of them,
 * `vector` gets how far it goes for each unit. */
static double freedom_of(const polisher *self, uint32_t k) {
    memset(self->vector, 0, self->count * sizeof *self->vector);
    self->vector[k] = self->refit ? 1 : 1 / self->normal[(size_t)k * self->count + k];
    if (self->refit)
        solve(self, self->vector);
    const double freedom = self->vector[k];
    if (!(freedom > 0 && freedom < HUGE_VAL)) {
        memset(self->vector, 0, self->count * sizeof *self->vector);
        return HUGE_VAL;
    }
    for (uint32_t i = 0; i < self->count; i++)
        self->vector[i] /= freedom;
    return sqrt(2 * freedom);
}

/* Pins number k at `value`, unless that costs more than `allowance`. */
static sk_status try_value(polisher *self, uint32_t k, double value, double allowance) {
    const double before = self->fitness, change = value - *number_at(self, k);
    if (self->refit)
        factorise(self, 1e-12);
    if (fabs(change) > freedom_of(self, k) * sqrt(allowance))
        return SK_OK;
    save(self, self->start);
    for (uint32_t i = 0; i < self->count; i++)
        *number_at(self, i) += isfinite(change * self->vector[i]) ? change * self->vector[i] : 0;
    *number_at(self, k) = value;
    self->pinned[k] = true;
    if (self->unchecked)
        return SK_OK;
    self->fitness = sk_sample_fitness(self->sample, *self->formula);
    const bool looks =
        self->refit && self->fitness > before + allowance && self->fitness < HUGE_VAL;
    if (looks)
        SK_TRY(descend(self, 3, before + allowance));
    if (self->fitness <= before + allowance)
        return SK_OK;
    restore(self, self->start);
    self->pinned[k] = false;
    self->fitness = before;
    return looks ? look(self) : SK_OK;
}

static void find_numbers(polisher *self) {
    self->count = 0;
    for (uint32_t at = 0; at < self->formula->count; at++)
        if (self->formula->terms[at].kind == SK_TERM_NUMBER) {
            self->pinned[self->count] = false;
            self->places[self->count++] = at;
        }
    self->refit &= self->count <= MOST_REFITTED;
    self->fitness = sk_sample_fitness(self->sample, *self->formula);
}

/* Simplifies, and starts afresh on what that gives. */
static sk_status settle(polisher *self, sk_function_set allowed) {
    sk_simplify_given(self->formula, allowed, self->sample->positive);
    find_numbers(self);
    SK_TRY(descend(self, 12,
                   self->sample->float64_loss->kind == SK_LOSS_USER ? -HUGE_VAL
                                                                    : 1e-16 * self->price.floor));
    return look(self);
}

static double structure_of(const polisher *self, sk_expression formula) {
    const sk_sample *sample = self->sample;
    return sk_structure_nats(formula, sample->input_count,
                             sk_explained_nats(self->price, self->fitness)) +
           sk_cost_nats(sample->limits, formula, sample->input_count);
}

/* A factor that carries a unit cannot go, even if it is 1. */
static bool breaks_units(const polisher *self, sk_expression trial) {
    return !sk_keeps_units(self->sample->units, trial) &&
           sk_keeps_units(self->sample->units, *self->formula);
}

/* A move is credited with one dimensioned number at most, and with no strictness. Otherwise, on a
 * few rows, the numbers of a good formula would pay for dropping all of it. */
static double unit_saving(const polisher *self, sk_expression trial) {
    const double nats = sk_unit_nats(self->sample->units, *self->formula) -
                        sk_unit_nats(self->sample->units, trial);
    return SK_MIN(nats, (double)SK_UNIT_PRICE) / sk_strictness(self->price, self->fitness);
}

/* The nats of structure that go if number k becomes `value`; 0 unless nodes go too. */
static double saving(const polisher *self, uint32_t k, double value, sk_function_set allowed) {
    const uint32_t count = self->formula->count;
    sk_expression trial = {memcpy(self->copy, self->formula->terms, count * sizeof *self->copy),
                           count};
    self->copy[self->places[k]].number = value;
    sk_simplify_given(&trial, allowed, self->sample->positive);
    if (trial.count >= count || breaks_units(self, trial))
        return 0;
    return SK_MAX(structure_of(self, *self->formula) - structure_of(self, trial) +
                      unit_saving(self, trial),
                  0.1);
}

/* Each number has two moves: to 0, and to 1 or -1. */
static double move_value(const polisher *self, uint32_t move) {
    return move % 2 == 0 ? 0 : *number_at(self, move / 2) < 0 ? -1 : 1;
}

/* Gives each move its allowance, and the share of that which it is likely to take. */
static void rate_moves(const polisher *self, sk_function_set allowed, double *allowances,
                       double *shares) {
    if (self->refit)
        factorise(self, 1e-12);
    for (uint32_t move = 0; move < 2 * self->count; move++) {
        const double value = move_value(self, move),
                     steps = (value - *number_at(self, move / 2)) / freedom_of(self, move / 2);
        const double nats =
            steps * steps < worth(self, 30) ? saving(self, move / 2, value, allowed) : 0;
        allowances[move] =
            worth(self, sk_strictness(self->price, self->fitness) * (nats + to_lose_a_number));
        shares[move] = nats > 0 ? steps * steps / SK_MAX(allowances[move], 1e-307) : HUGE_VAL;
    }
}

/* The formula with the call at `at` replaced by one of its operands, in `copy`. */
static sk_expression pruned(const polisher *self, uint32_t at, uint32_t operand) {
    const sk_term *terms = self->formula->terms, *call = terms + at,
                  *last = sk_operand_of(call, operand), *first = sk_operand_start(last),
                  *end = terms + self->formula->count;
    const size_t head = (size_t)(sk_operand_start(call) - terms), kept = (size_t)(last + 1 - first),
                 tail = (size_t)(end - call - 1);
    memcpy(self->copy, terms, head * sizeof *terms);
    memcpy(self->copy + head, first, kept * sizeof *terms);
    memcpy(self->copy + head + kept, call + 1, tail * sizeof *terms);
    return (sk_expression){self->copy, (uint32_t)(head + kept + tail)};
}

/* Drops a part that does next to nothing, though it has no number that could be made 0. A few rows
 * rule out most parts. Says whether it found one. */
static bool prune(const polisher *self) {
    sk_sample few = *self->sample;
    few.rows = SK_MIN(few.rows, (size_t)64);
    few.unit *= (double)self->sample->rows / (double)few.rows;
    const double nats = structure_of(self, *self->formula),
                 on_few = sk_sample_fitness(&few, *self->formula);
    for (uint32_t move = 0; move < 2 * self->formula->count; move++) {
        if (move % 2 >= sk_term_arity(&self->formula->terms[move / 2]))
            continue;
        const sk_expression trial = pruned(self, move / 2, move % 2);
        const double allowance = worth(self, nats - structure_of(self, trial));
        if (sk_sample_fitness(&few, trial) <= on_few + 4 * allowance &&
            sk_sample_fitness(self->sample, trial) <= self->fitness + allowance &&
            !breaks_units(self, trial)) {
            memcpy(self->formula->terms, trial.terms, trial.count * sizeof *trial.terms);
            self->formula->count = trial.count;
            return true;
        }
    }
    return false;
}

/* Makes the moves that pay for themselves, the cheapest first. */
static sk_status shorten(polisher *self, sk_function_set allowed) {
    double *allowances = self->moves, *shares = self->moves + self->formula->count + 2;
    for (bool moved = true; moved;) {
        SK_TRY(settle(self, allowed));
        rate_moves(self, allowed, allowances, shares);
        moved = false;
        for (int tries = 0; !moved && tries < 6 && self->count > 0; tries++) {
            uint32_t move = 0;
            for (uint32_t other = 1; other < 2 * self->count; other++)
                move = shares[other] < shares[move] ? other : move;
            if (!(shares[move] <= 1))
                break;
            shares[move] = HUGE_VAL;
            SK_TRY(try_value(self, move / 2, move_value(self, move), allowances[move]));
            moved = self->pinned[move / 2] &&
                    saving(self, move / 2, move_value(self, move), allowed) > 0;
        }
        moved = moved || (self->refit && self->fitness < HUGE_VAL && prune(self));
    }
    return SK_OK;
}

/* The 0.01 of 0.01 - x saves no node by going, since -x needs a number too. */
static sk_status drop_small_terms(polisher *self, sk_function_set allowed) {
    bool has_dropped = false;
    for (uint32_t k = 0; k < self->count; k++) {
        SK_TRY(try_value(self, k, 0,
                         worth(self, sk_strictness(self->price, self->fitness) * to_be_simple)));
        has_dropped |= self->pinned[k];
    }
    return has_dropped ? settle(self, allowed) : SK_OK;
}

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
static bool has_dimension(const polisher *self, uint32_t k) {
    return sk_is_dimensioned(self->sample->units, *self->formula, self->places[k]);
}

static bool is_exponent(const polisher *self, uint32_t k) {
    const sk_term *next = self->formula->terms + self->places[k] + 1;
    return self->places[k] + 1 < self->formula->count && next->kind == SK_TERM_FUNCTION &&
           next->index == SK_POW;
}

/* Wholes and halves are taken whenever they fit, as are thirds and quarters for an exponent.
 * Most exponents are simple, so one may cost all that its digits would. */
static sk_status take_small_fractions(polisher *self) {
    for (uint32_t k = 0; k < self->count; k++) {
        const bool exponent = is_exponent(self, k);
        const double value = small_fraction(*number_at(self, k), exponent ? 4 : 2);
        if (isnan(value) || has_dimension(self, k))
            continue;
        if (self->refit)
            factorise(self, 1e-12);
        const double digits = sk_precise_apply(
            SK_LOG, fabs(value) / (freedom_of(self, k) * sqrt(worth(self, 0.5))), 0);
        SK_TRY(try_value(
            self, k, value,
            worth(self, exponent && digits > to_be_simple && digits < 30 ? digits : to_be_simple)));
    }
    return SK_OK;
}

/* Any number is near some multiple of pi or of a root. So one is taken only if it is much shorter
 * to describe than the digits that the data has fixed. */
static sk_status take_simple_constants(polisher *self) {
    for (uint32_t k = 0; k < self->count; k++) {
        if (self->refit)
            factorise(self, 1e-12);
        const double value = *number_at(self, k), allowance = worth(self, to_be_simple),
                     slack = SK_MAX(freedom_of(self, k) * sqrt(allowance), 1e-13 * fabs(value));
        sk_simple_constant near;
        if (!self->pinned[k] && slack < fabs(value) &&
            sk_simple_constant_near(value, slack, &near) && !has_dimension(self, k) &&
            near.nats + 1 < sk_precise_apply(SK_LOG, fabs(value) / slack, 0))
            SK_TRY(try_value(self, k, near.value, allowance));
    }
    return SK_OK;
}

/* An exact formula keeps more digits than float32 had. */
static const double finer_floor = 1e-6;

static sk_status drop_digits(polisher *self) {
    for (uint32_t k = 0; k < self->count; k++)
        for (int digits = 2; digits < 16 && !self->pinned[k]; digits++)
            SK_TRY(try_value(self, k, sk_with_digits(*number_at(self, k), digits),
                             worth(self, to_drop_digits)));
    return SK_OK;
}

static double decade_of(double value) {
    return floor(sk_precise_apply(SK_LOG, fabs(value), 0) / sk_precise_apply(SK_LOG, 10, 0));
}

/* Rounds each fitted number at the second digit of its standard error, as the table of constants
 * does. Numbers that are closely correlated need more digits, or the fit would suffer. */
static sk_status round_to_errors(polisher *self) {
    double *digits = self->moves;
    for (uint32_t k = 0; k < self->count; k++)
        self->pinned[k] &= is_exponent(self, k) || sk_is_exact_number(*number_at(self, k));
    SK_TRY(descend(self, 3, -HUGE_VAL));
    factorise(self, 1e-12);
    for (uint32_t k = 0; k < self->count; k++)
        digits[k] = 2 + decade_of(*number_at(self, k)) -
                    decade_of(freedom_of(self, k) * sqrt(worth(self, 0.5)));
    /* One that is 2.01 to eight digits was surely chosen so. */
    for (uint32_t k = 0; k < self->count; k++)
        if (!self->pinned[k] && digits[k] >= 6 && digits[k] < 17)
            SK_TRY(try_value(self, k, sk_with_digits(*number_at(self, k), (int)digits[k] - 4),
                             worth(self, to_drop_digits)));
    save(self, self->start);
    for (int more = 0; more < 12; more++) {
        for (uint32_t k = 0; k < self->count; k++)
            if (!self->pinned[k])
                *number_at(self, k) =
                    sk_with_digits(self->start[k], (int)SK_MIN(SK_MAX(digits[k], 2) + more, 17));
        if (sk_sample_fitness(self->sample, *self->formula) <=
            self->fitness + worth(self, to_round))
            return SK_OK;
    }
    restore(self, self->start);
    return SK_OK;
}

/* Once the price has its finer floor. Rows with no noise give no errors to round to. */
static sk_status round_numbers(polisher *self, bool is_large) {
    const double excess = SK_MAX(sk_excess_loss(self->price, self->fitness), self->price.noise);
    if (self->refit && excess * finer_floor > self->price.floor)
        return round_to_errors(self);
    self->unchecked = is_large;
    return drop_digits(self);
}

static sk_status make_room(polisher *self, sk_arena *arena) {
    const size_t most = self->formula->count / 2 + 1;
    self->copy = SK_TRY_NEW(arena, sk_term, self->formula->count, self->err);
    self->places = SK_TRY_NEW(arena, uint32_t, most, self->err);
    self->pinned = SK_TRY_NEW(arena, bool, most, self->err);
    self->moves = SK_TRY_NEW(arena, double, 2 * ((size_t)self->formula->count + 2), self->err);
    self->normal = SK_TRY_NEW(arena, double, (2 * most + 4) * most, self->err);
    self->factor = self->normal + (most + 1) * most;
    self->vector = self->factor + most * most;
    self->kept = self->vector + most;
    self->start = self->kept + most;
    return SK_OK;
}

sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    polisher *self = &(polisher){formula, sample, price, refit, .err = err};
    SK_TRY(make_room(self, &scratch));
    SK_TRY(shorten(self, allowed));
    if (!(self->fitness < HUGE_VAL))
        return SK_OK;
    SK_TRY(drop_small_terms(self, allowed));
    SK_TRY(take_small_fractions(self));
    self->price.floor *= finer_floor;
    SK_TRY(take_simple_constants(self));
    SK_TRY(round_numbers(self, false));
    /* A number may have become 1 after all, or an exponent 2. */
    if (self->count > 0 && saving(self, 0, *number_at(self, 0), allowed) > 0)
        sk_simplify_given(self->formula, allowed, self->sample->positive);
    return SK_OK;
}

/* They were made exact on a few rows. Where errors are stated, all the rows may overrule that. */
static sk_status pin_exact_numbers(polisher *self) {
    const double to_overrule = 8; /* nats, or four standard errors */
    const bool may_overrule = self->price.noise > 0;
    if (may_overrule) {
        SK_TRY(look(self));
        factorise(self, 1e-12);
        solve(self, memcpy(self->kept, self->normal + (size_t)self->count * self->count,
                           self->count * sizeof(double)));
    }
    for (uint32_t k = 0; k < self->count; k++)
        self->pinned[k] =
            sk_is_exact_number(*number_at(self, k)) &&
            !(may_overrule &&
              fabs(self->kept[k]) > freedom_of(self, k) * sqrt(worth(self, to_overrule)));
    return SK_OK;
}

sk_status sk_refit(sk_expression *formula, const sk_sample *sample, sk_price price, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    polisher *self = &(polisher){formula, sample, price, true, .err = err};
    SK_TRY(make_room(self, &scratch));
    find_numbers(self);
    if (!self->refit || !(self->fitness < HUGE_VAL))
        return SK_OK;
    self->price.floor *= finer_floor;
    /* Errors shrink with all the rows, though the price of a node stops falling. */
    self->price.relative = SK_MIN(price.relative, 2.0 / (double)sample->rows);
    SK_TRY(pin_exact_numbers(self));
    SK_TRY(descend(self, 2, -HUGE_VAL));
    return round_numbers(self, true);
}
