/* Sudoku as a cover. A species is a value in an empty cell that no clue rules out, and a resource
 * is a constraint that no clue meets. */
#include "problems/covers.h"
#include "problems/sudoku/puzzle.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    sk_problem problem;
    sk_node *box, *symbols;
    sk_puzzle_reading wanted;
    sk_puzzle puzzle;
    uint32_t *entries; /* of each species: its cell times the side, plus its value less one */
} sudoku;

static sk_status read_box(const sk_node *node, uint32_t box[2], sk_error *err) {
    if (node->kind != SK_NODE_LIST || node->count != 2)
        return SK_NODE_FAIL(node, err, "must be a box's rows and columns, such as [2, 3]");
    SK_TRY(sk_node_count(node->first, 1, SK_MOST_SIDE, &box[0], err));
    return sk_node_count(node->last, 1, SK_MOST_SIDE, &box[1], err);
}

static sk_status check_symbols(const sk_node *node, sk_error *err) {
    for (const char *at = node->text; *at; at++)
        if (*at <= ' ' || *at > '~' || strchr("#|![],;\"", *at) || strchr(at + 1, *at))
            return SK_NODE_FAIL(node, err,
                                "must have a different letter or digit for each value, such as "
                                "0123456789ABCDEF");
    return SK_OK;
}

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {
        {SK_DATA_KEY},
        {SK_KEY(sudoku, box) SK_KEY_ANY},
        {SK_KEY(sudoku, symbols) SK_KEY_SCALAR},
        {"puzzle", offsetof(sudoku, wanted.number), SK_KEY_COUNT, NULL, 1, 1e9, NULL},
        {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(sudoku), problem, err));
    sudoku *self = (sudoku *)*problem;
    self->problem.fitness_name = "violations";
    if (self->box)
        SK_TRY(read_box(self->box, self->wanted.box, err));
    if (self->symbols)
        SK_TRY(check_symbols(self->symbols, err));
    self->wanted.symbols = self->symbols ? self->symbols->text : NULL;
    return sk_need_data(*problem, section, "a file with a puzzle", err);
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    const sudoku *self = (const sudoku *)problem;
    sk_puzzle_reading reading = self->wanted;
    reading.arena = arena;
    reading.listener = listener;
    SK_TRY(sk_instance_read(problem->data->text, sk_read_puzzle, &reading, err));
    const sk_puzzle *puzzle = &reading.puzzle;
    sk_arrays_add(arrays, "clues", SK_U32, puzzle->side, puzzle->side, puzzle->cells);
    uint32_t *box = SK_TRY_ALLOC(sk_arrays_new(arrays, arena, "box", SK_U32, 2, 0), err);
    box[0] = puzzle->box_rows;
    box[1] = puzzle->box_columns;
    return SK_OK;
}

static void count_value(const sk_puzzle *puzzle, uint32_t cell, uint32_t value, uint32_t *counts) {
    for (uint32_t rule = 0; value && rule < SK_SUDOKU_RULES; rule++)
        counts[sk_constraint_of(puzzle, rule, cell, value)]++;
}

/* Counts the species, and lists them if there is room. `resources` has each constraint's resource,
 * or UINT32_MAX if a clue meets it. */
static uint64_t list_species(const sudoku *self, const uint32_t *resources, uint32_t *needs) {
    const uint32_t side = self->puzzle.side;
    uint64_t count = 0;
    for (uint32_t cell = 0; cell < side * side; cell++) {
        const uint32_t *units[SK_SUDOKU_RULES];
        for (uint32_t rule = 0; rule < SK_SUDOKU_RULES; rule++)
            units[rule] = resources + sk_constraint_of(&self->puzzle, rule, cell, 1);
        for (uint32_t i = 0; i < side && !self->puzzle.cells[cell]; i++) {
            const uint32_t wanted[SK_SUDOKU_RULES] = {*units[0], units[1][i], units[2][i],
                                                      units[3][i]};
            if ((wanted[1] | wanted[2] | wanted[3]) == UINT32_MAX)
                continue;
            if (needs) {
                memcpy(needs + SK_SUDOKU_RULES * count, wanted, sizeof wanted);
                self->entries[count] = cell * side + i;
            }
            count++;
        }
    }
    return count;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    sudoku *self = (sudoku *)problem;
    const sk_array *clues = sk_arrays_get(arrays, "clues");
    const uint32_t *box = sk_arrays_get(arrays, "box")->data, side = (uint32_t)clues->rows;
    const uint32_t constraints = SK_SUDOKU_RULES * side * side;
    self->puzzle = (sk_puzzle){side, box[0], box[1], clues->data};
    uint32_t *resources = SK_TRY_NEW(arena, uint32_t, constraints, err), open = 0;
    for (uint32_t cell = 0; cell < side * side; cell++)
        count_value(&self->puzzle, cell, self->puzzle.cells[cell], resources);
    for (uint32_t i = 0; i < constraints; i++)
        resources[i] = resources[i] ? UINT32_MAX : open++;
    const uint64_t species = list_species(self, resources, NULL);
    if (species > SK_MOST_SPECIES)
        return SK_NODE_FAIL(problem->data, err,
                            "the clues leave %.0f candidates, and the limit is %d", (double)species,
                            SK_MOST_SPECIES);
    uint32_t *first = SK_TRY_NEW(arena, uint32_t, species + 1, err);
    uint32_t *needs = SK_TRY_NEW(arena, uint32_t, SK_SUDOKU_RULES * species, err);
    self->entries = SK_TRY_NEW(arena, uint32_t, species, err);
    list_species(self, resources, needs);
    for (uint32_t i = 0; i <= species; i++)
        first[i] = SK_SUDOKU_RULES * i;
    snprintf(problem->outline, sizeof problem->outline,
             "a Sudoku of %u by %u, with boxes of %u by %u, %u clues and %u species", side, side,
             box[0], box[1], (constraints - open) / SK_SUDOKU_RULES, (uint32_t)species);
    return sk_set_cover(problem, (sk_cover){(uint32_t)species, open, open, .needs = {first, needs}},
                        arena, err);
}

/* The grid with its clues and the solution's values, for the caller to free; NULL if memory runs
 * out. */
static uint32_t *fill_in(const sudoku *self, const uint32_t *genes) {
    const uint32_t side = self->puzzle.side;
    const size_t bytes = (size_t)side * side * sizeof(uint32_t);
    uint32_t *cells = malloc(bytes);
    if (!cells)
        return NULL;
    memcpy(cells, self->puzzle.cells, bytes);
    for (uint32_t species = 0; species < self->problem.objective.cover.species; species++)
        if (sk_bit_of(genes, species))
            cells[self->entries[species] / side] = self->entries[species] % side + 1;
    return cells;
}

static double verify(const sk_problem *problem, const uint32_t *genes) {
    const sudoku *self = (const sudoku *)problem;
    const size_t count = (size_t)self->puzzle.side * self->puzzle.side,
                 all = SK_SUDOKU_RULES * count;
    uint32_t *cells = fill_in(self, genes), *counts = calloc(all, sizeof *counts);
    for (uint32_t cell = 0; cells && counts && cell < count; cell++)
        count_value(&self->puzzle, cell, cells[cell], counts);
    const double violations = cells && counts ? sk_count_violations(counts, all, all) : (double)NAN;
    free(cells);
    free(counts);
    return violations;
}

static json_t *describe(const sk_problem *problem, const uint32_t *genes) {
    const sudoku *self = (const sudoku *)problem;
    const uint32_t side = self->puzzle.side;
    uint32_t *cells = fill_in(self, genes);
    json_t *rows = cells ? json_array() : NULL;
    for (uint32_t first = 0; rows && first < side * side; first += side) {
        json_t *row = json_array();
        for (uint32_t cell = first; cell < first + side; cell++)
            sk_json_append(&row, json_integer(cells[cell]));
        sk_json_append(&rows, row);
    }
    free(cells);
    return rows;
}

static const char *const kept[] = {"clues", "box", NULL};

const sk_problem_type sk_sudoku_problem = {
    "sudoku",
    "proportions",
    SK_VECTOR_PROBLEM(.genes = SK_SPECIES, .describe = describe, .report = sk_report_cover,
                      .verify = verify),
    .stop = SK_UNTIL_COVERED,
    .kept = kept,
    .configure = configure,
    .load = load,
    .bind = bind};
