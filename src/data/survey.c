#include "data/survey.h"

#include "data/cell.h"
#include "data/number.h"
#include "data/schema.h"
#include "data/totals.h"

#include <math.h>
#include <stdlib.h>

/* So few words are levels even in a short table, unless no two are the same. */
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
} tally;

typedef struct {
    sk_table *table;
    const bool *passed;
    tally *tallies;
    sk_finding *findings;
    bool has_labels; /* that a row of totals may have */
    sk_arena arena;
    sk_error *err;
} surveyor;

static sk_status keep_cell(const surveyor *own, uint32_t column, sk_cell_at *cell) {
    sk_table *table = own->table;
    const char *text = table->texts[column];
    *cell = (sk_cell_at){sk_arena_text(&table->arena, text, strnlen(text, MOST_WORD_BYTES)),
                         table->line, table->row};
    return cell->text ? SK_OK : SK_NO_MEMORY(own->err);
}

static void look_for_label(surveyor *own, uint32_t column) {
    const char *text = own->table->texts[column];
    if (!own->has_labels && text && sk_may_hold_label(own->table, column))
        own->has_labels = sk_summary_label_of(text) > SK_LABELS_STATISTIC;
}

static sk_status count_word(surveyor *own, uint32_t column) {
    const char *text = own->table->texts[column];
    tally *counts = &own->tallies[column];
    sk_finding *finding = &own->findings[column];
    if (counts->words++ == 0)
        SK_TRY(keep_cell(own, column, &finding->word));
    const uint32_t known = counts->distinct.count;
    uint32_t index;
    if (known < SK_MAX_WORDS)
        SK_TRY(sk_levels_count(&counts->distinct, (sk_level){text, (double)NAN, 0}, SK_MAX_WORDS,
                               &own->arena, &index, own->err));
    if (known == SK_MAX_WORDS || counts->distinct.count > known)
        look_for_label(own, column);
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
        SK_TRY(keep_cell(own, column, &finding->marked));
    counts->marked += marked != SK_NOT_MARKED;
    counts->surely_marked |= marked == SK_MARKED;
    counts->quantities += sk_may_hold_quantity(text);
    return SK_OK;
}

static void count_number(const sk_table *table, uint32_t column, tally *counts) {
    if (counts->numbers++ < FIRST_NUMBERS && table->texts[column])
        counts->fractions += strpbrk(table->texts[column], ".,") != NULL;
    if (!counts->may_be_index)
        return;
    const double value = sk_cell_estimate(table, column);
    counts->may_be_index = value == floor(value);
    sk_text_append(&counts->wholes, (const char *)&value, sizeof value);
}

static sk_status count_gap(surveyor *own, uint32_t column, sk_cell_kind kind) {
    const char *text = own->table->texts[column];
    const uint32_t null = text ? sk_null_word(text) : 0;
    tally *counts = &own->tallies[column];
    own->findings[column].has_gaps = true;
    counts->vague += kind == SK_CELL_VAGUE;
    if (null && !counts->nulls)
        SK_TRY(keep_cell(own, column, &own->findings[column].null));
    counts->nulls |= null;
    return SK_OK;
}

static sk_status count_row(surveyor *own) {
    const sk_table *table = own->table;
    for (uint32_t i = 0; i < table->columns; i++) {
        if (own->passed[i]) {
            look_for_label(own, i);
            continue;
        }
        const sk_cell_kind kind = sk_cell_kind_at(table, i);
        if (kind == SK_CELL_NUMBER)
            count_number(table, i, &own->tallies[i]);
        else
            SK_TRY(kind == SK_CELL_WORD ? count_word(own, i) : count_gap(own, i, kind));
    }
    return SK_OK;
}

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool rises(const double *values, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (values[i] <= values[i - 1])
            return false;
    return true;
}

/* Under a name that a measure may have too, the numbers must rise, or be close together. */
static bool is_index(double *values, size_t count, const char *name) {
    if (rises(values, count))
        return true;
    qsort(values, count, sizeof *values, ascending);
    return rises(values, count) &&
           (!sk_may_name_a_measure(name) || values[count - 1] - values[0] < 1.5 * (double)count);
}

static sk_content judge(const tally *own, const char *name) {
    const uint32_t distinct = own->distinct.count;
    if (own->numbers + own->words == 0)
        return SK_HOLDS_NOTHING;
    if (own->words == 0)
        return own->may_be_index && is_index((double *)own->wholes.data, own->numbers, name)
                   ? SK_HOLDS_INDEX
                   : SK_HOLDS_NUMBERS;
    /* Beside numbers, one or two words stand for what is missing, however often. */
    if (own->numbers >= own->words || (own->numbers > 2 && distinct <= 2) || own->fractions > 2)
        return SK_HOLDS_MIXTURE;
    if (own->dates > own->examined / 2)
        return SK_HOLDS_DATES;
    if (distinct == 1 && own->numbers + own->vague == 0 && !own->surely_marked)
        return SK_HOLDS_ONE_WORD;
    const uint32_t cells = own->words + own->vague;
    const bool many = distinct == SK_MAX_WORDS || distinct == cells ||
                      (distinct > FEW_LEVELS && distinct > cells / 2);
    if (own->marked > own->examined / 2 && (own->surely_marked || many || distinct > FEW_LEVELS))
        return SK_HOLDS_AMOUNTS;
    return many ? SK_HOLDS_NAMES : SK_HOLDS_LEVELS;
}

/* After judge(), which sorts an index. */
static bool may_be_target(const surveyor *own, uint32_t column) {
    const tally *counts = &own->tallies[column];
    const sk_finding *finding = &own->findings[column];
    const char *name = own->table->names[column];
    const double *wholes = (const double *)counts->wholes.data;
    const uint32_t numbers = counts->numbers, distinct = counts->distinct.count;
    if (sk_names_a_target(name))
        return true;
    switch (finding->content) {
    case SK_HOLDS_NOTHING:
        return own->table->has_header && !sk_names_remarks(name);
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
static void settle_nulls(const surveyor *own, uint32_t column, uint32_t among_numbers) {
    const tally *counts = &own->tallies[column];
    sk_finding *finding = &own->findings[column];
    const sk_answer missing = own->table->format.missing_words;
    const bool of_words = finding->content == SK_HOLDS_LEVELS ||
                          finding->content == SK_HOLDS_ONE_WORD ||
                          finding->content == SK_HOLDS_NAMES;
    const bool shown =
        !(counts->nulls & ~among_numbers) && !(counts->has_codes && (counts->nulls & SK_WORD_NA));
    if (!of_words || !counts->nulls || missing == SK_YES || (missing == SK_AUTO && shown))
        return;
    own->table->has_null_levels[column] = true;
    finding->doubts_nulls = missing == SK_AUTO;
    if (finding->content == SK_HOLDS_ONE_WORD)
        finding->content = SK_HOLDS_LEVELS;
}

static sk_status survey(surveyor *own, uint64_t most_rows) {
    sk_table *table = own->table;
    if (!(own->tallies = SK_NEW(&own->arena, tally, table->columns)))
        return SK_NO_MEMORY(own->err);
    memset(own->findings, 0, table->columns * sizeof *own->findings);
    for (uint32_t i = 0; i < table->columns; i++) {
        own->tallies[i].may_be_index = sk_names_an_index(table->names[i]);
        table->has_null_levels[i] = false;
    }
    sk_table_rewind(table);
    for (bool found; table->row < most_rows;) {
        SK_TRY(sk_table_next(table, &found, own->err));
        if (!found)
            break;
        SK_TRY(count_row(own));
    }
    uint32_t among_numbers = 0;
    for (uint32_t i = 0; i < table->columns; i++) {
        const tally *counts = &own->tallies[i];
        if (counts->wholes.failed)
            return SK_NO_MEMORY(own->err);
        own->findings[i].content = judge(counts, table->names[i]);
        own->findings[i].is_sparse = counts->numbers + counts->words < table->row / 2;
        own->findings[i].may_be_target = may_be_target(own, i);
        among_numbers |= counts->numbers > counts->words ? counts->nulls : 0;
    }
    for (uint32_t i = 0; i < table->columns; i++)
        settle_nulls(own, i, among_numbers);
    return SK_OK;
}

static sk_status survey_once(surveyor *own, uint64_t most_rows) {
    const sk_status status = survey(own, most_rows);
    for (uint32_t i = 0; own->tallies && i < own->table->columns; i++) {
        sk_levels_free(&own->tallies[i].distinct);
        sk_text_free(&own->tallies[i].wholes);
    }
    sk_arena_free(&own->arena);
    return status;
}

sk_status sk_survey(sk_table *table, const bool *passed, uint64_t most_rows, sk_finding **findings,
                    sk_error *err) {
    if (!(*findings = SK_NEW(&table->arena, sk_finding, table->columns)))
        return SK_NO_MEMORY(err);
    if (table->all_numbers)
        return SK_OK;
    surveyor own = {table, passed, .findings = *findings, .err = err};
    SK_TRY(survey_once(&own, most_rows));
    bool had_totals = false;
    if (most_rows == UINT64_MAX &&
        (own.has_labels || (table->line && table->rows * table->columns <= SMALL_TABLE_CELLS)))
        SK_TRY(sk_leave_out_totals(table, &had_totals, err));
    return had_totals ? survey_once(&own, most_rows) : SK_OK;
}

sk_status sk_survey_refuse(sk_table *table, uint32_t column, sk_cell_at cell, const char *fault,
                           sk_error *err) {
    table->texts[column] = cell.text;
    table->line = cell.line;
    table->row = cell.row;
    return SK_CELL_FAIL(table, column, err, fault);
}
