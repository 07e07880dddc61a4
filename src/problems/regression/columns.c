/* The rows as the arrays that every rank holds. */
#include "base/thread.h"
#include "eval/form.h"
#include "problems/regression/intake.h"
#include "problems/regression/scaling.h"

const char *const sk_source_kept[] = {SK_SCHEMA_ARRAYS, "scaling", "input_scalings", "sigma_name",
                                      NULL};

static const char *const set_names[2][4] = {
    {"train", "train_target", "train_exact", "train_weights"},
    {"test", "test_target", "test_exact", "test_weights"}};

static void pack_rows(const sk_intake *intake, const sk_filling *set, const char *const names[4],
                      sk_arrays *arrays) {
    const uint32_t inputs = intake->schema.input_count;
    const uint32_t wanted = intake->target_count > 1 ? 0 : 1 + (set->weights != NULL),
                   columns = set->rows ? inputs + wanted : 0;
    const uint64_t cells = (uint64_t)intake->target_count * set->rows;
    sk_arrays_add(arrays, names[0], SK_F32, columns, set->padded, set->columns);
    sk_arrays_add(arrays, names[1], SK_F64, cells, 0, set->target);
    sk_arrays_add(arrays, names[2], SK_F64, set->exact ? inputs : 0, set->rows, set->exact);
    sk_arrays_unhash_last(arrays);
    sk_arrays_add(arrays, names[3], SK_F64, set->weights ? cells : 0, 0, set->weights);
    if (!intake->source->sigma && wanted) /* the columns have other weights, scaled */
        sk_arrays_unhash_last(arrays);
}

/* So that `predict` can find the column in another table. */
static sk_status pack_sigma_name(const sk_intake *intake, sk_arena *arena, sk_arrays *arrays,
                                 sk_error *err) {
    const char *names[SK_MAX_TARGETS];
    for (uint32_t k = 0; k < intake->target_count; k++)
        names[k] = intake->parts[0].table.names[intake->targets[k].weights];
    return sk_pack_texts(names, intake->target_count, "sigma_name", false, arena, arrays, err);
}

/* The order of the hashed arrays is part of the fingerprint, which stored results are checked by.
 */
sk_status sk_intake_pack(const sk_intake *intake, sk_arena *arena, sk_arrays *arrays,
                         sk_error *err) {
    SK_TRY(sk_schema_pack(&intake->schema, arena, arrays, err));
    sk_scaling *scaling = SK_TRY_ARRAY(arrays, arena, "scaling", SK_F64, 2, 0, err);
    *scaling = intake->scaling;
    bool rescaled = false;
    for (uint32_t i = 0; i < intake->schema.input_count; i++)
        rescaled |= intake->input_scalings[i].centre != 0 || intake->input_scalings[i].scale != 1;
    sk_arrays_add(arrays, "input_scalings", SK_F64, intake->schema.input_count, 2,
                  intake->input_scalings);
    if (!rescaled)
        sk_arrays_unhash_last(arrays);
    pack_rows(intake, &intake->sets[0], set_names[0], arrays);
    pack_rows(intake, &intake->sets[1], set_names[1], arrays);
    return intake->source->sigma ? pack_sigma_name(intake, arena, arrays, err) : SK_OK;
}

static sk_row_set unpack_rows(const sk_arrays *arrays, const char *const names[4],
                              const sk_schema *schema) {
    const sk_array *columns = sk_arrays_get(arrays, names[0]);
    const sk_array *target = sk_arrays_get(arrays, names[1]);
    const sk_array *exact = sk_arrays_get(arrays, names[2]);
    return (sk_row_set){.rows = (uint32_t)(target->rows / sk_target_count(schema)),
                        .blocks = (uint32_t)(columns->columns / SK_BLOCK_ROWS),
                        .columns = columns->data,
                        .weighted = sk_arrays_get(arrays, names[3])->rows > 0,
                        .weights = sk_arrays_get(arrays, names[3])->data,
                        .target = target->data,
                        .exact = exact->rows ? exact->data : NULL};
}

sk_status sk_columns_unpack(const sk_arrays *arrays, sk_arena *arena, sk_columns *columns,
                            sk_error *err) {
    SK_TRY(sk_schema_unpack(arrays, arena, &columns->schema, err));
    columns->scaling = *(const sk_scaling *)sk_arrays_get(arrays, "scaling")->data;
    columns->input_scalings = sk_arrays_get(arrays, "input_scalings")->data;
    columns->train = unpack_rows(arrays, set_names[0], &columns->schema);
    columns->test = unpack_rows(arrays, set_names[1], &columns->schema);
    const sk_array *repeated = sk_arrays_find(arrays, "repeated");
    columns->repeated = repeated ? repeated->data : NULL;
    return SK_OK;
}

/* Copies a column's cells on the rows whose target is not NaN. */
static void take_cells(void *to, const void *from, size_t bytes, const double *target,
                       size_t rows) {
    for (size_t row = 0, kept = 0; row < rows; row++)
        if (!isnan(target[row]))
            memcpy((char *)to + kept++ * bytes, (const char *)from + row * bytes, bytes);
}

/* The size of a set's rows that have target k. */
static sk_filling shape_for(const sk_row_set *all, uint32_t k) {
    sk_filling own = {0};
    for (size_t row = 0; row < all->rows; row++)
        own.rows += !isnan(all->target[(size_t)k * all->rows + row]);
    own.padded = SK_DIVIDE_UP((size_t)own.rows, SK_BLOCK_ROWS) * SK_BLOCK_ROWS;
    return own;
}

static size_t words_of(const sk_row_set *all, size_t inputs, size_t padded) {
    return (inputs + 1 + all->weighted) * padded;
}

static void take_inputs(const sk_row_set *all, size_t inputs, uint32_t k, size_t padded,
                        float *columns) {
#pragma omp parallel for if (sk_worth_threads(inputs * all->rows))
    for (size_t i = 0; i < inputs; i++)
        take_cells(columns + i * padded, all->columns + i * all->blocks * SK_BLOCK_ROWS,
                   sizeof(float), all->target + (size_t)k * all->rows, all->rows);
}

sk_status sk_repeat_for_targets(const sk_columns *all, sk_arena *arena, sk_arrays *arrays,
                                sk_error *err) {
    const sk_row_set *sets[] = {&all->train, &all->test};
    const size_t inputs = all->schema.input_count, parts = 2 * (size_t)all->schema.target_count;
    size_t padded[2 * SK_MAX_TARGETS], words = 0;
    for (uint32_t i = 0; i < parts; i++) {
        padded[i] = shape_for(sets[i % 2], i / 2).padded;
        words += words_of(sets[i % 2], inputs, padded[i]);
    }
    float *next = SK_TRY_ARRAY(arrays, arena, "repeated", SK_F32, words, 0, err);
    sk_arrays_unhash_last(arrays);
    for (uint32_t i = 0; i < parts; i++) {
        take_inputs(sets[i % 2], inputs, i / 2, padded[i], next);
        next += words_of(sets[i % 2], inputs, padded[i]);
    }
    return SK_OK;
}

static sk_status take_rows(const sk_row_set *all, size_t inputs, uint32_t k, float **repeated,
                           sk_arena *arena, sk_filling *own, sk_error *err) {
    const size_t rows = all->rows;
    const double *target = all->target + k * rows;
    *own = shape_for(all, k);
    own->exact = (double *)all->exact;
    const size_t words = words_of(all, inputs, own->padded);
    own->columns = repeated ? *repeated : SK_TRY_NEW(arena, float, words, err);
    if (repeated)
        *repeated += words;
    else
        take_inputs(all, inputs, k, own->padded, own->columns);
    own->target = SK_TRY_NEW(arena, double, own->rows, err);
    take_cells(own->target, target, sizeof(double), target, rows);
    if (all->weighted) {
        own->weights = SK_TRY_NEW(arena, double, own->rows, err);
        take_cells(own->weights, all->weights + k * rows, sizeof(double), target, rows);
    }
    if (!all->exact || own->rows == rows)
        return SK_OK;
    own->exact = SK_TRY_NEW(arena, double, inputs * own->rows, err);
    for (size_t i = 0; i < inputs; i++)
        take_cells(own->exact + i * own->rows, all->exact + i * rows, sizeof(double), target, rows);
    return SK_OK;
}

sk_status sk_columns_of_target(const sk_source *source, const sk_columns *all, uint32_t target,
                               float **repeated, sk_arena *arena, sk_columns *columns,
                               sk_error *err) {
    const uint32_t inputs = all->schema.input_count;
    sk_filling sets[2];
    *columns = *all;
    columns->repeated = NULL;
    SK_TRY(sk_schema_of_target(&all->schema, target, arena, &columns->schema, err));
    SK_TRY(take_rows(&all->train, inputs, target, repeated, arena, &sets[0], err));
    SK_TRY(take_rows(&all->test, inputs, target, repeated, arena, &sets[1], err));
    if (sets[0].rows == 0)
        return SK_NODE_FAIL(source->target, err, "no training row has a value of %.80s",
                            sk_target_name(&all->schema, target));
    columns->scaling = sk_scale_target(sets[0].target, sets[0].rows, source->standardize);
    for (const sk_filling *set = sets; set < sets + 2; set++) {
        sk_fill_wanted(set, inputs, columns->scaling, source->sigma);
        *(set == sets ? &columns->train : &columns->test) =
            (sk_row_set){set->rows,    (uint32_t)(set->padded / SK_BLOCK_ROWS),
                         set->columns, set->weights != NULL,
                         set->weights, set->target,
                         set->exact};
    }
    return SK_OK;
}
