/* A file of grids, with a row a line or a puzzle a line. */
#include "data/number.h"
#include "problems/sudoku/puzzle.h"
#include "problems/sudoku/rows.h"

#include <math.h>

typedef struct {
    sk_puzzle_reading *to;
    sk_instance *file;
    sk_row row;
    bool has_zero, has_dot; /* in the puzzle so far */
} reading;

/* Gives 0 for an empty cell, and more than any side for a word that is no cell. */
static uint64_t value_of(reading *self, const char *word) {
    const char *symbols = self->row.symbols;
    const uint32_t side = self->to->puzzle.side;
    const uint64_t value = word[0] && !word[1] ? sk_symbol_value(symbols, *word) : UINT64_MAX;
    if (value <= side)
        return value;
    if (!word[strspn(word, side <= 9 ? ".-_*?xX" : ".-_*?")]) {
        self->has_dot = true;
        return 0;
    }
    double number;
    if (sk_read_number(word, &number) == SK_NO_NUMBER || number != floor(number) || number < 0 ||
        number > (symbols ? 0 : side))
        return UINT64_MAX;
    self->has_zero |= number == 0;
    return (uint64_t)number;
}

static sk_status refuse_cell(const reading *self, const char *word, uint32_t cell, sk_error *err) {
    const uint32_t side = self->to->puzzle.side;
    return SK_INSTANCE_FAIL(self->file, err,
                            "'%.20s' in row %u, column %u is neither one of the %u values nor an "
                            "empty cell (. or 0); problem.symbols names the values in turn, as in "
                            "ABCD",
                            sk_is_utf8(word) ? word : "?", cell / side + 1, cell % side + 1, side);
}

static sk_status take_cells(reading *self, uint32_t first, uint32_t count, sk_error *err) {
    const uint32_t side = self->to->puzzle.side;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t value = value_of(self, self->row.cells.items[i]);
        if (value > side)
            return refuse_cell(self, self->row.cells.items[i], first + i, err);
        if (self->has_zero && self->has_dot && side > 9)
            return SK_INSTANCE_FAIL(self->file, err,
                                    "the grid marks empty cells, and has 0 too; if that is a "
                                    "value, set problem.symbols, such as 0123456789ABCDEF");
        SK_TRY(sk_puzzle_give(self->to, self->file, first + i, (uint32_t)value, err));
    }
    return SK_OK;
}

/* Counts a row's cells, leaving out empty fields at its end, but keeping at least `least`. */
static size_t count_cells(const reading *self, size_t least) {
    size_t count = self->row.cells.count;
    while (count > least && !*self->row.cells.items[count - 1])
        count--;
    return count;
}

/* Goes to the first row of the puzzle that is wanted; or to the end, having counted them all. */
static sk_status find_puzzle(reading *self, uint32_t rows_each, sk_error *err) {
    SK_TRY(sk_lines_rewind(&self->file->lines, err));
    SK_TRY(sk_row_read(&self->row, self->file, err));
    for (self->to->count = 1; self->to->count < self->to->number; self->to->count++) {
        for (uint32_t i = 0; i < rows_each; i++)
            SK_TRY(sk_row_read(&self->row, self->file, err));
        if (self->row.cells.count == 0)
            break;
    }
    return SK_OK;
}

static sk_status read_rows(reading *self, uint32_t side, size_t lines, sk_error *err) {
    sk_instance *file = self->file;
    SK_TRY(sk_puzzle_begin(self->to, file, side, err));
    for (uint32_t i = 0; i < side; i++) {
        const size_t count = count_cells(self, side);
        if (count == 0)
            return SK_INSTANCE_FAIL(file, err, "the grid ends after %u of its %u rows%s", i, side,
                                    side >= 16 ? "; if each line is a puzzle, set problem.puzzle"
                                               : "");
        if (count != side)
            return SK_INSTANCE_FAIL(
                file, err, "the row has %zu cells, and the first has %u; write . for an empty one",
                count, side);
        SK_TRY(take_cells(self, i * side, side, err));
        SK_TRY(sk_row_read(&self->row, file, err));
    }
    if (lines % side)
        return SK_INSTANCE_FAIL(file, err, "the file goes on after the grid's %u rows", side);
    return SK_OK;
}

static sk_status read_one_line(reading *self, sk_error *err) {
    const size_t count = self->row.cells.count;
    const uint32_t side = (uint32_t)sqrt((double)count);
    if ((size_t)side * side != count || side > SK_MOST_SIDE)
        return SK_INSTANCE_FAIL(
            self->file, err,
            "the line has %zu cells; a puzzle on one line has a square number, such as 81", count);
    SK_TRY(sk_puzzle_begin(self->to, self->file, side, err));
    SK_TRY(take_cells(self, 0, side * side, err));
    return sk_row_read(&self->row, self->file, err);
}

/* A line of 81 cells is a row if the file has 81 lines, unless the cells are single symbols, of
 * which there are too few for that. */
static sk_status read_any(reading *self, sk_error *err) {
    sk_puzzle_reading *to = self->to;
    SK_TRY(sk_row_read(&self->row, self->file, err));
    const size_t cells = self->row.cells.count, filled = count_cells(self, 0);
    if (cells == 0)
        return SK_INSTANCE_FAIL(self->file, err, "the file has no puzzle");
    const bool too_long = cells > (self->row.are_symbols ? 64 : SK_MOST_SIDE);
    size_t lines = 0;
    for (; self->row.cells.count && !too_long; lines++)
        SK_TRY(sk_row_read(&self->row, self->file, err));
    const uint32_t side = (uint32_t)(lines + 1 == cells && filled < cells ? lines : cells);
    const bool one_a_line = too_long || (cells >= 16 && lines % side && (lines == 1 || to->number));
    SK_TRY(find_puzzle(self, one_a_line ? 1 : side, err));
    if (self->row.cells.count == 0)
        return SK_OK;
    SK_TRY(one_a_line ? read_one_line(self, err) : read_rows(self, side, lines, err));
    if (self->row.cells.count && !to->number)
        sk_note(to->listener, "%s goes on after its first puzzle; problem.puzzle chooses another",
                self->file->lines.path);
    return SK_OK;
}

sk_status sk_read_grid(sk_puzzle_reading *to, sk_instance *file, sk_error *err) {
    reading self = {to, file, .row = {.symbols = to->symbols}};
    const sk_status status = read_any(&self, err);
    sk_row_free(&self.row);
    return status;
}
