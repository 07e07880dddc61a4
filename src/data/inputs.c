#include "data/inputs.h"

#include "base/notation.h"
#include "data/cell.h"
#include "data/encoder.h"
#include "data/touched.h"

#include <math.h>
#include <stdio.h>

enum { CHUNK_CELLS = 1 << 20, MOST_CHUNK_ROWS = 4096 };

static bool is_taken(const sk_schema *schema, const char *name) {
    bool taken = sk_is_among(name, schema->names + schema->input_count, sk_target_count(schema));
    for (uint32_t i = 0; i < schema->column_count; i++)
        taken |= strcmp(name, schema->columns[i].name) == 0;
    return taken;
}

/* Gives the first of the schema's columns that the table has no name for, or NULL. A name may be in
 * another case; but t is not T, unless the case of the whole header has changed. */
static const char *match_names(const sk_schema *schema, const sk_table *table, uint32_t *places) {
    uint32_t exact = 0;
    for (uint32_t i = 0; i < schema->column_count; i++)
        exact += (places[i] = sk_table_column(table, schema->columns[i].name)) != SK_NOWHERE;
    for (uint32_t i = 0; i < schema->column_count; i++) {
        const char *name = schema->columns[i].name;
        if (places[i] != SK_NOWHERE)
            continue;
        if (strlen(name) > 2 || (exact == 0 && schema->column_count > 1))
            places[i] = sk_table_column_any_case(table, name);
        if (places[i] == SK_NOWHERE || is_taken(schema, table->names[places[i]]))
            return name;
    }
    return NULL;
}

/* A table with no header may lack the targets, the columns that were left out, or both. */
enum { NO_TARGET = 1, NO_OTHERS = 2, ARRANGEMENTS = 4 };

static uint32_t targets_before(const sk_schema *schema, uint32_t place) {
    const uint32_t *places = schema->target_count ? schema->target_places : &schema->target_place;
    uint32_t count = 0;
    for (uint32_t k = 0; k < sk_target_count(schema); k++)
        count += places[k] < place;
    return count;
}

/* Says whether the table is as wide as the arrangement. */
static bool arrange(const sk_schema *schema, const sk_table *table, uint32_t arrangement,
                    uint32_t *places) {
    const bool lagged = schema->inputs[0].lag > 0; /* then the target is among the columns */
    const bool has_target = !lagged && !(arrangement & NO_TARGET);
    const bool lost_target = !lagged && !has_target;
    const uint32_t targets = sk_target_count(schema),
                   width = arrangement & NO_OTHERS ? schema->column_count + has_target * targets
                                                   : schema->table_width - lost_target * targets;
    if (width != table->columns || (!schema->table_width && arrangement != (NO_TARGET | NO_OTHERS)))
        return false;
    for (uint32_t i = 0; i < schema->column_count; i++) {
        const uint32_t place = schema->columns[i].place;
        const uint32_t before = targets_before(schema, place);
        places[i] =
            arrangement & NO_OTHERS ? i + has_target * before : place - lost_target * before;
        if (places[i] >= width)
            return false;
    }
    return true;
}

static bool has_stray_word(const sk_schema *schema, const sk_table *table, const uint32_t *places) {
    for (uint32_t i = 0; i < schema->column_count; i++)
        if (!schema->columns[i].is_text && sk_cell_kind_at(table, places[i]) == SK_CELL_WORD)
            return true;
    return false;
}

/* Where two arrangements are as wide, the words in the first row may rule one out. */
static sk_status match_places(const sk_schema *schema, sk_table *table, uint32_t *places,
                              sk_error *err) {
    const size_t bytes = schema->column_count * sizeof *places;
    uint32_t *candidate = SK_TRY_NEW(&table->arena, uint32_t, schema->column_count, err);
    bool found, matched = false;
    SK_TRY(sk_table_next(table, &found, err));
    for (uint32_t arrangement = 0; arrangement < ARRANGEMENTS; arrangement++) {
        if (!arrange(schema, table, arrangement, candidate) ||
            (matched && has_stray_word(schema, table, candidate)))
            continue;
        if (matched && memcmp(places, candidate, bytes) != 0 &&
            !has_stray_word(schema, table, places))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s has one column fewer than the table that was fitted, which may be "
                           "the target or the one that was left out; give it a header",
                           table->path);
        memcpy(places, candidate, bytes);
        matched = true;
    }
    sk_table_rewind(table);
    /* A result that does not know its table's width may still have named the columns by place. */
    if (matched || (!schema->table_width && !match_names(schema, table, places) &&
                    sk_table_column(table, schema->names[schema->input_count]) != SK_NOWHERE))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has %u column%s and no header that names the model's %u, from '%.80s'; add "
                   "one, or give just those columns in their order",
                   table->path, table->columns, sk_plural(table->columns), schema->column_count,
                   schema->columns[0].name);
}

static sk_status match(const sk_schema *schema, sk_table *table, uint32_t *places, sk_error *err) {
    if (!table->has_header)
        return match_places(schema, table, places, err);
    const char *lacking = match_names(schema, table, places);
    if (!lacking)
        return SK_OK;
    if (schema->had_header)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no column '%.80s', which the model reads (the nearest is '%.80s')%s",
                       table->path, lacking, sk_table_nearest(table, lacking),
                       table->format.fitted_encoding
                           ? "; if its encoding is not the training table's, set problem.encoding"
                           : "");
    sk_note(table->listener, "matched the columns of %s by place: the fitted table had no header",
            table->path);
    return match_places(schema, table, places, err);
}

/* NA is a level in a column where it was one in training. */
static void find_null_levels(const sk_schema *schema, const sk_table *table,
                             const uint32_t *places) {
    for (const sk_feature *input = schema->inputs; input < schema->inputs + schema->input_count;
         input++) {
        const char *other = schema->columns[input->column].other_level;
        if ((input->level && sk_null_word(input->level)) || (other && sk_null_word(other)))
            table->has_null_levels[places[input->column]] = true;
    }
}

typedef struct {
    sk_touched filled, unfilled, early, unseen, ungrouped;
    sk_group_inputs groups;
} row_warnings;

/* Writes the encoder's inputs `stride` apart. */
static void complete(const sk_encoder *encoder, const sk_table *table, double *to, size_t stride,
                     row_warnings *rows) {
    const sk_schema *schema = encoder->schema;
    const bool early = table->row <= encoder->most_lag;
    bool gap = false, hopeless = early;
    for (uint32_t i = 0; i < schema->input_count; i++) {
        gap |= isnan(encoder->inputs[i]);
        to[i * stride] = isnan(encoder->inputs[i]) ? schema->inputs[i].fill : encoder->inputs[i];
        hopeless |= isnan(to[i * stride]);
    }
    for (uint32_t i = 0; hopeless && i < schema->input_count; i++)
        to[i * stride] = (double)NAN;
    sk_touch(&rows->early, table, early);
    sk_touch(&rows->unfilled, table, hopeless && !early);
    sk_touch(&rows->filled, table, gap && !hopeless);
    bool is_ungrouped = rows->groups.count && !hopeless;
    for (uint32_t i = 0; i < rows->groups.count; i++)
        is_ungrouped &= encoder->inputs[rows->groups.first + i] == 0;
    sk_touch(&rows->ungrouped, table, is_ungrouped);
    sk_touch(&rows->unseen, table, encoder->unseen && !hopeless && !is_ungrouped);
}

/* Without headers, names are places, which hold only in a table as wide as the fitted one. */
static sk_status find_sigma(const sk_schema *schema, const sk_sigma_column *sigma,
                            const sk_table *table, uint32_t *place, sk_error *err) {
    *place = SK_NOWHERE;
    if (sigma->is_required)
        return sk_table_find(table, sigma->name, place, err);
    if (!sigma->name || (!table->has_header && table->columns != schema->table_width))
        return SK_OK;
    *place = sk_table_column(table, sigma->name);
    if (*place == SK_NOWHERE && strlen(sigma->name) > 2)
        *place = sk_table_column_any_case(table, sigma->name);
    return SK_OK;
}

static sk_status read_sigma(sk_table *table, uint32_t place, sk_sigma_column *sigma, double *value,
                            sk_error *err) {
    *value = (double)NAN;
    if (place != SK_NOWHERE)
        SK_TRY(sk_cell_number(table, place, value, err));
    sigma->lacking += isnan(*value) != 0;
    return *value < 0
               ? SK_CELL_FAIL(table, place, err, "is negative, which a standard error cannot be")
               : SK_OK;
}

static sk_status deliver(const sk_schema *schema, sk_sigma_column *sigma, sk_table *table,
                         sk_inputs_sink sink, void *context, sk_error *err) {
    const size_t count = schema->input_count, targets = sk_target_count(schema);
    const size_t room = SK_MIN(SK_DIVIDE_UP(CHUNK_CELLS, count), MOST_CHUNK_ROWS);
    uint32_t *places = SK_TRY_NEW(&table->arena, uint32_t, schema->column_count, err);
    const double **inputs = SK_TRY_NEW(&table->arena, const double *, count + targets, err);
    double *chunk = SK_TRY_NEW(&table->arena, double, (count + targets) * room, err);
    for (size_t i = 0; i < count + targets; i++)
        inputs[i] = chunk + i * room;
    SK_TRY(match(schema, table, places, err));
    find_null_levels(schema, table, places);
    uint32_t sigma_places[SK_MAX_TARGETS];
    for (size_t k = 0; k < targets; k++)
        SK_TRY(find_sigma(schema, &sigma[k], table, &sigma_places[k], err));
    SK_RELEASED_BY(sk_encoder_close) sk_encoder encoder = {0};
    SK_TRY(sk_encoder_open(&encoder, schema, places, 1, err));
    row_warnings rows = {.groups = sk_group_inputs_of(schema)};
    for (bool found = true; found;) {
        size_t held = 0;
        for (; held < room; held++) {
            SK_TRY(sk_table_next(table, &found, err));
            if (!found)
                break;
            SK_TRY(sk_encoder_take(&encoder, table, err));
            complete(&encoder, table, chunk + held, room, &rows);
            for (size_t k = 0; k < targets; k++)
                SK_TRY(read_sigma(table, sigma_places[k], &sigma[k],
                                  chunk + (count + k) * room + held, err));
        }
        if (held)
            SK_TRY(sink(context, inputs, held, err));
    }
    char ungrouped[256];
    snprintf(ungrouped, sizeof ungrouped,
             "a level of %.80s that was not fitted, and so no prediction if constants differ by it",
             schema->columns[schema->inputs[rows.groups.first].column].name);
    sk_touched_note(&rows.ungrouped, table, ungrouped);
    sk_touched_note(&rows.early, table, "too few rows above for the lags, and so no prediction");
    sk_touched_note(&rows.unfilled, table, "a missing input, and so no prediction");
    sk_touched_note(&rows.filled, table, "a missing input, which took the training median");
    sk_touched_note(&rows.unseen, table, "a category that the model lacks, whose inputs are all 0");
    return SK_OK;
}

sk_status sk_inputs_read(const sk_schema *schema, const char *path, const sk_format *format,
                         sk_inputs_sink sink, void *context, const sk_listener *listener,
                         sk_error *err) {
    return sk_inputs_read_with(schema, (sk_sigma_column[SK_MAX_TARGETS]){0}, path, format, sink,
                               context, listener, err);
}

sk_status sk_inputs_read_with(const sk_schema *schema, sk_sigma_column *sigma, const char *path,
                              const sk_format *format, sk_inputs_sink sink, void *context,
                              const sk_listener *listener, sk_error *err) {
    sk_format adapted = format ? *format : (sk_format){0};
    SK_SCOPED(sk_arena) scratch = {0};
    const char **names = SK_TRY_NEW(&scratch, const char *, schema->column_count, err);
    for (uint32_t i = 0; i < schema->column_count; i++)
        names[i] = schema->columns[i].name;
    adapted.expected = names[0];
    adapted.names = names;
    adapted.name_count = schema->had_header ? schema->column_count : 0;
    adapted.keeps_gaps = true;
    adapted.fitted_decimal = adapted.fitted_decimal ? adapted.fitted_decimal : schema->decimal;
    SK_RELEASED_BY(sk_table_close) sk_table table = {0};
    SK_TRY(sk_table_open(&table, path, &adapted, listener, err));
    return deliver(schema, sigma, &table, sink, context, err);
}
