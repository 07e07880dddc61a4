#include "data/cell.h"

#include "data/number.h"

#include <inttypes.h>
#include <math.h>

sk_cell_kind sk_cell_kind_at(const sk_table *table, uint32_t column) {
    if (table->texts[column])
        return sk_cell_kind_of(table->texts[column]);
    return isnan(table->numbers[column]) ? SK_CELL_GAP : SK_CELL_NUMBER;
}

/* Holds the table to one decimal mark. */
static sk_status check_mark(sk_table *table, uint32_t column, bool comma, sk_error *err) {
    size_t *own = comma ? &table->comma_line : &table->point_line;
    const size_t other = comma ? table->point_line : table->comma_line;
    if (!*own)
        *own = table->line ? table->line : table->row;
    if (!other && table->decimal != (comma ? SK_DECIMAL_POINT : SK_DECIMAL_COMMA))
        return SK_OK;
    const char *mark = comma ? "comma" : "point", *rival = comma ? "point" : "comma";
    if (table->decimal == SK_DECIMAL_AUTO)
        sk_error_set(err,
                     "has a decimal %s, but line %zu has a %s; use one mark or, if the other parts "
                     "thousands, name the decimal one in problem.decimal",
                     mark, other, rival);
    else
        sk_error_set(err, "has a decimal %s, but this table's mark is the %s (problem.decimal)",
                     mark, rival);
    return SK_CELL_FAIL(table, column, err, err->message);
}

static sk_status read_text(sk_table *table, uint32_t column, double *value, sk_error *err) {
    const char *text = table->texts[column];
    const sk_numeral spelling = sk_read_number(text, value);
    if (spelling == SK_UNMARKED)
        return SK_OK;
    if (spelling == SK_NO_NUMBER) {
        *value = (double)NAN;
        if (sk_cell_kind_of(text) != SK_CELL_WORD)
            return SK_OK;
        return SK_CELL_FAIL(table, column, err, "is not a number; correct it, or leave it empty");
    }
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
    const bool comma =
        spelling == SK_COMMA || spelling == SK_COMMA_OR_GROUP || spelling == SK_COMMA_GROUPED;
    return check_mark(table, column, comma, err);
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

/* Windows has these where Latin-1 has control characters, from 0x80. */
static const uint16_t windows_1252[32] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

const char *sk_table_utf8(sk_table *table, const char *text) {
    if (sk_is_utf8(text))
        return text;
    sk_text *out = &table->scratch;
    out->length = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const uint32_t code = *at >= 0x80 && *at < 0xA0 ? windows_1252[*at - 0x80] : *at;
        char bytes[4];
        sk_text_append(out, bytes, (size_t)(sk_put_utf8(bytes, code) - bytes));
    }
    return out->failed ? NULL : out->data;
}

sk_status sk_cell_level(sk_table *table, uint32_t column, sk_level *level, sk_error *err) {
    const char *text = table->texts[column];
    if (text && !(text = sk_table_utf8(table, text)))
        return SK_NO_MEMORY(err);
    *level = text ? sk_level_of(text) : (sk_level){.number = table->numbers[column]};
    if (!text && !(fabs(level->number) < 0x1p53))
        return SK_CELL_FAIL(table, column, err, "is too large to be a label");
    return SK_OK;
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

void sk_cell_error(const sk_table *table, uint32_t column, sk_error *err, const char *fault) {
    char number[32];
    snprintf(number, sizeof number, "%g", table->numbers[column]);
    sk_error_set(err, "%s: column %u (%.80s): '%.40s' %s", sk_table_place(table).text, column + 1,
                 table->names[column], table->texts[column] ? table->texts[column] : number, fault);
}
