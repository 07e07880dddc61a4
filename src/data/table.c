#include "data/table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

double *sk_matrix_add_row(sk_matrix *matrix) {
    if (matrix->rows == matrix->capacity) {
        const size_t capacity = matrix->capacity + matrix->capacity / 2 + 16;
        double *values = realloc(matrix->values, capacity * matrix->columns * sizeof *values);
        if (!values)
            return NULL;
        matrix->values = values;
        matrix->capacity = capacity;
    }
    return matrix->values + matrix->rows++ * matrix->columns;
}

sk_status sk_matrix_too_large(const sk_matrix *matrix, sk_error *err) {
    return SK_FAIL(
        err, SK_FAILED,
        "out of host memory for the data, which needs over %s for %zu rows; use fewer rows "
        "(problem.rows) or columns (problem.ignore)",
        sk_label_bytes(matrix->rows * matrix->columns * (sizeof(double) + sizeof(float))).text,
        matrix->rows);
}

void sk_matrix_free(sk_matrix *matrix) {
    free(matrix->values);
    *matrix = (sk_matrix){0};
}

static bool all_empty(const sk_fields *fields) {
    for (size_t i = 0; i < fields->count; i++)
        if (*fields->items[i])
            return false;
    return true;
}

/* Leaves the next row in table->fields; at the end, no fields. Spreadsheets save an empty row as
 * its delimiters, and such rows are passed over. */
static sk_status next_row(sk_table *table, sk_error *err) {
    do {
        char *line;
        table->fields.count = 0;
        SK_TRY(sk_lines_next(&table->lines, &line, err));
        if (!line)
            return SK_OK;
        if (!table->delimiter)
            table->delimiter = sk_guess_delimiter(line);
        const sk_status status = sk_fields_split(&table->fields, line, table->delimiter, err);
        if (status != SK_OK)
            return SK_FAIL(err, status, "%s:%zu: %s", table->lines.path, table->lines.number,
                           err->message);
    } while (all_empty(&table->fields));
    return SK_OK;
}

static bool marks_a_gap(const char *cell) {
    static const char *const marks[] = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"};
    for (size_t i = 0; i < SK_LENGTH(marks); i++)
        if (strcasecmp(cell, marks[i]) == 0)
            return true;
    return false;
}

/* Numbers, and what is meant as one: 1,5 or 1e999. */
static bool looks_numeric(const char *cell) {
    return strpbrk(cell, "0123456789") && !cell[strspn(cell, "0123456789+-.,eE")] &&
           !strchr("eE", *cell);
}

/* A name that is not UTF-8 is taken as Latin-1. */
static const char *keep_name(sk_arena *arena, const char *name) {
    sk_text text = {0};
    const bool utf8 = sk_is_utf8(name);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (utf8 || *at < 0x80)
            sk_text_append(&text, (const char *)at, 1);
        else
            sk_text_add(&text, "%c%c", 0xC0 | *at >> 6, 0x80 | (*at & 0x3F));
    return sk_text_keep(&text, arena);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static sk_status check_names_differ(const sk_table *table, sk_arena *arena, sk_error *err) {
    const char **sorted = SK_NEW(arena, const char *, table->columns);
    if (!sorted)
        return SK_NO_MEMORY(err);
    memcpy(sorted, table->names, table->columns * sizeof *sorted);
    qsort(sorted, table->columns, sizeof *sorted, compare_names);
    for (uint32_t i = 1; i < table->columns; i++)
        if (*sorted[i] && strcmp(sorted[i - 1], sorted[i]) == 0)
            return SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: two columns are named '%.80s'; rename one",
                           table->lines.path, table->lines.number, sorted[i]);
    return SK_OK;
}

/* The first line is a header if it has no number, or has a word above a number. Names may be
 * numbers, and the first row of data may have words, so the second line decides. */
static sk_status find_header(sk_table *table, sk_error *err) {
    SK_TRY(next_row(table, err));
    bool any_number = false;
    for (uint32_t i = 0; i < table->columns; i++) {
        const char *name = table->names[i];
        any_number |= looks_numeric(name);
        table->has_header |= i < table->fields.count && looks_numeric(table->fields.items[i]) &&
                             !looks_numeric(name) && !marks_a_gap(name);
    }
    table->has_header |= !any_number;
    if (fseek(table->lines.file, 0, SEEK_SET) != 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a pipe; data must be in a file",
                       table->lines.path);
    table->lines.number = 0;
    return table->has_header ? next_row(table, err) : SK_OK;
}

sk_status sk_table_open(sk_table *table, sk_arena *arena, const char *path, sk_error *err) {
    *table = (sk_table){0};
    SK_TRY(sk_lines_open(&table->lines, path, "data file", err));
    SK_TRY(next_row(table, err));
    if (table->fields.count == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is empty; it should hold a table of numbers", path);
    table->columns = (uint32_t)table->fields.count;
    table->names = SK_NEW(arena, const char *, table->columns);
    if (!table->names)
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < table->columns; i++)
        if (!(table->names[i] = keep_name(arena, table->fields.items[i])))
            return SK_NO_MEMORY(err);
    SK_TRY(find_header(table, err));
    if (table->has_header)
        return check_names_differ(table, arena, err);
    for (uint32_t i = 0; i < table->columns; i++) {
        sk_text name = {0};
        sk_text_add(&name, "x%u", i + 1);
        if (!(table->names[i] = sk_text_keep(&name, arena)))
            return SK_NO_MEMORY(err);
    }
    return SK_OK;
}

sk_status sk_table_find(const sk_table *table, const char *name, uint32_t *column, sk_error *err) {
    for (*column = 0; *column < table->columns; ++*column)
        if (strcmp(table->names[*column], name) == 0)
            return SK_OK;
    uint64_t number;
    if (sk_parse_whole(name, &number) && number >= 1 && number <= table->columns) {
        *column = (uint32_t)number - 1;
        return SK_OK;
    }
    sk_speller speller = {.wanted = name};
    for (uint32_t i = 0; i < table->columns; i++)
        sk_speller_offer(&speller, table->names[i]);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has no column '%.80s'; give a name (%sthe nearest is '%.80s') or a number "
                   "from 1 to %u",
                   table->lines.path, name, table->has_header ? "" : "it has no header; ",
                   speller.nearest, table->columns);
}

static sk_status read_cell(const sk_table *table, uint32_t column, double *value, sk_error *err) {
    const char *cell = table->fields.items[column];
    const bool number = sk_parse_number(cell, value);
    if (number && fabs(*value) <= (double)FLT_MAX)
        return SK_OK;
    const char *fault = "is not a number; correct it, or list the column in problem.ignore";
    if (number)
        fault = "is beyond float32, which ends at 3.4e38; rescale the column";
    else if (marks_a_gap(cell))
        fault = "is a missing value; fill it, remove the row, or list the column in problem.ignore";
    else if (looks_numeric(cell) && strchr(cell, ','))
        fault = "has a comma; write numbers with a decimal point and no thousands separator";
    return SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: column %u (%.80s): '%.40s' %s", table->lines.path,
                   table->lines.number, column + 1, table->names[column], cell, fault);
}

/* Rows may differ from the first line by empty fields at their ends. */
static bool fits(const sk_table *table) {
    for (size_t i = table->columns; i < table->fields.count; i++)
        if (*table->fields.items[i])
            return false;
    for (size_t i = table->fields.count; i < table->columns; i++)
        if (*table->names[i])
            return false;
    return true;
}

sk_status sk_table_read(sk_table *table, const uint32_t *chosen, sk_matrix *matrix, sk_error *err) {
    const char *path = table->lines.path;
    const size_t before = matrix->rows;
    size_t needed = 0;
    for (size_t j = 0; j < matrix->columns; j++)
        needed = SK_MAX(needed, (size_t)chosen[j] + 1);
    for (;;) {
        SK_TRY(next_row(table, err));
        const size_t count = table->fields.count;
        if (count == 0)
            break;
        if (count < needed || !fits(table))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s:%zu: this row has %zu field%s, but the first line has %u; every row "
                           "needs as many, and titles and remarks need a # before them",
                           path, table->lines.number, count, sk_plural(count), table->columns);
        if (matrix->rows == SK_MAX_ROWS)
            return SK_FAIL(err, SK_BAD_INPUT, "%s has more than %d rows", path, SK_MAX_ROWS);
        double *row = sk_matrix_add_row(matrix);
        if (!row)
            return sk_matrix_too_large(matrix, err);
        for (size_t j = 0; j < matrix->columns; j++)
            SK_TRY(read_cell(table, chosen[j], &row[j], err));
    }
    if (matrix->rows == before)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has a header but no rows of numbers", path);
    return SK_OK;
}

void sk_table_close(sk_table *table) {
    sk_lines_close(&table->lines);
    sk_fields_free(&table->fields);
}
