#include "problems/dynamics/searcher.h"

enum { MOST_ROUNDS = 8, CARRIED = 4 };

/* Equations must hold from other starts, so a term must earn more than its usual price. */
static const double strictness = 1.5;

/* At first, an error below this share of a state's deviation gains nothing. Otherwise the search
 * may give up one state, and use it as a free input that makes the others exact. */
static const double rough_floor = 0.02;

/* The work for each state: in each search of the first segments and in the last simplifying,
 * and in a search of longer segments. */
static const double first_work = 4e8, later_work = 1.5e8;

double sk_system_search_seconds(uint32_t states) {
    return (3 * first_work + 3 * later_work) * 1e-9 * states;
}

static double allowance(const sk_searcher *self, double work) {
    return work * self->search->effort * sk_searched_states(self);
}

/* The common terms, a state's finalists' terms, and those of the best system. */
static void fill_library(const sk_searcher *self, uint32_t state, sk_library *library) {
    *library = self->common;
    for (uint32_t i = 0; i < self->search->counts[state]; i++)
        sk_library_add(library, &self->search->finalists[state][i], self->common.count + 32, false);
    for (uint32_t k = 0; self->now.best && k < sk_searched_states(self); k++)
        sk_library_add(library,
                       &self->now.best->equations.sums[(state + 1 + k) % sk_searched_states(self)],
                       SK_MOST_LIBRARY_TERMS, true);
}

/* All moves are tried only once the likeliest few gain nothing. */
static sk_status simplify(sk_searcher *self, bool is_last) {
    for (bool is_stuck = false; self->work < self->most_work;) {
        const sk_tried_system *from = self->now.best;
        SK_TRY(sk_propose_simpler(self->moves, &from->system, &from->equations, is_last,
                                  is_stuck ? SK_MOST_MOVES : 2));
        SK_TRY(sk_try_moves(self, &from->system));
        if (is_stuck && self->now.best == from)
            break;
        is_stuck = self->now.best == from;
    }
    return SK_OK;
}

static sk_status change_terms(sk_searcher *self, uint32_t state) {
    const sk_tried_system *from = self->now.best;
    sk_library library;
    fill_library(self, state, &library);
    SK_TRY(sk_propose_terms(self->moves, &from->system, &from->equations, &library, state));
    return sk_try_moves(self, &from->system);
}

static sk_status try_finalists(sk_searcher *self, uint32_t state) {
    const sk_tried_system *from = self->now.best;
    for (uint32_t i = 0; i < self->search->counts[state]; i++)
        sk_propose_sum(self->moves, &from->equations, state, &self->search->finalists[state][i]);
    return sk_try_moves(self, &from->system);
}

static bool is_exact(const sk_searcher *self, uint32_t state) {
    return self->now.best->system.variances[state] < self->now.shooting.floors[state];
}

/* Rounds of changes to each equation in turn. Whole finalists are tried when terms gain no more. */
static sk_status descend(sk_searcher *self) {
    const bool is_first = self->now.length == SK_FIRST_SEGMENT_LENGTH;
    bool is_stuck = false;
    for (uint32_t round = 0; round < MOST_ROUNDS && self->work < self->most_work; round++) {
        const sk_tried_system *before = self->now.best;
        for (uint32_t state = 0; state < sk_searched_states(self) && self->work < self->most_work;
             state++) {
            if (is_exact(self, state) && !is_first)
                continue;
            SK_TRY(is_stuck ? try_finalists(self, state) : change_terms(self, state));
            if (is_first)
                sk_judge_noise(self);
            SK_TRY(simplify(self, false));
        }
        if (is_stuck && self->now.best == before)
            break;
        is_stuck = self->now.best == before;
    }
    return SK_OK;
}

/* The first systems fit the slopes, without the finalists' terms and with them. One in which
 * nothing changes can always be integrated. */
static sk_status begin(sk_searcher *self) {
    const sk_curves *curves = self->search->curves;
    sk_system guess = {.fitted = curves->values};
    sk_equations *first = memset(self->moves->items, 0, 3 * sizeof *first);
    for (uint32_t state = 0; state < sk_searched_states(self); state++) {
        const double deviation = self->now.shooting.spreads[state].deviation;
        sk_library library;
        fill_library(self, state, &library);
        SK_TRY(sk_guess_sum(self->moves, curves, &self->common, state, &first[1].sums[state]));
        SK_TRY(sk_guess_sum(self->moves, curves, &library, state, &first[2].sums[state]));
        guess.variances[state] = 1e-3 * deviation * deviation;
    }
    self->moves->count = 3;
    SK_TRY(sk_try_moves(self, &guess));
    if (!self->now.best)
        return SK_FAIL(self->err, SK_BAD_INPUT, "the trajectories are beyond float64's range");
    sk_judge_noise(self);
    return SK_OK;
}

/* Fits the best few systems again on segments of this length, with the noise that the very best
 * shows. */
static sk_status carry_over(sk_searcher *self, double length) {
    const sk_found_systems before = self->now;
    const sk_trajectories *data = before.shooting.data;
    const sk_tried_system *carried[CARRIED] = {0};
    for (const sk_tried_system *entry = before.all; entry; entry = entry->next)
        for (uint32_t i = CARRIED;
             i-- > 0 && sk_description_of(self, entry) < sk_description_of(self, carried[i]);) {
            if (i + 1 < CARRIED)
                carried[i + 1] = carried[i];
            carried[i] = entry;
        }
    double *weights = SK_TRY_NEW(self->arena, double, (size_t)data->rows * data->states, self->err);
    for (uint32_t state = 0; state < data->states; state++)
        sk_weigh_noise(data, state, before.best->system.fitted, weights);
    self->now = (sk_found_systems){before.rules, .length = length};
    SK_TRY(sk_shooting_open(&self->now.shooting, data, weights, before.shooting.functions,
                            self->arena, self->err));
    sk_shooting_cut(&self->now.shooting, self->now.length);
    sk_tried_system *entered[CARRIED];
    uint32_t count = 0;
    for (uint32_t i = 0; i < CARRIED && carried[i]; i++)
        SK_TRY(sk_enter_system(self, &carried[i]->equations, &carried[i]->system, entered, &count));
    return sk_fit_systems(self, entered, count);
}

/* Searches the first segments with high floors, and again without, if those made a difference. */
static sk_status search_first(sk_searcher *self) {
    sk_shooting *shooting = &self->now.shooting;
    for (uint32_t state = 0; state < sk_searched_states(self); state++) {
        const double floor = rough_floor * shooting->spreads[state].deviation;
        shooting->floors[state] += floor * floor;
    }
    self->most_work = allowance(self, first_work);
    SK_TRY(begin(self));
    SK_TRY(descend(self));
    bool was_floored = false;
    for (uint32_t state = 0; state < sk_searched_states(self); state++)
        was_floored |= is_exact(self, state);
    SK_TRY(carry_over(self, SK_FIRST_SEGMENT_LENGTH));
    SK_TRY(begin(self));
    self->most_work = self->work + (was_floored ? allowance(self, first_work) : 0);
    return descend(self);
}

/* What segments are compared by. A start costs its full price here, since short segments hide
 * smooth errors. */
static double description_of_best(const sk_searcher *self) {
    return sk_description_of(self, self->now.best) +
           (1 - self->moves->share) * self->now.best->system.start_nats;
}

/* Longer segments are given up once they describe the data far worse, as they do for chaos. */
static sk_status lengthen_segments(sk_searcher *self) {
    sk_found_systems chosen = self->now;
    double least = description_of_best(self);
    while (self->now.shooting.segments > self->now.shooting.data->count) {
        SK_TRY(carry_over(self, self->now.length * SK_SEGMENT_GROWTH));
        if (!self->now.best)
            break;
        self->most_work = self->work + allowance(self, later_work);
        SK_TRY(descend(self));
        const double nats = description_of_best(self);
        if (nats > least + self->now.shooting.data->rows)
            break;
        chosen = nats < least ? self->now : chosen;
        least = SK_MIN(nats, least);
    }
    self->now = chosen;
    return SK_OK;
}

sk_status sk_search_systems(const sk_system_search *search, sk_arena *arena,
                            sk_found_systems *found, sk_error *err) {
    const sk_trajectories *data = search->curves->data;
    sk_searcher *self = SK_TRY_NEW(arena, sk_searcher, 1, err);
    *self = (sk_searcher){search, .now = {&search->rules, .length = SK_FIRST_SEGMENT_LENGTH},
                          .moves = SK_TRY_NEW(arena, sk_moves, 1, err), .arena = arena, .err = err};
    *self->moves =
        (sk_moves){&self->now.shooting, search->allowed, strictness, 1, arena, .err = err};
    for (uint32_t state = 0; state < data->states; state++)
        self->shares[state] = 1;
    SK_TRY(sk_library_open(&self->common, data->variables, search->allowed, arena, err));
    SK_TRY(sk_shooting_open(&self->now.shooting, data, search->curves->weights, search->functions,
                            arena, err));
    sk_shooting_cut(&self->now.shooting, SK_FIRST_SEGMENT_LENGTH);
    SK_TRY(search_first(self));
    SK_TRY(lengthen_segments(self));
    self->most_work = self->work + allowance(self, first_work);
    SK_TRY(simplify(self, true));
    *found = self->now;
    return SK_OK;
}
