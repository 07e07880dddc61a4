#include "problems/regression/columns.h"

#include "base/random.h"

#include <stdlib.h>

sk_status sk_samples_split(sk_samples *samples, double share, uint64_t seed, sk_error *err) {
    sk_matrix *train = &samples->train;
    const uint32_t rows = (uint32_t)train->rows;
    uint32_t wanted = SK_MIN((uint32_t)(share * rows + 0.5), rows - 1);
    train->rows = 0;
    for (uint32_t row = 0; row < rows; row++) {
        sk_random random = sk_random_at(seed, 0, 0, row, SK_DRAW_SPLIT);
        const bool tested = sk_random_below(&random, rows - row) < wanted;
        double *to = tested ? sk_matrix_add_row(&samples->test)
                            : train->values + train->rows++ * train->columns;
        if (!to)
            return sk_matrix_too_large(&(sk_matrix){.rows = rows, .columns = train->columns}, err);
        memmove(to, train->values + row * train->columns, train->columns * sizeof *to);
        wanted -= tested;
    }
    return SK_OK;
}

static double target_of(const sk_matrix *matrix, size_t row) {
    return matrix->values[(row + 1) * matrix->columns - 1];
}

/* The number with the fewest digits within `slack` of `value`: these end up in the formula. */
static double round_within(double value, double slack) {
    if (fabs(value) <= slack)
        return 0;
    for (int digits = 1; digits < 17; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, value);
        const double rounded = strtod(text, NULL);
        if (fabs(rounded - value) <= slack)
            return rounded;
    }
    return value;
}

/* A target that small programs can reach as it is stays as it is, so that an exact formula is not
 * hidden behind two more constants. */
static sk_scaling choose_scaling(const sk_matrix *train, sk_standardize standardize) {
    double mean = 0, variance = 0;
    for (size_t row = 0; row < train->rows; row++)
        mean += target_of(train, row);
    mean /= (double)train->rows;
    for (size_t row = 0; row < train->rows; row++)
        variance += (target_of(train, row) - mean) * (target_of(train, row) - mean);
    const double deviation = sqrt(variance / (double)train->rows);
    const bool within_reach =
        fabs(mean) <= 2 * deviation && deviation >= 1. / 16 && deviation <= 64;
    if (standardize == SK_STANDARDIZE_NEVER || (standardize == SK_STANDARDIZE_AUTO && within_reach))
        return (sk_scaling){0, 1};
    return (sk_scaling){round_within(mean, deviation / 20),
                        deviation > 0 ? round_within(deviation, deviation / 20) : 1};
}

static sk_status pack_rows(const sk_matrix *matrix, sk_scaling scaling, const char *columns_name,
                           const char *target_name, sk_arena *arena, sk_arrays *arrays,
                           sk_error *err) {
    const size_t padded = SK_DIVIDE_UP(matrix->rows, SK_BLOCK_ROWS) * SK_BLOCK_ROWS;
    const size_t inputs = matrix->columns - 1;
    float *columns = sk_arrays_new(arrays, arena, columns_name, SK_F32,
                                   matrix->rows ? matrix->columns : 0, padded);
    double *target = sk_arrays_new(arrays, arena, target_name, SK_F64, matrix->rows, 0);
    if (!columns || !target)
        return sk_matrix_too_large(matrix, err);
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t i = 0; i < inputs; i++)
            columns[i * padded + row] = (float)matrix->values[row * matrix->columns + i];
        target[row] = target_of(matrix, row);
        columns[inputs * padded + row] = (float)((target[row] - scaling.centre) / scaling.scale);
    }
    return SK_OK;
}

enum { MOST_EXACT_CELLS = 1 << 22 };

static sk_status pack_exact(const sk_matrix *matrix, bool wanted, const char *name, sk_arena *arena,
                            sk_arrays *arrays, sk_error *err) {
    const size_t inputs = wanted && matrix->rows ? matrix->columns - 1 : 0;
    double *exact = sk_arrays_new(arrays, arena, name, SK_F64, inputs, matrix->rows);
    if (!exact)
        return SK_NO_MEMORY(err);
    sk_arrays_unhash_last(arrays);
    for (size_t i = 0; i < inputs; i++)
        for (size_t row = 0; row < matrix->rows; row++)
            exact[i * matrix->rows + row] = matrix->values[row * matrix->columns + i];
    return SK_OK;
}

sk_status sk_columns_pack(const sk_samples *samples, sk_standardize standardize, sk_arena *arena,
                          sk_arrays *arrays, sk_error *err) {
    const uint32_t count = (uint32_t)samples->train.columns - 1;
    sk_source_column *columns = SK_NEW(arena, sk_source_column, count);
    sk_feature *inputs = SK_NEW(arena, sk_feature, count);
    if (!columns || !inputs)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < count; i++) {
        columns[i] = (sk_source_column){.name = samples->names[i], .place = i};
        inputs[i] = (sk_feature){.column = i, .fill = (double)NAN};
    }
    const sk_schema schema = {count, count, columns, inputs, .names = samples->names};
    SK_TRY(sk_schema_pack(&schema, arena, arrays, err));
    sk_scaling *scaling = sk_arrays_new(arrays, arena, "scaling", SK_F64, 2, 0);
    sk_scaling *scalings = sk_arrays_new(arrays, arena, "input_scalings", SK_F64, count, 2);
    if (!scaling || !scalings)
        return SK_NO_MEMORY(err);
    sk_arrays_unhash_last(arrays);
    for (uint32_t i = 0; i < count; i++)
        scalings[i] = (sk_scaling){0, 1};
    *scaling = choose_scaling(&samples->train, standardize);
    SK_TRY(pack_rows(&samples->train, *scaling, "train", "train_target", arena, arrays, err));
    SK_TRY(pack_rows(&samples->test, *scaling, "test", "test_target", arena, arrays, err));
    const bool exact = (samples->train.rows + samples->test.rows) * count <= MOST_EXACT_CELLS;
    SK_TRY(pack_exact(&samples->train, exact, "train_exact", arena, arrays, err));
    return pack_exact(&samples->test, exact, "test_exact", arena, arrays, err);
}

const char *const sk_source_kept[] = {SK_SCHEMA_ARRAYS, "scaling", "input_scalings", NULL};

static const char *const set_names[2][3] = {{"train", "train_target", "train_exact"},
                                            {"test", "test_target", "test_exact"}};

static sk_row_set unpack_rows(const sk_arrays *arrays, const char *const names[3],
                              uint32_t inputs) {
    const sk_array *columns = sk_arrays_get(arrays, names[0]);
    const sk_array *target = sk_arrays_get(arrays, names[1]);
    const sk_array *exact = sk_arrays_get(arrays, names[2]);
    return (sk_row_set){.rows = (uint32_t)target->rows,
                        .blocks = (uint32_t)(columns->columns / SK_BLOCK_ROWS),
                        .columns = columns->data,
                        .weighted = columns->rows > inputs + 1,
                        .target = target->data,
                        .exact = exact->rows ? exact->data : NULL};
}

sk_status sk_columns_unpack(const sk_arrays *arrays, sk_arena *arena, sk_columns *columns,
                            sk_error *err) {
    SK_TRY(sk_schema_unpack(arrays, arena, &columns->schema, err));
    columns->scaling = *(const sk_scaling *)sk_arrays_get(arrays, "scaling")->data;
    columns->input_scalings = sk_arrays_get(arrays, "input_scalings")->data;
    columns->train = unpack_rows(arrays, set_names[0], columns->schema.input_count);
    columns->test = unpack_rows(arrays, set_names[1], columns->schema.input_count);
    return SK_OK;
}
