/* The rows of a delimited text file, such as CSV. */
#include "data/text_layout.h"

#include <ctype.h>
#include <strings.h>

/* Lines among the rows that are passed over for one reason. */
typedef struct {
    size_t count, first;
} passed_lines;

typedef struct {
    sk_lines lines;
    sk_text_layout layout;
    sk_fields fields;
    /* A row is held back while the empty ones above it are given. */
    bool held;
    size_t gaps, held_line;
    size_t cursor; /* among the lines that the table skips */
    passed_lines comments, headers, footer;
    size_t footer_fields; /* of its first line */
    bool reported;
} delimited;

static void pass(passed_lines *lines, size_t number) {
    lines->first = lines->count++ ? lines->first : number;
}

static void forget_lines(delimited *self) {
    self->held = false;
    self->gaps = self->cursor = self->comments.count = self->headers.count = self->footer.count = 0;
}

static sk_status start(delimited *self, sk_error *err) {
    forget_lines(self);
    SK_TRY(sk_lines_rewind(&self->lines, err));
    for (char *line = ""; line && self->lines.number < self->layout.lines_above;)
        SK_TRY(sk_lines_any(&self->lines, &line, err));
    return SK_OK;
}

static bool any_filled(const sk_fields *fields, size_t from) {
    for (size_t i = from; i < fields->count; i++)
        if (*fields->items[i])
            return true;
    return false;
}

static bool fits(const sk_table *table, const delimited *self) {
    return (self->fields.count >= self->layout.needed || table->format.has_short_rows) &&
           !any_filled(&self->fields, table->columns);
}

static sk_status refuse_width(const sk_table *table, const delimited *self, size_t line,
                              size_t count, sk_error *err) {
    if (count >= self->layout.needed && count <= table->columns)
        sk_error_set(err, "%s:%zu: this line has words where the rows have numbers", table->path,
                     line);
    else
        sk_error_set(err, "%s:%zu: this row has %zu field%s, but the table has %u", table->path,
                     line, count, sk_plural(count), table->columns);
    sk_error_add(err, "; correct it, or set problem.skip_lines to %zu if it is no row", line);
    if (line <= table->later_start + 1 && table->later_start)
        sk_error_add(err, ". If the table starts on line %zu, set problem.skip to %zu",
                     table->later_start + 1, table->later_start);
    else if (table->row == 0)
        sk_error_add(err, ". If the columns were not told apart, set problem.delimiter");
    else if (self->layout.delimiter == ',' && (count > table->columns || table->columns == 2))
        sk_error_add(err,
                     ". A cell with a comma needs quotes, unless problem.decimal says that it is "
                     "a number's");
    return SK_BAD_INPUT;
}

/* Counts the line's cells of one kind, from column `from`, in the columns of numbers. */
static uint32_t count_among_numbers(const sk_table *table, const delimited *self, size_t from,
                                    sk_cell_kind kind) {
    uint32_t count = 0;
    for (size_t i = from; i < SK_MIN(self->fields.count, table->columns); i++)
        count += self->layout.is_numeric[i] && sk_cell_kind_of(self->fields.items[i]) == kind;
    return count;
}

/* A line that starts with # is a comment if it could not be a row, or is plainly a row that was
 * commented out. It is a row if it starts with a label in a column of words. */
static sk_status is_hash_a_comment(const sk_table *table, const delimited *self, sk_hash hash,
                                   bool *is_comment, sk_error *err) {
    const char *cell = self->fields.count ? self->fields.items[0] : "";
    const char *rest = cell + strspn(cell, "# \t");
    const bool above_rows = !table->has_header && table->row == 0;
    /* A label and a number make a row, even with a bad or missing cell. That does not hold if
     * spaces are the delimiter, since they split prose too. */
    *is_comment = (!fits(table, self) || count_among_numbers(table, self, 1, SK_CELL_WORD) > 0) &&
                  !(hash == SK_HASH_LABEL && self->layout.delimiter != ' ' &&
                    count_among_numbers(table, self, 1, SK_CELL_NUMBER) > 0);
    /* A spreadsheet shows ##### for a number that is too wide for its cell. */
    if (!*rest && strlen(cell) > 2 && self->layout.delimiter != ' ' && !*is_comment &&
        count_among_numbers(table, self, 1, SK_CELL_NUMBER) > 0)
        return SK_OK;
    if (*is_comment || (hash == SK_HASH_LABEL && !self->layout.is_numeric[0]))
        return SK_OK;
    *is_comment = hash == SK_HASH_TEXT &&
                  (self->layout.is_numeric[0] || !*rest || sk_is_date(rest) ||
                   sk_summary_label_of(rest) >= SK_LABELS_PART ||
                   (self->layout.has_numbers ? !count_among_numbers(table, self, 1, SK_CELL_NUMBER)
                                             : above_rows));
    if (*is_comment)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s:%zu: this line starts with '%.40s', and may be a comment or a row; set "
                   "problem.comments to true if such lines are comments, or to false if they are "
                   "rows",
                   table->path, self->held_line, cell);
}

/* Files that were joined each keep their header. */
static bool repeats_header(const sk_table *table, const delimited *self) {
    if (!table->has_header || self->fields.count < table->columns)
        return false;
    for (uint32_t i = 0; i < table->columns; i++)
        if (*self->fields.items[i] != *table->names[i] ||
            strcmp(self->fields.items[i], table->names[i]) != 0)
            return false;
    return count_among_numbers(table, self, 0, SK_CELL_WORD) > 0;
}

/* Such a line is a footer if no row follows it: a source, a signature, END. */
static bool may_be_footer(const sk_table *table, const delimited *self, bool is_wide_enough) {
    const bool is_padded = self->layout.is_numeric[0] && self->fields.count > 1 &&
                           !*self->fields.items[1] && !any_filled(&self->fields, 1);
    if ((is_wide_enough && !is_padded) || table->row == 0 || table->columns < 2 ||
        sk_cell_kind_of(self->fields.items[0]) != SK_CELL_WORD)
        return false;
    /* In a first column of names, a lone name may be a row that was cut short. */
    const char *first = self->fields.items[0];
    if (!self->layout.is_numeric[0] && self->layout.delimiter != ' ' && !self->footer.count &&
        isalnum((unsigned char)*first) && !strpbrk(first, " :=") && strcasecmp(first, "end") != 0 &&
        strcmp(first, "EOF") != 0)
        return false;
    /* In a sentence, spaces make a field of any number. */
    const bool is_prose = self->layout.delimiter == ' ' && self->layout.is_numeric[0] &&
                          self->fields.count > 1 &&
                          sk_cell_kind_of(self->fields.items[1]) == SK_CELL_WORD;
    return self->layout.has_numbers &&
           (is_prose || count_among_numbers(table, self, 1, SK_CELL_NUMBER) == 0);
}

/* Splits a line into the fields, unless it is a comment. */
static sk_status split_line(sk_table *table, delimited *self, char *line, bool *is_comment,
                            sk_error *err) {
    const sk_hash hash = table->format.comments == SK_NO ? SK_NO_HASH : sk_hash_of(line);
    *is_comment = hash && table->format.comments == SK_YES;
    if (*is_comment)
        return SK_OK;
    if (hash != SK_HASH_TEXT) /* a comment's quotes need not pair up */
        SK_TRY(sk_fields_join(&self->fields, &self->lines, self->layout.delimiter, &line, err));
    const sk_status status = sk_fields_split(&self->fields, line, self->layout.delimiter, err);
    *is_comment = hash == SK_HASH_TEXT && status == SK_BAD_INPUT;
    if (status != SK_OK && !*is_comment)
        return SK_FAIL(err, status, "%s:%zu: %s", table->path, self->held_line, err->message);
    return hash && !*is_comment ? is_hash_a_comment(table, self, hash, is_comment, err) : SK_OK;
}

/* Reads up to the next line with a cell that is not empty. Spreadsheets save an empty row as its
 * delimiters, and those at the end never count. */
static sk_status hold_row(sk_table *table, delimited *self, sk_error *err) {
    for (size_t gaps = 0;;) {
        char *line;
        SK_TRY(sk_lines_any(&self->lines, &line, err));
        if (!line)
            return SK_OK;
        self->held_line = self->lines.number;
        if (table->skipped.length && sk_table_skips(table, self->held_line, &self->cursor))
            continue;
        const bool blank =
            *line <= ' ' && !line[strspn(line, self->layout.delimiter == '\t' ? " " : " \t")];
        bool is_comment;
        SK_TRY(split_line(table, self, line, &is_comment, err));
        if (is_comment) {
            if (table->row > 0)
                pass(&self->comments, self->held_line);
        } else if (!any_filled(&self->fields, 0) && (blank || table->columns > 1)) {
            gaps +=
                blank ? self->layout.blanks_are_gaps && table->row > 0 : table->format.keeps_gaps;
        } else if (repeats_header(table, self)) {
            pass(&self->headers, self->held_line);
        } else if (may_be_footer(table, self, fits(table, self))) {
            self->footer_fields = self->footer.count ? self->footer_fields : self->fields.count;
            pass(&self->footer, self->held_line);
        } else if (self->footer.count) {
            return refuse_width(table, self, self->footer.first, self->footer_fields, err);
        } else {
            self->held = true;
            self->gaps = gaps;
            return fits(table, self)
                       ? SK_OK
                       : refuse_width(table, self, self->held_line, self->fields.count, err);
        }
    }
}

static void note_passed(const sk_table *table, passed_lines lines, const char *why) {
    if (lines.count)
        sk_note(table->listener, "%s:%zu: passed over %zu line%s %s", table->path, lines.first,
                lines.count, sk_plural(lines.count), why);
}

static void finish(sk_table *table, delimited *self) {
    table->rows = table->row;
    if (self->reported)
        return;
    note_passed(table, self->comments, "among the rows, for a leading #");
    note_passed(table, self->headers, "among the rows, for repeating the header");
    note_passed(table, self->footer, "of words below the table");
    self->reported = true;
}

static sk_status read_row(sk_table *table, bool *found, sk_error *err) {
    delimited *self = table->state;
    if (table->row == 0)
        SK_TRY(start(self, err));
    if (!self->held)
        SK_TRY(hold_row(table, self, err));
    if (table->is_cursor && (!self->held || self->comments.count || self->headers.count))
        return SK_NOT_ROUTINE;
    if (!(*found = self->held)) {
        finish(table, self);
        return SK_OK;
    }
    const size_t count = self->gaps ? 0 : self->fields.count;
    for (uint32_t i = 0; i < table->columns; i++)
        table->texts[i] = i < count ? self->fields.items[i] : "";
    table->line = self->held_line - self->gaps;
    self->held = self->gaps > 0;
    self->gaps -= self->held;
    if (!self->reported && (table->row & (table->row + 1)) == 0) {
        const double read = (double)SK_MAX(sk_lines_offset(&self->lines), 1);
        const double whole = (double)sk_file_length(&self->lines.file);
        table->rows = (uint64_t)SK_MIN((double)(table->row + 1) * whole / read, SK_MAX_ROWS);
    }
    return SK_OK;
}

static void close_file(sk_table *table) {
    delimited *self = table->state;
    sk_lines_close(&self->lines);
    sk_fields_free(&self->fields);
}

static sk_status skip_listed_lines(sk_table *table, sk_error *err) {
    const sk_node *given = table->format.skip_lines;
    const bool listed = given && given->kind == SK_NODE_LIST;
    sk_line_range *ranges =
        SK_TRY_NEW(&table->arena, sk_line_range, listed ? given->count : 1, err);
    size_t count = 0;
    for (const sk_node *item = listed ? given->first : given; item;
         item = listed ? item->next : NULL)
        count += sk_parse_line_range(item->text, &ranges[count]);
    return sk_table_skip(table, ranges, count, err);
}

static sk_table_position next_section(const sk_table *table, sk_table_position start) {
    const delimited *self = table->state;
    return (sk_table_position){
        .offset = sk_lines_find_end(&self->lines, start.offset + table->section_bytes)};
}

static sk_status seek(sk_table *table, sk_table_position place, sk_error *err) {
    delimited *self = table->state;
    if (table->is_cursor)
        forget_lines(self);
    table->row = place.row;
    return sk_lines_seek(&self->lines, place.offset, place.line, err);
}

static sk_table_position tell(const sk_table *table) {
    const delimited *self = table->state;
    return (sk_table_position){self->held ? 0 : sk_lines_tell(&self->lines), table->row,
                               self->lines.number};
}

static sk_status open_cursor(const sk_table *table, sk_table *cursor, sk_error *err);

static sk_status open_file(sk_table *table, sk_error *err) {
    static const sk_table_calls calls = {read_row,    close_file, next_section,
                                         open_cursor, seek,       tell};
    delimited *self = table->state = SK_TRY_NEW(&table->arena, delimited, 1, err);
    table->calls = &calls;
    self->lines.path = table->path;
    SK_TRY(sk_table_open_file(table, &self->lines.file, err));
    return sk_decoder_open(&self->lines.decoder, sk_table_encoding(table), err);
}

static sk_status open_cursor(const sk_table *table, sk_table *cursor, sk_error *err) {
    SK_TRY(open_file(cursor, err));
    ((delimited *)cursor->state)->layout = ((const delimited *)table->state)->layout;
    return SK_OK;
}

sk_status sk_delimited_open(sk_table *table, sk_error *err) {
    SK_TRY(open_file(table, err));
    delimited *self = table->state;
    /* Only then is a place in the text also a place in the file. */
    if (!self->lines.file.packed && self->lines.decoder.from_utf8)
        table->section_bytes = SK_SECTION_BYTES;
    SK_TRY(skip_listed_lines(table, err));
    return sk_text_layout_find(&self->layout, table, &self->lines, err);
}
