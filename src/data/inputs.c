#include "data/inputs.h"

#include "data/table.h"

static sk_status deliver(const sk_schema *schema, sk_table *table, sk_arena *arena,
                         sk_matrix *matrix, sk_inputs_sink sink, void *context, sk_error *err) {
    const uint32_t count = schema->input_count;
    uint32_t *chosen = SK_NEW(arena, uint32_t, count);
    const double **inputs = SK_NEW(arena, const double *, count);
    if (!chosen || !inputs)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = i;
        if (table->has_header || table->columns != count)
            SK_TRY(sk_table_find(table, schema->names[i], &chosen[i], err));
    }
    SK_TRY(sk_table_read(table, chosen, matrix, err));
    for (size_t row = 0; row < matrix->rows; row++) {
        for (uint32_t i = 0; i < count; i++)
            inputs[i] = &matrix->values[row * count + i];
        SK_TRY(sink(context, inputs, 1, err));
    }
    return SK_OK;
}

sk_status sk_inputs_read(const sk_schema *schema, const char *path, const sk_format *format,
                         sk_inputs_sink sink, void *context, const sk_listener *listener,
                         sk_error *err) {
    (void)format;
    (void)listener;
    sk_arena arena = {0};
    sk_table table;
    sk_matrix matrix = {.columns = schema->input_count};
    sk_status status = sk_table_open(&table, &arena, path, err);
    if (status == SK_OK)
        status = deliver(schema, &table, &arena, &matrix, sink, context, err);
    sk_table_close(&table);
    sk_matrix_free(&matrix);
    sk_arena_free(&arena);
    return status;
}
