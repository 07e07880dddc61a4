#include "eval/subset/subset.h"

#include "base/thread.h"
#include "eval/subset/subset.cu"

typedef struct {
    sk_sampler sampler;
    sk_cases whole;
    uint32_t rows;
} subset;

static uint64_t item_count(const sk_cases *cases, uint32_t rows) {
    return (uint64_t)rows * SK_DIVIDE_UP(sk_cases_column_count(cases), SK_SUBSET_COLUMNS);
}

static void draw(const sk_sampler *sampler, sk_engine *engine, const sk_drawing *drawing) {
    const subset *self = (const subset *)sampler;
    sk_subset_args args = {(uint32_t)item_count(&drawing->cases, self->rows), *drawing, self->whole,
                           self->rows};
    args.whole.columns = drawing->source;
    sk_engine_launch(engine, &sk_subset_draw, (sk_launch){args.items, .cost = 100}, &args);
}

/* The median of some evenly spaced rows. */
static float rough_median(const float *values, uint32_t rows) {
    enum { MOST = 31 };
    const uint32_t count = SK_MIN(rows, (uint32_t)MOST);
    float sorted[MOST] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const float value = values[(2 * (uint64_t)i + 1) * rows / (2 * (uint64_t)count)];
        uint32_t at = i;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

/* Finds the range in which each input may lie on new rows. That is its training range widened by a
 * tenth at each end. But an end moves at most a quarter of the way to zero; and at most a quarter
 * of its distance from the median, since a far value at one end says nothing of the other. */
static sk_status find_ranges(sk_cases *cases, const sk_cases *whole, sk_arena *arena,
                             sk_error *err) {
    sk_range *ranges = SK_TRY_NEW(arena, sk_range, cases->inputs, err);
    cases->ranges = ranges;
#pragma omp parallel for if (sk_worth_threads((uint64_t)whole->inputs * whole->rows))
    for (uint32_t input = 0; input < whole->inputs; input++) {
        const float *values = sk_cases_column(whole, input, 0);
        float low = values[0], high = low;
        for (uint32_t row = 1; row < whole->rows; row++) {
            low = SK_MIN(low, values[row]);
            high = SK_MAX(high, values[row]);
        }
        const float margin = 0.1f * high - 0.1f * low, median = rough_median(values, whole->rows),
                    least = low - SK_MIN(margin, median / 4 - low / 4),
                    greatest = high + SK_MIN(margin, high / 4 - median / 4);
        ranges[input] = (sk_range){low >= 0 ? SK_MAX(least, 0.75f * low) : least,
                                   high <= 0 ? SK_MIN(greatest, 0.75f * high) : greatest};
    }
    for (uint32_t input = whole->inputs; input < cases->inputs; input++)
        ranges[input] = (sk_range){0, 1};
    return SK_OK;
}

sk_status sk_cases_repeat(sk_cases *cases, const sk_cases *whole, sk_arena *arena, sk_error *err) {
    cases->columns = SK_TRY_NEW(arena, float, sk_cases_words(cases), err);
#pragma omp parallel for if (sk_worth_threads(sk_cases_words(cases)))
    for (uint32_t column = 0; column < sk_cases_column_count(cases); column++)
        for (uint32_t row = 0; row < whole->rows; row++)
            sk_take_row(cases, row, whole, row, column, 1);
    return SK_OK;
}

sk_status sk_cases_take(sk_cases *cases, const sk_cases *whole, uint32_t rows, uint32_t switches,
                        sk_arena *arena, sk_error *err) {
    rows = rows ? SK_MIN(rows, whole->rows) : whole->rows;
    if ((uint64_t)rows * switches > 1 << 30)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%u rows times %u classes are more than 2^30; use fewer rows, or set "
                       "problem.sample",
                       rows, switches);
    *cases = *whole;
    cases->inputs += cases->switches = switches;
    cases->rows = rows * SK_MAX(switches, 1);
    cases->blocks = SK_DIVIDE_UP(cases->rows, SK_BLOCK_ROWS);
    SK_TRY(find_ranges(cases, whole, arena, err));
    cases->columns = rows == whole->rows && !switches ? whole->columns : NULL;
    if (rows == whole->rows)
        return SK_OK;
    if (item_count(cases, rows) > 1 << 30)
        return SK_FAIL(err, SK_BAD_INPUT, "a sample of %u rows is too large; lower problem.sample",
                       rows);
    subset *self = SK_TRY_NEW(arena, subset, 1, err);
    *self = (subset){
        {draw, NULL, whole->columns, sk_cases_words(whole) * sizeof(float), 0}, *whole, rows};
    cases->sampler = &self->sampler;
    return SK_OK;
}
