#include "data/survey.h"

#include "data/cell.h"
#include "data/number.h"

#include <math.h>
#include <stdlib.h>

/* So few words are levels even in a short table, unless no two are the same. */
enum { FEW_LEVELS = 16, MOST_WORD_BYTES = 256, MOST_TOTALS = 12 };

typedef struct {
    uint32_t numbers, vague, words;
    /* These count words only until there are SK_MAX_WORDS distinct ones. */
    uint32_t examined, dates, amounts;
    bool sure_amount, may_be_index;
    sk_levels distinct;
    sk_text wholes; /* of double, while it may be an index */
} tally;

static sk_status count_word(sk_table *table, uint32_t column, tally *own, sk_finding *finding,
                            sk_arena *arena, sk_error *err) {
    const char *text = table->texts[column];
    if (own->words++ == 0) {
        finding->word = sk_arena_text(&table->arena, text, strnlen(text, MOST_WORD_BYTES));
        finding->line = table->line;
        finding->row = table->row;
        if (!finding->word)
            return SK_NO_MEMORY(err);
    }
    if (own->distinct.count == SK_MAX_WORDS)
        return SK_OK;
    const sk_amount amount = sk_amount_of(text);
    own->examined++;
    if (sk_is_date(text)) {
        own->dates++;
        finding->falls = sk_is_earlier(text, finding->word);
    }
    own->amounts += amount != SK_NO_AMOUNT;
    own->sure_amount |= amount == SK_AMOUNT;
    uint32_t index;
    return sk_levels_count(&own->distinct, (sk_level){text, (double)NAN, 0}, SK_MAX_WORDS, arena,
                           &index, err);
}

static void count_whole(const sk_table *table, uint32_t column, tally *own) {
    double value = table->numbers[column];
    if (table->texts[column])
        sk_read_number(table->texts[column], &value);
    own->may_be_index = value == floor(value);
    sk_text_append(&own->wholes, (const char *)&value, sizeof value);
}

static sk_status count_row(sk_table *table, const bool *passed, tally *tallies,
                           sk_finding *findings, sk_arena *arena, sk_error *err) {
    for (uint32_t i = 0; i < table->columns; i++) {
        if (passed[i])
            continue;
        const sk_cell_kind kind = sk_cell_kind_at(table, i);
        tallies[i].numbers += kind == SK_CELL_NUMBER;
        tallies[i].vague += kind == SK_CELL_VAGUE;
        findings[i].has_gaps |= kind == SK_CELL_GAP || kind == SK_CELL_VAGUE;
        if (kind == SK_CELL_WORD)
            SK_TRY(count_word(table, i, &tallies[i], &findings[i], arena, err));
        else if (kind == SK_CELL_NUMBER && tallies[i].may_be_index)
            count_whole(table, i, &tallies[i]);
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

static bool all_differ(double *values, size_t count) {
    if (!rises(values, count))
        qsort(values, count, sizeof *values, ascending);
    return rises(values, count);
}

static sk_content judge(const tally *own) {
    const uint32_t distinct = own->distinct.count;
    if (own->numbers + own->words == 0)
        return SK_HOLDS_NOTHING;
    if (own->words == 0)
        return own->may_be_index && all_differ((double *)own->wholes.data, own->numbers)
                   ? SK_HOLDS_INDEX
                   : SK_HOLDS_NUMBERS;
    /* Beside numbers, one or two words stand for what is missing, however often. */
    if (own->numbers >= own->words || (own->numbers > 2 && distinct <= 2))
        return SK_HOLDS_MIXTURE;
    if (own->dates > own->examined / 2)
        return SK_HOLDS_DATES;
    if (distinct == 1 && own->numbers + own->vague == 0 && !own->sure_amount)
        return SK_HOLDS_ONE_WORD;
    const uint32_t cells = own->words + own->vague;
    const bool many = distinct == SK_MAX_WORDS || distinct == cells ||
                      (distinct > FEW_LEVELS && distinct > cells / 2);
    if (own->amounts > own->examined / 2 && (own->sure_amount || many || distinct > FEW_LEVELS))
        return SK_HOLDS_AMOUNTS;
    return many ? SK_HOLDS_NAMES : SK_HOLDS_LEVELS;
}

/* The first row whose first cell says that it sums up the others. */
typedef struct {
    sk_finding first;
    bool is_data; /* its label comes again, or an ordinary row follows */
} totals;

static sk_status find_totals(sk_table *table, totals *rows, sk_error *err) {
    const char *label = table->texts[0];
    if (rows->first.word)
        rows->is_data = rows->is_data || !label || !sk_names_a_statistic(label) ||
                        strcmp(label, rows->first.word) == 0;
    if (rows->first.word || !label || !sk_names_a_total(label))
        return SK_OK;
    rows->first = (sk_finding){.word = sk_arena_text(&table->arena, label, strlen(label)),
                               .line = table->line,
                               .row = table->row};
    return rows->first.word ? SK_OK : SK_NO_MEMORY(err);
}

static sk_status check_totals(sk_table *table, const totals *rows, bool passed, sk_error *err) {
    if (rows->is_data || rows->first.row < 3 || rows->first.row + MOST_TOTALS <= table->rows)
        return SK_OK;
    const sk_status status = sk_survey_refuse(
        table, 0, &rows->first,
        "seems to start the totals; remove them, or put # before each row of them", err);
    if (!passed && *table->names[0])
        return status;
    sk_note(table->listener, "%s", err->message);
    return SK_OK;
}

static sk_status survey(sk_table *table, const bool *passed, uint64_t most_rows, tally *tallies,
                        sk_finding *findings, sk_arena *arena, sk_error *err) {
    for (uint32_t i = 0; i < table->columns; i++)
        tallies[i].may_be_index = sk_names_an_index(table->names[i]);
    totals rows = {0};
    sk_table_rewind(table);
    for (bool found; table->row < most_rows;) {
        SK_TRY(sk_table_next(table, &found, err));
        if (!found)
            break;
        SK_TRY(count_row(table, passed, tallies, findings, arena, err));
        SK_TRY(find_totals(table, &rows, err));
    }
    for (uint32_t i = 0; i < table->columns; i++) {
        if (tallies[i].wholes.failed)
            return SK_NO_MEMORY(err);
        findings[i].content = judge(&tallies[i]);
    }
    return check_totals(table, &rows, passed[0], err);
}

sk_status sk_survey(sk_table *table, const bool *passed, uint64_t most_rows, sk_finding **findings,
                    sk_error *err) {
    if (!(*findings = SK_NEW(&table->arena, sk_finding, table->columns)))
        return SK_NO_MEMORY(err);
    if (table->all_numbers)
        return SK_OK;
    sk_arena arena = {0};
    tally *tallies = SK_NEW(&arena, tally, table->columns);
    if (!tallies)
        return SK_NO_MEMORY(err);
    const sk_status status = survey(table, passed, most_rows, tallies, *findings, &arena, err);
    for (uint32_t i = 0; i < table->columns; i++) {
        sk_levels_free(&tallies[i].distinct);
        sk_text_free(&tallies[i].wholes);
    }
    sk_arena_free(&arena);
    return status;
}

sk_status sk_survey_refuse(sk_table *table, uint32_t column, const sk_finding *finding,
                           const char *fault, sk_error *err) {
    table->texts[column] = finding->word;
    table->line = finding->line;
    table->row = finding->row;
    return SK_CELL_FAIL(table, column, err, fault);
}
