#include "data/totals.h"

#include "data/cell.h"

#include <ctype.h>
#include <math.h>

enum { FEWEST_SUMMED = 2, FEWEST_UNLABELLED = 4, MOST_UNLABELLED = 4, MOST_LISTED = 8 };

/* Numbers show a row to be a summary if an ordinary row would agree as well with this chance. */
static const double SLIGHT_CHANCE = 0.01;

/* Of one column, over some rows. */
typedef struct {
    double sum;
    uint64_t count;
    double least, most;
} column_sum;

/* A cell, and how far rounding may have moved it. */
typedef struct {
    double value, slack;
} rounded;

/* How a row's numbers stand to the sums and means of some rows. */
typedef struct {
    bool adds_up, wholly; /* half or more of them agree; all do */
    double chance;        /* that an ordinary row would agree as well */
} agreement;

/* A row that may be a summary. */
typedef struct {
    size_t line;
    uint64_t row;
    uint32_t column; /* of its label */
    uint32_t label;  /* among the finder's; SK_NOWHERE for a row that only its numbers mark */
    sk_summary_label kind;
    agreement agrees;
    bool has_greatest; /* a number above all others in its column */
    bool is_doubtful, is_left_out;
} candidate;

/* The rows that have one label. */
typedef struct {
    uint32_t adding;
    double chance;
} label_evidence;

typedef struct {
    sk_table *table;
    sk_arena arena;
    column_sum *all, *block;  /* over all ordinary rows; over those since the last candidate */
    rounded *cells, *heading; /* the present row; the last candidate, which may head a block */
    sk_levels labels;         /* each counts its rows */
    sk_text list;             /* of candidate */
    uint64_t last_row;        /* that has a number: notes may follow it */
    bool has_codes;           /* the first row has one such as NY, so SD may be a state */
    sk_error *err;
} finder;

static candidate *candidates(const finder *self) { return (candidate *)self->list.data; }
static size_t candidate_count(const finder *self) { return self->list.length / sizeof(candidate); }

static sk_summary_label label_of_row(const sk_table *table, uint32_t *column) {
    sk_summary_label best = SK_LABELS_NOTHING;
    for (uint32_t i = 0; i < table->columns; i++) {
        const sk_summary_label label = table->texts[i] && sk_may_hold_label(table, i)
                                           ? sk_summary_label_of(table->texts[i])
                                           : 0;
        *column = label > best ? i : *column;
        best = SK_MAX(best, label);
    }
    return best;
}

/* pandas' describe() puts these below its min. Elsewhere they are numbers. */
static bool is_quartile(const char *text) {
    return text && (!strcmp(text, "25%") || !strcmp(text, "50%") || !strcmp(text, "75%"));
}

static bool has_code(const sk_table *table) {
    for (uint32_t i = 0; i < table->columns; i++) {
        const char *text = table->texts[i];
        if (text && isupper((uint8_t)text[0]) && isupper((uint8_t)text[1]) && !text[2])
            return true;
    }
    return false;
}

/* Half a unit of the last decimal place, as the cell is written. */
static double slack_of(const char *text) {
    const char *point = text ? strrchr(text, '.') : NULL, *comma = text ? strrchr(text, ',') : NULL;
    const char *mark = !comma || (point && point > comma) ? point : comma;
    double slack = !text || strpbrk(text, "eE") ? 0 : strchr(text, '%') ? 0.005 : 0.5;
    for (const char *at = mark ? mark + 1 : ""; *at >= '0' && *at <= '9'; at++)
        slack /= 10;
    return slack;
}

static void read_cells(const sk_table *table, rounded *cells, bool with_slack) {
    for (uint32_t i = 0; i < table->columns; i++)
        cells[i] =
            (rounded){sk_cell_estimate(table, i), with_slack ? slack_of(table->texts[i]) : 0};
}

static void add_cells(const finder *self, column_sum *sums) {
    for (uint32_t i = 0; i < self->table->columns; i++) {
        const double value = self->cells[i].value;
        column_sum *to = &sums[i];
        if (!isnan(value))
            *to = (column_sum){to->sum + value, to->count + 1,
                               to->count ? SK_MIN(to->least, value) : value,
                               to->count ? SK_MAX(to->most, value) : value};
    }
}

static bool has_number(const finder *self) {
    for (uint32_t i = 0; i < self->table->columns; i++)
        if (!isnan(self->cells[i].value))
            return true;
    return false;
}

static bool has_greatest(const finder *self) {
    for (uint32_t i = 0; i < self->table->columns; i++)
        if (self->cells[i].value > self->all[i].most)
            return true;
    return false;
}

/* Compares a labelled row with these rows, which may have been rounded after they were added. Any
 * row has the mean of a column that does not vary, so that shows nothing. */
static agreement compare(const finder *self, const rounded *cells, const column_sum *sums) {
    uint32_t filled = 0, matches = 0;
    double chance = 1;
    for (uint32_t i = 0; i < self->table->columns; i++) {
        const double value = cells[i].value, slack = cells[i].slack + 1e-3 * fabs(value);
        if (isnan(value) || sums[i].count < FEWEST_SUMMED ||
            (value == sums[i].least && value == sums[i].most))
            continue;
        filled++;
        const column_sum *all = &self->all[i];
        const bool is_sum = fabs(value - sums[i].sum) <= slack;
        if (!is_sum && fabs(value - sums[i].sum / (double)sums[i].count) > slack)
            continue;
        matches++;
        chance *= is_sum && (value > all->most || value < all->least)
                      ? SLIGHT_CHANCE
                      : fmin(1, 2 * slack / (all->most - all->least));
    }
    const bool adds_up = matches > 0 && 2 * matches >= filled;
    return (agreement){adds_up, adds_up && matches == filled, adds_up ? chance : 1};
}

static agreement better(agreement a, agreement b) {
    return (agreement){a.adds_up || b.adds_up, a.wholly || b.wholly, SK_MIN(a.chance, b.chance)};
}

/* With no label, a row must match more closely. `sums` may have the row among them. The middle of a
 * grid has means too, so for those the row's first cell must be empty, or else be a word with every
 * number a mean. */
static bool adds_up_unlabelled(const finder *self, const column_sum *sums, bool is_among) {
    const char *first = self->table->texts[0];
    uint32_t filled = 0, totals = 0, means = 0;
    for (uint32_t i = 0; i < self->table->columns; i++) {
        const rounded cell = self->cells[i];
        if (isnan(cell.value) || sums[i].count < (uint64_t)FEWEST_UNLABELLED + is_among ||
            (cell.value == sums[i].least && cell.value == sums[i].most))
            continue;
        const double rest = sums[i].sum - (is_among ? cell.value : 0);
        const double slack = (cell.slack < 0.05 ? cell.slack : 0) + 1e-12 * fabs(cell.value);
        filled++;
        if (fabs(cell.value) <= 100 * slack)
            continue;
        if (fabs(cell.value - rest) <= slack)
            totals++;
        else
            means += fabs(cell.value - rest / (double)(sums[i].count - is_among)) <= slack &&
                     (!*first || sums[i].most - sums[i].least > 50 * slack);
    }
    const bool means_count = !*first || (isnan(self->cells[0].value) && means == filled);
    const uint32_t matches = totals + (means_count ? means : 0);
    return matches >= 2 && 2 * matches > filled;
}

static sk_status add_candidate(finder *self, sk_summary_label kind, uint32_t column) {
    const sk_table *table = self->table;
    candidate row = {table->line, table->row, column, SK_NOWHERE, .kind = kind};
    if (kind)
        SK_TRY(sk_levels_count(&self->labels, (sk_level){table->texts[column], (double)NAN, 0},
                               UINT32_MAX, &self->arena, &row.label, self->err));
    row.agrees =
        better(compare(self, self->cells, self->block), compare(self, self->cells, self->all));
    row.has_greatest = has_greatest(self);
    sk_text_append(&self->list, (const char *)&row, sizeof row);
    return self->list.failed ? SK_NO_MEMORY(self->err) : SK_OK;
}

/* A subtotal may stand above its rows. */
static void end_block(finder *self, size_t heading) {
    if (heading < candidate_count(self))
        candidates(self)[heading].agrees =
            better(candidates(self)[heading].agrees, compare(self, self->heading, self->block));
    memset(self->block, 0, self->table->columns * sizeof *self->block);
}

/* A summary with no label is the first row, or among the last. Rows just below it with no label
 * either, as for deviations, go with it. */
static bool is_unlabelled_summary(const finder *self) {
    const sk_table *table = self->table;
    const size_t count = candidate_count(self);
    const candidate *above = count ? &candidates(self)[count - 1] : NULL;
    if (!table->line || table->row > self->last_row)
        return false;
    if (above && !above->kind && above->row > 1 && above->row + 1 == table->row &&
        !*table->texts[0])
        return true;
    return table->row == 1 || table->row == self->last_row
               ? adds_up_unlabelled(self, self->all, true)
               : adds_up_unlabelled(self, self->block, false);
}

/* The first pass makes the sums of all rows, and the second the list. */
static sk_status pass(finder *self, bool listing) {
    sk_table *table = self->table;
    size_t heading = SIZE_MAX;
    bool is_summary = false;
    sk_summary_label kind = SK_LABELS_NOTHING;
    sk_table_rewind(table);
    for (bool found;;) {
        SK_TRY(sk_table_next(table, &found, self->err));
        if (!found)
            break;
        uint32_t column = 0;
        if (!(is_summary && kind == SK_LABELS_STATISTIC && is_quartile(table->texts[0])))
            kind = label_of_row(table, &column);
        self->has_codes |= table->row == 1 && has_code(table);
        const bool at_edge =
            listing && (table->row == 1 || table->row + MOST_UNLABELLED > self->last_row);
        is_summary = kind > SK_LABELS_STATISTIC || (kind && is_summary);
        read_cells(table, self->cells, kind || at_edge);
        if (!listing && has_number(self))
            self->last_row = table->row;
        if (listing && (kind || (at_edge && is_unlabelled_summary(self))))
            SK_TRY(add_candidate(self, kind, column));
        if (!is_summary) {
            add_cells(self, listing ? self->block : self->all);
        } else if (listing) {
            end_block(self, heading);
            heading = candidate_count(self) - 1;
            memcpy(self->heading, self->cells, table->columns * sizeof *self->cells);
        }
    }
    end_block(self, heading);
    return SK_OK;
}

/* A label that comes again and again, with numbers that do not add up, is a category's. */
static void classify(const finder *self, candidate *row, const label_evidence *evidence,
                     bool is_last) {
    if (!row->kind) {
        row->is_doubtful = true;
        return;
    }
    const sk_level *label = &self->labels.items[row->label];
    const bool alone = label->count == 1;
    if (self->table->rows <= FEWEST_SUMMED)
        return;
    /* Max and N are names too, so one such row alone shows nothing. */
    if (row->kind == SK_LABELS_STATISTIC) {
        row->is_doubtful = alone && is_last &&
                           (strlen(label->label) > 3 || row->row < self->last_row ||
                            (strcasecmp(label->label, "sd") == 0 && !self->has_codes));
        return;
    }
    const label_evidence all = evidence[row->label];
    const bool at_edge = is_last || row->row == 1;
    row->is_left_out = all.adding == label->count &&
                       (all.chance <= SLIGHT_CHANCE || (alone && at_edge && row->agrees.wholly));
    row->is_doubtful = 2 * all.adding >= label->count || strcasestr(label->label, "subtotal") ||
                       (alone && (row->kind == SK_LABELS_PART    ? is_last
                                  : row->kind == SK_LABELS_TOTAL ? at_edge || row->has_greatest
                                                                 : at_edge));
}

/* Rows such as SD and Max go with the summary that they touch. */
static void spread(const finder *self, candidate *to, const candidate *from) {
    const bool touches = to->row + 1 == from->row || from->row + 1 == to->row;
    if (touches && from->is_left_out && to->kind && from->kind && to->kind != SK_LABELS_PART &&
        self->labels.items[to->label].count <= self->labels.items[from->label].count)
        to->is_left_out = true;
}

static sk_status classify_all(finder *self) {
    candidate *rows = candidates(self);
    const size_t count = candidate_count(self);
    label_evidence *evidence =
        SK_TRY_NEW(&self->arena, label_evidence, self->labels.count, self->err);
    size_t above_notes = 0;
    for (size_t i = 0; i < count; i++) {
        above_notes += rows[i].row <= self->last_row;
        if (!rows[i].kind || !rows[i].agrees.adds_up)
            continue;
        label_evidence *all = &evidence[rows[i].label];
        all->chance = rows[i].agrees.chance * (all->adding++ ? all->chance : 1);
    }
    for (size_t i = 0; i < count; i++) {
        const size_t below = i < above_notes ? above_notes - 1 - i : 0;
        classify(self, &rows[i], evidence, rows[i].row + below >= self->last_row);
        rows[i].is_left_out |= rows[i].is_doubtful && self->table->format.totals == SK_TOTALS_DROP;
    }
    for (size_t i = 1; i < count; i++)
        spread(self, &rows[i], &rows[i - 1]);
    for (size_t i = count; i-- > 1;)
        spread(self, &rows[i - 1], &rows[i]);
    return SK_OK;
}

static sk_status refuse(const finder *self, const candidate *row) {
    sk_table *table = self->table;
    const char *cure =
        row->line ? "set problem.totals to drop to leave such rows out, or to keep if they are data"
                  : "remove such rows, or set problem.totals to keep if they are data";
    table->line = row->line;
    table->row = row->row;
    if (!row->kind)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s: this row's numbers are the sums or means of the others; %s",
                       sk_table_place(table).text, cure);
    table->texts[row->column] = self->labels.items[row->label].label;
    return SK_CELL_FAIL(
        table, row->column, self->err, "seems to label a summary of other rows%s; %s",
        row->agrees.adds_up ? "" : ", though its numbers are not their sums or means", cure);
}

static sk_status leave_out(finder *self, bool *found) {
    const candidate *end = candidates(self) + candidate_count(self);
    sk_line_range *lines =
        SK_TRY_NEW(&self->arena, sk_line_range, candidate_count(self), self->err);
    size_t count = 0;
    for (const candidate *row = candidates(self); row < end; row++) {
        if (row->is_left_out ? !row->line : row->is_doubtful)
            return refuse(self, row);
        if (row->is_left_out)
            lines[count++] = (sk_line_range){row->line, row->line};
    }
    SK_SCOPED(sk_text) list = {0};
    for (size_t i = 0; i < SK_MIN(count, MOST_LISTED); i++)
        sk_text_add(&list, "%s%zu", i ? ", " : "", lines[i].first);
    if ((*found = count > 0))
        sk_note(self->table->listener,
                "%s:%zu: left out %zu row%s of totals or means (line%s %s%s)", self->table->path,
                lines[0].first, count, sk_plural(count), sk_plural(count), sk_text_get(&list),
                count > MOST_LISTED ? ", ..." : "");
    return sk_table_skip(self->table, lines, count, self->err);
}

static sk_status find(finder *self, bool *found) {
    const size_t columns = self->table->columns;
    self->all = SK_TRY_NEW(&self->arena, column_sum, 2 * columns, self->err);
    self->cells = SK_TRY_NEW(&self->arena, rounded, 2 * columns, self->err);
    self->block = self->all + columns;
    self->heading = self->cells + columns;
    SK_TRY(pass(self, false));
    SK_TRY(pass(self, true));
    if (candidate_count(self) == 0)
        return SK_OK;
    SK_TRY(classify_all(self));
    return leave_out(self, found);
}

sk_status sk_leave_out_totals(sk_table *table, bool *found, sk_error *err) {
    finder self = {.table = table, .err = err};
    *found = false;
    const sk_status status = table->format.totals == SK_TOTALS_KEEP ? SK_OK : find(&self, found);
    sk_levels_free(&self.labels);
    sk_text_free(&self.list);
    sk_arena_free(&self.arena);
    return status;
}
