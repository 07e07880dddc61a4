#include "problems/dynamics/spline.h"

#include <math.h>

enum { DEGREE = SK_SPLINE_DEGREE, BAND = SK_SPLINE_BAND };

/* The mean distance between the items around one, of which there are `count`. */
static double spacing_near(const double *items, uint32_t count, uint32_t at) {
    const uint32_t low = at - SK_MIN(at, BAND), high = SK_MIN(at + BAND, count - 1);
    return (items[high] - items[low]) / (high - low);
}

/* Beyond either end, the knots go on at an even pace. */
static void place_knots(sk_spline_basis *self, const double *times) {
    double *inner = self->knots + DEGREE;
    const double end = times[self->points - 1];
    uint32_t count = 1;
    inner[0] = times[0];
    for (uint32_t i = 1; i < self->points; i++) {
        const double least = spacing_near(times, self->points, i) / 4;
        if (times[i] - inner[count - 1] > least && end - times[i] > least)
            inner[count++] = times[i];
    }
    inner[count++] = end;
    self->size = count - 1 + DEGREE;
    const double before = spacing_near(inner, count, 0),
                 after = spacing_near(inner, count, count - 1);
    for (uint32_t i = 1; i <= DEGREE; i++) {
        self->knots[DEGREE - i] = times[0] - i * before;
        inner[count - 1 + i] = end + i * after;
    }
}

sk_status sk_spline_basis_open(sk_spline_basis *self, const double *times, uint32_t points,
                               sk_arena *arena, sk_error *err) {
    *self = (sk_spline_basis){points, 0, SK_TRY_NEW(arena, double, points + 2 * DEGREE, err),
                              .rows = SK_TRY_NEW(arena, sk_spline_row, points, err)};
    place_knots(self, times);
    self->work = SK_TRY_NEW(arena, double, (size_t)self->size *BAND, err);
    for (uint32_t i = 0; i < points; i++)
        sk_spline_rows_at(self, times[i], &self->rows[i], &(sk_spline_row){0});
    return SK_OK;
}

/* By Cox and de Boor's recurrence. */
void sk_spline_rows_at(const sk_spline_basis *self, double time, sk_spline_row *value,
                       sk_spline_row *slope) {
    const double *knots = self->knots;
    uint32_t low = DEGREE;
    for (uint32_t high = self->size; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *(time < knots[middle] ? &high : &low) = middle;
    }
    *value = (sk_spline_row){low - DEGREE, {1}};
    for (uint32_t degree = 1; degree <= DEGREE; degree++) {
        double carried = 0, before = 0;
        for (uint32_t i = 0; i < degree; i++) {
            const double right = knots[low + 1 + i], left = knots[low + 1 + i - degree];
            const double part = value->factors[i] / (right - left);
            value->factors[i] = carried + (right - time) * part;
            slope->factors[i] = degree * (before - part);
            carried = (time - left) * part;
            before = part;
        }
        value->factors[degree] = carried;
        slope->factors[degree] = degree * before;
    }
    slope->first = value->first;
}

double sk_spline_apply(const sk_spline_row *row, const double *coefficients) {
    double sum = 0;
    for (uint32_t i = 0; i < BAND; i++)
        sum += row->factors[i] * coefficients[row->first + i];
    return sum;
}

/* One coefficient of the penalised derivative, in units of the local width. */
static sk_spline_row penalty_row(const sk_spline_basis *self, uint32_t first, sk_smoothing by) {
    const double *knots = self->knots;
    const double spacing = spacing_near(knots, self->size + BAND, first + (by.order + BAND) / 2);
    const uint32_t last = first + by.order;
    sk_spline_row row = {.first = first};
    row.factors[by.order] =
        sqrt((knots[last + BAND - by.order] - knots[last]) / (BAND - by.order) / spacing);
    for (uint32_t order = by.order; order > 0; order--)
        for (uint32_t i = order; i <= by.order; i++) {
            const double span = knots[first + i + BAND - order] - knots[first + i];
            row.factors[i] *= (BAND - order) * by.width * spacing / span;
            row.factors[i - 1] -= row.factors[i];
        }
    return row;
}

/* Rotates a row into the banded triangle. Rows must come in the order of their first columns. */
static void absorb(const sk_spline_basis *self, sk_spline_row row, double weight, double wanted,
                   double *right) {
    double *entries = row.factors;
    for (uint32_t i = 0; i < BAND; i++)
        entries[i] *= weight;
    wanted *= weight;
    for (uint32_t i = 0; i < BAND && row.first + i < self->size; i++) {
        double *held = self->work + (size_t)(row.first + i) * BAND, *side = right + row.first + i;
        const double length = sqrt(held[0] * held[0] + entries[i] * entries[i]);
        if (entries[i] == 0 || length == 0)
            continue;
        const double cosine = held[0] / length, sine = entries[i] / length, before = *side;
        for (uint32_t k = 0; i + k < BAND; k++) {
            const double upper = held[k];
            held[k] = cosine * upper + sine * entries[i + k];
            entries[i + k] = cosine * entries[i + k] - sine * upper;
        }
        *side = cosine * before + sine * wanted;
        wanted = cosine * wanted - sine * before;
    }
}

void sk_spline_fit(const sk_spline_basis *self, const double *values, const double *weights,
                   sk_smoothing smoothing, double *coefficients) {
    uint32_t distinct = 0;
    for (uint32_t i = 0, next = 0; i < self->points; i++)
        if (weights[i] > 0 && self->rows[i].first >= next) {
            next = self->rows[i].first + 1;
            distinct++;
        }
    smoothing.order = SK_MAX(SK_MIN(smoothing.order, distinct), 1);
    memset(self->work, 0, (size_t)self->size * BAND * sizeof *self->work);
    memset(coefficients, 0, self->size * sizeof *coefficients);
    for (uint32_t first = 0, i = 0; first + smoothing.order < self->size; first++) {
        absorb(self, penalty_row(self, first, smoothing), 1, 0, coefficients);
        for (; i < self->points && self->rows[i].first == first; i++)
            if (weights[i] > 0)
                absorb(self, self->rows[i], weights[i], values[i], coefficients);
    }
    for (uint32_t i = self->size; i-- > 0;) {
        const double *row = self->work + (size_t)i * BAND;
        for (uint32_t k = 1; k < BAND && i + k < self->size; k++)
            coefficients[i] -= row[k] * coefficients[i + k];
        coefficients[i] = row[0] != 0 ? coefficients[i] / row[0] : 0;
    }
}
