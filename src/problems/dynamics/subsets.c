#include "problems/dynamics/subsets.h"

#include "base/precise.h"

#include <stdlib.h>

enum { BEAM = 96 };

/* Rounding hides what is left of a column, once this share of its square is all. */
static const double least_share = 1e-12;

static double *row_of(const sk_linear_model *self, size_t row) {
    return self->products + row * (self->count + 1);
}

void sk_project_out(const sk_linear_model *self, uint32_t column) {
    const double *pivot = row_of(self, column);
    for (uint32_t i = 0; pivot[column] > 0 && i <= self->count; i++) {
        if (i == column)
            continue;
        double *row = row_of(self, i);
        const double factor = row[column] / pivot[column], before = row[i];
        for (uint32_t k = 0; k <= self->count; k++)
            row[k] -= factor * pivot[k];
        row[i] = row[i] > least_share * before ? row[i] : 0;
    }
}

/* Row k of `parts` gets each column's part along the subset's member k, once the members are made
 * orthogonal. `left` gets what remains of each column's square, and `shared` of its product with
 * the target. */
static void factorise(const sk_linear_model *self, const sk_subset *subset, double *parts,
                      double *left, double *shared) {
    const size_t width = self->count + 1;
    for (size_t i = 0; i < width; i++) {
        left[i] = row_of(self, i)[i];
        shared[i] = row_of(self, i)[self->count];
    }
    for (size_t k = 0; k < subset->count; k++) {
        const uint32_t member = subset->columns[k];
        const double scale = 1 / sqrt(left[member]);
        double *own = memcpy(parts + k * width, row_of(self, member), width * sizeof *parts);
        for (const double *earlier = parts; earlier < own; earlier += width)
            for (size_t i = 0; i < width; i++)
                own[i] -= earlier[member] * earlier[i];
        for (size_t i = 0; i < width; i++)
            own[i] *= scale;
        for (size_t i = 0; i < width; i++) {
            left[i] -= own[i] * own[i];
            shared[i] -= own[i] * own[self->count];
        }
    }
}

static void find_coefficients(const sk_linear_model *self, const double *parts, sk_subset *subset) {
    for (size_t k = subset->count; k-- > 0;) {
        const double *own = parts + k * (self->count + 1);
        double sum = own[self->count];
        for (size_t later = k + 1; later < subset->count; later++)
            sum -= own[subset->columns[later]] * subset->coefficients[later];
        subset->coefficients[k] = sum / own[subset->columns[k]];
    }
}

static bool has_column(const sk_subset *subset, uint32_t column) {
    for (uint32_t k = 0; k < subset->count; k++)
        if (subset->columns[k] == column)
            return true;
    return false;
}

/* Subsets of one size, with the shortest description first. */
typedef struct {
    uint32_t count;
    sk_subset items[BEAM];
} beam;

static void offer(beam *self, const sk_subset *subset) {
    if (self->count == BEAM && !(subset->nats < self->items[BEAM - 1].nats))
        return;
    for (const sk_subset *held = self->items; held < self->items + self->count; held++) {
        uint32_t same = 0;
        while (same < subset->count && has_column(held, subset->columns[same]))
            same++;
        if (same == subset->count)
            return;
    }
    uint32_t at = SK_MIN(self->count, BEAM - 1);
    for (; at > 0 && subset->nats < self->items[at - 1].nats; at--)
        self->items[at] = self->items[at - 1];
    self->items[at] = *subset;
    self->count += self->count < BEAM;
}

static void extend(const sk_linear_model *self, const sk_subset *subset, const double *left,
                   const double *shared, beam *next) {
    const double floor = self->floor + 10 * least_share * row_of(self, self->count)[self->count];
    double price = 0;
    for (uint32_t k = 0; k < subset->count; k++)
        price += self->prices[subset->columns[k]];
    for (uint32_t i = 0; i < self->count; i++) {
        if (!(left[i] > least_share * row_of(self, i)[i]) || has_column(subset, i))
            continue;
        sk_subset grown = *subset;
        grown.columns[grown.count++] = i;
        grown.squares = SK_MAX(left[self->count] - shared[i] * shared[i] / left[i], 0);
        grown.nats = price + self->prices[i] +
                     self->rows / 2 * sk_precise_apply(SK_LOG, grown.squares + floor, 0);
        if (isfinite(grown.nats))
            offer(next, &grown);
    }
}

static int by_nats(const void *first, const void *second) {
    const sk_subset *a = first, *b = second;
    return a->nats != b->nats ? (a->nats < b->nats ? -1 : 1)
                              : memcmp(a->columns, b->columns, sizeof a->columns);
}

sk_status sk_best_subsets(const sk_linear_model *self, uint32_t largest, uint32_t each,
                          sk_arena *arena, sk_subset **subsets, uint32_t *count, sk_error *err) {
    const size_t width = self->count + 1;
    double *left = SK_TRY_NEW(arena, double, (largest + 2) * width, err), *shared = left + width,
           *parts = shared + width;
    beam *beams = SK_TRY_NEW(arena, beam, largest + 1, err);
    *subsets = SK_TRY_NEW(arena, sk_subset, (size_t)largest * each, err);
    *count = 0;
    beams->count = 1;
    for (uint32_t size = 0; size <= largest; size++)
        for (uint32_t i = 0; i < beams[size].count && (size < largest || i < each); i++) {
            sk_subset *subset = &beams[size].items[i];
            factorise(self, subset, parts, left, shared);
            if (size < largest)
                extend(self, subset, left, shared, &beams[size + 1]);
            if (size > 0 && i < each) {
                find_coefficients(self, parts, subset);
                (*subsets)[(*count)++] = *subset;
            }
        }
    qsort(*subsets, *count, sizeof **subsets, by_nats);
    return SK_OK;
}
