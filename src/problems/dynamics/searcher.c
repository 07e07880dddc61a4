#include "problems/dynamics/searcher.h"

#include "model/description.h"

enum { MOST_STEPS = 25 };

/* Errors that are no noise count as this many observations of a state. */
enum { FEWEST_COUNTED = 15 };

/* The nats of a term that another equation has too, and of a coefficient that is not fitted. */
static const double shared_term = 2, plain_coefficient = 1;

static double error_nats(const sk_searcher *self, const sk_shooting *shooting,
                         const sk_system *system, bool is_discounted) {
    double nats = 0;
    for (uint32_t state = 0; state < sk_searched_states(self); state++)
        nats += (is_discounted ? self->shares[state] : 1) * sk_state_nats(shooting, system, state);
    return nats;
}

double sk_description_of(const sk_searcher *self, const sk_tried_system *entry) {
    if (!entry || !entry->system.fitted)
        return HUGE_VAL;
    return error_nats(self, &self->now.shooting, &entry->system, true) +
           self->moves->share * entry->system.start_nats + entry->system.constant_nats +
           self->moves->strictness * entry->structure;
}

static const sk_summand *find_shape(const sk_sum *sum, uint64_t shape) {
    for (const sk_summand *item = sum->items; item < sum->items + sum->count; item++)
        if (sk_shape_hash(item->factor) == shape)
            return item;
    return NULL;
}

/* Sets the structure and the shape, which do not depend on the order of an equation's terms. */
static void price(const sk_searcher *self, sk_tried_system *entry) {
    const sk_sum *sums = entry->equations.sums;
    for (uint32_t state = 0; state < sk_searched_states(self); state++)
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

sk_status sk_enter_system(sk_searcher *self, const sk_equations *equations, const sk_system *guess,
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
static sk_status fit(const sk_searcher *self, sk_tried_system *entry, sk_arena *arena,
                     sk_error *err) {
    const sk_tried_system *best = self->now.best;
    const double rival =
        best ? error_nats(self, &self->now.shooting, &best->system, false) +
                   (3 * SK_MAX(best->structure - entry->structure, 0) + 10) / self->moves->share
             : HUGE_VAL;
    SK_TRY(sk_shoot(&self->now.shooting, &entry->system, rival, MOST_STEPS, arena, err));
    for (uint32_t state = 0; state < sk_searched_states(self); state++)
        SK_TRY(sk_multiply_out(entry->system.formulas[state], self->search->allowed, arena,
                               &entry->equations.sums[state], err));
    return SK_OK;
}

sk_status sk_fit_systems(sk_searcher *self, sk_tried_system **entered, uint32_t count) {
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
        if (sk_description_of(self, entered[i]) < sk_description_of(self, self->now.best))
            self->now.best = entered[i];
    }
    return has_failed ? SK_NO_MEMORY(self->err) : SK_OK;
}

sk_status sk_try_moves(sk_searcher *self, const sk_system *guess) {
    sk_tried_system *entered[SK_MOST_MOVES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->moves->count; i++)
        SK_TRY(sk_enter_system(self, &self->moves->items[i], guess, entered, &count));
    self->work += (double)self->moves->work;
    self->moves->count = 0;
    self->moves->work = 0;
    return sk_fit_systems(self, entered, count);
}

/* What the closest fit leaves is taken for noise, as far as it is rough. What is smooth says little
 * more on many rows than on a few, and more terms could always reduce it. */
void sk_judge_noise(sk_searcher *self) {
    const sk_shooting *shooting = &self->now.shooting;
    const sk_system *closest = &self->now.best->system;
    for (const sk_tried_system *entry = self->now.all; entry; entry = entry->next)
        if (entry->system.fitted && error_nats(self, shooting, &entry->system, false) <
                                        error_nats(self, shooting, closest, false))
            closest = &entry->system;
    self->moves->share = 0;
    for (uint32_t state = 0; state < sk_searched_states(self); state++) {
        const bool is_noise = closest->variances[state] > 4 * shooting->floors[state];
        const double share = SK_MAX(is_noise ? 2 * closest->roughness[state] - 0.9 : 0,
                                    FEWEST_COUNTED / shooting->counts[state]);
        self->shares[state] = SK_MIN(share, 1);
        self->moves->share += self->shares[state] / sk_searched_states(self);
    }
    for (const sk_tried_system *entry = self->now.all; entry; entry = entry->next)
        if (sk_description_of(self, entry) < sk_description_of(self, self->now.best))
            self->now.best = entry;
}
