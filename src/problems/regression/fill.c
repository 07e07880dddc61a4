/* The marked rows as the float32 columns that programs see. */
#include "cpu/host.h"
#include "data/cell.h"
#include "data/encoder.h"
#include "data/touched.h"
#include "eval/form.h"
#include "problems/regression/intake.h"
#include "problems/regression/scaling.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_EXACT_CELLS = 1 << 22 };

/* Rows wait until they fill a cache line of each column: a wide row would miss at every cell. */
enum { STAGED_ROWS = 16 };

typedef struct {
    sk_intake *intake;
    sk_moments *moments; /* of each input, over the training rows */
    sk_extent *extents;  /* likewise */
    bool again;          /* this is the second pass, with the scalings that the first found */
    uint32_t filled[2];
    float *staged[2];  /* for each set, STAGED_ROWS rows of inputs */
    sk_error overflow; /* about the first input that float32 cannot hold; empty if none */
    sk_error *err;
} filler;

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
    }
    intake->input_scalings = SK_TRY_NEW(arena, sk_scaling, inputs, err);
    for (size_t i = 0; i < inputs; i++)
        intake->input_scalings[i] = (sk_scaling){0, 1};
    return SK_OK;
}

/* Beyond float32's range it gives infinity. */
static float narrow(double value, sk_scaling scaling) {
    return (float)((value - scaling.centre) / scaling.scale);
}

static void note_overflow(filler *self, const sk_table *table, const sk_encoder *encoder,
                          uint32_t input) {
    const sk_intake *intake = self->intake;
    const sk_feature *feature = &intake->inputs[input];
    sk_error_set(&self->overflow, "%s: column %u (%.80s): %g%s is beyond float32%s",
                 sk_table_place(table).text, encoder->places[feature->column] + 1,
                 intake->columns[feature->column].name, encoder->inputs[input],
                 feature->lag ? ", from a row above," : "",
                 intake->source->rescale ? " on the scale of the training rows; correct it"
                                         : ", which ends at 3.4e38; set problem.rescale to true");
}

static void tally(const filler *self, uint32_t input, double value) {
    sk_extent *extent = &self->extents[input];
    *extent = self->moments[input].count == 0
                  ? (sk_extent){value, value}
                  : (sk_extent){SK_MIN(extent->least, value), SK_MAX(extent->greatest, value)};
    sk_moments_add(&self->moments[input], value);
}

/* Moves the staged rows up to `last` into their columns. */
static void flush(const sk_filling *set, const float *staged, size_t inputs, size_t last) {
    for (size_t i = 0; i < inputs; i++)
        for (size_t row = last - last % STAGED_ROWS; row <= last; row++)
            set->columns[i * set->padded + row] = staged[row % STAGED_ROWS * inputs + i];
}

static sk_status store_target(const filler *self, sk_source_file *part, sk_target_columns columns,
                              const sk_filling *set, size_t at, int mark) {
    const sk_intake *intake = self->intake;
    sk_table *table = &part->table;
    const uint32_t target = part->places[columns.target];
    set->target[at] = mark % SK_MAX_CLASSES;
    if (intake->source->task != SK_CLASSIFICATION)
        SK_TRY(sk_cell_number(table, target, &set->target[at], self->err));
    if (intake->source->standardize == SK_STANDARDIZE_NEVER &&
        fabs(set->target[at]) > (double)FLT_MAX)
        return SK_CELL_FAIL(table, target, self->err,
                            "is beyond float32, which ends at 3.4e38; set problem.standardize to "
                            "auto");
    if (!set->weights || isnan(set->target[at]))
        return SK_OK;
    const uint32_t weights = part->places[columns.weights];
    if (intake->source->sigma) {
        double sigma;
        SK_TRY(sk_sigma_of_cell(table, weights, target, &sigma, self->err));
        set->weights[at] = 1 / (sigma * sigma);
        return SK_OK;
    }
    SK_TRY(sk_cell_number(table, weights, &set->weights[at], self->err));
    if (set->weights[at] < 0)
        return SK_CELL_FAIL(table, weights, self->err, "is negative, which a weight cannot be");
    return SK_OK;
}

static sk_status store_row(filler *self, sk_source_file *part, const sk_encoder *encoder,
                           int mark) {
    const sk_intake *intake = self->intake;
    const bool tested = mark & SK_ROW_TESTED;
    const sk_filling *set = &intake->sets[tested];
    const size_t row = self->filled[tested]++, inputs = intake->schema.input_count;
    float *staged = self->staged[tested] + row % STAGED_ROWS * inputs;
    for (uint32_t i = 0; i < inputs; i++) {
        const double value = encoder->inputs[i];
        const float narrowed = narrow(value, intake->input_scalings[i]);
        staged[i] = narrowed;
        if (set->exact)
            set->exact[(size_t)i * set->rows + row] = value;
        if (!tested && !self->again && !isnan(value))
            tally(self, i, value);
        if (isinf(narrowed) && !*self->overflow.message)
            note_overflow(self, &part->table, encoder, i);
    }
    if ((row + 1) % STAGED_ROWS == 0 || row + 1 == set->rows)
        flush(set, self->staged[tested], inputs, row);
    for (uint32_t k = 0; k < intake->target_count; k++)
        SK_TRY(
            store_target(self, part, intake->targets[k], set, (size_t)k * set->rows + row, mark));
    return SK_OK;
}

static sk_status store_part(filler *self, sk_source_file *part) {
    sk_intake *intake = self->intake;
    uint32_t *places = SK_TRY_NEW(&intake->arena, uint32_t, intake->column_count, self->err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        places[i] = part->places[intake->columns[i].place];
    SK_RELEASED_BY(sk_encoder_close) sk_encoder encoder = {0};
    SK_TRY(sk_encoder_open(&encoder, &intake->schema, places, self->err));
    sk_table_rewind(&part->table);
    sk_touched unseen = {0};
    for (;;) {
        int mark;
        SK_TRY(sk_source_file_next(part, &mark, self->err));
        if (mark < 0)
            break;
        SK_TRY(sk_encoder_take(&encoder, &part->table, self->err));
        if (mark & SK_ROW_DROPPED)
            continue;
        SK_TRY(store_row(self, part, &encoder, mark));
        sk_touch(&unseen, &part->table, encoder.unseen && !self->again);
    }
    sk_touched_note(&unseen, &part->table,
                    "a category that is rare, or not in training: its inputs are all 0");
    return SK_OK;
}

static sk_status store_all(filler *self) {
    self->filled[0] = self->filled[1] = 0;
    *self->overflow.message = '\0';
    for (uint32_t i = 0; i < self->intake->part_count; i++)
        SK_TRY(store_part(self, &self->intake->parts[i]));
    return SK_OK;
}

/* Says whether any input is to be rescaled. */
static bool choose_scalings(const filler *self) {
    const sk_intake *intake = self->intake;
    uint32_t count = 0, first = 0;
    for (uint32_t i = intake->schema.input_count; intake->source->rescale && i-- > 0;) {
        const sk_scaling scaling = sk_scale_input(&self->moments[i]);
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

static sk_status impute(const filler *self) {
    sk_intake *intake = self->intake;
    float *room =
        SK_TRY_NEW(&intake->arena, float, SK_MIN(intake->sets[0].rows, SK_MEDIAN_ROWS), self->err);
    for (size_t i = 0; i < intake->schema.input_count; i++) {
        const sk_scaling scaling = intake->input_scalings[i];
        double fill = sk_round_median(intake->sets[0].columns + i * intake->sets[0].padded,
                                      intake->sets[0].rows, scaling, &self->moments[i], room);
        fill = intake->inputs[i].fill = intake->inputs[i].level ? floor(fill) : fill;
        for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
            for (size_t row = 0; row < set->rows; row++) {
                if (!isnan(set->columns[i * set->padded + row]))
                    continue;
                set->columns[i * set->padded + row] = narrow(fill, scaling);
                if (set->exact)
                    set->exact[i * set->rows + row] = fill;
            }
    }
    return SK_OK;
}

void sk_fill_wanted(const sk_filling *set, size_t inputs, sk_scaling scaling, bool has_sigma) {
    float *column = set->columns + inputs * set->padded;
    sk_moments moments = {0};
    for (size_t row = 0; row < set->rows; row++) {
        column[row] = narrow(set->target[row], scaling);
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
    filler *self = &(filler){.intake = intake, .err = err};
    const sk_source *source = intake->source;
    SK_TRY(allocate(intake, arena, err));
    const size_t inputs = intake->schema.input_count;
    self->moments = SK_TRY_NEW(&intake->arena, sk_moments, inputs, err);
    intake->schema.extents = self->extents = SK_TRY_NEW(&intake->arena, sk_extent, inputs, err);
    for (int i = 0; i < 2; i++)
        self->staged[i] = SK_TRY_NEW(&intake->arena, float, inputs *STAGED_ROWS, err);
    SK_TRY(store_all(self));
    if ((self->again = choose_scalings(self)))
        SK_TRY(store_all(self));
    if (*self->overflow.message)
        return SK_FAIL(err, SK_BAD_INPUT, "%s", self->overflow.message);
    if (source->missing == SK_MISSING_IMPUTE || source->missing == SK_MISSING_AUTO)
        SK_TRY(impute(self));
    intake->scaling = (sk_scaling){0, 1};
    if (intake->target_count > 1) /* each has its own: see sk_columns_of_target() */
        return SK_OK;
    if (source->task != SK_CLASSIFICATION)
        intake->scaling =
            sk_scale_target(intake->sets[0].target, intake->sets[0].rows, source->standardize);
    return finish_sets(intake, err);
}
