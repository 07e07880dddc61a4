#include "data/truth_table.h"

#include "data/cell.h"
#include "data/column_list.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED_CONFLICTS = 4, MOST_LABEL_COLUMNS = 4 };

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && !sk_same_letters(text, *words))
        words++;
    return *words;
}

sk_bit sk_cell_bit(const sk_table *table, uint32_t column) {
    static const char *const spellings[][10] = {
        [SK_BIT_FALSE] = {"f", "false", "n", "no", "l", "low", "off"},
        [SK_BIT_TRUE] = {"t", "true", "y", "yes", "h", "high", "on"},
        [SK_BIT_EITHER] = {"x", "-", "*", "?", "d", "dc", "\u00D7", "\u2013", "\u2014"}};
    const char *text = table->texts[column];
    const bool is_word = text && !isdigit((unsigned char)*text);
    for (sk_bit bit = SK_BIT_FALSE; is_word && bit <= SK_BIT_EITHER; bit++)
        if (is_one_of(text, spellings[bit]))
            return bit;
    if (sk_cell_is_gap(table, column, false))
        return SK_BIT_MISSING;
    const double number = sk_cell_estimate(table, column);
    return number == 0 ? SK_BIT_FALSE : number == 1 ? SK_BIT_TRUE : SK_NO_BIT;
}

static sk_status refuse_cell(const sk_table *table, uint32_t column, sk_error *err) {
    return SK_CELL_FAIL(table, column, err,
                        "is not a bit; write 0 or 1, F or T, false or true, or x for either");
}

sk_status sk_cell_bit_number(const sk_table *table, uint32_t column, double *value, sk_error *err) {
    const sk_bit bit = sk_cell_bit(table, column);
    *value = bit <= SK_BIT_TRUE ? (double)bit : (double)NAN;
    return bit == SK_NO_BIT ? refuse_cell(table, column, err) : SK_OK;
}

typedef struct {
    sk_truths *truths;
    sk_table *table;
    uint32_t inputs[SK_MOST_TABLE_BITS], *outputs; /* their columns */
    uint32_t input_count, output_count;
    sk_text cases; /* of sk_truth_case, as the rows give them */
    sk_error *err;
} reader;

static void close_reader(reader *self) { sk_text_free(&self->cases); }

static sk_status give_roles(reader *self, const sk_node *node, sk_bit_role role) {
    sk_column_list list = {0};
    SK_TRY(sk_table_find_all(self->table, node, &list, self->err));
    for (const uint32_t *column = list.places; column < list.places + list.count; column++) {
        sk_bit_role *its = &self->truths->roles[*column];
        if (role == SK_OUTPUT_BIT && *its != SK_INPUT_BIT)
            return SK_NODE_FAIL(node, self->err, "'%.80s' is %s", self->table->names[*column],
                                *its == role ? "listed twice" : "also in problem.ignore");
        if (role == SK_OUTPUT_BIT)
            self->outputs[self->output_count++] = *column;
        *its = role;
    }
    return SK_OK;
}

static sk_status refuse_width(const reader *self) {
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s: a circuit may have %d inputs; list some columns in problem.ignore",
                   self->table->path, SK_MOST_TABLE_BITS);
}

/* What the rows so far have shown of each column. */
typedef struct {
    uint32_t *bits;
    bool *has_others;
    uint32_t with_others;
} bit_counts;

/* A table of measurements fails within a few rows, so `fit` loses no time in looking at it. */
static sk_status count_bits(const reader *self, bit_counts *counts) {
    const sk_table *table = self->table;
    for (uint32_t i = 0, used = 0; i < table->columns; i++) {
        if (self->truths->roles[i] == SK_IGNORED)
            continue;
        if (++used > 2 * SK_MOST_TABLE_BITS + MOST_LABEL_COLUMNS)
            return refuse_width(self);
        const sk_bit bit = sk_cell_bit(table, i);
        counts->bits[i] += bit <= SK_BIT_EITHER;
        if (bit != SK_NO_BIT)
            continue;
        const double number = sk_cell_estimate(table, i);
        counts->with_others += !counts->has_others[i];
        counts->has_others[i] = true;
        if (number > floor(number) || self->truths->roles[i] == SK_OUTPUT_BIT ||
            counts->with_others > MOST_LABEL_COLUMNS)
            return refuse_cell(table, i, self->err);
    }
    return SK_OK;
}

/* People put a digit or a name beside each row, and a bar between the inputs and the outputs. Such
 * a column has few bits, if any. This also counts the rows. */
static sk_status find_labels(const reader *self) {
    sk_table *table = self->table;
    sk_truths *truths = self->truths;
    bit_counts counts = {SK_TRY_NEW(&table->arena, uint32_t, table->columns, self->err),
                         .has_others = SK_TRY_NEW(&table->arena, bool, table->columns, self->err)};
    for (bool found;; truths->rows++) {
        SK_TRY(sk_table_next(table, &found, self->err));
        if (!found)
            break;
        if (truths->rows == SK_MOST_TRUTH_ROWS)
            return SK_FAIL(self->err, SK_BAD_INPUT, "%s: a truth table may have %d rows",
                           table->path, SK_MOST_TRUTH_ROWS);
        SK_TRY(count_bits(self, &counts));
    }
    for (uint32_t i = 0; i < table->columns; i++)
        if (truths->roles[i] == SK_INPUT_BIT && 2 * counts.bits[i] <= truths->rows) {
            truths->roles[i] = SK_ROW_LABELS;
            truths->label_columns++;
        }
    return SK_OK;
}

static sk_status list_inputs(reader *self) {
    const sk_table *table = self->table;
    sk_bit_role *roles = self->truths->roles;
    for (uint32_t i = table->columns; self->output_count == 0 && i-- > 0;)
        if (roles[i] == SK_INPUT_BIT)
            roles[self->outputs[self->output_count++] = i] = SK_OUTPUT_BIT;
    for (uint32_t i = 0; i < table->columns; i++) {
        if (roles[i] <= SK_OUTPUT_BIT && !*table->names[i])
            return SK_FAIL(self->err, SK_BAD_INPUT,
                           "%s: column %u has no name; give it one, or list it in problem.ignore",
                           table->path, i + 1);
        if (roles[i] == SK_INPUT_BIT && self->input_count == SK_MOST_TABLE_BITS)
            return refuse_width(self);
        if (roles[i] == SK_INPUT_BIT)
            self->inputs[self->input_count++] = i;
    }
    if (self->input_count)
        return SK_OK;
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s has no column of bits to be an input; each bit needs a column of its own",
                   table->path);
}

/* `ones` gets the cells that are true, and `either` those that are neither true nor false. */
static sk_status read_bits(const reader *self, const uint32_t *columns, uint32_t count,
                           uint64_t *ones, uint64_t *either) {
    *ones = *either = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sk_bit bit = sk_cell_bit(self->table, columns[i]);
        if (bit == SK_NO_BIT || (bit == SK_BIT_MISSING && columns == self->inputs))
            return refuse_cell(self->table, columns[i], self->err);
        *ones |= (uint64_t)(bit == SK_BIT_TRUE) << i;
        *either |= (uint64_t)(bit > SK_BIT_TRUE) << i;
    }
    return SK_OK;
}

static sk_status read_row(reader *self) {
    const sk_table *table = self->table;
    sk_truth_case row = {.line = table->line ? table->line : table->row};
    uint64_t unfixed, uncounted, part = 0;
    SK_TRY(read_bits(self, self->inputs, self->input_count, &row.inputs, &unfixed));
    SK_TRY(read_bits(self, self->outputs, self->output_count, &row.wanted, &uncounted));
    const uint64_t ones = row.inputs;
    row.counted = ~uncounted;
    do {
        if (self->cases.length == SK_MOST_TRUTH_ROWS * sizeof row)
            return SK_FAIL(self->err, SK_BAD_INPUT,
                           "%s: with each x among the inputs written out, the table has over %d "
                           "rows, which is the limit",
                           sk_table_place(table).text, SK_MOST_TRUTH_ROWS);
        row.inputs = ones | part;
        sk_text_append(&self->cases, (const char *)&row, sizeof row);
        part = (part - unfixed) & unfixed; /* the next of its subsets */
    } while (part && !self->cases.failed);
    return self->cases.failed ? SK_NO_MEMORY(self->err) : SK_OK;
}

static int by_inputs(const void *first, const void *second) {
    const sk_truth_case *a = first, *b = second;
    if (a->inputs != b->inputs)
        return a->inputs < b->inputs ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/* `later` is among the sorted cases, and disagrees about an output with one before it. */
static void name_conflict(const reader *self, const sk_truth_case *later, uint32_t output) {
    const sk_truth_case *earlier = later - 1;
    while (!((earlier->counted & (earlier->wanted ^ later->wanted)) >> output & 1))
        earlier--;
    sk_truths *truths = self->truths;
    const char *lines = self->table->line ? "lines" : "rows",
               *name = self->table->names[self->outputs[output]];
    if (truths->conflicts == 0)
        sk_error_set(&truths->conflict,
                     "%s: %s %zu and %zu have the same inputs, but differ in %.40s",
                     self->table->path, lines, earlier->line, later->line, name);
    else if (truths->conflicts < MOST_NAMED_CONFLICTS)
        sk_error_add(&truths->conflict, ", as %s %zu and %zu do in %.40s", lines, earlier->line,
                     later->line, name);
    else if (truths->conflicts == MOST_NAMED_CONFLICTS)
        sk_error_add(&truths->conflict, ", and there are more");
    truths->conflicts++;
}

static sk_status merge_cases(const reader *self) {
    sk_truths *truths = self->truths;
    sk_truth_case *given = (sk_truth_case *)self->cases.data;
    const size_t count = self->cases.length / sizeof *given;
    truths->cases = SK_TRY_NEW(&self->table->arena, sk_truth_case, count, self->err);
    qsort(given, count, sizeof *given, by_inputs);
    for (const sk_truth_case *next = given; next < given + count; next++) {
        if (next == given || next->inputs != next[-1].inputs) {
            truths->cases[truths->case_count++] = *next;
            continue;
        }
        sk_truth_case *known = &truths->cases[truths->case_count - 1];
        const uint64_t differs = known->counted & next->counted & (known->wanted ^ next->wanted);
        if (differs && truths->conflicts <= MOST_NAMED_CONFLICTS)
            name_conflict(self, next, (uint32_t)__builtin_ctzll(differs));
        known->wanted |= next->wanted & ~known->counted;
        known->counted |= next->counted;
        truths->repeats++;
    }
    return SK_OK;
}

static sk_status make_schema(const reader *self) {
    sk_table *table = self->table;
    const uint32_t count = self->input_count, outputs = self->output_count;
    sk_source_column *columns = SK_TRY_NEW(&table->arena, sk_source_column, count, self->err);
    sk_feature *inputs = SK_TRY_NEW(&table->arena, sk_feature, count, self->err);
    sk_extent *extents = SK_TRY_NEW(&table->arena, sk_extent, count, self->err);
    const char **names = SK_TRY_NEW(&table->arena, const char *, count + outputs, self->err);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = table->names[self->inputs[i]];
        columns[i] = (sk_source_column){names[i], .place = self->inputs[i]};
        inputs[i] = (sk_feature){i, .fill = (double)NAN};
        extents[i] = (sk_extent){0, 1};
    }
    for (uint32_t i = 0; i < outputs; i++)
        names[count + i] = table->names[self->outputs[i]];
    self->truths->schema = (sk_schema){count,
                                       count,
                                       columns,
                                       inputs,
                                       names,
                                       .table_width = table->columns,
                                       .target_place = self->outputs[0],
                                       .had_header = table->has_header,
                                       .extents = extents,
                                       .target_count = outputs > 1 ? outputs : 0,
                                       .target_places = outputs > 1 ? self->outputs : NULL};
    return SK_OK;
}

sk_status sk_truths_read(sk_truths *truths, sk_table *table, const sk_node *targets,
                         const sk_node *ignore, sk_error *err) {
    *truths = (sk_truths){.roles = SK_TRY_NEW(&table->arena, sk_bit_role, table->columns, err)};
    SK_RELEASED_BY(close_reader) reader self = {truths, table, .err = err};
    self.outputs = SK_TRY_NEW(&table->arena, uint32_t, SK_MAX_TARGETS, err);
    if (ignore && (ignore->kind != SK_NODE_LIST || ignore->count))
        SK_TRY(give_roles(&self, ignore, SK_IGNORED));
    if (targets)
        SK_TRY(give_roles(&self, targets, SK_OUTPUT_BIT));
    SK_TRY(find_labels(&self));
    SK_TRY(list_inputs(&self));
    sk_table_rewind(table);
    for (uint32_t row = 0; row == 0 || row < truths->rows; row++) {
        bool found;
        SK_TRY(sk_table_next(table, &found, err));
        if (!found)
            return SK_FAIL(err, SK_BAD_INPUT, "%s changed while it was being read", table->path);
        SK_TRY(read_row(&self));
    }
    SK_TRY(merge_cases(&self));
    return make_schema(&self);
}
