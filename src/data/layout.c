#include "data/layout.h"

#include "data/preview.h"

#include <assert.h>
#include <ctype.h>

typedef const sk_preview_line *line_at;

typedef struct {
    sk_preview preview;
    sk_table *table;
    const sk_format *format;
    line_at first, end;
    line_at header, body; /* the header may be NULL, and the body `end` */
    bool short_header;    /* it has no field above the rows' names, as R writes it */
    sk_error *err;
} finder;

static sk_status split(finder *own, line_at line) {
    return sk_preview_split(&own->preview, line->text, own->preview.delimiter, own->err);
}

static bool is_row(line_at line) {
    return line->filled > 0 && line->strays == 0 && (line->numbers > 0 || line->words == 0);
}

/* MATLAB, COMSOL and others start a remark with a sign, which spaces then make a field of. */
static bool is_remark(const finder *own, line_at line) {
    const size_t signs = strspn(line->text, "%/!*");
    return own->preview.delimiter == ' ' && signs > 0 && line->text[signs] == ' ';
}

/* A spreadsheet pads a title with empty cells, so that it fits as well. */
static bool may_be_header(const finder *own, line_at line) {
    return sk_preview_fits(&own->preview, line) &&
           (line->filled >= 2 || line->starts_empty || own->end[-1].width == 1);
}

/* Failing any, the first line. */
static line_at first_like_header(const finder *own) {
    for (line_at line = own->first; line < own->end; line++)
        if (may_be_header(own, line))
            return line;
    return own->first;
}

static bool is_just_above(line_at line) { return line->last + 1 == line[1].number; }

/* Counts the marks that units and ruled lines have more of than names: (m/s), %, -----. */
static size_t unit_marks(line_at line) {
    size_t count = 0;
    for (const char *at = line->text; *at; at++)
        count += strchr("([/%^=\xB0", *at) || (*at == '-' && !isalnum((unsigned char)at[1]));
    return count;
}

/* Passes over lines of words between the header and the rows. One with as many words as the header
 * may itself be the header, under a title. */
static sk_status pass_units(finder *own) {
    for (; own->body < own->end && !own->body->numbers; own->body++) {
        line_at line = own->body;
        if (!line->strays && line->text[strspn(line->text, SK_DELIMITERS "-=+:")])
            break;
        if (line->words < own->header->words || !may_be_header(own, line) ||
            unit_marks(line) > unit_marks(own->header))
            sk_note(own->table->listener, "%s:%zu: passed over '%.40s', below the header",
                    own->table->path, line->number, line->text);
        else if (line->width == 1 || !is_just_above(line - 1))
            own->header = line;
        else
            return SK_FAIL(own->err, SK_BAD_INPUT,
                           "%s:%zu: either this line or line %zu may be the header; set "
                           "problem.skip to %zu if it is this one, or problem.header to units if "
                           "this one has units",
                           own->table->path, line->number, own->header->number, line->number - 1);
    }
    return SK_OK;
}

/* In a table of words alone, the first line is a row if its words come again in their columns. */
static sk_status words_recur(finder *own, line_at line, bool *recur) {
    sk_preview *preview = &own->preview;
    sk_fields top = {0};
    char *text = sk_arena_text(&preview->arena, line->text, strlen(line->text));
    sk_status status =
        text ? sk_fields_split(&top, text, preview->delimiter, own->err) : SK_NO_MEMORY(own->err);
    size_t found = 0;
    for (line_at row = line + 1; status == SK_OK && row < own->end; row++) {
        status = split(own, row);
        for (size_t i = 0; i < SK_MIN(top.count, preview->fields.count); i++)
            if (*top.items[i] && strcmp(top.items[i], preview->fields.items[i]) == 0) {
                *top.items[i] = '\0';
                found++;
            }
    }
    *recur = 2 * found >= line->filled;
    sk_fields_free(&top);
    return status;
}

/* Whether a line's numbers rise in equal steps, as pandas' column numbers or wavelengths do. */
static sk_status counts_up(finder *own, line_at line, bool *rising) {
    SK_TRY(split(own, line));
    double last = 0, step = 0, value;
    uint32_t seen = 0;
    *rising = line->numbers >= (line->starts_empty ? 2u : 3u);
    for (size_t i = 0; *rising && i < own->preview.fields.count; i++) {
        if (sk_read_number(own->preview.fields.items[i], &value) == SK_NO_NUMBER)
            continue;
        step = ++seen == 2 ? value - last : step;
        *rising = seen == 1 ? value == 0 || (!line->starts_empty && line->numbers >= 8)
                            : step > 0 && value - last == step;
        last = value;
    }
    return SK_OK;
}

static sk_status check_numbered_header(finder *own) {
    bool rising, next_rising = true;
    SK_TRY(counts_up(own, own->body, &rising));
    if (rising && own->body + 1 < own->end)
        SK_TRY(counts_up(own, own->body + 1, &next_rising));
    if (rising && own->body->starts_empty)
        own->header = own->body++;
    else if (rising && !next_rising)
        sk_note(own->table->listener,
                "%s:%zu: took this line for a row, though its numbers count up; if they name the "
                "columns, set problem.header to true",
                own->table->path, own->body->number);
    return SK_OK;
}

/* R's names for rows are quoted, or words, or numbers that count by one; no two are the same. */
static bool rows_have_names(const finder *own) {
    const char stops[] = {own->preview.delimiter, '\t', '\0'};
    double last = -1;
    for (line_at row = own->body; row < own->end; row++) {
        const char *name = row->text + strspn(row->text, " ");
        const size_t length = *name == '"' ? strcspn(name + 1, "\"") + 1 : strcspn(name, stops);
        if (*name != '"' && !isalpha((unsigned char)*name)) {
            double number = 0;
            for (size_t i = 0; i < length; i++)
                number = 10 * number + (name[i] - '0');
            if (strspn(name, "0123456789") != length || (row > own->body && number != last + 1))
                return false;
            last = number;
        }
        for (line_at other = own->body; other < row; other++)
            if (strncmp(other->text + strspn(other->text, " "), name, length + 1) == 0)
                return false;
    }
    return true;
}

/* No line fits the rows as a header, but the one above them may have been meant as one. */
static sk_status check_line_above(finder *own) {
    line_at above = own->body - 1;
    const sk_preview *preview = &own->preview;
    const char *path = own->table->path;
    if (preview->delimiter == ',' && above->count == 1 && preview->usual_count == 2 &&
        sk_read_number(own->end[-1].text, NULL) != SK_NO_NUMBER)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s:%zu: column 1: '%.40s' may be one number or two; set problem.decimal to "
                       "comma for one, or problem.skip to %zu for two",
                       path, own->end[-1].number, own->end[-1].text, above->last);
    if (!is_just_above(above))
        return SK_OK;
    own->short_header = above->count + 1 == preview->usual_count && above->numbers == 0 &&
                        !strchr("%/;!*", *above->text) &&
                        (above->count > 1 || *own->body->text == '"') && rows_have_names(own);
    if (own->short_header)
        own->header = above;
    else if (above->filled >= 2 && preview->delimiter != ' ')
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s:%zu: this line has %u fields, but the rows have %u; a header needs as "
                       "many, and for a title set problem.skip to %zu",
                       path, above->number, above->count, preview->usual_count, above->last);
    return SK_OK;
}

/* The header is the line above the rows that fits them and has most words. */
static sk_status guess_header(finder *own) {
    if (!own->preview.has_numbers) {
        bool recur = false;
        own->body = first_like_header(own);
        if (own->body->count > 0)
            SK_TRY(words_recur(own, own->body, &recur));
        own->header = recur ? NULL : own->body++;
        return SK_OK;
    }
    for (line_at line = own->first; line < own->end; line++) {
        const bool fits = may_be_header(own, line) && !is_remark(own, line);
        if (is_row(line) && (fits || line->count == own->preview.usual_count))
            break;
        if (fits && (!own->header || line->words > own->header->words))
            own->header = line;
    }
    if (own->header) {
        own->body = own->header + 1;
        return pass_units(own);
    }
    while (own->body < own->end && !is_row(own->body) && own->body->count > 0)
        own->body++;
    if (own->body == own->end)
        own->body = own->first;
    if (own->body > own->first)
        SK_TRY(check_line_above(own));
    return own->header ? SK_OK : check_numbered_header(own);
}

static sk_status find_header(finder *own) {
    const sk_header header = own->format->header;
    own->body = own->first;
    if (header == SK_HEADER_AUTO)
        return guess_header(own);
    const bool named = header == SK_HEADER_YES || header == SK_HEADER_UNITS;
    line_at fitting = first_like_header(own);
    while (own->body < fitting && !is_row(own->body))
        own->body++;
    if (named && own->body > own->first && own->body->numbers && is_row(own->body))
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s:%zu: this line has %u field%s, but the rows have %u; a header needs as "
                       "many, with quotes around a name that has a delimiter. If the numbers below "
                       "are the header, set problem.skip to %zu",
                       own->table->path, own->body[-1].number, own->body[-1].count,
                       sk_plural(own->body[-1].count), own->preview.usual_count,
                       own->body[-1].last);
    if (named)
        own->header = own->body++;
    own->body += header == SK_HEADER_UNITS && own->body < own->end;
    return SK_OK;
}

/* NumPy writes a header as a comment. Leaves its fields in the preview if it is to be used. */
static sk_status use_comment(finder *own, bool *used) {
    sk_preview *preview = &own->preview;
    const char *comment = own->body->comment, *expected = own->format->expected;
    SK_TRY(sk_preview_split(preview, comment ? comment : "", preview->delimiter, own->err));
    if (comment && preview->fields.count != preview->usual_count)
        SK_TRY(sk_preview_split(preview, comment, sk_guess_delimiter(comment), own->err));
    const bool fits = comment && preview->fields.count == preview->usual_count;
    *used = own->format->header == SK_HEADER_COMMENT;
    if (*used && !fits)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s:%zu: problem.header is comment, but there is no # line with %u names "
                       "above this row",
                       own->table->path, own->body->number, preview->usual_count);
    if (!fits || own->format->header != SK_HEADER_AUTO)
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

static sk_status name_columns(finder *own, sk_layout *layout) {
    sk_table *table = own->table;
    const sk_fields *fields = &own->preview.fields;
    line_at top = own->header ? own->header : own->body;
    assert(top && top < own->end);
    char *text = sk_arena_text(&own->preview.arena, top->text, strlen(top->text));
    if (!text)
        return SK_NO_MEMORY(own->err);
    const sk_status status =
        sk_fields_split(&own->preview.fields, text, layout->delimiter, own->err);
    if (status != SK_OK)
        return SK_FAIL(own->err, status, "%s:%zu: %s", table->path, top->number, own->err->message);
    bool named = own->header;
    if (!named)
        SK_TRY(use_comment(own, &named));
    table->line = top->number;
    if (!named) {
        const uint32_t count = sk_preview_fits(&own->preview, top) ? top->count : 0;
        const uint32_t columns = count ? count : SK_MAX(own->preview.usual_count, 1);
        for (line_at row = own->body; row < own->end; row++)
            layout->needed = SK_MAX(layout->needed, SK_MIN(row->width, columns));
        return sk_table_name_columns(table, NULL, columns, own->err);
    }
    const uint32_t columns = (uint32_t)fields->count + own->short_header;
    const char **names = SK_NEW(&own->preview.arena, const char *, columns);
    if (!names)
        return SK_NO_MEMORY(own->err);
    for (uint32_t i = 0; i < columns; i++) {
        names[i] = i < own->short_header ? "" : fields->items[i - own->short_header];
        layout->needed = *names[i] ? i + 1 : layout->needed;
    }
    return sk_table_name_columns(table, names, columns, own->err);
}

static void note_guesses(const finder *own) {
    const sk_table *table = own->table;
    const size_t titles = (size_t)((own->header ? own->header : own->body) - own->first);
    if (titles)
        sk_note(table->listener, "%s:%zu: passed over %zu line%s above the table, from '%.40s'",
                table->path, own->first->number, titles, sk_plural(titles), own->first->text);
    if (own->header && own->format->header == SK_HEADER_AUTO && own->header->words > 0 &&
        own->header->numbers >= own->header->strays && own->header->numbers > 0)
        sk_note(table->listener,
                "%s:%zu: took this line for the header, though it has numbers; if it is a row, set "
                "problem.header to false",
                table->path, own->header->number);
}

static void find_decimal(const sk_preview *preview, sk_table *table) {
    const bool *seen = preview->spellings;
    const bool point = seen[SK_POINT] || seen[SK_POINT_GROUPED];
    const bool comma = seen[SK_COMMA] || seen[SK_COMMA_GROUPED];
    table->likely_comma = comma && !point;
    if (table->decimal == SK_DECIMAL_AUTO && !point && !comma && seen[SK_POINT_OR_GROUP] &&
        (preview->delimiter == ';' || preview->points_beside_wholes))
        sk_note(table->listener,
                "%s: every point has three digits after it, and was read as a decimal mark; if it "
                "parts thousands, set problem.decimal to comma",
                table->path);
    if (table->decimal != SK_DECIMAL_AUTO || (point && comma))
        return;
    if (seen[SK_POINT_GROUPED] || seen[SK_COMMA_GROUPED])
        table->decimal = point ? SK_DECIMAL_POINT : SK_DECIMAL_COMMA;
}

static sk_status find(finder *own, sk_layout *layout, sk_lines *lines) {
    SK_TRY(sk_preview_take(&own->preview, lines, own->format, own->err));
    own->first = own->preview.lines;
    own->end = own->first + own->preview.count;
    *layout = (sk_layout){.delimiter = own->preview.delimiter};
    SK_TRY(find_header(own));
    SK_TRY(name_columns(own, layout));
    note_guesses(own);
    find_decimal(&own->preview, own->table);
    layout->lines_above = own->body > own->first ? own->body[-1].last : own->format->skip;
    for (line_at row = own->header ? own->header : own->body;
         own->table->columns == 1 && row + 1 < own->end; row++)
        layout->blanks_are_gaps |= is_just_above(row);
    return SK_OK;
}

sk_status sk_layout_find(sk_layout *layout, sk_table *table, sk_lines *lines,
                         const sk_format *format, sk_error *err) {
    finder own = {.table = table, .format = format, .err = err};
    const sk_status status = find(&own, layout, lines);
    sk_preview_free(&own.preview);
    return status;
}
