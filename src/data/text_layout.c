#include "data/text_layout.h"

#include "data/header.h"

#include <assert.h>

typedef const sk_preview_line *line_at;

typedef struct {
    sk_preview preview;
    sk_table *table;
    sk_heading heading;
    line_at first, end;
    sk_error *err;
} finder;

/* NumPy writes a header as a comment. Leaves its fields in the preview if it is to be used. */
static sk_status use_comment(finder *own, bool *used) {
    sk_preview *preview = &own->preview;
    const char *comment = own->heading.body->comment, *expected = own->table->format.expected;
    SK_TRY(sk_preview_split(preview, comment ? comment : "", preview->delimiter, own->err));
    if (comment && preview->fields.count != preview->usual_count)
        SK_TRY(sk_preview_split(preview, comment, sk_guess_delimiter(comment), own->err));
    const bool fits = comment && preview->fields.count == preview->usual_count;
    *used = own->table->format.header == SK_HEADER_COMMENT;
    if (*used && !fits)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s:%zu: problem.header is comment, but there is no # line with %u names "
                       "above this row",
                       own->table->path, own->heading.body->number, preview->usual_count);
    if (!fits || own->table->format.header != SK_HEADER_AUTO)
        return SK_OK;
    /* A number, or x and a number, means a column of a table that has no header. */
    uint64_t number;
    if (expected && !sk_parse_whole(expected + (*expected == 'x'), &number))
        for (size_t i = 0; i < preview->fields.count; i++)
            *used |= strcmp(preview->fields.items[i], expected) == 0;
    if (!*used)
        sk_note(own->table->listener,
                "%s has no header; if '# %.40s' is one, set problem.header to comment",
                own->table->path, comment);
    return SK_OK;
}

static sk_status name_columns(finder *own, sk_text_layout *layout) {
    sk_table *table = own->table;
    const sk_fields *fields = &own->preview.fields;
    line_at top = own->heading.header ? own->heading.header : own->heading.body;
    assert(top && top < own->end);
    char *text = sk_arena_text(&own->preview.arena, top->text, strlen(top->text));
    if (!text)
        return SK_NO_MEMORY(own->err);
    const sk_status status =
        sk_fields_split(&own->preview.fields, text, layout->delimiter, own->err);
    if (status != SK_OK)
        return SK_FAIL(own->err, status, "%s:%zu: %s", table->path, top->number, own->err->message);
    bool named = own->heading.header;
    if (!named)
        SK_TRY(use_comment(own, &named));
    table->line = top->number;
    if (!named) {
        const uint32_t count = sk_preview_fits(&own->preview, top) ? top->count : 0;
        const uint32_t columns = count ? count : SK_MAX(own->preview.usual_count, 1);
        for (line_at row = own->heading.body; row < own->end; row++)
            layout->needed = SK_MAX(layout->needed, SK_MIN(row->width, columns));
        return sk_table_name_columns(table, NULL, columns, own->err);
    }
    const int extra = own->heading.extra;
    const uint32_t columns = (uint32_t)((int)fields->count - extra);
    const char **names = SK_NEW(&own->preview.arena, const char *, columns);
    if (!names)
        return SK_NO_MEMORY(own->err);
    for (uint32_t i = 0; i < columns; i++) {
        names[i] = (int)i + extra < 0 ? "" : fields->items[(int)i + extra];
        layout->needed = *names[i] ? i + 1 : layout->needed;
    }
    if (own->heading.header && extra == 0)
        layout->needed = SK_MIN(layout->needed, top->width);
    return sk_table_name_columns(table, names, columns, own->err);
}

/* Which spellings the rows' numbers have. */
typedef struct {
    bool seen[SK_SPELLINGS];
    bool points_beside_wholes; /* some column has both 900 and 1.000 */
} spellings;

static sk_status find_spellings(finder *own, spellings *found) {
    sk_preview *preview = &own->preview;
    bool(*seen)[SK_SPELLINGS] = sk_arena_alloc(&preview->arena, preview->usual_count, sizeof *seen);
    if (!seen)
        return SK_NO_MEMORY(own->err);
    for (line_at row = own->heading.body; row < own->end; row++) {
        SK_TRY(sk_preview_split(preview, row->text, preview->delimiter, own->err));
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

static sk_status find_decimal(finder *own) {
    sk_table *table = own->table;
    spellings found = {0};
    SK_TRY(find_spellings(own, &found));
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
        follow_fitted_mark(table, own->preview.delimiter);
    else if (seen[SK_POINT_OR_GROUP] &&
             (own->preview.delimiter == ';' || found.points_beside_wholes))
        sk_note(table->listener,
                "%s: every point has three digits after it, and was read as a decimal mark; if it "
                "parts thousands, set problem.decimal to comma",
                table->path);
    return SK_OK;
}

/* The last line above the sample that is no row. The table may start there, and not where it seems
 * to, if a line of the preamble looks like a row. */
static size_t find_later_start(const finder *own) {
    const sk_preview *preview = &own->preview;
    for (line_at line = own->first + preview->sample; line-- > own->heading.body;) {
        const bool fits = sk_preview_fits(preview, line);
        if (!fits || line->strays)
            return fits && !line->numbers ? line->number - 1 : own->heading.header ? 0 : line->last;
    }
    return 0;
}

static sk_status find(finder *own, sk_text_layout *layout, sk_lines *lines) {
    sk_table *table = own->table;
    sk_preview *preview = &own->preview;
    SK_TRY(sk_preview_take(preview, lines, table, own->err));
    own->first = preview->lines;
    own->end = own->first + preview->count;
    *layout =
        (sk_text_layout){.delimiter = preview->delimiter, .has_numbers = preview->has_numbers};
    SK_TRY(sk_find_heading(&own->heading, preview, table, own->err));
    SK_TRY(name_columns(own, layout));
    line_at body = own->heading.body, top = own->heading.header ? own->heading.header : body;
    const size_t titles = (size_t)(top - own->first);
    if (titles)
        sk_note(table->listener, "%s:%zu: passed over %zu line%s above the table, from '%.40s'",
                table->path, own->first->number, titles, sk_plural(titles), own->first->text);
    SK_TRY(find_decimal(own));
    layout->lines_above = body > own->first ? body[-1].last : table->format.skip;
    table->later_start = find_later_start(own);
    for (line_at row = top; table->columns == 1 && row + 1 < own->end; row++)
        layout->blanks_are_gaps |= row->last + 1 == row[1].number;
    if (!(layout->is_numeric = SK_NEW(&table->arena, bool, table->columns)))
        return SK_NO_MEMORY(own->err);
    memcpy(layout->is_numeric, preview->is_numeric, SK_MIN(table->columns, preview->usual_count));
    return SK_OK;
}

sk_status sk_text_layout_find(sk_text_layout *layout, sk_table *table, sk_lines *lines,
                              sk_error *err) {
    finder own = {.table = table, .err = err};
    const sk_status status = find(&own, layout, lines);
    sk_preview_free(&own.preview);
    return status;
}
