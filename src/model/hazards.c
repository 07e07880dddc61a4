#include "model/hazards.h"

#include "base/constants.h"
#include "base/precise.h"
#include "base/random.h"

#include <stdlib.h>

/* A probe is a row of the sample with some inputs moved: one, in the first third of the probes;
 * half of them, in the second; and all, in the last. */
enum { THIRD = 256, PROBES = 3 * THIRD };

typedef struct {
    const sk_sample *rows;
    sk_sample probes;
    double *values; /* room for the rows or the probes */
    sk_error *err;
} prober;

static sk_status place_probes(prober *self, const sk_formula_domain *domain, sk_arena *arena) {
    const sk_sample *rows = self->rows;
    const double **inputs = SK_TRY_NEW(arena, const double *, rows->input_count, self->err);
    self->values = SK_TRY_NEW(arena, double, SK_MAX(rows->rows, (size_t)PROBES), self->err);
    uint32_t read = 0;
    for (uint32_t input = 0; input < rows->input_count; input++)
        read += rows->inputs[input] != NULL;
    for (uint32_t input = 0, place = 0; input < rows->input_count; input++) {
        if (!rows->inputs[input])
            continue;
        double *column = SK_TRY_NEW(arena, double, PROBES, self->err);
        inputs[input] = column;
        const sk_extent ends = domain->inputs[input];
        for (uint32_t probe = 0; probe < PROBES; probe++) {
            sk_random random = sk_random_at(0, input, 1, probe, SK_DRAW_SAMPLE);
            const bool by_chance = sk_random_chance(&random, 0.5f);
            const bool moves =
                probe < THIRD ? probe % read == place : probe >= 2 * THIRD || by_chance;
            /* The ends come often, since that is where most trouble is. */
            const double drawn = 2 * (double)sk_random_unit(&random) - 0.5,
                         share = SK_MIN(SK_MAX(drawn, 0), 1);
            column[probe] = moves && ends.least < ends.greatest
                                ? ends.least * (1 - share) + ends.greatest * share
                                : rows->inputs[input][probe * (size_t)2654435761u % rows->rows];
        }
        place++;
    }
    self->probes =
        (sk_sample){inputs, rows->input_count, .rows = PROBES, .functions = rows->functions};
    return SK_OK;
}

static sk_status evaluate(const prober *self, const sk_sample *on, const sk_term *last) {
    const sk_term *first = sk_operand_start(last);
    return sk_sample_outputs(on, (sk_expression){(sk_term *)first, (uint32_t)(last + 1 - first)},
                             self->values, self->err);
}

static sk_status find_extent(const prober *self, const sk_term *last, sk_extent *extent) {
    SK_TRY(evaluate(self, &self->probes, last));
    *extent = (sk_extent){HUGE_VAL, -HUGE_VAL};
    for (uint32_t probe = 0; probe < PROBES; probe++)
        *extent = (sk_extent){SK_MIN(self->values[probe], extent->least),
                              SK_MAX(self->values[probe], extent->greatest)};
    return SK_OK;
}

/* Sets `found` if an operand passes through zero, or has a factor that does. */
static sk_status find_zero(const prober *self, const sk_term *last, bool *found) {
    sk_extent extent;
    SK_TRY(find_extent(self, last, &extent));
    *found |= extent.least <= 0 && extent.greatest >= 0;
    if (last->kind != SK_TERM_FUNCTION || !sk_function_is(last->index, SK_KEEPS_ZERO))
        return SK_OK;
    for (uint32_t i = 0; i < (last->index == SK_MUL ? 2u : 1u); i++)
        SK_TRY(find_zero(self, sk_operand_of(last, i), found));
    return SK_OK;
}

static sk_status find_pole(const prober *self, const sk_term *call, bool *found) {
    sk_extent last;
    if (sk_function_is(call->index, SK_POLE))
        return find_zero(self, call - 1, found);
    switch (call->index) {
    case SK_POW:
        SK_TRY(find_extent(self, call - 1, &last));
        return last.least < 0 ? find_zero(self, sk_operand_of(call, 0), found) : SK_OK;
    case SK_TAN:
        SK_TRY(find_extent(self, call - 1, &last));
        *found |= floor(last.least / SK_PI + 0.5) != floor(last.greatest / SK_PI + 0.5);
        return SK_OK;
    default:
        return SK_OK;
    }
}

/* A wave is aliased if a quarter of the range of its angle lies in gaps of over a quarter period
 * between the rows' angles. */
static sk_status find_aliasing(const prober *self, const sk_term *call, uint32_t *count) {
    const size_t rows = self->rows->rows;
    SK_TRY(evaluate(self, self->rows, call - 1));
    for (size_t row = 0; row < rows; row++)
        self->values[row] = isfinite(self->values[row]) ? self->values[row] : 0;
    qsort(self->values, rows, sizeof *self->values, sk_compare_doubles);
    double unseen = 0;
    for (size_t row = 1; row < rows; row++) {
        const double gap = self->values[row] - self->values[row - 1];
        unseen += gap > SK_PI / 2 ? gap : 0;
    }
    *count += unseen > (self->values[rows - 1] - self->values[0]) / 4;
    return SK_OK;
}

static double on_scale(const sk_formula_domain *domain, double value) {
    return domain->logarithmic ? sk_precise_apply(SK_LOG, value, 0) : value;
}

static double overshoot(const prober *self, const sk_formula_domain *domain) {
    const double least = on_scale(domain, domain->target.least),
                 greatest = on_scale(domain, domain->target.greatest);
    double sum = 0;
    for (uint32_t probe = 0; probe < PROBES && least < greatest; probe++) {
        const double value = on_scale(domain, self->values[probe]);
        const double beyond = SK_MAX(least - value, value - greatest) / (greatest - least);
        sum += beyond <= 0 ? 0 : beyond < 1e3 ? beyond * beyond : 1e6;
    }
    return sum / PROBES;
}

sk_status sk_find_hazards(const sk_sample *sample, sk_expression formula,
                          const sk_formula_domain *domain, sk_hazards *hazards, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    prober *self = &(prober){sample, .err = err};
    SK_TRY(place_probes(self, domain, &scratch));
    SK_TRY(sk_sample_outputs(&self->probes, formula, self->values, self->err));
    *hazards = (sk_hazards){.overshoot = overshoot(self, domain)};
    for (uint32_t probe = 0; probe < PROBES; probe++)
        hazards->is_singular |= !isfinite(self->values[probe]);
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++) {
        if (term->kind != SK_TERM_FUNCTION)
            continue;
        if (sk_function_is(term->index, SK_WAVE))
            SK_TRY(find_aliasing(self, term, &hazards->aliased));
        if (!hazards->is_singular)
            SK_TRY(find_pole(self, term, &hazards->is_singular));
    }
    return SK_OK;
}

/* The nearest row that is not the same point, or `row` if there is none. */
static size_t neighbour_of(const sk_sample *sample, const sk_formula_domain *domain,
                           const uint32_t *read, uint32_t count, size_t row) {
    size_t nearest = row;
    double least = HUGE_VAL;
    for (size_t other = 0; other < sample->rows; other++) {
        double distance = 0;
        for (uint32_t i = 0; i < count && distance < least; i++) {
            const double *column = sample->inputs[read[i]];
            const sk_extent ends = domain->inputs[read[i]];
            const double step = (column[other] - column[row]) /
                                (ends.least < ends.greatest ? ends.greatest - ends.least : 1);
            distance += step * step;
        }
        if (distance > 0 && distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

bool sk_errors_are_smooth(const sk_sample *sample, const double *outputs,
                          const sk_formula_domain *domain) {
    enum { MOST_READ = 16, FEWEST_TRIED = 20, MOST_TRIED = 128 };
    uint32_t read[MOST_READ], count = 0, alike = 0;
    if (sample->rows < FEWEST_TRIED)
        return true;
    for (uint32_t input = 0; input < sample->input_count && count < MOST_READ; input++)
        if (sample->inputs[input])
            read[count++] = input;
    const size_t tried = SK_MIN(sample->rows, (size_t)MOST_TRIED);
    for (size_t i = 0; i < tried; i++) {
        const size_t row = i * sample->rows / tried,
                     other = neighbour_of(sample, domain, read, count, row);
        alike += other != row &&
                 (outputs[row] > sample->wanted[row]) == (outputs[other] > sample->wanted[other]);
    }
    /* Noise has half alike, and many pairs are counted twice, so this is three standard errors. */
    return alike >= SK_MAX(0.7 * (double)tried, (double)tried / 2 + 2 * sqrt((double)tried));
}
