#include "model/polish.h"

#include "base/constants.h"
#include "model/cholesky.h"
#include "model/description.h"
#include "model/simplify.h"

/* With more numbers than this, fitting the others again after each change would take too long. */
enum { MOST_REFITTED = 40 };

/* What a change may cost, in nats. A number that goes also saves the price of its nodes. */
static const double to_lose_a_number = 1, to_be_simple = 2, to_drop_digits = 0.1;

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

static double *number_at(const polisher *own, uint32_t k) {
    return &own->formula->terms[own->places[k]].number;
}

static void save(const polisher *own, double *values) {
    for (uint32_t k = 0; k < own->count; k++)
        values[k] = *number_at(own, k);
}

static void restore(const polisher *own, const double *values) {
    for (uint32_t k = 0; k < own->count; k++)
        *number_at(own, k) = values[k];
}

static sk_status look(polisher *own) {
    return sk_sample_curvature(own->sample, *own->formula, own->count, own->normal, NULL, own->err);
}

static void factorise(const polisher *own, double damping) {
    sk_cholesky(own->normal, own->count, damping, own->pinned, own->factor);
}

static void solve(const polisher *own, double *vector) {
    sk_cholesky_solve(own->factor, own->count, vector);
}

static double worth(const polisher *own, double nats) {
    return sk_worth_of(own->price, own->fitness, nats);
}

/* Levenberg and Marquardt's method, until fitness is at most `enough`. */
static sk_status descend(polisher *own, int trials, double enough) {
    double damping = 1e-9;
    for (bool moved = true; own->refit && own->fitness > enough && trials-- > 0;) {
        if (moved)
            SK_TRY(look(own));
        save(own, own->kept);
        factorise(own, damping);
        solve(own, memcpy(own->vector, own->normal + (size_t)own->count * own->count,
                          own->count * sizeof(double)));
        for (uint32_t k = 0; k < own->count; k++)
            *number_at(own, k) -= isfinite(own->kept[k] - own->vector[k]) ? own->vector[k] : 0;
        const double next = sk_sample_fitness(own->sample, *own->formula),
                     gain = own->fitness - next;
        moved = gain > 0;
        if (moved)
            own->fitness = next;
        else
            restore(own, own->kept);
        if (fabs(gain) < 1e-6 * sk_excess_loss(own->price, own->fitness))
            break;
        damping = moved ? SK_MAX(damping / 30, 1e-12) : damping * 300;
    }
    return SK_OK;
}

/* How far number k can move at a cost in fitness of 1, when the others follow it. For each of them,
 * `vector` gets how far it goes for each unit. */
static double freedom_of(const polisher *own, uint32_t k) {
    memset(own->vector, 0, own->count * sizeof *own->vector);
    own->vector[k] = own->refit ? 1 : 1 / own->normal[(size_t)k * own->count + k];
    if (own->refit)
        solve(own, own->vector);
    const double freedom = own->vector[k];
    if (!(freedom > 0 && freedom < HUGE_VAL)) {
        memset(own->vector, 0, own->count * sizeof *own->vector);
        return HUGE_VAL;
    }
    for (uint32_t i = 0; i < own->count; i++)
        own->vector[i] /= freedom;
    return sqrt(2 * freedom);
}

/* Pins number k at `value`, unless that costs more than `allowance`. */
static sk_status try_value(polisher *own, uint32_t k, double value, double allowance) {
    const double before = own->fitness, change = value - *number_at(own, k);
    if (own->refit)
        factorise(own, 1e-12);
    if (fabs(change) > freedom_of(own, k) * sqrt(allowance))
        return SK_OK;
    save(own, own->start);
    for (uint32_t i = 0; i < own->count; i++)
        *number_at(own, i) += isfinite(change * own->vector[i]) ? change * own->vector[i] : 0;
    *number_at(own, k) = value;
    own->pinned[k] = true;
    if (own->unchecked)
        return SK_OK;
    own->fitness = sk_sample_fitness(own->sample, *own->formula);
    const bool looks = own->refit && own->fitness > before + allowance && own->fitness < HUGE_VAL;
    if (looks)
        SK_TRY(descend(own, 3, before + allowance));
    if (own->fitness <= before + allowance)
        return SK_OK;
    restore(own, own->start);
    own->pinned[k] = false;
    own->fitness = before;
    return looks ? look(own) : SK_OK;
}

static void find_numbers(polisher *own) {
    own->count = 0;
    for (uint32_t at = 0; at < own->formula->count; at++)
        if (own->formula->terms[at].kind == SK_TERM_NUMBER) {
            own->pinned[own->count] = false;
            own->places[own->count++] = at;
        }
    own->refit &= own->count <= MOST_REFITTED;
    own->fitness = sk_sample_fitness(own->sample, *own->formula);
}

/* Simplifies, and starts afresh on what that gives. */
static sk_status settle(polisher *own, sk_function_set allowed) {
    sk_simplify_given(own->formula, allowed, own->sample->positive);
    find_numbers(own);
    SK_TRY(descend(own, 12,
                   own->sample->float64_loss->kind == SK_LOSS_USER ? -HUGE_VAL
                                                                   : 1e-16 * own->price.floor));
    return look(own);
}

/* The nats of structure that go if number k becomes `value`; 0 unless nodes go too. */
static double saving(const polisher *own, uint32_t k, double value, sk_function_set allowed) {
    const uint32_t count = own->formula->count, inputs = own->sample->input_count;
    sk_expression trial = {memcpy(own->copy, own->formula->terms, count * sizeof *own->copy),
                           count};
    own->copy[own->places[k]].number = value;
    sk_simplify_given(&trial, allowed, own->sample->positive);
    if (trial.count >= count)
        return 0;
    return SK_MAX(sk_structure_nats(*own->formula, inputs) - sk_structure_nats(trial, inputs), 0.1);
}

/* Each number has two moves: to 0, and to 1 or -1. */
static double move_value(const polisher *own, uint32_t move) {
    return move % 2 == 0 ? 0 : *number_at(own, move / 2) < 0 ? -1 : 1;
}

/* Gives each move its allowance, and the share of that which it is likely to take. */
static void rate_moves(const polisher *own, sk_function_set allowed, double *allowances,
                       double *shares) {
    if (own->refit)
        factorise(own, 1e-12);
    for (uint32_t move = 0; move < 2 * own->count; move++) {
        const double value = move_value(own, move),
                     steps = (value - *number_at(own, move / 2)) / freedom_of(own, move / 2);
        const double nats =
            steps * steps < worth(own, 30) ? saving(own, move / 2, value, allowed) : 0;
        allowances[move] =
            worth(own, sk_strictness(own->price, own->fitness) * (nats + to_lose_a_number));
        shares[move] = nats > 0 ? steps * steps / SK_MAX(allowances[move], 1e-307) : HUGE_VAL;
    }
}

/* The formula with the call at `at` replaced by one of its operands, in `copy`. */
static sk_expression pruned(const polisher *own, uint32_t at, uint32_t operand) {
    const sk_term *terms = own->formula->terms, *call = terms + at,
                  *last = sk_operand_of(call, operand), *first = sk_operand_start(last),
                  *end = terms + own->formula->count;
    const size_t head = (size_t)(sk_operand_start(call) - terms), kept = (size_t)(last + 1 - first),
                 tail = (size_t)(end - call - 1);
    memcpy(own->copy, terms, head * sizeof *terms);
    memcpy(own->copy + head, first, kept * sizeof *terms);
    memcpy(own->copy + head + kept, call + 1, tail * sizeof *terms);
    return (sk_expression){own->copy, (uint32_t)(head + kept + tail)};
}

/* Drops a part that does next to nothing, though it has no number that could be made 0. A few rows
 * rule out most parts. Says whether it found one. */
static bool prune(const polisher *own) {
    const uint32_t inputs = own->sample->input_count;
    sk_sample few = *own->sample;
    few.rows = SK_MIN(few.rows, (size_t)64);
    few.unit *= (double)own->sample->rows / (double)few.rows;
    const double nats = sk_structure_nats(*own->formula, inputs),
                 on_few = sk_sample_fitness(&few, *own->formula);
    for (uint32_t move = 0; move < 2 * own->formula->count; move++) {
        if (move % 2 >= sk_term_arity(&own->formula->terms[move / 2]))
            continue;
        const sk_expression trial = pruned(own, move / 2, move % 2);
        const double allowance = worth(own, nats - sk_structure_nats(trial, inputs));
        if (sk_sample_fitness(&few, trial) <= on_few + 4 * allowance &&
            sk_sample_fitness(own->sample, trial) <= own->fitness + allowance) {
            memcpy(own->formula->terms, trial.terms, trial.count * sizeof *trial.terms);
            own->formula->count = trial.count;
            return true;
        }
    }
    return false;
}

/* Makes the moves that pay for themselves, the cheapest first. */
static sk_status shorten(polisher *own, sk_function_set allowed) {
    double *allowances = own->moves, *shares = own->moves + own->formula->count + 2;
    for (bool moved = true; moved;) {
        SK_TRY(settle(own, allowed));
        rate_moves(own, allowed, allowances, shares);
        moved = false;
        for (int tries = 0; !moved && tries < 6 && own->count > 0; tries++) {
            uint32_t move = 0;
            for (uint32_t other = 1; other < 2 * own->count; other++)
                move = shares[other] < shares[move] ? other : move;
            if (!(shares[move] <= 1))
                break;
            shares[move] = HUGE_VAL;
            SK_TRY(try_value(own, move / 2, move_value(own, move), allowances[move]));
            moved =
                own->pinned[move / 2] && saving(own, move / 2, move_value(own, move), allowed) > 0;
        }
        moved = moved || (own->refit && own->fitness < HUGE_VAL && prune(own));
    }
    return SK_OK;
}

/* The 0.01 of 0.01 - x saves no node by going, since -x needs a number too. */
static sk_status drop_small_terms(polisher *own, sk_function_set allowed) {
    bool has_dropped = false;
    for (uint32_t k = 0; k < own->count; k++) {
        SK_TRY(try_value(own, k, 0,
                         worth(own, sk_strictness(own->price, own->fitness) * to_be_simple)));
        has_dropped |= own->pinned[k];
    }
    return has_dropped ? settle(own, allowed) : SK_OK;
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

/* Wholes and halves are taken whenever they fit, as are thirds and quarters for an exponent.
 * Most exponents are simple, so one may cost all that its digits would. */
static sk_status take_small_fractions(polisher *own) {
    for (uint32_t k = 0; k < own->count; k++) {
        const sk_term *next = own->formula->terms + own->places[k] + 1;
        const bool exponent = own->places[k] + 1 < own->formula->count &&
                              next->kind == SK_TERM_FUNCTION && next->index == SK_POW;
        const double value = small_fraction(*number_at(own, k), exponent ? 4 : 2);
        if (isnan(value))
            continue;
        if (own->refit)
            factorise(own, 1e-12);
        const double digits =
            sk_precise_apply(SK_LOG, fabs(value) / (freedom_of(own, k) * sqrt(worth(own, 0.5))), 0);
        SK_TRY(try_value(
            own, k, value,
            worth(own, exponent && digits > to_be_simple && digits < 30 ? digits : to_be_simple)));
    }
    return SK_OK;
}

/* Any number is near some multiple of pi or of a root. So one is taken only if it is much shorter
 * to describe than the digits that the data has fixed. */
static sk_status take_simple_constants(polisher *own) {
    for (uint32_t k = 0; k < own->count; k++) {
        if (own->refit)
            factorise(own, 1e-12);
        const double value = *number_at(own, k), allowance = worth(own, to_be_simple),
                     slack = SK_MAX(freedom_of(own, k) * sqrt(allowance), 1e-13 * fabs(value));
        sk_simple_constant near;
        if (!own->pinned[k] && slack < fabs(value) &&
            sk_simple_constant_near(value, slack, &near) &&
            near.nats + 1 < sk_precise_apply(SK_LOG, fabs(value) / slack, 0))
            SK_TRY(try_value(own, k, near.value, allowance));
    }
    return SK_OK;
}

static sk_status drop_digits(polisher *own) {
    for (uint32_t k = 0; k < own->count; k++)
        for (int digits = 2; digits < 16 && !own->pinned[k]; digits++)
            SK_TRY(try_value(own, k, sk_with_digits(*number_at(own, k), digits),
                             worth(own, to_drop_digits)));
    return SK_OK;
}

static sk_status make_room(polisher *own, sk_arena *arena) {
    const size_t most = own->formula->count / 2 + 1;
    own->copy = SK_NEW(arena, sk_term, own->formula->count);
    own->places = SK_NEW(arena, uint32_t, most);
    own->pinned = SK_NEW(arena, bool, most);
    own->moves = SK_NEW(arena, double, 2 * ((size_t)own->formula->count + 2));
    own->normal = SK_NEW(arena, double, (2 * most + 4) * most);
    if (!own->copy || !own->places || !own->pinned || !own->moves || !own->normal)
        return SK_NO_MEMORY(own->err);
    own->factor = own->normal + (most + 1) * most;
    own->vector = own->factor + most * most;
    own->kept = own->vector + most;
    own->start = own->kept + most;
    return SK_OK;
}

/* An exact formula keeps more digits than float32 had. */
static const double finer_floor = 1e-6;

static sk_status polish(polisher *own, sk_function_set allowed, sk_arena *arena) {
    SK_TRY(make_room(own, arena));
    SK_TRY(shorten(own, allowed));
    if (!(own->fitness < HUGE_VAL))
        return SK_OK;
    SK_TRY(drop_small_terms(own, allowed));
    SK_TRY(take_small_fractions(own));
    own->price.floor *= finer_floor;
    SK_TRY(take_simple_constants(own));
    SK_TRY(drop_digits(own));
    /* A number may have become 1 after all, or an exponent 2. */
    if (own->count > 0 && saving(own, 0, *number_at(own, 0), allowed) > 0)
        sk_simplify_given(own->formula, allowed, own->sample->positive);
    return SK_OK;
}

sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err) {
    sk_arena arena = {0};
    const sk_status status =
        polish(&(polisher){formula, sample, price, refit, .err = err}, allowed, &arena);
    sk_arena_free(&arena);
    return status;
}

static sk_status refit(polisher *own, sk_arena *arena) {
    SK_TRY(make_room(own, arena));
    find_numbers(own);
    if (!own->refit || !(own->fitness < HUGE_VAL))
        return SK_OK;
    for (uint32_t k = 0; k < own->count; k++)
        own->pinned[k] = sk_is_exact_number(*number_at(own, k));
    own->price.floor *= finer_floor;
    SK_TRY(descend(own, 2, -HUGE_VAL));
    own->unchecked = true;
    return drop_digits(own);
}

sk_status sk_refit(sk_expression *formula, const sk_sample *sample, sk_price price, sk_error *err) {
    sk_arena arena = {0};
    const sk_status status = refit(&(polisher){formula, sample, price, true, .err = err}, &arena);
    sk_arena_free(&arena);
    return status;
}
