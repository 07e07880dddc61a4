#include "data/text_layout.h"

#include "data/header.h"

#include <assert.h>

typedef const sk_preview_line *line_at;

typedef struct {
    sk_preview *preview;
    sk_table *table;
    sk_heading heading;
    line_at first, end;
    sk_error *err;
} finder;

/* NumPy writes a header as a comment. Leaves its fields in the preview if it is to be used. */
static sk_status use_comment(finder *self, bool *used) {
    sk_preview *preview = self->preview;
    const char *comment = self->heading.body->comment, *expected = self->table->format.expected;
    SK_TRY(sk_preview_split(preview, comment ? comment : "", preview->delimiter, self->err));
    if (comment && preview->fields.count != preview->usual_count)
        SK_TRY(sk_preview_split(preview, comment, sk_guess_delimiter(comment), self->err));
    const bool fits = comment && preview->fields.count == preview->usual_count;
    *used = self->table->format.header == SK_HEADER_COMMENT;
    if (*used && !fits)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s:%zu: problem.header is comment, but there is no # line with %u names "
                       "above this row",
                       self->table->path, self->heading.body->number, preview->usual_count);
    if (!fits || self->table->format.header != SK_HEADER_AUTO)
        return SK_OK;
    /* A number, or x and a number, means a column of a table that has no header. */
    uint64_t number;
    if (expected && !sk_parse_whole(expected + (*expected == 'x'), &number))
        for (size_t i = 0; i < preview->fields.count; i++)
            *used |= sk_format_expects(&self->table->format, preview->fields.items[i]);
    if (!*used)
        sk_note(self->table->listener,
                "%s has no header; if '# %.40s' is one, set problem.header to comment",
                self->table->path, comment);
    return SK_OK;
}

static sk_status name_columns(finder *self, sk_text_layout *layout) {
    sk_table *table = self->table;
    const sk_fields *fields = &self->preview->fields;
    line_at top = self->heading.header ? self->heading.header : self->heading.body;
    assert(top && top < self->end);
    char *text = SK_TRY_ALLOC(sk_arena_copy(&self->preview->arena, top->text), self->err);
    const sk_status status =
        sk_fields_split(&self->preview->fields, text, layout->delimiter, self->err);
    if (status != SK_OK)
        return SK_FAIL(self->err, status, "%s:%zu: %s", table->path, top->number,
                       self->err->message);
    bool named = self->heading.header;
    if (!named)
        SK_TRY(use_comment(self, &named));
    table->line = top->number;
    if (!named) {
        const uint32_t count = sk_preview_fits(self->preview, top) ? top->count : 0;
        const uint32_t columns = count ? count : SK_MAX(self->preview->usual_count, 1);
        for (line_at row = self->heading.body; row < self->end; row++)
            layout->needed = SK_MAX(layout->needed, SK_MIN(row->width, columns));
        return sk_table_name_columns(table, NULL, columns, self->err);
    }
    const int extra = self->heading.extra;
    const uint32_t columns = (uint32_t)((int)fields->count - extra);
    const char **names = SK_TRY_NEW(&self->preview->arena, const char *, columns, self->err);
    for (uint32_t i = 0; i < columns; i++) {
        names[i] = (int)i + extra < 0 ? "" : fields->items[(int)i + extra];
        layout->needed = *names[i] ? i + 1 : layout->needed;
    }
    if (self->heading.header && extra == 0)
        layout->needed = SK_MIN(layout->needed, top->width);
    return sk_table_name_columns(table, names, columns, self->err);
}

/* Which spellings the rows' numbers have. */
typedef struct {
    bool seen[SK_SPELLINGS];
    bool points_beside_wholes; /* some column has both 900 and 1.000 */
} spellings;

static sk_status find_spellings(finder *self, spellings *found) {
    sk_preview *preview = self->preview;
    bool(*seen)[SK_SPELLINGS] = SK_TRY_ALLOC(
        sk_arena_alloc(&preview->arena, preview->usual_count, sizeof *seen), self->err);
    for (line_at row = self->heading.body; row < self->end; row++) {
        SK_TRY(sk_preview_split(preview, row->text, preview->delimiter, self->err));
        for (size_t i = 0; i < SK_MIN(preview->usual_count, preview->fields.count); i++) {
            if (!preview->is_numeric[i])
                continue;
            const sk_numeral spelling = sk_preview_number(preview->fields.items[i], NULL);
            found->seen[spelling] = seen[i][spelling] = true;
            found->points_beside_wholes |= seen[i][SK_UNMARKED] && seen[i][SK_POINT_OR_GROUP];
        }
    }
    return SK_OK;
}

/* A table whose own cells do not show its decimal mark has that of the table that was fitted, if
 * the job named that. Commas between its cells speak against it. */
static void follow_fitted_mark(sk_table *table, char delimiter) {
    const sk_format *format = &table->format;
    if (format->fitted_decimal_given &&
        (format->fitted_decimal == SK_DECIMAL_POINT || delimiter != ','))
        table->decimal = format->fitted_decimal;
    else
        table->doubts_points = format->fitted_decimal == SK_DECIMAL_COMMA;
}

static sk_status find_decimal(finder *self) {
    sk_table *table = self->table;
    spellings found = {0};
    SK_TRY(find_spellings(self, &found));
    const bool *seen = found.seen;
    const bool point = seen[SK_POINT] || seen[SK_POINT_GROUPED];
    const bool comma = seen[SK_COMMA] || seen[SK_COMMA_GROUPED];
    table->likely_comma = comma && !point;
    if (table->decimal != SK_DECIMAL_AUTO || (point && comma))
        return SK_OK;
    if (seen[SK_POINT_GROUPED] || seen[SK_COMMA_GROUPED] ||
        (comma && table->format.fitted_decimal == SK_DECIMAL_COMMA))
        table->decimal = point ? SK_DECIMAL_POINT : SK_DECIMAL_COMMA;
    else if (point || comma)
        return SK_OK;
    else if (table->format.fitted_decimal)
        follow_fitted_mark(table, self->preview->delimiter);
    else if (seen[SK_POINT_OR_GROUP] &&
             (self->preview->delimiter == ';' || found.points_beside_wholes))
        sk_note(table->listener,
                "%s: every point has three digits after it, and was read as a decimal mark; if it "
                "parts thousands, set problem.decimal to comma",
                table->path);
    return SK_OK;
}

/* The last line above the sample that is no row. The table may start there, and not where it seems
 * to, if a line of the preamble looks like a row. */
static size_t find_later_start(const finder *self) {
    const sk_preview *preview = self->preview;
    for (line_at line = self->first + preview->sample; line-- > self->heading.body;) {
        const bool fits = sk_preview_fits(preview, line);
        if (!fits || line->strays)
            return fits && !line->numbers ? line->number - 1
                   : self->heading.header ? 0
                                          : line->last;
    }
    return 0;
}

sk_status sk_text_layout_find(sk_text_layout *layout, sk_table *table, sk_lines *lines,
                              sk_error *err) {
    SK_SCOPED(sk_preview) taken = {0};
    sk_preview *preview = &taken;
    finder *self = &(finder){preview, table, .err = err};
    SK_TRY(sk_preview_take(preview, lines, table, self->err));
    self->first = preview->lines;
    self->end = self->first + preview->count;
    *layout =
        (sk_text_layout){.delimiter = preview->delimiter, .has_numbers = preview->has_numbers};
    SK_TRY(sk_find_heading(&self->heading, preview, table, self->err));
    SK_TRY(name_columns(self, layout));
    line_at body = self->heading.body, top = self->heading.header ? self->heading.header : body;
    const size_t titles = (size_t)(top - self->first);
    if (titles)
        sk_note(table->listener, "%s:%zu: passed over %zu line%s above the table, from '%.40s'",
                table->path, self->first->number, titles, sk_plural(titles), self->first->text);
    SK_TRY(find_decimal(self));
    layout->lines_above = body > self->first ? body[-1].last : table->format.skip;
    table->later_start = find_later_start(self);
    for (line_at row = top; table->columns == 1 && row + 1 < self->end; row++)
        layout->blanks_are_gaps |= row->last + 1 == row[1].number;
    layout->is_numeric = SK_TRY_NEW(&table->arena, bool, table->columns, self->err);
    memcpy(layout->is_numeric, preview->is_numeric, SK_MIN(table->columns, preview->usual_count));
    return SK_OK;
}
