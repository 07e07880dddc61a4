#include "problems/sudoku/puzzle.h"

#include "base/squarest.h"

sk_status sk_puzzle_begin(sk_puzzle_reading *self, const sk_instance *file, uint32_t side,
                          sk_error *err) {
    const uint32_t columns = self->box[1] ? self->box[1] : sk_squarest_columns(side);
    if (self->box[0] && self->box[0] * columns != side)
        return SK_INSTANCE_FAIL(file, err, "the puzzle's side is %u, but problem.box has %u cells",
                                side, self->box[0] * columns);
    if (!self->box[0] && columns == side && side > 1)
        return SK_INSTANCE_FAIL(file, err,
                                "a side of %u cannot be cut into boxes; for a Latin square, set "
                                "problem.box to [1, %u]",
                                side, side);
    self->puzzle = (sk_puzzle){side, side / columns, columns,
                               SK_NEW(self->arena, uint32_t, (size_t)side * side)};
    self->lines = SK_NEW(self->arena, size_t, (size_t)side * side);
    return self->puzzle.cells && self->lines ? SK_OK : SK_NO_MEMORY(err);
}

sk_status sk_puzzle_give(sk_puzzle_reading *self, const sk_instance *file, uint32_t cell,
                         uint32_t value, sk_error *err) {
    const uint32_t side = self->puzzle.side, earlier = self->puzzle.cells[cell];
    if (earlier && earlier != value)
        return SK_INSTANCE_FAIL(
            file, err, "two clues clash: row %u, column %u is %u here, and %u on line %zu",
            cell / side + 1, cell % side + 1, value, earlier, self->lines[cell]);
    self->puzzle.cells[cell] = value;
    self->lines[cell] = file->line;
    return SK_OK;
}

static sk_status read_clue(sk_puzzle_reading *self, sk_instance *file, const char *first,
                           sk_error *err) {
    const uint32_t side = self->puzzle.side;
    double row, column, value;
    SK_TRY(sk_instance_convert(file, first, &(sk_quantity){"a clue's row", 1, side, true, false},
                               &row, err));
    SK_TRY(sk_instance_number(file, &(sk_quantity){"a clue's column", 1, side, true, true}, &column,
                              err));
    SK_TRY(sk_instance_number(file, &(sk_quantity){"a clue's value", 1, side, true, true}, &value,
                              err));
    if (sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err, "a clue's line has its row, column and value alone");
    return sk_puzzle_give(self, file, (uint32_t)((row - 1) * side + column - 1), (uint32_t)value,
                          err);
}

static sk_status read_clue_list(sk_puzzle_reading *self, sk_instance *file, sk_error *err) {
    uint32_t side, promised;
    SK_TRY(sk_instance_count(file, "the puzzle's side", 1, SK_MOST_SIDE, &side, err));
    SK_TRY(sk_puzzle_begin(self, file, side, err));
    SK_TRY(sk_instance_count(file, "the number of clues", 0, UINT32_MAX, &promised, err));
    if (sk_line_goes_on(file))
        return SK_INSTANCE_FAIL(file, err, "the number of clues needs a line of its own");
    const size_t line = file->line;
    for (size_t count = 0;; count++) {
        const char *word;
        SK_TRY(sk_instance_word(file, &word, err));
        if (!word && count == promised)
            return SK_OK;
        if (!word)
            return SK_INSTANCE_FAIL(file, err, "the file has %zu clue%s, and line %zu says %u",
                                    count, sk_plural(count), line, promised);
        SK_TRY(read_clue(self, file, word, err));
    }
}

static sk_status refuse_clashes(const sk_puzzle_reading *self, sk_instance *file, sk_error *err) {
    static const char *const units[] = {"cell", "row", "column", "box"};
    const sk_puzzle *puzzle = &self->puzzle;
    const uint32_t side = puzzle->side, cells = side * side;
    const bool is_oblong = !self->box[0] && puzzle->box_rows != puzzle->box_columns;
    uint32_t *holders =
        SK_TRY_NEW(self->arena, uint32_t, (size_t)SK_SUDOKU_RULES * cells, err); /* from 1 */
    for (uint32_t cell = 0; cell < cells; cell++)
        for (uint32_t rule = 1; puzzle->cells[cell] && rule < SK_SUDOKU_RULES; rule++) {
            uint32_t *holder = &holders[sk_constraint_of(puzzle, rule, cell, puzzle->cells[cell])];
            const uint32_t other = *holder - 1;
            file->line = self->lines[cell];
            if (*holder)
                return SK_INSTANCE_FAIL(
                    file, err,
                    "two clues clash: the %u in row %u, column %u shares a %s with the %u in row "
                    "%u, column %u (line %zu)%s",
                    puzzle->cells[cell], cell / side + 1, cell % side + 1, units[rule],
                    puzzle->cells[other], other / side + 1, other % side + 1, self->lines[other],
                    rule == 3 && is_oblong ? "; boxes are wider than tall, unless problem.box says"
                                           : "");
            *holder = cell + 1;
        }
    return SK_OK;
}

/* Tells a list of clues from a grid. A list begins with a line of one short number. A spreadsheet's
 * row with one clue looks similar, but has an empty field for each other cell, where a list has
 * two. */
static sk_status recognise_list(sk_instance *file, bool *is_list, sk_error *err) {
    static const char *const blanks = " \t\"\xC2\xA0";
    char *line;
    SK_TRY(sk_lines_next(&file->lines, &line, err));
    if (!line)
        return SK_INSTANCE_FAIL(file, err, "the file has no puzzle");
    line += strspn(line, blanks);
    const size_t digits = strspn(line, "0123456789");
    size_t marks = 0;
    for (line += digits; *line && (strchr(blanks, *line) || strchr(",;", *line)); line++)
        marks += strchr(",;\t", *line) != NULL;
    *is_list = digits > 0 && digits < 4 && marks < 3 && (!*line || *line == '#');
    return sk_lines_rewind(&file->lines, err);
}

sk_status sk_read_puzzle(sk_instance *file, void *context, sk_error *err) {
    sk_puzzle_reading *self = context;
    bool is_list = false;
    SK_TRY(recognise_list(file, &is_list, err));
    SK_TRY((is_list ? read_clue_list : sk_read_grid)(self, file, err));
    if (self->number > SK_MAX(self->count, 1))
        return SK_INSTANCE_FAIL(file, err, "problem.puzzle is %u, and the file has %u",
                                self->number, SK_MAX(self->count, 1));
    return refuse_clashes(self, file, err);
}
