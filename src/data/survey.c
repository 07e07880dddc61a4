#include "data/survey.h"

#include "base/thread.h"
#include "data/cell.h"
#include "data/number.h"
#include "data/scan.h"
#include "data/schema.h"
#include "data/totals.h"

#include <math.h>
#include <stdlib.h>

/* Up to FEW_LEVELS distinct words are categories even in a short table, unless none repeats. */
enum { FEW_LEVELS = 16, MOST_WORD_BYTES = 256, FIRST_NUMBERS = 16 };

/* A table of this size may be a spreadsheet's, and is searched for totals with no label too. */
enum { SMALL_TABLE_CELLS = 1 << 18 };

typedef struct {
    uint32_t gaps, vague, words; /* the first includes the second */
    uint32_t numbers;            /* the other cells; while rows are read, only those examined */
    uint32_t fractions;          /* among the first numbers */
    uint32_t nulls;              /* the bits of sk_null_word() */
    /* These count words only until there are SK_MAX_WORDS distinct ones. */
    uint32_t examined, dates, marked, quantities;
    bool surely_marked, has_codes, falls;
    sk_levels distinct;
    sk_text wholes; /* of double, while it may be an index */
} column_counts;

/* Why a column's numbers are still examined. Most need not be. */
enum { FOR_FRACTIONS = 1, FOR_INDEX = 2 };

typedef struct {
    sk_table *table;
    const bool *passed;
    column_counts *counts;
    uint8_t *examines;
    sk_finding *findings;
    bool has_labels; /* that a row of totals may have */
    sk_arena arena;
    sk_error *err;
} surveyor;

/* The counts of a section, for the columns that have any. */
typedef struct {
    uint32_t column;
    column_counts counts;
} section_entry;

typedef struct {
    sk_text entries;
    uint32_t *places; /* of each column among those, from 1 */
} section_counts;

/* Where a column's cells are counted; NULL if memory has run out. */
static column_counts *counts_for(const surveyor *self, section_counts *section, uint32_t column) {
    if (!section)
        return &self->counts[column];
    if (!section->places && !(section->places = calloc(self->table->columns, sizeof(uint32_t))))
        return NULL;
    uint32_t *place = &section->places[column];
    if (!*place) {
        sk_text_append(&section->entries, (const char *)&(section_entry){.column = column},
                       sizeof(section_entry));
        *place = (uint32_t)(section->entries.length / sizeof(section_entry));
    }
    return section->entries.failed ? NULL
                                   : &((section_entry *)section->entries.data)[*place - 1].counts;
}

static sk_status keep_cell(const surveyor *self, uint32_t column, sk_cell_at *cell) {
    sk_table *table = self->table;
    const char *text = table->texts[column];
    *cell = (sk_cell_at){sk_arena_text(&table->arena, text, strnlen(text, MOST_WORD_BYTES)),
                         table->line, table->row};
    return cell->text ? SK_OK : SK_NO_MEMORY(self->err);
}

static sk_status look_for_label(surveyor *self, const sk_table *table, uint32_t column) {
    const char *text = table->texts[column];
    if (self->has_labels || !text || !sk_may_hold_label(table, column) ||
        sk_summary_label_of(text) <= SK_LABELS_STATISTIC)
        return SK_OK;
    if (table->is_cursor)
        return SK_NOT_ROUTINE;
    self->has_labels = true;
    return SK_OK;
}

static sk_status add_word(surveyor *self, uint32_t column) {
    const char *text = self->table->texts[column];
    column_counts *counts = &self->counts[column];
    sk_finding *finding = &self->findings[column];
    uint32_t index;
    if (!finding->word.text)
        SK_TRY(keep_cell(self, column, &finding->word));
    if (!finding->marked.text && strpbrk(text, "0123456789") && sk_marked_number(text))
        SK_TRY(keep_cell(self, column, &finding->marked));
    counts->has_codes |= text[1] && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    SK_TRY(sk_levels_count(&counts->distinct, (sk_level){text, (double)NAN, 0}, SK_MAX_WORDS,
                           &self->arena, &index, self->err));
    return look_for_label(self, self->table, column);
}

static sk_status count_word(surveyor *self, const sk_table *table, uint32_t column,
                            column_counts *counts) {
    const char *text = table->texts[column];
    const sk_levels *distinct = &self->counts[column].distinct;
    counts->words++;
    if (distinct->count == SK_MAX_WORDS)
        return look_for_label(self, table, column);
    if (sk_levels_find(distinct, (sk_level){text, (double)NAN, 0}) == SK_NOWHERE)
        SK_TRY(table->is_cursor ? SK_NOT_ROUTINE : add_word(self, column));
    counts->examined++;
    if (!strpbrk(text, "0123456789"))
        return SK_OK;
    if (sk_is_date(text)) {
        counts->dates++;
        counts->falls = sk_is_earlier(text, self->findings[column].word.text);
    }
    const sk_marked marked = sk_marked_number(text);
    counts->marked += marked != SK_NOT_MARKED;
    counts->surely_marked |= marked == SK_MARKED;
    counts->quantities += sk_may_hold_quantity(text);
    return SK_OK;
}

static sk_status count_number(surveyor *self, const sk_table *table, uint32_t column,
                              column_counts *counts) {
    uint8_t *examines = &self->examines[column];
    if (table->texts[column] && (*examines & FOR_FRACTIONS)) {
        if (table->is_cursor)
            return SK_NOT_ROUTINE;
        counts->fractions += strpbrk(table->texts[column], ".,") != NULL;
        if (++counts->numbers == FIRST_NUMBERS)
            *examines ^= FOR_FRACTIONS;
    }
    if (!(*examines & FOR_INDEX))
        return SK_OK;
    const double value = sk_cell_estimate(table, column);
    if (value == floor(value))
        sk_text_append(&counts->wholes, (const char *)&value, sizeof value);
    else if (table->is_cursor)
        return SK_NOT_ROUTINE;
    else
        *examines ^= FOR_INDEX;
    return SK_OK;
}

static sk_status count_gap(surveyor *self, const sk_table *table, uint32_t column,
                           sk_cell_kind kind, column_counts *counts) {
    const char *text = table->texts[column];
    const uint32_t null = text ? sk_null_word(text) : 0;
    sk_cell_at *first = &self->findings[column].null;
    counts->gaps++;
    counts->vague += kind == SK_CELL_VAGUE;
    counts->nulls |= null;
    if (null && !first->text)
        return table->is_cursor ? SK_NOT_ROUTINE : keep_cell(self, column, first);
    return SK_OK;
}

static sk_status count_row(void *context, void *section, sk_table *table, sk_error *err) {
    surveyor *self = context;
    for (uint32_t i = 0; i < table->columns; i++) {
        if (self->passed[i]) {
            SK_TRY(look_for_label(self, table, i));
            continue;
        }
        const sk_cell_kind kind = sk_cell_kind_at(table, i);
        if (kind == SK_CELL_NUMBER && !(self->examines[i] & (table->texts[i] ? ~0 : FOR_INDEX)))
            continue;
        column_counts *counts = SK_TRY_ALLOC(counts_for(self, section, i), err);
        SK_TRY(kind == SK_CELL_NUMBER ? count_number(self, table, i, counts)
               : kind == SK_CELL_WORD ? count_word(self, table, i, counts)
                                      : count_gap(self, table, i, kind, counts));
    }
    return SK_OK;
}

static void add_counts(column_counts *sum, const column_counts *more) {
    sum->gaps += more->gaps;
    sum->vague += more->vague;
    sum->words += more->words;
    sum->nulls |= more->nulls;
    sum->examined += more->examined;
    sum->dates += more->dates;
    sum->marked += more->marked;
    sum->quantities += more->quantities;
    sum->falls = more->dates ? more->falls : sum->falls;
    if (more->wholes.length)
        sk_text_append(&sum->wholes, more->wholes.data, more->wholes.length);
    sum->wholes.failed |= more->wholes.failed;
}

static bool merge_section(void *context, const void *partial) {
    const surveyor *self = context;
    const sk_text *list = &((const section_counts *)partial)->entries;
    const section_entry *entries = (const section_entry *)list->data;
    const size_t count = list->length / sizeof *entries;
    for (size_t i = 0; i < count; i++)
        if (entries[i].counts.examined &&
            self->counts[entries[i].column].distinct.count == SK_MAX_WORDS)
            return false; /* a section above has since brought the last word to be examined */
    for (size_t i = 0; i < count; i++)
        add_counts(&self->counts[entries[i].column], &entries[i].counts);
    return true;
}

static void release_section(void *partial) {
    section_counts *section = partial;
    for (size_t i = 0; i < section->entries.length / sizeof(section_entry); i++)
        sk_text_free(&((section_entry *)section->entries.data)[i].counts.wholes);
    sk_text_free(&section->entries);
    free(section->places);
}

static sk_status count_rows(surveyor *self, uint64_t most_rows) {
    sk_table *table = self->table;
    if (most_rows == UINT64_MAX)
        return sk_table_scan(table,
                             &(sk_scan){self, count_row, sizeof(section_counts), merge_section,
                                        .release = release_section},
                             self->err);
    sk_table_rewind(table);
    for (bool found = true; found && table->row < most_rows;) {
        SK_TRY(sk_table_next(table, &found, self->err));
        if (found)
            SK_TRY(count_row(self, NULL, table, self->err));
    }
    return SK_OK;
}

static bool rises(const double *values, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (values[i] <= values[i - 1])
            return false;
    return true;
}

/* A column such as `obs` may hold measurements, so its numbers are an index only if they rise, or
 * have few gaps between them. */
static bool is_index(double *values, size_t count, const char *name) {
    if (rises(values, count))
        return true;
    qsort(values, count, sizeof *values, sk_compare_doubles);
    return rises(values, count) &&
           (!sk_may_name_a_measure(name) || values[count - 1] - values[0] < 1.5 * (double)count);
}

static sk_content content_of(const column_counts *self, bool may_be_index, const char *name) {
    const uint32_t distinct = self->distinct.count;
    if (self->numbers + self->words == 0)
        return SK_HOLDS_NOTHING;
    if (self->words == 0)
        return may_be_index && is_index((double *)self->wholes.data, self->numbers, name)
                   ? SK_HOLDS_INDEX
                   : SK_HOLDS_NUMBERS;
    /* Beside numbers, one or two words stand for what is missing, however often. */
    if (self->numbers >= self->words || (self->numbers > 2 && distinct <= 2) || self->fractions > 2)
        return SK_HOLDS_MIXTURE;
    if (self->dates > self->examined / 2)
        return SK_HOLDS_DATES;
    if (distinct == 1 && self->numbers + self->vague == 0 && !self->surely_marked)
        return SK_HOLDS_ONE_WORD;
    const uint32_t cells = self->words + self->vague;
    const bool many = distinct == SK_MAX_WORDS || distinct == cells ||
                      (distinct > FEW_LEVELS && distinct > cells / 2);
    if (self->marked > self->examined / 2 && (self->surely_marked || many || distinct > FEW_LEVELS))
        return SK_HOLDS_AMOUNTS;
    return many ? SK_HOLDS_NAMES : SK_HOLDS_LEVELS;
}

/* After content_of(), which sorts an index. */
static bool may_be_target(const surveyor *self, uint32_t column) {
    const column_counts *counts = &self->counts[column];
    const sk_finding *finding = &self->findings[column];
    const char *name = self->table->names[column];
    const double *wholes = (const double *)counts->wholes.data;
    const uint32_t numbers = counts->numbers, distinct = counts->distinct.count;
    if (sk_names_a_target(name))
        return true;
    switch (finding->content) {
    case SK_HOLDS_NOTHING:
        return self->table->has_header && !sk_names_remarks(name);
    case SK_HOLDS_ONE_WORD:
        return false;
    case SK_HOLDS_INDEX:
        return !sk_names_an_id(name) && wholes[numbers - 1] - wholes[0] >= numbers;
    case SK_HOLDS_DATES:
        return sk_is_time_alone(finding->word.text) || numbers > 0;
    case SK_HOLDS_NAMES:
        return !sk_names_an_id(name) && !sk_names_remarks(name) &&
               (2 * (counts->quantities + numbers) > counts->examined + numbers ||
                (distinct <= SK_MAX_CLASSES && 4 * distinct < 3 * counts->words));
    default:
        return true;
    }
}

/* Among words, NA or null is missing if the table writes its missing numbers so, unless it stands
 * beside codes such as ZA and EU. Otherwise it is a level, which loses no row. */
static void settle_nulls(const surveyor *self, uint32_t column, uint32_t among_numbers) {
    const column_counts *counts = &self->counts[column];
    sk_finding *finding = &self->findings[column];
    const sk_answer missing = self->table->format.missing_words;
    const bool of_words = finding->content == SK_HOLDS_LEVELS ||
                          finding->content == SK_HOLDS_ONE_WORD ||
                          finding->content == SK_HOLDS_NAMES;
    const bool shown =
        !(counts->nulls & ~among_numbers) && !(counts->has_codes && (counts->nulls & SK_WORD_NA));
    if (!of_words || !counts->nulls || missing == SK_YES || (missing == SK_AUTO && shown))
        return;
    self->table->has_null_levels[column] = true;
    finding->doubts_nulls = missing == SK_AUTO;
    if (finding->content == SK_HOLDS_ONE_WORD)
        finding->content = SK_HOLDS_LEVELS;
}

static void conclude(const surveyor *self, uint32_t column) {
    const sk_table *table = self->table;
    column_counts *counts = &self->counts[column];
    sk_finding *finding = &self->findings[column];
    counts->numbers =
        self->passed[column] ? 0 : (uint32_t)table->row - counts->words - counts->gaps;
    finding->content = content_of(counts, self->examines[column] & FOR_INDEX, table->names[column]);
    finding->has_gaps = counts->gaps > 0;
    finding->falls = counts->falls;
    finding->is_sparse = counts->numbers + counts->words < table->row / 2;
    finding->may_be_target = may_be_target(self, column);
}

static sk_status survey(surveyor *self, uint64_t most_rows) {
    sk_table *table = self->table;
    self->counts = SK_TRY_NEW(&self->arena, column_counts, table->columns, self->err);
    self->examines = SK_TRY_NEW(&self->arena, uint8_t, table->columns, self->err);
#pragma omp parallel for if (sk_worth_threads(table->columns))
    for (uint32_t i = 0; i < table->columns; i++) {
        self->findings[i] = (sk_finding){0};
        self->examines[i] = FOR_FRACTIONS | (sk_names_an_index(table->names[i]) ? FOR_INDEX : 0);
        table->has_null_levels[i] = false;
    }
    SK_TRY(count_rows(self, most_rows));
    uint32_t among_numbers = 0, failures = 0;
#pragma omp parallel for reduction(|                                                               \
                                   : among_numbers,                                                \
                                     failures) if (sk_worth_threads(table->columns))
    for (uint32_t i = 0; i < table->columns; i++) {
        const column_counts *counts = &self->counts[i];
        failures |= counts->wholes.failed;
        if (!counts->wholes.failed)
            conclude(self, i);
        among_numbers |= counts->numbers > counts->words ? counts->nulls : 0;
    }
    for (uint32_t i = 0; i < table->columns; i++)
        if (self->findings[i].null.text)
            settle_nulls(self, i, among_numbers);
    return failures ? SK_NO_MEMORY(self->err) : SK_OK;
}

static sk_status survey_once(surveyor *self, uint64_t most_rows) {
    const sk_status status = survey(self, most_rows);
    for (uint32_t i = 0; self->counts && i < self->table->columns; i++) {
        sk_levels_free(&self->counts[i].distinct);
        sk_text_free(&self->counts[i].wholes);
    }
    sk_arena_free(&self->arena);
    return status;
}

sk_status sk_survey(sk_table *table, const bool *passed, uint64_t most_rows, sk_finding **findings,
                    sk_error *err) {
    *findings = SK_TRY_NEW(&table->arena, sk_finding, table->columns, err);
    if (table->all_numbers)
        return SK_OK;
    surveyor self = {table, passed, .findings = *findings, .err = err};
    SK_TRY(survey_once(&self, most_rows));
    bool had_totals = false;
    if (most_rows == UINT64_MAX &&
        (self.has_labels || (table->line && table->rows * table->columns <= SMALL_TABLE_CELLS)))
        SK_TRY(sk_leave_out_totals(table, &had_totals, err));
    return had_totals ? survey_once(&self, most_rows) : SK_OK;
}

sk_status sk_survey_refuse(sk_table *table, uint32_t column, sk_cell_at cell, const char *fault,
                           sk_error *err) {
    table->texts[column] = cell.text;
    table->line = cell.line;
    table->row = cell.row;
    return SK_CELL_FAIL(table, column, err, "%s", fault);
}
