/* One pass that moves the marked rows into the sets. Threads read a batch of rows, each some of the
 * rows; then they store it, each some of the inputs. So every sum is taken in the rows' order. */
#include "base/thread.h"
#include "data/cell.h"
#include "data/encoder.h"
#include "data/touched.h"
#include "problems/regression/intake.h"

#include <float.h>
#include <omp.h>

/* A batch has this many cells for each thread, but at least the rows that fill a cache line of each
 * column. It is stored in tiles, which stay in the cache from one input to the next. */
enum { BATCH_CELLS = 1 << 18, FEWEST_BATCH_ROWS = 16, TILE_ROWS = 256, MOST_TILE_INPUTS = 64 };

typedef struct {
    uint64_t first; /* the number of its first row */
    uint32_t rows;
    /* For each set: where the tile's rows go in it, how many do, and which those are. */
    uint32_t start[2], count[2];
    uint8_t members[2][TILE_ROWS];
    bool unseen[TILE_ROWS];
} tile;

/* An input that float32 cannot hold. */
typedef struct {
    uint64_t row; /* 0 if there is none */
    size_t line;
    uint32_t input;
    double value;
} overflow;

typedef struct {
    sk_intake *intake;
    sk_source_file *part;
    sk_input_tallies *tallies;
    sk_encoder encoder;
    /* For each row of a batch, by its number modulo `batch_rows`: its line, and a target and a
     * weight for each target. */
    uint32_t batch_rows;
    size_t *lines;
    double *wanted;
    tile *tiles;
    uint64_t stored;  /* rows of the table */
    uint32_t *filled; /* rows of each set */
    sk_touched unseen;
    overflow overflow; /* the first */
} storer;

static sk_status read_target(const storer *self, sk_table *table, sk_target_columns columns,
                             int mark, double *value, double *weight, sk_error *err) {
    const sk_intake *intake = self->intake;
    const uint32_t target = self->part->places[columns.target];
    *value = mark % SK_MAX_CLASSES;
    *weight = 0;
    if (intake->source->task != SK_CLASSIFICATION)
        SK_TRY(sk_cell_number(table, target, value, err));
    if (intake->source->standardize == SK_STANDARDIZE_NEVER && fabs(*value) > (double)FLT_MAX)
        return SK_CELL_FAIL(table, target, err,
                            "is beyond float32, which ends at 3.4e38; set problem.standardize to "
                            "auto");
    if (intake->weights == SK_NOWHERE || isnan(*value))
        return SK_OK;
    const uint32_t weights = self->part->places[columns.weights];
    if (intake->source->sigma) {
        double sigma;
        SK_TRY(sk_sigma_of_cell(table, weights, target, &sigma, err));
        *weight = 1 / (sigma * sigma);
        return SK_OK;
    }
    SK_TRY(sk_cell_number(table, weights, weight, err));
    if (*weight < 0)
        return SK_CELL_FAIL(table, weights, err, "is negative, which a weight cannot be");
    return SK_OK;
}

static size_t slot_of(const storer *self, uint64_t row) { return (uint32_t)row % self->batch_rows; }

static sk_status read_row(void *context, void *section, sk_table *table, sk_error *err) {
    (void)section;
    const storer *self = context;
    const sk_intake *intake = self->intake;
    const size_t slot = slot_of(self, table->row);
    double *wanted = self->wanted + slot * 2 * intake->target_count;
    int mark;
    SK_TRY(sk_source_file_mark(self->part, table, &mark, err));
    SK_TRY(sk_encoder_read(&self->encoder, table, err));
    self->lines[slot] = table->line;
    for (uint32_t k = 0; !(mark & SK_ROW_DROPPED) && k < intake->target_count; k++, wanted += 2)
        SK_TRY(read_target(self, table, intake->targets[k], mark, wanted, wanted + 1, err));
    return SK_OK;
}

/* Gives the next rows their places in the sets, and stores their targets. */
static void lay_out(storer *self, tile *next, uint32_t rows) {
    const sk_intake *intake = self->intake;
    *next = (tile){self->stored + 1, rows, .start = {self->filled[0], self->filled[1]}};
    for (uint32_t i = 0; i < rows; i++) {
        const char mark = self->part->marks.data[self->stored++];
        if (mark & SK_ROW_DROPPED)
            continue;
        const bool tested = mark & SK_ROW_TESTED;
        const sk_filling *set = &intake->sets[tested];
        const double *wanted =
            self->wanted + slot_of(self, self->stored) * 2 * intake->target_count;
        const size_t row = self->filled[tested]++;
        next->members[tested][next->count[tested]++] = (uint8_t)i;
        for (size_t k = 0; k < intake->target_count; k++) {
            set->target[k * set->rows + row] = wanted[2 * k];
            if (set->weights)
                set->weights[k * set->rows + row] = wanted[2 * k + 1];
        }
    }
}

static void note_overflow(storer *self, uint64_t row, uint32_t input, double value) {
    overflow *first = &self->overflow;
#pragma omp critical(sk_overflow)
    if (!first->row || row < first->row || (row == first->row && input < first->input))
        *first = (overflow){row, self->lines[slot_of(self, row)], input, value};
}

static void store_input(storer *self, tile *from, uint32_t input) {
    const sk_intake *intake = self->intake;
    const sk_scaling scaling = intake->input_scalings[input];
    double values[TILE_ROWS], own[TILE_ROWS];
    sk_encoder_values(&self->encoder, input, from->first, from->rows, values, from->unseen);
    for (int which = 0; which < 2; which++) {
        const sk_filling *set = &intake->sets[which];
        const size_t start = from->start[which], count = from->count[which];
        float *column = set->columns + input * set->padded + start;
        for (size_t i = 0; i < count; i++) {
            own[i] = values[from->members[which][i]];
            if (isinf(column[i] = sk_narrow(own[i], scaling)))
                note_overflow(self, from->first + from->members[which][i], input, own[i]);
        }
        if (set->exact)
            memcpy(set->exact + (size_t)input * set->rows + start, own, count * sizeof *own);
        if (which == 0 && self->tallies)
            sk_moments_add_all(&self->tallies->moments[input], &self->tallies->extents[input], own,
                               count);
    }
}

static void count_unseen(storer *self, const tile *of) {
    for (uint32_t i = 0; i < of->rows; i++) {
        const uint64_t row = of->first + i;
        if (of->unseen[i] && !(self->part->marks.data[row - 1] & SK_ROW_DROPPED))
            sk_touch_at(&self->unseen, self->lines[slot_of(self, row)], row);
    }
}

static void store_batch(void *context, uint64_t rows) {
    storer *self = context;
    const uint32_t inputs = self->intake->schema.input_count,
                   share = SK_DIVIDE_UP(inputs, (uint32_t)omp_get_max_threads()),
                   width = SK_MIN(share, (uint32_t)MOST_TILE_INPUTS);
    const uint64_t cells = (rows - self->stored) * inputs;
    tile *end = self->tiles;
    while (self->stored < rows)
        lay_out(self, end++, (uint32_t)SK_MIN(rows - self->stored, TILE_ROWS));
#pragma omp parallel for schedule(static) if (sk_worth_threads(cells))
    for (uint32_t first = 0; first < inputs; first += width)
        for (tile *next = self->tiles; next < end; next++)
            for (uint32_t input = first; input < SK_MIN(first + width, inputs); input++)
                store_input(self, next, input);
    for (const tile *next = self->tiles; next < end; next++)
        count_unseen(self, next);
}

static void describe_overflow(const storer *self, sk_error *message) {
    const sk_intake *intake = self->intake;
    const overflow *found = &self->overflow;
    const sk_feature *feature = &intake->inputs[found->input];
    const sk_table at = {.path = self->part->table.path, .row = found->row, .line = found->line};
    sk_error_set(message, "%s: column %u (%.80s): %g%s is beyond float32%s",
                 sk_table_place(&at).text, self->encoder.places[feature->column] + 1,
                 intake->columns[feature->column].name, found->value,
                 feature->lag ? ", from a row above," : "",
                 intake->source->rescale ? " on the scale of the training rows; correct it"
                                         : ", which ends at 3.4e38; set problem.rescale to true");
}

static sk_status store_part(storer *self, sk_arena *arena, sk_error *err) {
    const sk_intake *intake = self->intake;
    const size_t threads = (size_t)omp_get_max_threads(),
                 width = intake->column_count + 2 * (size_t)intake->target_count,
                 wanted = SK_MAX(threads * BATCH_CELLS / width, FEWEST_BATCH_ROWS),
                 rows = SK_MIN(wanted, self->part->marks.length);
    uint32_t *places = SK_TRY_NEW(arena, uint32_t, intake->column_count, err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        places[i] = self->part->places[intake->columns[i].place];
    self->batch_rows = (uint32_t)rows;
    self->lines = SK_TRY_NEW(arena, size_t, rows, err);
    self->wanted = SK_TRY_NEW(arena, double, rows * 2 * intake->target_count, err);
    self->tiles = SK_TRY_NEW(arena, tile, SK_DIVIDE_UP(rows, TILE_ROWS), err);
    SK_TRY(sk_encoder_open(&self->encoder, &intake->schema, places, self->batch_rows, err));
    return sk_source_file_scan(
        self->part, (sk_scan){self, read_row, .flush = store_batch, .batch_rows = rows}, err);
}

sk_status sk_intake_store_rows(sk_intake *intake, sk_input_tallies *tallies, sk_error *too_large,
                               sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    uint32_t filled[2] = {0, 0};
    *too_large->message = '\0';
    for (sk_source_file *part = intake->parts; part < intake->parts + intake->part_count; part++) {
        storer self = {intake, part, tallies, .filled = filled};
        const sk_status status = store_part(&self, &arena, err);
        if (self.overflow.row && !*too_large->message)
            describe_overflow(&self, too_large);
        sk_encoder_close(&self.encoder);
        SK_TRY(status);
        if (tallies)
            sk_touched_note(&self.unseen, &part->table,
                            "a category that is rare, or not in training: its inputs are all 0");
    }
    return SK_OK;
}
