/* The rows of a text file whose fields a delimiter parts. */
#include "data/layout.h"

typedef struct {
    sk_lines lines;
    sk_layout layout;
    sk_fields fields;
    bool keeps_gaps;
    /* A row is held back while the empty ones above it are given. */
    bool held;
    size_t gaps, held_line;
    size_t comments, first_comment; /* among the rows */
    bool reported, has_comments;    /* the second: anywhere below the header */
} delimited;

static sk_status start(delimited *own, sk_error *err) {
    own->held = false;
    own->gaps = own->comments = 0;
    SK_TRY(sk_lines_rewind(&own->lines, err));
    for (char *line = ""; line && own->lines.number < own->layout.lines_above;)
        SK_TRY(sk_lines_any(&own->lines, &line, err));
    return SK_OK;
}

static bool any_filled(const sk_fields *fields, size_t from) {
    for (size_t i = from; i < fields->count; i++)
        if (*fields->items[i])
            return true;
    return false;
}

static sk_status check_width(const sk_table *table, const delimited *own, sk_error *err) {
    const size_t count = own->fields.count;
    if (count >= own->layout.needed && !any_filled(&own->fields, table->columns))
        return SK_OK;
    const char *cure = "a remark needs a # before it";
    if (table->row == 0)
        cure = "problem.skip passes over titles, and problem.delimiter names the delimiter";
    else if (own->layout.delimiter == ',' && (count > table->columns || table->columns == 2))
        cure =
            "a cell with a comma needs quotes, unless problem.decimal says that it is a number's";
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s:%zu: this row has %zu field%s, but the table has %u; every row needs as "
                   "many, and %s",
                   table->path, own->held_line, count, sk_plural(count), table->columns, cure);
}

/* Reads up to the next line with a cell that is not empty. Spreadsheets save an empty row as its
 * delimiters, and those at the end never count. */
static sk_status hold_row(sk_table *table, delimited *own, sk_error *err) {
    for (size_t gaps = 0;;) {
        char *line;
        SK_TRY(sk_lines_any(&own->lines, &line, err));
        if (!line)
            return SK_OK;
        own->held_line = own->lines.number;
        if (sk_is_comment(line)) {
            own->has_comments = true;
            if (table->row > 0 && own->comments++ == 0)
                own->first_comment = own->held_line;
            continue;
        }
        const bool blank = !line[strspn(line, own->layout.delimiter == '\t' ? " " : " \t")];
        SK_TRY(sk_fields_join(&own->fields, &own->lines, own->layout.delimiter, &line, err));
        const sk_status status = sk_fields_split(&own->fields, line, own->layout.delimiter, err);
        if (status != SK_OK)
            return SK_FAIL(err, status, "%s:%zu: %s", table->path, own->held_line, err->message);
        if (any_filled(&own->fields, 0) || (!blank && table->columns == 1)) {
            own->held = true;
            own->gaps = gaps;
            return check_width(table, own, err);
        }
        gaps += blank ? own->layout.blanks_are_gaps && table->row > 0 : own->keeps_gaps;
    }
}

static void finish(sk_table *table, delimited *own) {
    table->rows = table->row;
    if (own->comments && !own->reported)
        sk_note(table->listener, "%s:%zu: passed over %zu line%s among the rows, for a leading #",
                table->path, own->first_comment, own->comments, sk_plural(own->comments));
    own->reported = true;
}

static sk_status read_row(sk_table *table, bool *found, sk_error *err) {
    delimited *own = table->own;
    if (table->row == 0)
        SK_TRY(start(own, err));
    if (!own->held)
        SK_TRY(hold_row(table, own, err));
    if (!own->held && table->row == 0 && own->has_comments)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "%s has no rows: a line that starts with # is a comment, unless that cell is in quotes",
            table->path);
    if (!(*found = own->held)) {
        finish(table, own);
        return SK_OK;
    }
    const size_t count = own->gaps ? 0 : own->fields.count;
    for (uint32_t i = 0; i < table->columns; i++)
        table->texts[i] = i < count ? own->fields.items[i] : "";
    table->line = own->held_line - own->gaps;
    own->held = own->gaps > 0;
    own->gaps -= own->held;
    if (!own->reported && (table->row & (table->row + 1)) == 0) {
        const double read = (double)SK_MAX(sk_lines_offset(&own->lines), 1);
        const double whole = (double)sk_file_length(&own->lines.file);
        table->rows = (uint64_t)SK_MIN((double)(table->row + 1) * whole / read, SK_MAX_ROWS);
    }
    return SK_OK;
}

static void close_file(sk_table *table) {
    delimited *own = table->own;
    sk_lines_close(&own->lines);
    sk_fields_free(&own->fields);
}

sk_status sk_delimited_open(sk_table *table, const sk_format *format, sk_error *err) {
    static const sk_table_calls calls = {read_row, close_file};
    delimited *own = table->own = SK_NEW(&table->arena, delimited, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    table->calls = &calls;
    SK_TRY(sk_lines_open(&own->lines, table->path, "data file", err));
    SK_TRY(sk_layout_find(&own->layout, table, &own->lines, format, err));
    own->keeps_gaps = format->keeps_gaps;
    return SK_OK;
}
