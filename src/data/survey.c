#include "data/survey.h"

#include "data/cell.h"
#include "data/number.h"
#include "data/schema.h"
#include "data/totals.h"

#include <math.h>
#include <stdlib.h>

/* Up to FEW_LEVELS distinct words are categories even in a short table, unless none repeats. */
enum { FEW_LEVELS = 16, MOST_WORD_BYTES = 256, FIRST_NUMBERS = 16 };

/* A table of this size may be a spreadsheet's, and is searched for totals with no label too. */
enum { SMALL_TABLE_CELLS = 1 << 18 };

typedef struct {
    uint32_t numbers, vague, words;
    uint32_t fractions; /* among the first numbers */
    uint32_t nulls;     /* the bits of sk_null_word() */
    /* These count words only until there are SK_MAX_WORDS distinct ones. */
    uint32_t examined, dates, marked, quantities;
    bool surely_marked, may_be_index, has_codes;
    sk_levels distinct;
    sk_text wholes; /* of double, while it may be an index */
} column_counts;

typedef struct {
    sk_table *table;
    const bool *passed;
    column_counts *counts;
    sk_finding *findings;
    bool has_labels; /* that a row of totals may have */
    sk_arena arena;
    sk_error *err;
} surveyor;

static sk_status keep_cell(const surveyor *self, uint32_t column, sk_cell_at *cell) {
    sk_table *table = self->table;
    const char *text = table->texts[column];
    *cell = (sk_cell_at){sk_arena_text(&table->arena, text, strnlen(text, MOST_WORD_BYTES)),
                         table->line, table->row};
    return cell->text ? SK_OK : SK_NO_MEMORY(self->err);
}

static void look_for_label(surveyor *self, uint32_t column) {
    const char *text = self->table->texts[column];
    if (!self->has_labels && text && sk_may_hold_label(self->table, column))
        self->has_labels = sk_summary_label_of(text) > SK_LABELS_STATISTIC;
}

static sk_status count_word(surveyor *self, uint32_t column) {
    const char *text = self->table->texts[column];
    column_counts *counts = &self->counts[column];
    sk_finding *finding = &self->findings[column];
    if (counts->words++ == 0)
        SK_TRY(keep_cell(self, column, &finding->word));
    const uint32_t known = counts->distinct.count;
    uint32_t index;
    if (known < SK_MAX_WORDS)
        SK_TRY(sk_levels_count(&counts->distinct, (sk_level){text, (double)NAN, 0}, SK_MAX_WORDS,
                               &self->arena, &index, self->err));
    if (known == SK_MAX_WORDS || counts->distinct.count > known)
        look_for_label(self, column);
    if (known == SK_MAX_WORDS)
        return SK_OK;
    counts->examined++;
    if (counts->distinct.count > known)
        counts->has_codes |= text[1] && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    if (!strpbrk(text, "0123456789"))
        return SK_OK;
    if (sk_is_date(text)) {
        counts->dates++;
        finding->falls = sk_is_earlier(text, finding->word.text);
    }
    const sk_marked marked = sk_marked_number(text);
    if (marked && !counts->marked)
        SK_TRY(keep_cell(self, column, &finding->marked));
    counts->marked += marked != SK_NOT_MARKED;
    counts->surely_marked |= marked == SK_MARKED;
    counts->quantities += sk_may_hold_quantity(text);
    return SK_OK;
}

static void count_number(const sk_table *table, uint32_t column, column_counts *counts) {
    if (counts->numbers++ < FIRST_NUMBERS && table->texts[column])
        counts->fractions += strpbrk(table->texts[column], ".,") != NULL;
    if (!counts->may_be_index)
        return;
    const double value = sk_cell_estimate(table, column);
    counts->may_be_index = value == floor(value);
    sk_text_append(&counts->wholes, (const char *)&value, sizeof value);
}

static sk_status count_gap(surveyor *self, uint32_t column, sk_cell_kind kind) {
    const char *text = self->table->texts[column];
    const uint32_t null = text ? sk_null_word(text) : 0;
    column_counts *counts = &self->counts[column];
    self->findings[column].has_gaps = true;
    counts->vague += kind == SK_CELL_VAGUE;
    if (null && !counts->nulls)
        SK_TRY(keep_cell(self, column, &self->findings[column].null));
    counts->nulls |= null;
    return SK_OK;
}

static sk_status count_row(surveyor *self) {
    const sk_table *table = self->table;
    for (uint32_t i = 0; i < table->columns; i++) {
        if (self->passed[i]) {
            look_for_label(self, i);
            continue;
        }
        const sk_cell_kind kind = sk_cell_kind_at(table, i);
        if (kind == SK_CELL_NUMBER)
            count_number(table, i, &self->counts[i]);
        else
            SK_TRY(kind == SK_CELL_WORD ? count_word(self, i) : count_gap(self, i, kind));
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

static sk_content content_of(const column_counts *self, const char *name) {
    const uint32_t distinct = self->distinct.count;
    if (self->numbers + self->words == 0)
        return SK_HOLDS_NOTHING;
    if (self->words == 0)
        return self->may_be_index && is_index((double *)self->wholes.data, self->numbers, name)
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

static sk_status survey(surveyor *self, uint64_t most_rows) {
    sk_table *table = self->table;
    self->counts = SK_TRY_NEW(&self->arena, column_counts, table->columns, self->err);
    memset(self->findings, 0, table->columns * sizeof *self->findings);
    for (uint32_t i = 0; i < table->columns; i++) {
        self->counts[i].may_be_index = sk_names_an_index(table->names[i]);
        table->has_null_levels[i] = false;
    }
    sk_table_rewind(table);
    for (bool found; table->row < most_rows;) {
        SK_TRY(sk_table_next(table, &found, self->err));
        if (!found)
            break;
        SK_TRY(count_row(self));
    }
    uint32_t among_numbers = 0;
    for (uint32_t i = 0; i < table->columns; i++) {
        const column_counts *counts = &self->counts[i];
        if (counts->wholes.failed)
            return SK_NO_MEMORY(self->err);
        self->findings[i].content = content_of(counts, table->names[i]);
        self->findings[i].is_sparse = counts->numbers + counts->words < table->row / 2;
        self->findings[i].may_be_target = may_be_target(self, i);
        among_numbers |= counts->numbers > counts->words ? counts->nulls : 0;
    }
    for (uint32_t i = 0; i < table->columns; i++)
        settle_nulls(self, i, among_numbers);
    return SK_OK;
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
