/* The rows as the arrays that every rank holds. */
#include "eval/form.h"
#include "problems/regression/intake.h"

const char *const sk_source_kept[] = {SK_SCHEMA_ARRAYS, "scaling", "input_scalings", "sigma_name",
                                      NULL};

static const char *const set_names[2][4] = {
    {"train", "train_target", "train_exact", "train_weights"},
    {"test", "test_target", "test_exact", "test_weights"}};

static void pack_rows(const sk_intake *intake, const sk_filling *set, const char *const names[4],
                      sk_arrays *arrays) {
    const uint32_t inputs = intake->schema.input_count;
    const uint32_t columns = set->rows ? inputs + 1 + (set->weights != NULL) : 0;
    sk_arrays_add(arrays, names[0], SK_F32, columns, set->padded, set->columns);
    sk_arrays_add(arrays, names[1], SK_F64, set->rows, 0, set->target);
    sk_arrays_add(arrays, names[2], SK_F64, set->exact ? inputs : 0, set->rows, set->exact);
    sk_arrays_unhash_last(arrays);
    sk_arrays_add(arrays, names[3], SK_F64, set->weights ? set->rows : 0, 0, set->weights);
    if (!intake->source->sigma) /* the scale of other weights does not matter */
        sk_arrays_unhash_last(arrays);
}

/* So that `predict` can find the column in another table. */
static sk_status pack_sigma_name(const sk_intake *intake, sk_arena *arena, sk_arrays *arrays,
                                 sk_error *err) {
    const char *name = intake->parts[0].table.names[intake->weights];
    const size_t bytes = strlen(name) + 1;
    memcpy(SK_TRY_ARRAY(arrays, arena, "sigma_name", SK_U8, bytes, 0, err), name, bytes);
    sk_arrays_unhash_last(arrays);
    return SK_OK;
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
                              uint32_t inputs) {
    const sk_array *columns = sk_arrays_get(arrays, names[0]);
    const sk_array *target = sk_arrays_get(arrays, names[1]);
    const sk_array *exact = sk_arrays_get(arrays, names[2]);
    return (sk_row_set){.rows = (uint32_t)target->rows,
                        .blocks = (uint32_t)(columns->columns / SK_BLOCK_ROWS),
                        .columns = columns->data,
                        .weighted = columns->rows > inputs + 1,
                        .weights = sk_arrays_get(arrays, names[3])->data,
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
