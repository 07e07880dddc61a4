/* A Sudoku's grid, its rules, and the files that hold one. */
#ifndef SK_PROBLEMS_SUDOKU_PUZZLE_H
#define SK_PROBLEMS_SUDOKU_PUZZLE_H

#include "data/instance.h"

enum { SK_MOST_SIDE = 625, SK_SUDOKU_RULES = 4 };

typedef struct {
    uint32_t side, box_rows, box_columns;
    uint32_t *cells; /* row after row: a value from 1, or 0 */
} sk_puzzle;

/* The constraint that a value, from 1, in a cell satisfies under a rule: that the cell is filled,
 * or that the value is in the row, the column or the box. Each rule has side * side constraints,
 * and they are numbered in that order. */
static inline uint32_t sk_constraint_of(const sk_puzzle *puzzle, uint32_t rule, uint32_t cell,
                                        uint32_t value) {
    const uint32_t side = puzzle->side, row = cell / side, column = cell % side;
    const uint32_t box = row / puzzle->box_rows * puzzle->box_rows + column / puzzle->box_columns;
    const uint32_t unit = rule == 1 ? row : rule == 2 ? column : box;
    return rule == 0 ? cell : (rule * side + unit) * side + value - 1;
}

/* What the job says, and what is read. */
typedef struct {
    uint32_t box[2];     /* rows and columns; 0 for the squarest */
    uint32_t number;     /* of the puzzle, from 1, in a file of several; 0 if none is chosen */
    const char *symbols; /* of the values in turn, or NULL */
    sk_arena *arena;
    const sk_listener *listener;
    sk_puzzle puzzle;
    size_t *lines;  /* of each cell's clue */
    uint32_t count; /* of grids, as far as they were read */
} sk_puzzle_reading;

/* An instance's reader, whose context is an sk_puzzle_reading. It refuses clues that clash. */
sk_status sk_read_puzzle(sk_instance *file, void *context, sk_error *err);

/* These are for the reader of each format. Begin once the side is known. A cell may be given twice,
 * with the same value. */
sk_status sk_puzzle_begin(sk_puzzle_reading *self, const sk_instance *file, uint32_t side,
                          sk_error *err);
sk_status sk_puzzle_give(sk_puzzle_reading *self, const sk_instance *file, uint32_t cell,
                         uint32_t value, sk_error *err);

/* Reads rows of cells, or a puzzle on one line, from the start of the file. */
sk_status sk_read_grid(sk_puzzle_reading *to, sk_instance *file, sk_error *err);

#endif
