#include "model/polisher.h"

#include "model/cholesky.h"

/* With more numbers than this, fitting the others again after each change would take too long. */
enum { MOST_REFITTED = 40 };

double *sk_polisher_number(const sk_polisher *self, uint32_t k) {
    return &self->formula->terms[self->places[k]].number;
}

void sk_polisher_save(const sk_polisher *self, double *values) {
    for (uint32_t k = 0; k < self->count; k++)
        values[k] = *sk_polisher_number(self, k);
}

void sk_polisher_restore(const sk_polisher *self, const double *values) {
    for (uint32_t k = 0; k < self->count; k++)
        *sk_polisher_number(self, k) = values[k];
}

sk_status sk_polisher_look(sk_polisher *self) {
    return sk_sample_curvature(self->sample, *self->formula, self->count, self->normal, NULL,
                               self->err);
}

void sk_polisher_factorise(const sk_polisher *self, double damping) {
    sk_cholesky(self->normal, self->count, damping, self->pinned, self->factor);
}

void sk_polisher_solve(const sk_polisher *self, double *vector) {
    sk_cholesky_solve(self->factor, self->count, vector);
}

double sk_polisher_worth(const sk_polisher *self, double nats) {
    return sk_worth_of(self->price, self->fitness, nats);
}

sk_status sk_polisher_descend(sk_polisher *self, int trials, double enough) {
    double damping = 1e-9;
    for (bool moved = true; self->refit && self->fitness > enough && trials-- > 0;) {
        if (moved)
            SK_TRY(sk_polisher_look(self));
        sk_polisher_save(self, self->kept);
        sk_polisher_factorise(self, damping);
        sk_polisher_solve(self,
                          memcpy(self->vector, self->normal + (size_t)self->count * self->count,
                                 self->count * sizeof(double)));
        for (uint32_t k = 0; k < self->count; k++)
            *sk_polisher_number(self, k) -=
                isfinite(self->kept[k] - self->vector[k]) ? self->vector[k] : 0;
        const double next = sk_sample_fitness(self->sample, *self->formula),
                     gain = self->fitness - next;
        moved = gain > 0;
        if (moved)
            self->fitness = next;
        else
            sk_polisher_restore(self, self->kept);
        if (fabs(gain) < 1e-6 * sk_excess_loss(self->price, self->fitness))
            break;
        damping = moved ? SK_MAX(damping / 30, 1e-12) : damping * 300;
    }
    return SK_OK;
}

double sk_polisher_freedom(const sk_polisher *self, uint32_t k) {
    memset(self->vector, 0, self->count * sizeof *self->vector);
    self->vector[k] = self->refit ? 1 : 1 / self->normal[(size_t)k * self->count + k];
    if (self->refit)
        sk_polisher_solve(self, self->vector);
    const double freedom = self->vector[k];
    if (!(freedom > 0 && freedom < HUGE_VAL)) {
        memset(self->vector, 0, self->count * sizeof *self->vector);
        return HUGE_VAL;
    }
    for (uint32_t i = 0; i < self->count; i++)
        self->vector[i] /= freedom;
    return sqrt(2 * freedom);
}

sk_status sk_polisher_try(sk_polisher *self, uint32_t k, double value, double allowance) {
    const double before = self->fitness, change = value - *sk_polisher_number(self, k);
    if (self->refit)
        sk_polisher_factorise(self, 1e-12);
    if (fabs(change) > sk_polisher_freedom(self, k) * sqrt(allowance))
        return SK_OK;
    sk_polisher_save(self, self->start);
    for (uint32_t i = 0; i < self->count; i++)
        *sk_polisher_number(self, i) +=
            isfinite(change * self->vector[i]) ? change * self->vector[i] : 0;
    *sk_polisher_number(self, k) = value;
    self->pinned[k] = true;
    if (self->unchecked)
        return SK_OK;
    self->fitness = sk_sample_fitness(self->sample, *self->formula);
    const bool looks =
        self->refit && self->fitness > before + allowance && self->fitness < HUGE_VAL;
    if (looks)
        SK_TRY(sk_polisher_descend(self, 3, before + allowance));
    if (self->fitness <= before + allowance)
        return SK_OK;
    sk_polisher_restore(self, self->start);
    self->pinned[k] = false;
    self->fitness = before;
    return looks ? sk_polisher_look(self) : SK_OK;
}

void sk_polisher_find_numbers(sk_polisher *self) {
    self->count = 0;
    for (uint32_t at = 0; at < self->formula->count; at++)
        if (self->formula->terms[at].kind == SK_TERM_NUMBER) {
            self->pinned[self->count] = false;
            self->places[self->count++] = at;
        }
    self->refit &= self->count <= MOST_REFITTED;
    self->fitness = sk_sample_fitness(self->sample, *self->formula);
}

sk_status sk_polisher_open(sk_polisher *self, sk_arena *arena) {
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
