#include "problems/sudoku/rows.h"

#include <ctype.h>

/* A word this long must be a whole puzzle: no row has so many symbols, and no number so many
 * digits. */
enum { WHOLE_PUZZLE = 64 };

uint64_t sk_symbol_value(const char *symbols, char symbol) {
    static const char usual[] = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *all = symbols ? symbols : usual;
    const char *found = strchr(all, symbols ? symbol : toupper((unsigned char)symbol));
    return found ? (uint64_t)(found - all) + 1 : UINT64_MAX;
}

/* Blanks out any comment and any ASCII or Unicode bars, and says whether cells remain. A line of
 * dashes between boxes has none. */
static bool has_cells(char *line) {
    line[strcspn(line, "#")] = '\0';
    const bool has_dash = strpbrk(line, "-=") && !line[strspn(line, "-=+|!*.:' \t")];
    const bool is_rule = has_dash && (strpbrk(line, "+=*.") || strstr(line, "---"));
    for (char *at = line; *at; at++) {
        const size_t bytes = strchr("|![]", *at)                                          ? 1
                             : at[0] == '\xC2' && at[1] == '\xA0'                         ? 2
                             : at[0] == '\xE2' && (at[1] & 0xFE) == 0x94 && at[2] != '\0' ? 3
                                                                                          : 0;
        memset(at, ' ', bytes);
    }
    return !is_rule && (line[strspn(line, " \t")] || strstr(line, "\t\t\t"));
}

/* A title has no dot, few numbers, and a word with a letter that could not be a symbol in a row of
 * that length. */
static bool is_title(const char *line, const char *symbols) {
    const size_t length = strlen(line);
    size_t run = 0, numbers = 0;
    bool is_odd = false, has_word = false;
    for (const char *at = line; *at && length < WHOLE_PUZZLE; at++) {
        run = isalpha((unsigned char)*at) && !strchr("xX", *at) ? run + 1 : 0;
        is_odd = run && (is_odd || sk_symbol_value(symbols, *at) > SK_MIN(length, 25));
        has_word |= run >= 3 && is_odd;
        numbers += isdigit((unsigned char)at[0]) && !isdigit((unsigned char)at[1]);
    }
    return has_word && numbers < 4 && !strchr(line, '.') && !strstr(line, ",,");
}

/* Words are runs of symbols if the first is too long to be a number, or if there are too few of
 * them for a row. A whole puzzle may have a name, a rating or a solution beside it. */
static sk_status split(sk_row *row, char *line, sk_error *err) {
    const char mark = sk_guess_delimiter(line);
    SK_TRY(sk_fields_split(&row->cells, line, mark, err));
    char **words = row->cells.items;
    size_t count = row->cells.count, longest = 0;
    if (count == 0)
        return SK_OK;
    const size_t first = strlen(*words);
    bool alike = first > 1;
    for (size_t i = 1; i < count; i++) {
        alike &= strlen(words[i]) == first;
        longest = strlen(words[i]) > strlen(words[longest]) ? i : longest;
    }
    const bool are_numbers = count > 3 && (mark != ' ' || strstr(*words, "e+"));
    const bool is_whole = strlen(words[longest]) >= WHOLE_PUZZLE || (first >= 16 && count == 2);
    row->are_symbols = is_whole || (!are_numbers && (first >= 4 || (alike && count <= first)));
    if (!row->are_symbols)
        return SK_OK;
    row->spread.length = 0;
    for (size_t i = 0; i < count; i++)
        for (const char *at = words[i]; *at && (!is_whole || i == longest); at++)
            sk_text_append(&row->spread, (char[]){*at, ' '}, 2);
    return row->spread.failed ? SK_NO_MEMORY(err)
                              : sk_fields_split(&row->cells, row->spread.data, ' ', err);
}

sk_status sk_row_read(sk_row *row, sk_instance *file, sk_error *err) {
    for (row->cells.count = 0; row->cells.count == 0;) {
        char *line;
        SK_TRY(sk_lines_any(&file->lines, &line, err));
        if (!line)
            return SK_OK;
        if (!has_cells(line) || is_title(line, row->symbols))
            continue;
        file->line = file->lines.number;
        const sk_status status = split(row, line, err);
        if (status != SK_OK)
            return status == SK_BAD_INPUT ? SK_INSTANCE_FAIL(file, err, "%s", err->message)
                                          : status;
    }
    return SK_OK;
}

void sk_row_free(sk_row *row) {
    sk_fields_free(&row->cells);
    sk_text_free(&row->spread);
}
