#include "data/header.h"

#include "data/numbered.h"

#include <ctype.h>

/* Names, and below them units, types or a ruled line. */
enum { MOST_HEADER_LINES = 4 };

typedef const sk_preview_line *line_at;

typedef struct {
    sk_preview *preview;
    const sk_table *table;
    line_at first, end;
    line_at header, body;
    int extra;
    sk_error *err;
} finder;

static sk_status split(finder *self, line_at line) {
    return sk_preview_split(self->preview, line->text, self->preview->delimiter, self->err);
}

static bool is_row(line_at line) {
    return line->filled > 0 && line->strays == 0 && (line->numbers > 0 || line->words == 0);
}

/* MATLAB and COMSOL start a remark with a sign, which spaces then make a field of. ARFF and Grace
 * start theirs with @, and Tecplot has lines of settings. */
static bool is_remark(const finder *self, line_at line) {
    const char *text = line->text, *above = line > self->first ? line[-1].text : "";
    const char *below = line + 1 < self->end ? line[1].text : "";
    const size_t signs = strspn(text, "%/!*@");
    if (*text == '@' && (*above == '@' || *below == '@'))
        return true;
    return self->preview->delimiter == ' ' &&
           ((signs > 0 && text[signs] == ' ') || strstr(text, " = ") ||
            (strchr(text, '=') && strchr(above, '=') && text[strspn(text, " =")] && *text != '='));
}

/* A spreadsheet pads a title with empty cells, so that it fits as well. */
static bool may_be_header(const finder *self, line_at line) {
    return sk_preview_fits(self->preview, line) && !is_remark(self, line) &&
           (line->filled >= 2 || line->starts_empty || self->end[-1].width == 1);
}

static bool is_as_wide(const finder *self, line_at line) {
    return may_be_header(self, line) ||
           (line->count == self->preview->usual_count && !is_remark(self, line));
}

/* The first line that may be a header; or if none may, the first line of all. */
static line_at first_like_header(const finder *self) {
    for (line_at line = self->first; line < self->end; line++)
        if (may_be_header(self, line))
            return line;
    return self->first;
}

static bool is_just_above(line_at line) { return line->last + 1 == line[1].number; }

/* Counts the marks that units and ruled lines have more of than names: (m/s), %, -----. */
static size_t unit_marks(line_at line) {
    size_t count = 0;
    for (const char *at = line->text; *at; at++)
        count += strchr("([/%^=\xB0", *at) || (*at == '-' && !isalnum((unsigned char)at[1]));
    return count;
}

/* No header has one name twice, but a line of units may. One word throughout may mark gaps. */
static sk_status has_twins(finder *self, line_at line, bool *twins) {
    SK_TRY(split(self, line));
    const sk_fields *fields = &self->preview->fields;
    bool varied = *twins = false;
    for (size_t i = 0; i < SK_MIN(fields->count, 64); i++)
        for (size_t j = 0; *fields->items[i] && j < i; j++)
            *(strcmp(fields->items[i], fields->items[j]) == 0 ? twins : &varied) = true;
    *twins &= varied;
    return SK_OK;
}

static sk_status is_units(finder *self, line_at line, line_at header, bool *units) {
    SK_TRY(has_twins(self, line, units));
    *units |= line->words < header->words || !may_be_header(self, line) ||
              unit_marks(line) > unit_marks(header);
    return SK_OK;
}

/* Advice to set a key, which for a line that is not the first needs problem.skip as well. */
typedef struct {
    char text[96];
} advice;

static advice header_advice(const finder *self, line_at line, const char *value) {
    advice made;
    if (line == self->first)
        snprintf(made.text, sizeof made.text, "problem.header to %s", value);
    else
        snprintf(made.text, sizeof made.text, "problem.header to %s and problem.skip to %zu", value,
                 line->number - 1);
    return made;
}

/* Of several lines of words, the last that is not plainly units may be the header. */
static sk_status refuse_rivals(finder *self, line_at line) {
    line_at rival = self->header;
    for (bool units; line + 1 < self->end && !line[1].numbers && line[1].strays; line++) {
        SK_TRY(is_units(self, line + 1, line, &units));
        if (units)
            break;
        rival = line;
    }
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s:%zu: either this line or line %zu may be the header; set problem.skip to "
                   "%zu if it is this one, or %s if this one has units",
                   self->table->path, line->number, rival->number, line->number - 1,
                   header_advice(self, rival, "units").text);
}

/* A line of words is a row if it has ND or the like for a number, or if the next line has a word
 * like its own in a column of words. */
static sk_status is_row_of_words(finder *self, line_at line, bool *is_one) {
    sk_preview *preview = self->preview;
    SK_SCOPED(sk_fields) cells = {0};
    char *text = SK_TRY_ALLOC(sk_arena_copy(&preview->arena, line->text), self->err);
    *is_one = false;
    if (!sk_preview_fits(preview, line) || line + 1 == self->end || !line[1].numbers)
        return SK_OK;
    SK_TRY(sk_fields_split(&cells, text, preview->delimiter, self->err));
    SK_TRY(split(self, line + 1));
    const size_t count = SK_MIN(SK_MIN(cells.count, preview->fields.count), preview->usual_count);
    for (size_t i = 0; i < count; i++)
        *is_one |= preview->is_numeric[i]
                       ? sk_stands_for_a_result(cells.items[i])
                       : sk_cell_kind_of(cells.items[i]) == SK_CELL_WORD &&
                             sk_same_but_for_digits(cells.items[i], preview->fields.items[i]);
    return SK_OK;
}

/* Passes over lines of words between the header and the rows. One with as many words as the header
 * may itself be the header, under a title. */
static sk_status pass_units(finder *self) {
    for (self->body = self->header + 1; self->body < self->end && !self->body->numbers;
         self->body++) {
        line_at line = self->body;
        /* A spreadsheet's errors, such as #DIV/0!, are the cells of a row. */
        if ((!line->strays && line->text[strspn(line->text, SK_DELIMITERS "-=+:")]) ||
            (*line->text == '#' && !sk_hash_of(line->text)))
            break;
        bool units, is_one;
        SK_TRY(is_row_of_words(self, line, &is_one));
        if (is_one)
            break;
        SK_TRY(is_units(self, line, self->header, &units));
        if (units)
            sk_note(self->table->listener, "%s:%zu: passed over '%.40s', below the header",
                    self->table->path, line->number, line->text);
        else if (line->width == 1 || !is_just_above(line - 1))
            self->header = line;
        else
            return refuse_rivals(self, line);
    }
    return SK_OK;
}

/* In a table of words alone, the first line is a row if its words come again in their columns. */
static sk_status words_recur(finder *self, line_at line, bool *recur) {
    sk_preview *preview = self->preview;
    SK_SCOPED(sk_fields) top = {0};
    char *text = SK_TRY_ALLOC(sk_arena_copy(&preview->arena, line->text), self->err);
    SK_TRY(sk_fields_split(&top, text, preview->delimiter, self->err));
    size_t found = 0;
    for (line_at row = line + 1; row < self->end; row++) {
        SK_TRY(split(self, row));
        for (size_t i = 0; i < SK_MIN(top.count, preview->fields.count); i++)
            if (*top.items[i] && strcmp(top.items[i], preview->fields.items[i]) == 0) {
                *top.items[i] = '\0';
                found++;
            }
    }
    *recur = 2 * found >= line->filled;
    return SK_OK;
}

/* R's names for rows are quoted, or words, or numbers that count by one; no two are the same. */
static bool rows_have_names(const finder *self) {
    const char stops[] = {self->preview->delimiter, '\t', '\0'};
    double last = -1;
    for (line_at row = self->body; row < self->end; row++) {
        const char *name = row->text + strspn(row->text, " ");
        const size_t length = *name == '"' ? strcspn(name + 1, "\"") + 1 : strcspn(name, stops);
        if (*name != '"' && !isalpha((unsigned char)*name)) {
            double number = 0;
            for (size_t i = 0; i < length; i++)
                number = 10 * number + (name[i] - '0');
            if (strspn(name, "0123456789") != length || (row > self->body && number != last + 1))
                return false;
            last = number;
        }
        for (line_at other = self->body; other < row; other++)
            if (strncmp(other->text + strspn(other->text, " "), name, length + 1) == 0)
                return false;
    }
    return true;
}

/* No line fits the rows as a header, but the one above them may have been meant as one. */
static sk_status check_line_above(finder *self) {
    line_at above = self->body - 1;
    const sk_preview *preview = self->preview;
    const char *path = self->table->path;
    if (preview->delimiter == ',' && above->count == 1 && preview->usual_count == 2 &&
        sk_read_number(self->end[-1].text, NULL) != SK_NO_NUMBER)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s:%zu: column 1: '%.40s' may be one number or two; set problem.decimal to "
                       "comma for one, or problem.skip to %zu for two",
                       path, self->end[-1].number, self->end[-1].text, above->last);
    if (!is_just_above(above))
        return SK_OK;
    const bool is_short = above->count + 1 == preview->usual_count && above->numbers == 0 &&
                          !strchr("%/;!*", *above->text) &&
                          (above->count > 1 || *self->body->text == '"') && rows_have_names(self);
    self->extra = -is_short;
    if (is_short)
        self->header = above;
    else if (above->filled >= 2 && preview->delimiter != ' ' && !is_remark(self, above))
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s:%zu: this line has %u fields, but the rows have %u; a header needs as "
                       "many, and for a title set problem.skip to %zu",
                       path, above->number, above->count, preview->usual_count, above->last);
    return SK_OK;
}

/* Whether a line has the name that the job expects, or all those of a model. A number that may be a
 * column's place shows nothing. */
static sk_status has_known_names(finder *self, line_at line, bool *known) {
    const sk_format *format = &self->table->format;
    const sk_fields *fields = &self->preview->fields;
    const char *const *names = format->name_count ? format->names : &format->expected;
    uint64_t place;
    SK_TRY(split(self, line));
    *known = format->name_count ||
             (*names && !(sk_parse_whole(*names, &place) && place <= fields->count));
    size_t at = 0;
    for (uint32_t i = 0; *known && i < SK_MAX(format->name_count, 1); i++) {
        *known = false;
        for (size_t tried = 0; !*known && tried < fields->count; tried++, at++)
            *known = format->name_count
                         ? strcmp(fields->items[at % fields->count], names[i]) == 0
                         : sk_format_expects(format, fields->items[at % fields->count]);
    }
    return SK_OK;
}

/* A line with numbers is the header if that is sure, or if it has the names that are wanted. */
static sk_status try_numbered(finder *self, line_at line, sk_naming *naming) {
    bool known = false;
    *naming = SK_MAY_BE_NAMES;
    if (!may_be_header(self, line))
        return SK_OK;
    SK_TRY(sk_classify_numbers(self->preview, line, naming, self->err));
    SK_TRY(has_known_names(self, line, &known));
    if (*naming != SK_SURELY_NAMES && !known)
        return SK_OK;
    *naming = SK_SURELY_NAMES;
    self->header = line;
    if (line->numbers >= line->strays)
        sk_note(self->table->listener,
                "%s:%zu: took this line for the header, since its numbers are unlike the rows'; if "
                "it is a row, set %s",
                self->table->path, line->number, header_advice(self, line, "false").text);
    return pass_units(self);
}

static sk_status refuse_numbered(finder *self, line_at line) {
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s:%zu: '%.40s' may be the header, a row or a title; set %s if it is the "
                   "header, %s if it is a row, or problem.skip to %zu to pass over it",
                   self->table->path, line->number, line->text,
                   header_advice(self, line, "true").text, header_advice(self, line, "false").text,
                   line->last);
}

/* Looks for a header among the lines from `top` to the first sound row, which all have numbers. */
static sk_status guess_among_numbers(finder *self, line_at top, line_at row) {
    sk_naming naming = SK_LIKE_A_ROW;
    self->body = row;
    if (top < row) {
        /* Several lines of a word and a number are settings. */
        const bool may_name = top == row - 1 || row[-1].numbers > 1;
        if (may_name)
            SK_TRY(try_numbered(self, row - 1, &naming));
        if (!self->header && top == self->first && top < row - 1 && top->filled > 2)
            SK_TRY(try_numbered(self, top, &naming));
        if (self->header)
            return SK_OK;
        if (!may_be_header(self, row - 1))
            return SK_FAIL(self->err, SK_BAD_INPUT,
                           "%s:%zu: this line has %u field%s, but the rows have %u; correct it or, "
                           "if it is no row, set problem.skip to %zu",
                           self->table->path, row[-1].number, row[-1].count,
                           sk_plural(row[-1].count), self->preview->usual_count, row[-1].last);
        return refuse_numbered(self, row - 1);
    }
    if (row > self->first)
        SK_TRY(check_line_above(self));
    if (!self->header && may_be_header(self, row))
        SK_TRY(try_numbered(self, row, &naming));
    return naming == SK_MAY_BE_NAMES ? refuse_numbered(self, row) : SK_OK;
}

/* A second line of names, such as wavelengths, must not be trained on. */
static sk_status check_first_row(finder *self) {
    sk_naming naming = SK_LIKE_A_ROW;
    if (self->body < self->end && self->body->numbers >= 3 && self->body->words == 0)
        SK_TRY(sk_classify_numbers(self->preview, self->body, &naming, self->err));
    /* Rows that start from 0 are common enough, as initial values. */
    if (naming != SK_SURELY_NAMES || *self->body->text == '0')
        return SK_OK;
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s:%zu: these numbers are unlike the rows below, and may be a second header; "
                   "set problem.skip_lines to %zu if they are, or %s if they are a row",
                   self->table->path, self->body->number, self->body->number,
                   header_advice(self, self->header, "true").text);
}

/* The header is the line of words, not far above `top`, that fits the rows and has most words. */
static sk_status guess_among_words(finder *self, line_at top) {
    line_at words = top;
    while (words > self->first && top - words < MOST_HEADER_LINES && !words[-1].numbers &&
           !is_remark(self, words - 1))
        words--;
    for (line_at line = words; line < top; line++)
        if (may_be_header(self, line) && (!self->header || line->words > self->header->words))
            self->header = line;
    if (!self->header)
        return SK_OK;
    /* It may be the units of a header with numbers, such as `time,1,2`. */
    line_at above = self->header - (self->header > self->first);
    bool twins;
    SK_TRY(has_twins(self, self->header, &twins));
    if (above->numbers && is_just_above(above) && may_be_header(self, above) &&
        (twins || (above == self->first && unit_marks(self->header) >= self->header->filled)))
        self->header = above;
    SK_TRY(pass_units(self));
    return check_first_row(self);
}

/* Whether a header starts with a label, as in `Data:  y  x`. */
static bool is_labelled_header(const finder *self, line_at line) {
    const char *text = line->text + strspn(line->text, " \t");
    return self->preview->delimiter == ' ' && line->count == self->preview->usual_count + 1 &&
           line->count > 2 && !line->numbers && text[strcspn(text, " \t") - 1] == ':';
}

static sk_status guess(finder *self) {
    if (!self->preview->has_numbers) {
        bool recur = false;
        self->body = first_like_header(self);
        if (self->body->count > 0)
            SK_TRY(words_recur(self, self->body, &recur));
        self->header = recur ? NULL : self->body++;
        return SK_OK;
    }
    line_at row = self->first;
    while (row < self->end && !(is_row(row) && is_as_wide(self, row)))
        row++;
    if (row == self->end)
        row = self->first + self->preview->sample;
    /* Rows with a bad cell, or with too few, may lie between the header and that one. */
    line_at top = row;
    while (top > self->first && ((top[-1].numbers && is_as_wide(self, top - 1)) ||
                                 top[-1].starts_with_number || !top[-1].count))
        top--;
    if (top == row && top > self->first && is_labelled_header(self, top - 1)) {
        self->header = top - 1;
        self->body = top;
        self->extra = 1;
        return SK_OK;
    }
    SK_TRY(guess_among_words(self, top));
    return self->header ? SK_OK : guess_among_numbers(self, top, row);
}

static bool is_setting(line_at line) { return strchr(line->text, '=') || strstr(line->text, ": "); }

/* This accepts any delimiter, since the line may not have the table's. */
static bool has_only_numbers(line_at line) {
    return line->digits > 0 && !line->text[strspn(line->text, SK_DELIMITERS "0123456789+-.eE")];
}

static bool is_like_a_row(line_at line) {
    return has_only_numbers(line) || (line->numbers >= 2 && !is_setting(line));
}

/* What is passed over as a preamble must not be a table itself. */
static sk_status check_preamble(const finder *self) {
    enum { FEWEST_OF_NUMBERS = 3, FEWEST_WITH_WORDS = 8 };
    line_at top = self->header ? self->header : self->body;
    for (line_at start = self->first, end; start < top; start = SK_MAX(end, start + 1)) {
        for (end = start; end < top && is_like_a_row(end) &&
                          (end->count == start->count || has_only_numbers(end));)
            end++;
        if (end - start >= (has_only_numbers(start) ? FEWEST_OF_NUMBERS : FEWEST_WITH_WORDS))
            return SK_FAIL(self->err, SK_BAD_INPUT,
                           "%s:%zu: a table seems to start here, and another on line %zu; set "
                           "problem.skip to %zu for the second, or problem.skip_lines to %zu- for "
                           "the first",
                           self->table->path, start->number, top->number, top->number - 1,
                           end->number);
    }
    return SK_OK;
}

static sk_status follow_format(finder *self, sk_header header) {
    const bool named = header == SK_HEADER_YES || header == SK_HEADER_UNITS;
    line_at fitting = first_like_header(self);
    while (self->body < fitting && !is_row(self->body))
        self->body++;
    if (named && self->body > self->first && self->body->numbers && is_row(self->body))
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s:%zu: this line has %u field%s, but the rows have %u; a header needs as "
                       "many, with quotes around a name that has a delimiter. If the numbers below "
                       "are the header, set problem.skip to %zu",
                       self->table->path, self->body[-1].number, self->body[-1].count,
                       sk_plural(self->body[-1].count), self->preview->usual_count,
                       self->body[-1].last);
    if (named)
        self->header = self->body++;
    self->body += header == SK_HEADER_UNITS && self->body < self->end;
    while (header == SK_HEADER_UNITS && self->body < self->end && self->body->strays > 1 &&
           !self->body->numbers && self->body - self->header < MOST_HEADER_LINES)
        self->body++;
    return SK_OK;
}

sk_status sk_find_heading(sk_heading *heading, sk_preview *preview, const sk_table *table,
                          sk_error *err) {
    finder self = {
        preview,   table, preview->lines, preview->lines + preview->count, .body = preview->lines,
        .err = err};
    const sk_header header = table->format.header;
    SK_TRY(header == SK_HEADER_AUTO ? guess(&self) : follow_format(&self, header));
    *heading = (sk_heading){self.header, self.body, self.extra};
    return check_preamble(&self);
}
