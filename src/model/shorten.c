#include "model/shorten.h"

#include "model/description.h"
#include "model/simplify.h"

/* What it may cost, in nats, beyond the price of its nodes. */
static const double to_lose_a_number = 1;

/* Simplifies, and starts afresh on what that gives. */
static sk_status settle(sk_polisher *self, sk_function_set allowed) {
    sk_simplify_given(self->formula, allowed, self->sample->positive);
    sk_polisher_find_numbers(self);
    SK_TRY(sk_polisher_descend(
        self, 12,
        self->sample->float64_loss->kind == SK_LOSS_USER ? -HUGE_VAL : 1e-16 * self->price.floor));
    return sk_polisher_look(self);
}

static double structure_of(const sk_polisher *self, sk_expression formula) {
    const sk_sample *sample = self->sample;
    return sk_structure_nats(formula, sample->input_count,
                             sk_explained_nats(self->price, self->fitness)) +
           sk_cost_nats(sample->limits, formula, sample->input_count);
}

/* A factor that carries a unit cannot go, even if it is 1. */
static bool breaks_units(const sk_polisher *self, sk_expression trial) {
    return !sk_keeps_units(self->sample->units, trial) &&
           sk_keeps_units(self->sample->units, *self->formula);
}

/* A move is credited with one dimensioned number at most, and with no strictness. Otherwise, on a
 * few rows, the numbers of a good formula would pay for dropping all of it. */
static double unit_saving(const sk_polisher *self, sk_expression trial) {
    const double nats = sk_unit_nats(self->sample->units, *self->formula) -
                        sk_unit_nats(self->sample->units, trial);
    return SK_MIN(nats, (double)SK_UNIT_PRICE) / sk_strictness(self->price, self->fitness);
}

double sk_saving(const sk_polisher *self, uint32_t k, double value, sk_function_set allowed) {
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
static double move_value(const sk_polisher *self, uint32_t move) {
    return move % 2 == 0 ? 0 : *sk_polisher_number(self, move / 2) < 0 ? -1 : 1;
}

/* Gives each move its allowance, and the share of that which it is likely to take. */
static void rate_moves(const sk_polisher *self, sk_function_set allowed, double *allowances,
                       double *shares) {
    if (self->refit)
        sk_polisher_factorise(self, 1e-12);
    for (uint32_t move = 0; move < 2 * self->count; move++) {
        const double value = move_value(self, move),
                     steps = (value - *sk_polisher_number(self, move / 2)) /
                             sk_polisher_freedom(self, move / 2);
        const double nats = steps * steps < sk_polisher_worth(self, 30)
                                ? sk_saving(self, move / 2, value, allowed)
                                : 0;
        allowances[move] = sk_polisher_worth(self, sk_strictness(self->price, self->fitness) *
                                                       (nats + to_lose_a_number));
        shares[move] = nats > 0 ? steps * steps / SK_MAX(allowances[move], 1e-307) : HUGE_VAL;
    }
}

/* The formula with the call at `at` replaced by one of its operands, in `copy`. */
static sk_expression pruned(const sk_polisher *self, uint32_t at, uint32_t operand) {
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
static bool prune(const sk_polisher *self) {
    sk_sample few = *self->sample;
    few.rows = SK_MIN(few.rows, (size_t)64);
    few.unit *= (double)self->sample->rows / (double)few.rows;
    const double nats = structure_of(self, *self->formula),
                 on_few = sk_sample_fitness(&few, *self->formula);
    for (uint32_t move = 0; move < 2 * self->formula->count; move++) {
        if (move % 2 >= sk_term_arity(&self->formula->terms[move / 2]))
            continue;
        const sk_expression trial = pruned(self, move / 2, move % 2);
        const double allowance = sk_polisher_worth(self, nats - structure_of(self, trial));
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

sk_status sk_shorten(sk_polisher *self, sk_function_set allowed) {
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
            SK_TRY(sk_polisher_try(self, move / 2, move_value(self, move), allowances[move]));
            moved = self->pinned[move / 2] &&
                    sk_saving(self, move / 2, move_value(self, move), allowed) > 0;
        }
        moved = moved || (self->refit && self->fitness < HUGE_VAL && prune(self));
    }
    return SK_OK;
}

sk_status sk_drop_small_terms(sk_polisher *self, sk_function_set allowed) {
    bool has_dropped = false;
    for (uint32_t k = 0; k < self->count; k++) {
        SK_TRY(sk_polisher_try(
            self, k, 0,
            sk_polisher_worth(self, sk_strictness(self->price, self->fitness) * SK_TO_BE_SIMPLE)));
        has_dropped |= self->pinned[k];
    }
    return has_dropped ? settle(self, allowed) : SK_OK;
}
