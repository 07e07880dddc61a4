#include "data/preview.h"

#include "data/amount.h"

#include <ctype.h>

/* Long lines are taken sparingly. The search for rows below a preamble goes further. */
enum { USUAL_LINES = 200, ENOUGH_BYTES = 1 << 20, FEWEST_LINES = 6 };
enum { FURTHEST_LINES = 20000, FURTHEST_BYTES = 4 << 20, FEWEST_ALIKE = 3 };

typedef struct {
    sk_lines *lines;
    const sk_table *table;
    size_t bytes, cursor;
} line_source;

static bool is_comment(const sk_format *format, const char *text) {
    const sk_hash hash = sk_hash_of(text);
    return format->comments == SK_AUTO ? hash == SK_HASH_TEXT : hash && format->comments == SK_YES;
}

/* Reads on until the preview has `most` lines or `bytes`, or the file ends. */
static sk_status read_lines(sk_preview *preview, line_source *from, uint32_t most, size_t bytes,
                            sk_error *err) {
    const sk_format *format = &from->table->format;
    sk_lines *lines = from->lines;
    sk_text *comment = &preview->scratch;
    comment->length = 0;
    while (preview->count < (from->bytes < bytes ? most : FEWEST_LINES)) {
        char *text;
        SK_TRY(sk_lines_any(lines, &text, err));
        if (!text)
            break;
        if (lines->number <= format->skip || !text[strspn(text, SK_DELIMITERS "\"")] ||
            sk_table_skips(from->table, lines->number, &from->cursor))
            continue;
        if (is_comment(format, text)) {
            comment->length = 0;
            sk_text_add(comment, "%s", text + strspn(text, "# \t"));
            continue;
        }
        sk_preview_line line = {.number = lines->number};
        SK_TRY(sk_fields_join(&preview->fields, lines, sk_guess_delimiter(text), &text, err));
        line.last = lines->number;
        const size_t length = strlen(text);
        from->bytes += length + comment->length;
        line.text = SK_TRY_ALLOC(sk_arena_text(&preview->arena, text, length), err);
        if (comment->length)
            line.comment = SK_TRY_ALLOC(sk_text_keep(comment, &preview->arena), err);
        sk_text_append(&preview->store, (const char *)&line, sizeof line);
        if (preview->store.failed)
            return SK_NO_MEMORY(err);
        preview->lines = (sk_preview_line *)preview->store.data;
        preview->count++;
    }
    return SK_OK;
}

sk_numeral sk_preview_number(const char *cell, double *value) {
    sk_amount amount;
    const sk_numeral spelling = sk_read_number(cell, value);
    return spelling == SK_NO_NUMBER && sk_read_amount(cell, &amount)
               ? sk_read_number(amount.number, value)
               : spelling;
}

sk_status sk_preview_split(sk_preview *preview, const char *text, char delimiter, sk_error *err) {
    preview->scratch.length = 0;
    sk_text_append(&preview->scratch, text, strlen(text));
    if (preview->scratch.failed)
        return SK_NO_MEMORY(err);
    const sk_status status =
        sk_fields_split(&preview->fields, preview->scratch.data, delimiter, err);
    if (status != SK_OK)
        preview->fields.count = 0;
    /* A word that marks a gap must not make its row look like a header. */
    for (size_t i = 0; preview->missing_marks->count && i < preview->fields.count; i++) {
        char *cell = preview->fields.items[i];
        if (sk_cell_kind_of(cell) == SK_CELL_WORD && sk_marks_have(preview->missing_marks, cell, 0))
            memcpy(cell, "?", 2);
    }
    return status == SK_BAD_INPUT ? SK_OK : status;
}

static size_t count_digits(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text >= '0' && *text <= '9';
    return count;
}

static sk_status measure_line(sk_preview *preview, sk_preview_line *line, sk_error *err) {
    SK_TRY(sk_preview_split(preview, line->text, preview->delimiter, err));
    *line = (sk_preview_line){line->text,
                              line->comment,
                              line->number,
                              line->last,
                              .count = (uint32_t)preview->fields.count,
                              .digits = count_digits(line->text)};
    for (uint32_t i = 0; i < line->count; i++) {
        const char *cell = preview->fields.items[i];
        const sk_cell_kind kind = sk_cell_kind_of(cell);
        line->starts_empty |= i == 0 && !*cell;
        line->starts_with_number |= i == 0 && kind == SK_CELL_NUMBER;
        line->width = *cell ? i + 1 : line->width;
        line->filled += *cell != 0;
        line->words += kind == SK_CELL_WORD || (kind == SK_CELL_VAGUE && isalpha((uint8_t)*cell));
        line->numbers += kind == SK_CELL_NUMBER;
        line->digits_in_numbers += kind == SK_CELL_NUMBER ? count_digits(cell) : 0;
    }
    return SK_OK;
}

/* Measures each line with the delimiter that it suggests itself. */
static sk_status measure_alone(sk_preview *preview, uint32_t first, sk_error *err) {
    for (uint32_t i = first; i < preview->count; i++) {
        preview->delimiter = sk_guess_delimiter(preview->lines[i].text);
        SK_TRY(measure_line(preview, &preview->lines[i], err));
    }
    return SK_OK;
}

static bool are_alike(const sk_preview_line *a, const sk_preview_line *b) {
    return a->count == b->count && a->starts_with_number == b->starts_with_number;
}

static double share_of_numbers(const sk_preview *preview, uint32_t first, uint32_t end) {
    double sum = 0;
    for (const sk_preview_line *line = preview->lines + first; line < preview->lines + end; line++)
        sum += (double)line->numbers / SK_MAX(line->filled, 1);
    return sum / (end - first);
}

/* Rows that are cut short say nothing of the layout, so the preview ends before the first. */
static sk_status drop_short_rows(sk_preview *preview, bool *has_dropped, sk_error *err) {
    SK_TRY(measure_alone(preview, 0, err));
    for (uint32_t i = 1; i < preview->count; i++) {
        const sk_preview_line *line = &preview->lines[i];
        if (line[-1].numbers >= 2 && line->numbers && line->count < line[-1].count) {
            preview->count = i;
            preview->sample = i - 1;
            *has_dropped = true;
        }
    }
    return SK_OK;
}

/* The lower half of the first lines are usually rows. If they do not plainly look so, they may be a
 * preamble. The rows are then the last run of lines that are alike, and richer in numbers. */
static sk_status find_sample(sk_preview *preview, line_source *from, sk_error *err) {
    const uint32_t count = preview->count, half = preview->sample = count / 2;
    SK_TRY(measure_alone(preview, half, err));
    const double share = share_of_numbers(preview, half, count);
    if (share > 0.95)
        return SK_OK;
    SK_TRY(read_lines(preview, from, FURTHEST_LINES, FURTHEST_BYTES, err));
    SK_TRY(measure_alone(preview, count, err));
    uint32_t first = preview->count, end = first;
    while (first > half && end - first < FEWEST_ALIKE)
        for (end = first--;
             first > half && are_alike(&preview->lines[first - 1], &preview->lines[first]);)
            first--;
    uint32_t alike = 0;
    for (uint32_t i = half; i < count; i++)
        alike += are_alike(&preview->lines[i], &preview->lines[first]);
    const bool is_lower = end - first >= FEWEST_ALIKE && 4 * alike < 3 * (count - half) &&
                          share_of_numbers(preview, first, end) > share;
    preview->sample = is_lower ? first + (end - first > 2 * FEWEST_ALIKE) : half;
    preview->count = is_lower ? SK_MIN(end, first + USUAL_LINES / 2) : count;
    return SK_OK;
}

/* How well a delimiter serves the rows that have the usual count of fields. */
typedef struct {
    char delimiter;
    uint32_t count;
    size_t digits, digits_in_numbers, words;
} merit;

static sk_status try_delimiter(sk_preview *preview, char delimiter, merit *found, sk_error *err) {
    preview->delimiter = delimiter;
    for (uint32_t i = 0; i < preview->count; i++)
        SK_TRY(measure_line(preview, &preview->lines[i], err));
    const sk_preview_line *rows = preview->lines + preview->sample;
    const sk_preview_line *end = preview->lines + preview->count;
    *found = (merit){.delimiter = delimiter};
    uint32_t most = 0;
    for (const sk_preview_line *row = rows; row < end; row++) {
        merit alike = {.delimiter = delimiter, .count = row->count};
        uint32_t votes = 0;
        for (const sk_preview_line *other = rows; other < end; other++) {
            if (other->count != row->count)
                continue;
            votes++;
            alike.digits += other->digits;
            alike.digits_in_numbers += other->digits_in_numbers;
            alike.words += other->words;
        }
        if (votes > most && row->count > 0) {
            most = votes;
            *found = alike;
        }
    }
    preview->usual_count = found->count;
    return SK_OK;
}

bool sk_preview_fits(const sk_preview *preview, const sk_preview_line *line) {
    uint32_t fitting = 0;
    for (const sk_preview_line *row = preview->lines + preview->sample;
         row < preview->lines + preview->count; row++)
        fitting += row->count >= line->width && row->width <= line->count;
    return line->count > 0 && 2 * fitting >= preview->count - preview->sample;
}

/* Keeps the delimiter that the first line suggests if the rows fit that line, unless another makes
 * better sense of them. If the first line is a title, it takes the delimiter that leaves the most
 * digits inside numbers. */
static sk_status choose_delimiter(sk_preview *preview, sk_decimal decimal, char *chosen,
                                  sk_error *err) {
    merit first, best = {.delimiter = ';'}, candidate;
    SK_TRY(try_delimiter(preview, sk_guess_delimiter(preview->lines[0].text), &first, err));
    const bool holds =
        preview->lines[0].filled >= 2 && sk_preview_fits(preview, &preview->lines[0]);
    const bool commas_are_marks = decimal == SK_DECIMAL_COMMA;
    *chosen = first.delimiter;
    if (holds && first.words == 0 && (!commas_are_marks || preview->lines[0].words > 0))
        return SK_OK;
    for (const char *delimiter = SK_DELIMITERS; *delimiter; delimiter++) {
        SK_TRY(try_delimiter(preview, *delimiter, &candidate, err));
        const bool one_number =
            commas_are_marks && candidate.count == 1 && candidate.words == 0 && *delimiter == ' ';
        if (one_number) {
            *chosen = ';';
            return SK_OK;
        }
        if (candidate.count >= 2 &&
            (!best.count || candidate.digits_in_numbers > best.digits_in_numbers))
            best = candidate;
    }
    const bool better = best.count && best.digits_in_numbers == best.digits &&
                        best.digits_in_numbers > first.digits_in_numbers &&
                        best.words < first.words;
    /* A line that nothing splits is left to fail with the delimiter that it suggests. */
    if (better || (!holds && (best.count || first.count)))
        *chosen = best.delimiter;
    return SK_OK;
}

/* Numbers, and what is meant as one, such as 1.2.3. */
static bool looks_numeric(const char *cell) {
    return !cell[strspn(cell, "0123456789+-.,eE")] && !strchr("eE", *cell);
}

/* Finds which columns are of numbers, and counts each line's words in them. */
static sk_status find_strays(sk_preview *preview, sk_error *err) {
    const uint32_t width = preview->usual_count;
    int32_t *votes = SK_TRY_NEW(&preview->arena, int32_t, width, err);
    preview->is_numeric = SK_TRY_NEW(&preview->arena, bool, width, err);
    for (uint32_t i = preview->sample; i < preview->count; i++) {
        SK_TRY(sk_preview_split(preview, preview->lines[i].text, preview->delimiter, err));
        for (size_t j = 0; j < SK_MIN(width, preview->fields.count); j++) {
            const sk_cell_kind kind = sk_cell_kind_of(preview->fields.items[j]);
            votes[j] += (kind == SK_CELL_NUMBER) - (kind == SK_CELL_WORD);
        }
    }
    for (uint32_t i = 0; i < preview->count; i++) {
        SK_TRY(sk_preview_split(preview, preview->lines[i].text, preview->delimiter, err));
        for (size_t j = 0; j < SK_MIN(width, preview->fields.count); j++) {
            const char *cell = preview->fields.items[j];
            if (votes[j] <= 0)
                continue;
            preview->has_numbers = preview->is_numeric[j] = true;
            preview->lines[i].strays +=
                sk_cell_kind_of(cell) == SK_CELL_WORD && !looks_numeric(cell);
        }
    }
    return SK_OK;
}

/* In aligned columns, one space may be part of a name: `Time (s)  Temp (K)`. Where wider gaps give
 * a line of words as many fields as the rows have, this puts quotes around those. */
static sk_status quote_spaced_names(sk_preview *preview, sk_preview_line *line, sk_error *err) {
    if (line->numbers > 0 || line->count <= preview->usual_count || preview->usual_count < 2 ||
        strchr(line->text, '"'))
        return SK_OK;
    sk_text quoted = {0};
    uint32_t count = 0;
    for (const char *at = line->text; *(at += strspn(at, " \t")); count++) {
        size_t length = strcspn(at, " \t");
        while (at[length] == ' ' && !strchr(" \t", at[length + 1]))
            length += 1 + strcspn(at + length + 1, " \t");
        sk_text_add(&quoted, "\"%.*s\" ", (int)length, at);
        at += length;
    }
    const char *text = SK_TRY_ALLOC(sk_text_keep(&quoted, &preview->arena), err);
    line->text = count == preview->usual_count ? text : line->text;
    return measure_line(preview, line, err);
}

/* LabVIEW's header ends with a column of comments, which the rows leave off. */
static void allow_for_comments(const sk_preview *preview, sk_preview_line *line) {
    static const char name[] = "Comment";
    const size_t length = strlen(line->text);
    if (line->numbers == 0 && line->width == preview->usual_count + 1 && length > strlen(name) &&
        strcmp(line->text + length - strlen(name), name) == 0 && preview->delimiter != ' ')
        line->width--;
}

sk_status sk_preview_take(sk_preview *preview, sk_lines *lines, const sk_table *table,
                          sk_error *err) {
    const sk_format *format = &table->format;
    line_source from = {lines, table, 0, 0};
    preview->missing_marks = &format->missing_marks;
    SK_TRY(read_lines(preview, &from, USUAL_LINES, ENOUGH_BYTES, err));
    if (preview->count == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is empty%s; it should hold a table", lines->path,
                       format->skip ? " below the lines of problem.skip"
                       : preview->scratch.length
                           ? " but for # lines, which are rows if problem.comments is false"
                           : "");
    bool has_sample = false;
    if (format->has_short_rows)
        SK_TRY(drop_short_rows(preview, &has_sample, err));
    if (!has_sample)
        SK_TRY(find_sample(preview, &from, err));
    char delimiter;
    if (format->delimiter)
        delimiter = SK_DELIMITERS[format->delimiter - 1];
    else
        SK_TRY(choose_delimiter(preview, format->decimal, &delimiter, err));
    merit unused;
    SK_TRY(try_delimiter(preview, delimiter, &unused, err));
    for (uint32_t i = 0; i < preview->sample; i++) {
        if (delimiter == ' ')
            SK_TRY(quote_spaced_names(preview, &preview->lines[i], err));
        allow_for_comments(preview, &preview->lines[i]);
    }
    return find_strays(preview, err);
}

void sk_preview_free(sk_preview *preview) {
    sk_fields_free(&preview->fields);
    sk_text_free(&preview->scratch);
    sk_text_free(&preview->store);
    sk_arena_free(&preview->arena);
}
