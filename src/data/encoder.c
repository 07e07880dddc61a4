#include "data/encoder.h"

#include "data/cell.h"
#include "data/truth_table.h"

#include <math.h>

static sk_status know_level(sk_levels *levels, const char *label, uint32_t *index, sk_error *err) {
    const sk_level level = sk_level_of(label);
    if ((*index = sk_levels_find(levels, level)) != SK_NOWHERE)
        return SK_OK;
    *index = levels->count;
    return sk_levels_add(levels, level, err);
}

sk_status sk_encoder_open(sk_encoder *encoder, const sk_schema *schema, const uint32_t *places,
                          uint32_t rows, sk_error *err) {
    *encoder = (sk_encoder){.schema = schema, .places = places};
    for (uint32_t i = 0; i < schema->input_count; i++)
        encoder->most_lag = SK_MAX(encoder->most_lag, schema->inputs[i].lag);
    encoder->slots = rows + encoder->most_lag;
    sk_arena *arena = &encoder->arena;
    encoder->inputs = SK_TRY_NEW(arena, double, schema->input_count, err);
    encoder->levels = SK_TRY_NEW(arena, sk_levels, schema->column_count, err);
    encoder->level_of = SK_TRY_NEW(arena, uint32_t, schema->input_count, err);
    encoder->cells = SK_TRY_NEW(arena, double, (size_t)encoder->slots * schema->column_count, err);
    for (uint32_t i = 0; i < schema->input_count; i++) {
        const sk_feature *input = &schema->inputs[i];
        if (input->level)
            SK_TRY(know_level(&encoder->levels[input->column], input->level, &encoder->level_of[i],
                              err));
    }
    for (uint32_t i = 0, index; i < schema->column_count; i++)
        if (schema->columns[i].other_level)
            SK_TRY(know_level(&encoder->levels[i], schema->columns[i].other_level, &index, err));
    return SK_OK;
}

static double *cells_of(const sk_encoder *encoder, uint64_t row) {
    const size_t slot = encoder->slots > 1 ? (uint32_t)row % encoder->slots : 0;
    return encoder->cells + slot * encoder->schema->column_count;
}

static sk_status read_level(const sk_levels *levels, sk_table *table, uint32_t place, double *cell,
                            sk_error *err) {
    *cell = (double)NAN;
    if (sk_cell_is_gap(table, place, true))
        return SK_OK;
    sk_level level;
    SK_TRY(sk_cell_level(table, place, &level, err));
    uint32_t index = sk_levels_find(levels, level);
    if (index == SK_NOWHERE && level.label && table->format.match_case != SK_YES)
        index = sk_levels_find_any_case(levels, level.label);
    *cell = index;
    if (index != SK_NOWHERE || !table->format.fitted_encoding || !level.label)
        return SK_OK;
    for (const char *at = level.label; *at; at++)
        if (*at & 0x80)
            return SK_CELL_FAIL(table, place, err,
                                "is no category of the model, as read in the training table's "
                                "encoding; set problem.encoding to this table's, such as UTF-8");
    return SK_OK;
}

sk_status sk_encoder_read(const sk_encoder *encoder, sk_table *table, sk_error *err) {
    const sk_schema *schema = encoder->schema;
    double *cells = cells_of(encoder, table->row);
    for (uint32_t i = 0; i < schema->column_count; i++) {
        const uint32_t place = encoder->places[i];
        if (schema->columns[i].is_text)
            SK_TRY(read_level(&encoder->levels[i], table, place, &cells[i], err));
        else if (table->format.holds_bits)
            SK_TRY(sk_cell_bit_number(table, place, &cells[i], err));
        else if (table->texts[place] || isinf(table->numbers[place]))
            SK_TRY(sk_cell_number(table, place, &cells[i], err));
        else
            cells[i] = table->numbers[place];
    }
    return SK_OK;
}

void sk_encoder_values(const sk_encoder *encoder, uint32_t input, uint64_t first, size_t count,
                       double *values, bool *unseen) {
    const sk_feature *feature = &encoder->schema->inputs[input];
    const size_t width = encoder->schema->column_count;
    size_t i = 0;
    for (; i < count && first + i <= feature->lag; i++)
        values[i] = (double)NAN;
    const double *cells = cells_of(encoder, first + i - feature->lag), *const end =
                                                                           encoder->cells +
                                                                           encoder->slots * width;
    for (; i < count; i++) {
        values[i] = cells[feature->column];
        cells = cells + width == end ? encoder->cells : cells + width;
    }
    for (i = 0; feature->level && i < count; i++) {
        if (values[i] == SK_NOWHERE)
            __atomic_store_n(&unseen[i], true, __ATOMIC_RELAXED);
        if (!isnan(values[i]))
            values[i] = values[i] == encoder->level_of[input];
    }
}

sk_status sk_encoder_take(sk_encoder *encoder, sk_table *table, sk_error *err) {
    SK_TRY(sk_encoder_read(encoder, table, err));
    encoder->unseen = false;
    for (uint32_t i = 0; i < encoder->schema->input_count; i++)
        sk_encoder_values(encoder, i, table->row, 1, &encoder->inputs[i], &encoder->unseen);
    return SK_OK;
}

void sk_encoder_close(sk_encoder *encoder) {
    for (uint32_t i = 0; encoder->levels && i < encoder->schema->column_count; i++)
        sk_levels_free(&encoder->levels[i]);
    sk_arena_free(&encoder->arena);
    *encoder = (sk_encoder){0};
}
