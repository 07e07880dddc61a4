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

sk_status sk_columns_pack(const sk_samples *samples, sk_standardize standardize, sk_arena *arena,
                          sk_arrays *arrays, sk_error *err) {
    size_t bytes = 0;
    for (size_t i = 0; i < samples->train.columns; i++)
        bytes += strlen(samples->names[i]) + 1;
    char *names = sk_arrays_new(arrays, arena, "names", SK_U8, bytes, 0);
    sk_scaling *scaling = sk_arrays_new(arrays, arena, "scaling", SK_F64, 2, 0);
    if (!names || !scaling)
        return SK_NO_MEMORY(err);
    for (size_t i = 0; i < samples->train.columns; i++)
        names = stpcpy(names, samples->names[i]) + 1;
    *scaling = choose_scaling(&samples->train, standardize);
    SK_TRY(pack_rows(&samples->train, *scaling, "train", "train_target", arena, arrays, err));
    return pack_rows(&samples->test, *scaling, "test", "test_target", arena, arrays, err);
}

static sk_row_set unpack_rows(const sk_array *columns, const sk_array *target, uint32_t inputs) {
    return (sk_row_set){{.columns = columns->data,
                         .inputs = inputs,
                         .rows = (uint32_t)target->rows,
                         .blocks = (uint32_t)(columns->columns / SK_BLOCK_ROWS)},
                        target->data};
}

sk_status sk_columns_unpack(const sk_arrays *arrays, sk_arena *arena, sk_columns *columns,
                            sk_error *err) {
    const sk_array *train = sk_arrays_get(arrays, "train");
    const uint32_t inputs = (uint32_t)train->rows - 1;
    columns->names = SK_NEW(arena, const char *, inputs + 1);
    if (!columns->names)
        return SK_NO_MEMORY(err);
    const char *name = sk_arrays_get(arrays, "names")->data;
    for (uint32_t i = 0; i <= inputs; i++, name += strlen(name) + 1)
        columns->names[i] = name;
    columns->scaling = *(const sk_scaling *)sk_arrays_get(arrays, "scaling")->data;
    columns->train = unpack_rows(train, sk_arrays_get(arrays, "train_target"), inputs);
    columns->test =
        unpack_rows(sk_arrays_get(arrays, "test"), sk_arrays_get(arrays, "test_target"), inputs);
    return SK_OK;
}
