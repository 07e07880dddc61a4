/* How a table was read, for `skerry check`. */
#include "data/amount.h"
#include "problems/regression/intake.h"

enum { MOST_LISTED_ROWS = 20, WIDEST_NAME = 32, TYPE_WIDTH = 16 };

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

/* Control characters become spaces, so that a name cannot drive the terminal. */
static void add_padded(sk_text *text, const char *cell, int width) {
    for (const char *at = cell; *at; at++)
        sk_text_append(text, (unsigned char)*at < ' ' ? " " : at, 1);
    sk_text_add(text, "%*s", SK_MAX(width - width_of(cell), 0) + 2, "");
}

static void add_type(const sk_intake *intake, uint32_t column, bool is_text, sk_text *text) {
    static const char *const types[] = {
        [SK_HOLDS_NUMBERS] = "number", [SK_HOLDS_LEVELS] = "category", [SK_HOLDS_MIXTURE] = "text",
        [SK_HOLDS_AMOUNTS] = "text",   [SK_HOLDS_NOTHING] = "-",       [SK_HOLDS_ONE_WORD] = "text",
        [SK_HOLDS_INDEX] = "number",   [SK_HOLDS_NAMES] = "text",      [SK_HOLDS_DATES] = "date"};
    const uint8_t unit = intake->parts[0].table.units[column];
    char type[32];
    snprintf(type, sizeof type, "number, in %s", sk_unit_name(unit));
    add_padded(text,
               is_text             ? "category"
               : unit > SK_NO_UNIT ? type
                                   : types[intake->findings[column].content],
               TYPE_WIDTH);
}

static void add_columns(const sk_intake *intake, sk_text *text) {
    const sk_table *table = &intake->parts[0].table;
    int width = 4;
    for (uint32_t i = 0; i < table->columns; i++)
        width = SK_MAX(width, SK_MIN(width_of(table->names[i]), WIDEST_NAME));
    sk_text_add(text, "column  %-*s  %-*s  role\n", width, "name", TYPE_WIDTH, "type");
    const sk_source_column *next = intake->columns, *end = next + intake->column_count;
    for (uint32_t i = 0; i < table->columns; i++) {
        const sk_source_column *input = next < end && next->place == i ? next++ : NULL;
        const bool is_target = sk_intake_is_target(intake, i);
        sk_text_add(text, "%6u  ", i + 1);
        add_padded(text, table->names[i], width);
        add_type(intake, i, is_target ? intake->classes.count > 0 : input && input->is_text, text);
        if (is_target || input || sk_intake_is_weights(intake, i))
            sk_text_add(text, "%s\n",
                        is_target               ? "target"
                        : input                 ? "input"
                        : intake->source->sigma ? "sigma"
                                                : "weights");
        else
            sk_text_add(text, "left out: %s\n",
                        intake->left_out[i] ? intake->left_out[i] : "one category in training");
    }
}

static sk_status add_dropped(sk_source_file *part, sk_text *text, sk_error *err) {
    size_t count = 0;
    for (size_t i = 0; i < part->marks.length; i++)
        count += (part->marks.data[i] & SK_ROW_DROPPED) != 0;
    if (count == 0)
        return SK_OK;
    sk_table *table = &part->table;
    sk_text_add(text, "%s: %zu row%s left out, on %s%s", table->path, count, sk_plural(count),
                table->line ? "line" : "row", sk_plural(count));
    sk_table_rewind(table);
    for (size_t listed = 0; listed < SK_MIN(count, MOST_LISTED_ROWS);) {
        int mark;
        SK_TRY(sk_source_file_next(part, &mark, err));
        if (mark & SK_ROW_DROPPED)
            sk_text_add(text, "%s %zu", listed++ ? "," : "",
                        table->line ? table->line : table->row);
    }
    sk_text_add(text, "%s\n", count > MOST_LISTED_ROWS ? ", ..." : "");
    return SK_OK;
}

sk_status sk_intake_describe(sk_intake *intake, sk_text *text, sk_error *err) {
    const sk_table *table = &intake->parts[0].table;
    const uint32_t inputs = intake->schema.input_count, rows = intake->sets[0].rows;
    add_columns(intake, text);
    sk_text_add(text, "\n%s of column%s", sk_task_names[intake->source->task],
                sk_plural(intake->target_count));
    for (uint32_t k = 0; k < intake->target_count; k++)
        sk_text_add(text, "%s %u", k ? "," : "", intake->targets[k].target + 1);
    if (intake->classes.count)
        sk_text_add(text, " into %u classes", intake->classes.count);
    sk_text_add(text, " on %u input%s, with %u row%s to train and %u to test%s\n", inputs,
                sk_plural(inputs), rows, sk_plural(rows), intake->sets[1].rows,
                table->has_header ? "" : "; no header");
    for (uint32_t i = 0; i < intake->part_count; i++)
        SK_TRY(add_dropped(&intake->parts[i], text, err));
    return text->failed ? SK_NO_MEMORY(err) : SK_OK;
}
