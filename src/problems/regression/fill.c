/* The marked rows as the float32 columns that programs see. */
#include "base/thread.h"
#include "cpu/host.h"
#include "eval/form.h"
#include "problems/regression/intake.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>

enum { MOST_EXACT_CELLS = 1 << 22 };

static uint64_t bytes_for(uint64_t rows, uint64_t columns) {
    return rows * (columns * sizeof(float) + sizeof(double));
}

static sk_status too_large(uint64_t rows, uint64_t columns, sk_error *err) {
    return SK_FAIL(err, SK_FAILED,
                   "out of host memory for the data, which needs over %s for %" PRIu64
                   " rows; use fewer rows (problem.rows) or columns (problem.ignore)",
                   sk_label_bytes(bytes_for(rows, columns)).text, rows);
}

/* Asking the host for too much may not fail: the run is killed later, when it uses the memory. */
sk_status sk_intake_check_memory(uint64_t rows, uint64_t columns, sk_error *err) {
    const uint64_t bytes = bytes_for(rows, columns);
    return bytes < 1 << 20 || bytes <= sk_host_memory() ? SK_OK : too_large(rows, columns, err);
}

static sk_status allocate(sk_intake *intake, sk_arena *arena, sk_error *err) {
    const size_t inputs = intake->schema.input_count, weighted = intake->weights != SK_NOWHERE;
    const size_t rows = (size_t)intake->sets[0].rows + intake->sets[1].rows;
    const size_t targets = intake->target_count,
                 columns = targets > 1 ? inputs : inputs + 1 + weighted;
    for (sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        set->padded = SK_DIVIDE_UP((size_t)set->rows, SK_BLOCK_ROWS) * SK_BLOCK_ROWS;
    /* Each of several targets will get a copy of the inputs. */
    const size_t copied = targets > 1 ? targets * (inputs + 1 + weighted) : 0;
    SK_TRY(sk_intake_check_memory(intake->sets[0].padded + intake->sets[1].padded, columns + copied,
                                  err));
    for (sk_filling *set = intake->sets; set < intake->sets + 2; set++) {
        const bool exact =
            (rows * inputs <= MOST_EXACT_CELLS || intake->source->chooser) && set->rows > 0;
        set->columns = SK_NEW(arena, float, columns * set->padded);
        set->target = SK_NEW(arena, double, targets * set->rows);
        set->exact = exact ? SK_NEW(arena, double, inputs * set->rows) : NULL;
        set->weights = weighted ? SK_NEW(arena, double, targets * set->rows) : NULL;
        if (!set->columns || !set->target || (exact && !set->exact) || (weighted && !set->weights))
            return too_large(rows, columns, err);
        sk_host_use_large_pages(set->columns, columns * set->padded * sizeof(float));
    }
    intake->input_scalings = SK_TRY_NEW(arena, sk_scaling, inputs, err);
    for (size_t i = 0; i < inputs; i++)
        intake->input_scalings[i] = (sk_scaling){0, 1};
    return SK_OK;
}

/* Says whether any input is to be rescaled. */
static bool choose_scalings(const sk_intake *intake, const sk_moments *moments) {
    uint32_t count = 0, first = 0;
    for (uint32_t i = intake->schema.input_count; intake->source->rescale && i-- > 0;) {
        const sk_scaling scaling = sk_scale_input(&moments[i]);
        if (intake->inputs[i].level || (scaling.centre == 0 && scaling.scale == 1))
            continue;
        intake->input_scalings[i] = scaling;
        first = i;
        count++;
    }
    if (count)
        sk_note(intake->listener,
                "rescaled %u input%s that float32 would serve badly (%s%.40s); formulas are still "
                "in the table's units",
                count, sk_plural(count), count > 1 ? "the first is " : "",
                intake->schema.names[first]);
    return count;
}

static void impute_input(const sk_intake *intake, size_t i, const sk_moments *moments,
                         float *room) {
    const sk_scaling scaling = intake->input_scalings[i];
    double fill = sk_round_median(intake->sets[0].columns + i * intake->sets[0].padded,
                                  intake->sets[0].rows, scaling, moments, room);
    fill = intake->inputs[i].fill = intake->inputs[i].level ? floor(fill) : fill;
    for (const sk_filling *set = intake->sets + (moments->count == intake->sets[0].rows);
         set < intake->sets + 2; set++)
        for (size_t row = 0; row < set->rows; row++) {
            if (!isnan(set->columns[i * set->padded + row]))
                continue;
            set->columns[i * set->padded + row] = sk_narrow(fill, scaling);
            if (set->exact)
                set->exact[i * set->rows + row] = fill;
        }
}

static sk_status impute(sk_intake *intake, const sk_moments *moments, sk_error *err) {
    const size_t inputs = intake->schema.input_count, rows = intake->sets[0].rows,
                 each = SK_MIN(rows, SK_MEDIAN_ROWS);
    float *room = SK_TRY_NEW(&intake->arena, float, each *(size_t)omp_get_max_threads(), err);
#pragma omp parallel for if (sk_worth_threads(inputs * rows))
    for (size_t i = 0; i < inputs; i++)
        impute_input(intake, i, &moments[i], room + each * (size_t)omp_get_thread_num());
    return SK_OK;
}

void sk_fill_wanted(const sk_filling *set, size_t inputs, sk_scaling scaling, bool has_sigma) {
    float *column = set->columns + inputs * set->padded;
    sk_moments moments = {0};
    for (size_t row = 0; row < set->rows; row++) {
        column[row] = sk_narrow(set->target[row], scaling);
        if (set->weights)
            sk_moments_add(&moments, set->weights[row]);
    }
    const double mean = sk_moments_mean(&moments); /* rows with no weight have been dropped */
    for (size_t row = 0; row < moments.count; row++) {
        column[set->padded + row] = (float)(set->weights[row] / mean);
        set->weights[row] /= has_sigma ? 1 : mean;
    }
}

static sk_status finish_sets(const sk_intake *intake, sk_error *err) {
    const size_t inputs = intake->schema.input_count;
    const sk_filling *train = intake->sets;
    for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        sk_fill_wanted(set, inputs, intake->scaling, intake->source->sigma);
    for (size_t row = 0; row < train->rows; row++)
        if (!isfinite(train->columns[inputs * train->padded + row]))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s: the target's values, such as %g, span more than float64 does; "
                           "divide the column by a constant",
                           intake->parts[0].table.path, train->target[row]);
    return SK_OK;
}

sk_status sk_intake_fill(sk_intake *intake, sk_arena *arena, sk_error *err) {
    const sk_source *source = intake->source;
    SK_TRY(allocate(intake, arena, err));
    const size_t inputs = intake->schema.input_count;
    sk_input_tallies tallies = {SK_TRY_NEW(&intake->arena, sk_moments, inputs, err),
                                SK_TRY_NEW(&intake->arena, sk_extent, inputs, err)};
    sk_error overflow;
    intake->schema.extents = tallies.extents;
    SK_TRY(sk_intake_store_rows(intake, &tallies, &overflow, err));
    if (choose_scalings(intake, tallies.moments))
        SK_TRY(sk_intake_store_rows(intake, NULL, &overflow, err));
    if (*overflow.message)
        return SK_FAIL(err, SK_BAD_INPUT, "%s", overflow.message);
    if (source->missing == SK_MISSING_IMPUTE || source->missing == SK_MISSING_AUTO)
        SK_TRY(impute(intake, tallies.moments, err));
    intake->scaling = (sk_scaling){0, 1};
    if (intake->target_count > 1) /* each has its own: see sk_columns_of_target() */
        return SK_OK;
    if (source->task != SK_CLASSIFICATION)
        intake->scaling =
            sk_scale_target(intake->sets[0].target, intake->sets[0].rows, source->standardize);
    return finish_sets(intake, err);
}
