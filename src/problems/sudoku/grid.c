/* Grids as people write them: a row a line, or a puzzle a line; cells as single symbols, as numbers
 * with blanks between, or as a spreadsheet's fields; and any rules between the boxes. */
#include "data/fields.h"
#include "problems/sudoku/puzzle.h"

#include <ctype.h>
#include <stdlib.h>

#define EMPTY_MARKS ".-_*?"

/* A line's cells, as texts. */
typedef struct {
    sk_fields fields;
    char *spread;           /* the line's symbols, with blanks between */
    bool has_zero, has_dot; /* of the puzzle so far */
} row;

static bool is_square(size_t count, uint32_t *side) {
    for (*side = 0; (size_t)*side * *side < count;)
        ++*side;
    return (size_t)*side * *side == count;
}

/* Blanks out a comment, and the bars of ASCII and Unicode. A rule has dashes and no cell. */
static bool has_cells(char *line) {
    line[strcspn(line, "#")] = '\0';
    const bool has_dash = strpbrk(line, "-=") && !line[strspn(line, "-=+|*.:'# \t")];
    const bool is_rule = has_dash && (strpbrk(line, "+=*.") || strstr(line, "---"));
    for (char *at = line; *at; at++) {
        const size_t bytes = strchr("|![]", *at)                                          ? 1
                             : at[0] == '\xC2' && at[1] == '\xA0'                         ? 2
                             : at[0] == '\xE2' && (at[1] & 0xFE) == 0x94 && at[2] != '\0' ? 3
                                                                                          : 0;
        memset(at, ' ', bytes);
    }
    return !is_rule && (line[strspn(line, " \t")] || strchr(line, '\t'));
}

/* Words are runs of symbols if the first is too long to be a number, or if there are too few of
 * them for a row. A whole puzzle may have a rating or a solution after it. */
static sk_status split(row *own, char *line, sk_error *err) {
    const size_t length = strlen(line);
    if (!(own->spread = (free(own->spread), calloc(2 * length + 1, 1))))
        return SK_NO_MEMORY(err);
    const char mark = sk_guess_delimiter(line);
    SK_TRY(sk_fields_split(&own->fields, line, mark, err));
    const size_t count = own->fields.count, first = strlen(own->fields.items[0]);
    bool alike = first > 1;
    for (size_t i = 1; i < count; i++)
        alike &= strlen(own->fields.items[i]) == first;
    if (first < 4 && !(alike && count <= first))
        return SK_OK;
    char *to = own->spread;
    for (size_t i = 0; i < (first >= 16 && !(alike && count > 2) ? 1 : count); i++)
        for (const char *at = own->fields.items[i]; *at; at++, to += 2)
            to[0] = *at, to[1] = ' ';
    return sk_fields_split(&own->fields, own->spread, ' ', err);
}

/* Gives false at the end of the file. */
static sk_status next_row(row *own, sk_instance *file, bool *found, sk_error *err) {
    char *line;
    do
        SK_TRY(sk_lines_next(&file->lines, &line, err));
    while (line && !has_cells(line));
    if (!(*found = line != NULL))
        return SK_OK;
    file->line = file->lines.number;
    const sk_status status = split(own, line, err);
    return status == SK_BAD_INPUT ? SK_INSTANCE_FAIL(file, err, "%s", err->message) : status;
}

/* Gives 0 for an empty cell, and more than any side for a word that is no cell. */
static uint64_t value_of(row *own, const char *symbols, const char *word) {
    const bool is_symbol = word[0] && !word[1];
    if (symbols && is_symbol && strchr(symbols, *word))
        return (uint64_t)(strchr(symbols, *word) - symbols) + 1;
    own->has_dot |= !word[strspn(word, EMPTY_MARKS)];
    if (!word[strspn(word, EMPTY_MARKS)])
        return 0;
    uint64_t value = UINT64_MAX;
    if (is_symbol && isalpha((unsigned char)*word))
        value = 10 + (uint64_t)(toupper((unsigned char)*word) - 'A');
    else if (!sk_parse_whole(word, &value))
        return UINT64_MAX;
    own->has_zero |= value == 0;
    return symbols && value ? UINT64_MAX : value;
}

static sk_status take_cells(sk_puzzle_reading *reading, row *own, const sk_instance *file,
                            uint32_t first, sk_error *err) {
    const uint32_t side = reading->puzzle.side;
    for (uint32_t i = 0; i < own->fields.count; i++) {
        const char *word = own->fields.items[i];
        const uint64_t value = value_of(own, reading->symbols, word);
        if (value > side)
            return SK_INSTANCE_FAIL(
                file, err,
                "'%.20s' in row %u, column %u is neither a value from 1 to %u nor an empty cell (. "
                "or 0); problem.symbols can name other symbols, such as ABCD",
                sk_is_utf8(word) ? word : "?", (first + i) / side + 1, (first + i) % side + 1,
                side);
        if (own->has_zero && own->has_dot && side > 9)
            return SK_INSTANCE_FAIL(
                file, err,
                "the grid marks empty cells, and has 0 too; if that is a value, "
                "set problem.symbols, such as 0123456789ABCDEF");
        SK_TRY(sk_puzzle_give(reading, file, first + i, (uint32_t)value, err));
    }
    return SK_OK;
}

/* `own` has the first. */
static sk_status read_rows(sk_puzzle_reading *reading, row *own, sk_instance *file, sk_error *err) {
    const uint32_t side = (uint32_t)own->fields.count;
    SK_TRY(sk_puzzle_begin(reading, file, side, err));
    bool found = true;
    for (uint32_t i = 0; i < side; i++) {
        if (!found)
            return SK_INSTANCE_FAIL(file, err, "the grid ends after %u of its %u rows", i, side);
        if (own->fields.count != side)
            return SK_INSTANCE_FAIL(
                file, err, "the row has %zu cells, and the first has %u; write . for an empty one",
                own->fields.count, side);
        SK_TRY(take_cells(reading, own, file, i * side, err));
        SK_TRY(next_row(own, file, &found, err));
    }
    return found ? SK_INSTANCE_FAIL(file, err, "the file goes on after the grid's %u rows", side)
                 : SK_OK;
}

static sk_status read_one_line(sk_puzzle_reading *reading, row *own, sk_instance *file,
                               sk_error *err) {
    bool found = true;
    for (reading->count = 1; reading->count < reading->number; reading->count++) {
        SK_TRY(next_row(own, file, &found, err));
        if (!found)
            return SK_OK;
    }
    uint32_t side;
    if (!is_square(own->fields.count, &side) || side > SK_MOST_SIDE)
        return SK_INSTANCE_FAIL(
            file, err,
            "the line has %zu cells; a puzzle on one line has a square number, such as 81",
            own->fields.count);
    SK_TRY(sk_puzzle_begin(reading, file, side, err));
    SK_TRY(take_cells(reading, own, file, 0, err));
    SK_TRY(next_row(own, file, &found, err));
    if (found && !reading->number)
        sk_note(reading->listener,
                "%s goes on after its first puzzle; problem.puzzle chooses another",
                file->lines.path);
    return SK_OK;
}

/* A line of 81 cells is a row if the file has 81 lines, unless the cells are single symbols, of
 * which there are too few for that. */
static sk_status choose_form(sk_puzzle_reading *reading, row *own, sk_instance *file,
                             sk_error *err) {
    bool found;
    size_t lines = 0;
    SK_TRY(next_row(own, file, &found, err));
    if (!found)
        return SK_INSTANCE_FAIL(file, err, "the file has no puzzle");
    const size_t cells = own->fields.count;
    const bool too_long = cells > (*own->spread ? 64 : SK_MOST_SIDE);
    for (; found && !too_long && lines <= cells; lines++)
        SK_TRY(next_row(own, file, &found, err));
    SK_TRY(sk_lines_rewind(&file->lines, err));
    SK_TRY(next_row(own, file, &found, err));
    const bool one_a_line =
        too_long || (cells >= 16 && lines != cells && (lines == 1 || reading->number));
    return (one_a_line ? read_one_line : read_rows)(reading, own, file, err);
}

sk_status sk_read_grid(sk_puzzle_reading *own, sk_instance *file, sk_error *err) {
    row cells = {0};
    const sk_status status = choose_form(own, &cells, file, err);
    sk_fields_free(&cells.fields);
    free(cells.spread);
    return status;
}
