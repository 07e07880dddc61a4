#include "problems/dynamics/search.h"

#include "model/description.h"

enum { MOST_STEPS = 25, MOST_ROUNDS = 8, CARRIED = 4 };

/* Errors that are no noise count as this many observations of a state. */
enum { FEWEST_COUNTED = 15 };

/* Equations must hold from other starts, so a term must earn more than its usual price. */
static const double strictness = 1.5;

/* The nats of a term that another equation has too, and of a coefficient that is not fitted. */
static const double shared_term = 2, plain_coefficient = 1;

/* At first, an error below this share of a state's deviation gains nothing. Otherwise the search
 * may give up one state, and use it as a free input that makes the others exact. */
static const double rough_floor = 0.02;

/* The work for each state: in each search of the first segments and in the last simplifying,
 * and in a search of longer segments. */
static const double first_work = 4e8, later_work = 1.5e8;

double sk_system_search_seconds(uint32_t states) {
    return (3 * first_work + 3 * later_work) * 1e-9 * states;
}

typedef struct {
    const sk_system_search *search;
    sk_found_systems now;
    sk_moves *moves;
    sk_library common;
    double shares[SK_MOST_STATES]; /* of each state's observations, that count as independent */
    double work, most_work;
    sk_arena *arena;
    sk_error *err;
} searcher;

static uint32_t states_of(const searcher *self) { return self->search->curves->data->states; }

static double error_nats(const searcher *self, const sk_shooting *shooting, const sk_system *system,
                         bool is_discounted) {
    double nats = 0;
    for (uint32_t state = 0; state < states_of(self); state++)
        nats += (is_discounted ? self->shares[state] : 1) * sk_state_nats(shooting, system, state);
    return nats;
}

static double description(const searcher *self, const sk_tried_system *entry) {
    if (!entry || !entry->system.fitted)
        return HUGE_VAL;
    return error_nats(self, &self->now.shooting, &entry->system, true) +
           self->moves->share * entry->system.start_nats + entry->system.constant_nats +
           strictness * entry->structure;
}

static const sk_summand *find_shape(const sk_sum *sum, uint64_t shape) {
    for (const sk_summand *item = sum->items; item < sum->items + sum->count; item++)
        if (sk_shape_hash(item->factor) == shape)
            return item;
    return NULL;
}

/* Sets the structure and the shape, which do not depend on the order of an equation's terms. */
static void price(const searcher *self, sk_tried_system *entry) {
    const sk_sum *sums = entry->equations.sums;
    for (uint32_t state = 0; state < states_of(self); state++)
        for (uint32_t i = 0; i < sums[state].count; i++) {
            const sk_summand item = sums[state].items[i];
            const uint64_t shape = sk_shape_hash(item.factor);
            const uint32_t variables = self->search->curves->data->variables,
                           cost = sk_formula_size(self->now.rules->limits, item.factor);
            double nats = sk_summand_nats(item.factor, variables) +
                          (cost - item.factor.count) * sk_mean_node_nats(variables);
            bool is_plain = fabs(item.coefficient) == 1;
            for (uint32_t earlier = 0; earlier < state; earlier++) {
                const sk_summand *same = find_shape(&sums[earlier], shape);
                nats = same ? SK_MIN(nats, shared_term) : nats;
                is_plain |= same && fabs(same->coefficient) == fabs(item.coefficient);
            }
            entry->structure += nats + (is_plain ? plain_coefficient : 0);
            entry->shape += sk_hash_bytes(&shape, sizeof shape, 2 * state + is_plain);
        }
}

/* Puts a system on the list to be fitted from `guess`, unless one of its shape is there, or it
 * breaks a limit on nesting. */
static sk_status enter(searcher *self, const sk_equations *equations, const sk_system *guess,
                       sk_tried_system **entered, uint32_t *count) {
    sk_tried_system fresh = {*guess, *equations, .next = (sk_tried_system *)self->now.all};
    price(self, &fresh);
    for (const sk_tried_system *entry = self->now.all; entry; entry = entry->next)
        if (entry->shape == fresh.shape)
            return SK_OK;
    SK_TRY(sk_write_equations(self->now.rules, equations->sums, self->arena, fresh.system.formulas,
                              self->err));
    if (!sk_keeps_nesting(self->now.rules, fresh.system.formulas))
        return SK_OK;
    entered[*count] = SK_TRY_NEW(self->arena, sk_tried_system, 1, self->err);
    *entered[*count] = fresh;
    self->now.all = entered[(*count)++];
    return SK_OK;
}

/* A system with less structure may leave larger errors than the best. */
static sk_status fit(const searcher *self, sk_tried_system *entry, sk_arena *arena, sk_error *err) {
    const sk_tried_system *best = self->now.best;
    const double rival =
        best ? error_nats(self, &self->now.shooting, &best->system, false) +
                   (3 * SK_MAX(best->structure - entry->structure, 0) + 10) / self->moves->share
             : HUGE_VAL;
    SK_TRY(sk_shoot(&self->now.shooting, &entry->system, rival, MOST_STEPS, arena, err));
    for (uint32_t state = 0; state < states_of(self); state++)
        SK_TRY(sk_multiply_out(entry->system.formulas[state], self->search->allowed, arena,
                               &entry->equations.sums[state], err));
    return SK_OK;
}

static sk_status fit_all(searcher *self, sk_tried_system **entered, uint32_t count) {
    sk_arena arenas[SK_MOST_MOVES] = {0};
    bool has_failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(self->search->threads)                      \
    reduction(|                                                                                    \
              : has_failed)
    for (uint32_t i = 0; i < count; i++)
        has_failed |= fit(self, entered[i], &arenas[i], &(sk_error){{0}}) != SK_OK;
    for (uint32_t i = 0; i < count; i++) {
        sk_arena_take(self->arena, &arenas[i]);
        self->work += (double)entered[i]->system.work;
        if (description(self, entered[i]) < description(self, self->now.best))
            self->now.best = entered[i];
    }
    return has_failed ? SK_NO_MEMORY(self->err) : SK_OK;
}

/* Fits the moves that have been proposed, from the trajectories of `guess`, and clears them. */
static sk_status try_moves(searcher *self, const sk_system *guess) {
    sk_tried_system *entered[SK_MOST_MOVES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->moves->count; i++)
        SK_TRY(enter(self, &self->moves->items[i], guess, entered, &count));
    self->work += (double)self->moves->work;
    self->moves->count = 0;
    self->moves->work = 0;
    return fit_all(self, entered, count);
}

/* What the closest fit leaves is taken for noise, as far as it is rough. What is smooth says little
 * more on many rows than on a few, and more terms could always reduce it. */
static void judge_noise(searcher *self) {
    const sk_shooting *shooting = &self->now.shooting;
    const sk_system *closest = &self->now.best->system;
    for (const sk_tried_system *entry = self->now.all; entry; entry = entry->next)
        if (entry->system.fitted && error_nats(self, shooting, &entry->system, false) <
                                        error_nats(self, shooting, closest, false))
            closest = &entry->system;
    self->moves->share = 0;
    for (uint32_t state = 0; state < states_of(self); state++) {
        const bool is_noise = closest->variances[state] > 4 * shooting->floors[state];
        const double share = SK_MAX(is_noise ? 2 * closest->roughness[state] - 0.9 : 0,
                                    FEWEST_COUNTED / shooting->counts[state]);
        self->shares[state] = SK_MIN(share, 1);
        self->moves->share += self->shares[state] / states_of(self);
    }
    for (const sk_tried_system *entry = self->now.all; entry; entry = entry->next)
        if (description(self, entry) < description(self, self->now.best))
            self->now.best = entry;
}

/* The common terms, a state's finalists' terms, and those of the best system. */
static void fill_library(const searcher *self, uint32_t state, sk_library *library) {
    *library = self->common;
    for (uint32_t i = 0; i < self->search->counts[state]; i++)
        sk_library_add(library, &self->search->finalists[state][i], self->common.count + 32, false);
    for (uint32_t k = 0; self->now.best && k < states_of(self); k++)
        sk_library_add(library, &self->now.best->equations.sums[(state + 1 + k) % states_of(self)],
                       SK_MOST_LIBRARY_TERMS, true);
}

/* All moves are tried only once the likeliest few gain nothing. */
static sk_status simplify(searcher *self, bool is_last) {
    for (bool is_stuck = false; self->work < self->most_work;) {
        const sk_tried_system *from = self->now.best;
        SK_TRY(sk_propose_simpler(self->moves, &from->system, &from->equations, is_last,
                                  is_stuck ? SK_MOST_MOVES : 2));
        SK_TRY(try_moves(self, &from->system));
        if (is_stuck && self->now.best == from)
            break;
        is_stuck = self->now.best == from;
    }
    return SK_OK;
}

static sk_status change_terms(searcher *self, uint32_t state) {
    const sk_tried_system *from = self->now.best;
    sk_library library;
    fill_library(self, state, &library);
    SK_TRY(sk_propose_terms(self->moves, &from->system, &from->equations, &library, state));
    return try_moves(self, &from->system);
}

static sk_status try_finalists(searcher *self, uint32_t state) {
    const sk_tried_system *from = self->now.best;
    for (uint32_t i = 0; i < self->search->counts[state]; i++)
        sk_propose_sum(self->moves, &from->equations, state, &self->search->finalists[state][i]);
    return try_moves(self, &from->system);
}

static bool is_exact(const searcher *self, uint32_t state) {
    return self->now.best->system.variances[state] < self->now.shooting.floors[state];
}

/* Rounds of changes to each equation in turn. Whole finalists are tried when terms gain no more. */
static sk_status descend(searcher *self) {
    const bool is_first = self->now.length == SK_FIRST_SEGMENT_LENGTH;
    bool is_stuck = false;
    for (uint32_t round = 0; round < MOST_ROUNDS && self->work < self->most_work; round++) {
        const sk_tried_system *before = self->now.best;
        for (uint32_t state = 0; state < states_of(self) && self->work < self->most_work; state++) {
            if (is_exact(self, state) && !is_first)
                continue;
            SK_TRY(is_stuck ? try_finalists(self, state) : change_terms(self, state));
            if (is_first)
                judge_noise(self);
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
static sk_status begin(searcher *self) {
    const sk_curves *curves = self->search->curves;
    sk_system guess = {.fitted = curves->values};
    sk_equations *first = memset(self->moves->items, 0, 3 * sizeof *first);
    for (uint32_t state = 0; state < states_of(self); state++) {
        const double deviation = self->now.shooting.spreads[state].deviation;
        sk_library library;
        fill_library(self, state, &library);
        SK_TRY(sk_guess_sum(self->moves, curves, &self->common, state, &first[1].sums[state]));
        SK_TRY(sk_guess_sum(self->moves, curves, &library, state, &first[2].sums[state]));
        guess.variances[state] = 1e-3 * deviation * deviation;
    }
    self->moves->count = 3;
    SK_TRY(try_moves(self, &guess));
    if (!self->now.best)
        return SK_FAIL(self->err, SK_BAD_INPUT, "the trajectories are beyond float64's range");
    judge_noise(self);
    return SK_OK;
}

/* Fits the best few systems again on segments of this length, with the noise that the very best
 * shows. */
static sk_status carry_over(searcher *self, double length) {
    const sk_found_systems before = self->now;
    const sk_trajectories *data = before.shooting.data;
    const sk_tried_system *carried[CARRIED] = {0};
    for (const sk_tried_system *entry = before.all; entry; entry = entry->next)
        for (uint32_t i = CARRIED;
             i-- > 0 && description(self, entry) < description(self, carried[i]);) {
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
        SK_TRY(enter(self, &carried[i]->equations, &carried[i]->system, entered, &count));
    return fit_all(self, entered, count);
}

/* Searches the first segments with high floors, and again without, if those made a difference. */
static sk_status search_first(searcher *self) {
    sk_shooting *shooting = &self->now.shooting;
    for (uint32_t state = 0; state < states_of(self); state++) {
        const double floor = rough_floor * shooting->spreads[state].deviation;
        shooting->floors[state] += floor * floor;
    }
    SK_TRY(begin(self));
    SK_TRY(descend(self));
    bool was_floored = false;
    for (uint32_t state = 0; state < states_of(self); state++)
        was_floored |= is_exact(self, state);
    SK_TRY(carry_over(self, SK_FIRST_SEGMENT_LENGTH));
    SK_TRY(begin(self));
    self->most_work = self->work + (was_floored ? first_work * states_of(self) : 0);
    return descend(self);
}

/* What segments are compared by. A start costs its full price here, since short segments hide
 * smooth errors. */
static double description_of_best(const searcher *self) {
    return description(self, self->now.best) +
           (1 - self->moves->share) * self->now.best->system.start_nats;
}

/* Longer segments are given up once they describe the data far worse, as they do for chaos. */
static sk_status climb(searcher *self) {
    sk_found_systems chosen = self->now;
    double least = description_of_best(self);
    while (self->now.shooting.segments > self->now.shooting.data->count) {
        SK_TRY(carry_over(self, self->now.length * SK_SEGMENT_GROWTH));
        if (!self->now.best)
            break;
        self->most_work = self->work + later_work * states_of(self);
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
    searcher *self = SK_TRY_NEW(arena, searcher, 1, err);
    *self = (searcher){search,
                       .now = {&search->rules, .length = SK_FIRST_SEGMENT_LENGTH},
                       .moves = SK_TRY_NEW(arena, sk_moves, 1, err),
                       .most_work = first_work * data->states,
                       .arena = arena,
                       .err = err};
    *self->moves =
        (sk_moves){&self->now.shooting, search->allowed, strictness, 1, arena, .err = err};
    for (uint32_t state = 0; state < data->states; state++)
        self->shares[state] = 1;
    SK_TRY(sk_library_open(&self->common, data->variables, search->allowed, arena, err));
    SK_TRY(sk_shooting_open(&self->now.shooting, data, search->curves->weights, search->functions,
                            arena, err));
    sk_shooting_cut(&self->now.shooting, SK_FIRST_SEGMENT_LENGTH);
    SK_TRY(search_first(self));
    SK_TRY(climb(self));
    self->most_work = self->work + first_work * data->states;
    SK_TRY(simplify(self, true));
    *found = self->now;
    return SK_OK;
}
