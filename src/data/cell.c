#include "data/cell.h"

#include "data/amount.h"
#include "data/number.h"

#include <inttypes.h>
#include <math.h>

sk_cell_kind sk_text_cell_kind(const sk_table *table, uint32_t column) {
    const char *text = table->texts[column];
    const sk_cell_kind kind = sk_cell_kind_of(text);
    return kind == SK_CELL_GAP && table->has_null_levels[column] && sk_null_word(text)
               ? SK_CELL_WORD
               : kind;
}

/* Fails if the table has used the other decimal mark, or the job names that one. */
static sk_status check_mark(sk_table *table, uint32_t column, bool comma, sk_error *err) {
    size_t *first_line = comma ? &table->comma_line : &table->point_line;
    const size_t other = comma ? table->point_line : table->comma_line;
    if (!*first_line && table->is_cursor)
        return SK_NOT_ROUTINE;
    if (!*first_line)
        *first_line = table->line ? table->line : table->row;
    if (!other && table->decimal != (comma ? SK_DECIMAL_POINT : SK_DECIMAL_COMMA))
        return SK_OK;
    const char *mark = comma ? "comma" : "point", *rival = comma ? "point" : "comma";
    if (table->decimal == SK_DECIMAL_AUTO)
        return SK_CELL_FAIL(
            table, column, err,
            "has a decimal %s, but line %zu has a %s; use one mark or, if the other parts "
            "thousands, name the decimal one in problem.decimal",
            mark, other, rival);
    return SK_CELL_FAIL(table, column, err,
                        "has a decimal %s, but this table's mark is the %s (problem.decimal)", mark,
                        rival);
}

/* A mark with three digits after it may be the decimal one, or a thousands separator. */
static sk_status settle_mark(sk_table *table, uint32_t column, const char *text,
                             sk_numeral spelling, double *value, sk_error *err) {
    if ((spelling == SK_POINT_OR_GROUP && table->decimal == SK_DECIMAL_COMMA) ||
        (spelling == SK_COMMA_OR_GROUP && table->decimal == SK_DECIMAL_POINT)) {
        *value = sk_read_thousands(text);
        return SK_OK;
    }
    if (spelling == SK_COMMA_OR_GROUP && table->decimal == SK_DECIMAL_AUTO &&
        !table->likely_comma && !table->comma_line)
        return SK_CELL_FAIL(table, column, err,
                            "is ambiguous; set problem.decimal to comma if that is its decimal "
                            "mark, or to point if the comma parts thousands");
    if (spelling == SK_POINT_OR_GROUP && table->doubts_points && !table->point_line)
        return SK_CELL_FAIL(table, column, err,
                            "is ambiguous, since the training table has decimal commas; set "
                            "problem.decimal to point if that is this table's decimal mark, or to "
                            "comma if the point parts thousands");
    const bool comma =
        spelling == SK_COMMA || spelling == SK_COMMA_OR_GROUP || spelling == SK_COMMA_GROUPED;
    return check_mark(table, column, comma, err);
}

/* Fails if the column has had another unit. A currency may be left off some cells, but 12 is not
 * 12%. */
static sk_status check_unit(sk_table *table, uint32_t column, uint8_t unit, sk_error *err) {
    uint8_t *known = &table->units[column];
    const uint8_t least = SK_MIN(*known, unit), most = SK_MAX(*known, unit);
    if (least == 0 || (least == SK_NO_UNIT && most != SK_PERCENT)) {
        if (*known == most)
            return SK_OK;
        if (table->is_cursor)
            return SK_NOT_ROUTINE;
        *known = most;
        return SK_OK;
    }
    return SK_CELL_FAIL(
        table, column, err,
        "has %s, but a cell above it has %s; give the column one unit, or list it in "
        "problem.ignore",
        unit == SK_NO_UNIT ? "no unit" : sk_unit_name(unit),
        *known == SK_NO_UNIT ? "none" : sk_unit_name(*known));
}

static sk_status read_unusual(sk_table *table, uint32_t column, double *value, sk_error *err) {
    const char *text = table->texts[column];
    sk_amount amount;
    *value = (double)NAN;
    if (!sk_read_amount(text, &amount))
        return sk_cell_kind_of(text) != SK_CELL_WORD
                   ? SK_OK
                   : SK_CELL_FAIL(table, column, err,
                                  "is not a number; correct it, leave it empty, or list it in "
                                  "problem.missing_marks");
    const sk_numeral spelling = sk_read_number(amount.number, value);
    if (spelling != SK_UNMARKED)
        SK_TRY(settle_mark(table, column, amount.number, spelling, value, err));
    if (amount.unit == SK_PERCENT)
        *value = sk_amount_share(&amount, *value);
    return amount.unit == table->units[column] ? SK_OK
                                               : check_unit(table, column, amount.unit, err);
}

static sk_status read_text(sk_table *table, uint32_t column, double *value, sk_error *err) {
    const char *text = table->texts[column];
    const sk_numeral spelling = sk_read_number(text, value);
    if (spelling == SK_NO_NUMBER)
        return read_unusual(table, column, value, err);
    if (table->units[column] != SK_NO_UNIT && *value != 0)
        SK_TRY(check_unit(table, column, SK_NO_UNIT, err));
    if (spelling == SK_UNMARKED ||
        (spelling == SK_POINT && table->point_line && !table->comma_line))
        return SK_OK;
    return settle_mark(table, column, text, spelling, value, err);
}

double sk_cell_estimate(const sk_table *table, uint32_t column) {
    const char *text = table->texts[column];
    sk_amount amount = {0};
    double value = table->numbers[column];
    if (!text)
        return value;
    sk_numeral spelling = sk_read_number(text, &value);
    if (spelling == SK_NO_NUMBER && sk_read_amount(text, &amount))
        spelling = sk_read_number(text = amount.number, &value);
    if (spelling == SK_NO_NUMBER)
        return (double)NAN;
    if (spelling == (table->decimal == SK_DECIMAL_COMMA ? SK_POINT_OR_GROUP : SK_COMMA_OR_GROUP) &&
        table->decimal != SK_DECIMAL_AUTO)
        value = sk_read_thousands(text);
    return amount.unit == SK_PERCENT ? value / 100 : value;
}

sk_status sk_cell_number(sk_table *table, uint32_t column, double *value, sk_error *err) {
    if (table->texts[column])
        SK_TRY(read_text(table, column, value, err));
    else
        *value = table->numbers[column];
    if (isinf(*value))
        return SK_CELL_FAIL(table, column, err, "is not finite; correct it, or leave it empty");
    return SK_OK;
}

sk_status sk_cell_level(sk_table *table, uint32_t column, sk_level *level, sk_error *err) {
    const char *text = table->texts[column];
    if (text)
        SK_TRY(sk_table_decode(table, &text, err));
    *level = text ? sk_level_of(text) : (sk_level){.number = table->numbers[column]};
    if (!text && !(fabs(level->number) < 0x1p53))
        return SK_CELL_FAIL(table, column, err, "is too large to be a label");
    return SK_OK;
}

static char next_with_plain_space(const char **text) {
    const bool is_non_breaking = strncmp(*text, "\u00A0", 2) == 0;
    *text += 1 + is_non_breaking;
    return (char)(is_non_breaking ? ' ' : (*text)[-1]);
}

/* Whether two labels differ at most in which of their spaces are non-breaking. */
static bool look_the_same(const char *a, const char *b) {
    while (*a && *b)
        if (next_with_plain_space(&a) != next_with_plain_space(&b))
            return false;
    return *a == *b;
}

sk_status sk_cell_known_level(sk_table *table, uint32_t column, const sk_levels *known,
                              sk_level *level, sk_error *err) {
    SK_TRY(sk_cell_level(table, column, level, err));
    if (!isnan(level->number) || table->format.match_case == SK_YES ||
        sk_levels_find(known, *level) != SK_NOWHERE)
        return SK_OK;
    const uint32_t twin = sk_levels_find_any_case(known, level->label);
    if (twin == SK_NOWHERE)
        return SK_OK;
    const bool is_same = look_the_same(level->label, known->items[twin].label);
    *level = known->items[twin];
    if (is_same || table->format.match_case == SK_NO || sk_is_truth_word(level->label))
        return SK_OK;
    return SK_CELL_FAIL(
        table, column, err,
        "differs from '%.40s' only in case; set problem.match_case to false if they are "
        "one category, or to true if they are two",
        level->label);
}

sk_place_label sk_table_place(const sk_table *table) {
    sk_place_label label;
    if (table->line)
        snprintf(label.text, sizeof label.text, "%.480s:%zu", table->path, table->line);
    else if (table->row)
        snprintf(label.text, sizeof label.text, "%.480s: row %" PRIu64, table->path, table->row);
    else
        snprintf(label.text, sizeof label.text, "%.480s", table->path);
    return label;
}

/* A, ..., Z, AA, AB and so on, from 0. */
static char *put_letters(char *to, uint32_t column) {
    if (column >= 26)
        to = put_letters(to, column / 26 - 1);
    *to = (char)('A' + column % 26);
    return to + 1;
}

void sk_cell_locate(const sk_table *table, uint32_t column, sk_error *err) {
    char number[32], cell[48] = "cell ";
    snprintf(number, sizeof number, "%g", table->numbers[column]);
    if (table->is_sheet)
        snprintf(put_letters(cell + strlen(cell), column), 24, "%zu", table->line);
    else
        snprintf(cell, sizeof cell, "column %u", column + 1);
    sk_error_set(err, "%s: %s (%.80s): '%.40s' %s", sk_table_place(table).text, cell,
                 table->names[column], table->texts[column] ? table->texts[column] : number,
                 err->message);
}
