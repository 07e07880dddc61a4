#include "evaluators/queue/guesses.h"

/* One in so many of the budget's evaluations may be at stake. Less would leave many workers idle
 * during a time-out of ten times the longest evaluation. */
enum { BUDGET_OF_A_RISK = 5 };

static void find_doubted(sk_guesses *self) {
    for (sk_deme_guesses *one = self->demes; one < self->demes + self->deme_count; one++)
        one->doubted = one->borrowed = self->count ? one->borrowed : UINT32_MAX;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint64_t row = self->numbers[i] / self->size;
        sk_deme_guesses *one = &self->demes[row % self->deme_count];
        one->doubted = SK_MIN(one->doubted, (uint32_t)(row / self->deme_count) + 1);
    }
}

static uint64_t at_stake(const sk_guesses *self) {
    uint64_t generations = 0;
    for (const sk_deme_guesses *one = self->demes; one < self->demes + self->deme_count; one++)
        generations += one->latest - SK_MIN(one->doubted, one->latest);
    return generations * self->size;
}

/* A straggler keeps its worker, and no point is handed out once one has answered. A rank may have
 * one point more than its workers. */
bool sk_guesses_open(sk_guesses *self, const sk_scoring_plan *plan, uint32_t workers,
                     sk_arena *arena) {
    self->deme_count = plan->demes;
    self->size = plan->size;
    self->demes = SK_NEW(arena, sk_deme_guesses, plan->demes);
    self->numbers = SK_NEW(arena, uint64_t, (size_t)workers + plan->ranks);
    return self->demes && self->numbers;
}

void sk_guesses_allow(sk_guesses *self, uint32_t generations) {
    self->allowed = (uint64_t)generations * self->deme_count * self->size / BUDGET_OF_A_RISK;
}

void sk_guesses_restart(sk_guesses *self) {
    self->wasted += at_stake(self);
    self->count = 0;
    find_doubted(self);
}

void sk_guesses_add(sk_guesses *self, uint64_t number) {
    self->numbers[self->count++] = number;
    find_doubted(self);
}

void sk_guesses_settle(sk_guesses *self, uint64_t number) {
    uint32_t place = 0;
    while (self->numbers[place] != number)
        place++;
    self->numbers[place] = self->numbers[--self->count];
    find_doubted(self);
}

void sk_guesses_lend(sk_guesses *self, uint32_t deme) {
    sk_deme_guesses *one = &self->demes[deme];
    one->borrowed = SK_MIN(one->borrowed, one->latest);
    find_doubted(self);
}

uint32_t sk_guesses_first(const sk_guesses *self) {
    uint32_t first = UINT32_MAX;
    for (uint32_t i = 0; i < self->deme_count; i++)
        first = SK_MIN(first, self->demes[i].doubted);
    return first;
}

bool sk_guesses_are_affordable(const sk_guesses *self) {
    return self->count == 0 || self->wasted + at_stake(self) <= self->allowed;
}
