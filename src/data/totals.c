#include "data/totals.h"

#include "data/cell.h"

#include <math.h>

enum { FEWEST_SUMMED = 2, FEWEST_UNLABELLED = 4, MOST_LISTED = 8 };

/* Of one column, over some rows. */
typedef struct {
    double sum;
    uint64_t count;
} column_sum;

/* A cell, and how far rounding may have moved it. */
typedef struct {
    double value, slack;
} rounded;

/* A row that may be a summary. */
typedef struct {
    size_t line;
    uint64_t row;
    uint32_t column; /* of its label */
    uint32_t label;  /* among the finder's; SK_NOWHERE for a row that only its numbers mark */
    sk_summary_label kind;
    bool adds_up, is_doubtful, is_left_out;
} candidate;

typedef struct {
    sk_table *table;
    sk_arena arena;
    column_sum *all, *block;  /* over all ordinary rows; over those since the last candidate */
    rounded *cells, *heading; /* the present row; the last candidate, which may head a block */
    sk_levels labels;         /* each counts its rows */
    sk_text list;             /* of candidate */
    sk_error *err;
} finder;

static candidate *candidates(const finder *own) { return (candidate *)own->list.data; }
static size_t candidate_count(const finder *own) { return own->list.length / sizeof(candidate); }

static sk_summary_label label_of_row(const sk_table *table, uint32_t *column) {
    sk_summary_label best = SK_LABELS_NOTHING;
    for (uint32_t i = 0; i < table->columns; i++) {
        const sk_summary_label own = table->texts[i] && sk_may_hold_label(table, i)
                                         ? sk_summary_label_of(table->texts[i])
                                         : 0;
        *column = own > best ? i : *column;
        best = SK_MAX(best, own);
    }
    return best;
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

static void add_cells(const finder *own, column_sum *sums) {
    for (uint32_t i = 0; i < own->table->columns; i++)
        if (!isnan(own->cells[i].value))
            sums[i] = (column_sum){sums[i].sum + own->cells[i].value, sums[i].count + 1};
}

/* Whether half or more of a labelled row's numbers are the sums or the means of these rows. The
 * rows may have been rounded after they were added. */
static bool adds_up(const finder *own, const rounded *cells, const column_sum *sums) {
    uint32_t filled = 0, matches = 0;
    for (uint32_t i = 0; i < own->table->columns; i++) {
        if (isnan(cells[i].value) || sums[i].count < FEWEST_SUMMED)
            continue;
        const double slack = cells[i].slack + 1e-3 * fabs(cells[i].value);
        filled++;
        matches += fabs(cells[i].value - sums[i].sum) <= slack ||
                   fabs(cells[i].value - sums[i].sum / (double)sums[i].count) <= slack;
    }
    return matches > 0 && 2 * matches >= filled;
}

/* With no label, the present row is among the sums, and must match more closely. Its first cell
 * must be empty for means to count, since the middle of a grid has those too. */
static bool adds_up_unlabelled(const finder *own) {
    const bool may_be_mean = own->table->texts[0] && !*own->table->texts[0];
    uint32_t filled = 0, matches = 0;
    for (uint32_t i = 0; i < own->table->columns; i++) {
        const rounded cell = own->cells[i];
        if (isnan(cell.value) || own->all[i].count <= FEWEST_UNLABELLED)
            continue;
        const double rest = own->all[i].sum - cell.value;
        const double slack = (cell.slack < 0.05 ? cell.slack : 0) + 1e-12 * fabs(cell.value);
        filled++;
        matches +=
            fabs(cell.value) > 100 * slack &&
            (fabs(cell.value - rest) <= slack ||
             (may_be_mean && fabs(cell.value - rest / (double)(own->all[i].count - 1)) <= slack));
    }
    return matches >= 2 && 2 * matches > filled;
}

static sk_status add_candidate(finder *own, sk_summary_label kind, uint32_t column) {
    const sk_table *table = own->table;
    candidate row = {table->line, table->row, column, SK_NOWHERE, .kind = kind};
    if (kind)
        SK_TRY(sk_levels_count(&own->labels, (sk_level){table->texts[column], (double)NAN, 0},
                               UINT32_MAX, &own->arena, &row.label, own->err));
    row.adds_up =
        !kind || adds_up(own, own->cells, own->block) || adds_up(own, own->cells, own->all);
    sk_text_append(&own->list, (const char *)&row, sizeof row);
    return own->list.failed ? SK_NO_MEMORY(own->err) : SK_OK;
}

/* A subtotal may stand above its rows. */
static void end_block(finder *own, size_t heading) {
    if (heading < candidate_count(own))
        candidates(own)[heading].adds_up |= adds_up(own, own->heading, own->block);
    memset(own->block, 0, own->table->columns * sizeof *own->block);
}

/* The first pass makes the sums of all rows, and the second the list. */
static sk_status pass(finder *own, bool listing) {
    sk_table *table = own->table;
    size_t heading = SIZE_MAX;
    bool is_summary = false;
    sk_table_rewind(table);
    for (bool found;;) {
        SK_TRY(sk_table_next(table, &found, own->err));
        if (!found)
            break;
        uint32_t column = 0;
        const sk_summary_label kind = label_of_row(table, &column);
        const bool at_edge = listing && (table->row == 1 || table->row == table->rows);
        is_summary = kind > SK_LABELS_STATISTIC || (kind && is_summary);
        read_cells(table, own->cells, kind || at_edge);
        if (listing && (kind || (at_edge && table->line && adds_up_unlabelled(own))))
            SK_TRY(add_candidate(own, kind, column));
        if (!is_summary) {
            add_cells(own, listing ? own->block : own->all);
        } else if (listing) {
            end_block(own, heading);
            heading = candidate_count(own) - 1;
            memcpy(own->heading, own->cells, table->columns * sizeof *own->cells);
        }
    }
    end_block(own, heading);
    return SK_OK;
}

/* A label that comes again and again, with numbers that do not add up, is a category's. */
static void judge(const finder *own, candidate *row, uint32_t adding, bool is_last) {
    if (!row->kind) {
        row->is_doubtful = true;
        return;
    }
    const sk_level *label = &own->labels.items[row->label];
    const bool alone = label->count == 1;
    if (own->table->rows <= FEWEST_SUMMED)
        return;
    /* Max and N are names too, so one such row alone shows nothing. */
    if (row->kind == SK_LABELS_STATISTIC) {
        row->is_doubtful =
            alone && is_last && (strlen(label->label) > 3 || row->row < own->table->rows);
        return;
    }
    row->is_left_out = adding == label->count;
    row->is_doubtful = 2 * adding >= label->count || strcasestr(label->label, "subtotal") ||
                       (alone && (row->kind == SK_LABELS_TOTAL || is_last ||
                                  (row->kind == SK_LABELS_MEAN && row->row == 1)));
}

/* Rows such as SD and Max go with the summary that they touch. */
static void spread(const finder *own, candidate *to, const candidate *from) {
    const bool touches = to->row + 1 == from->row || from->row + 1 == to->row;
    if (touches && from->is_left_out && to->kind && from->kind && to->kind != SK_LABELS_PART &&
        own->labels.items[to->label].count <= own->labels.items[from->label].count)
        to->is_left_out = true;
}

static sk_status judge_all(finder *own) {
    candidate *rows = candidates(own);
    const size_t count = candidate_count(own);
    uint32_t *adding = SK_NEW(&own->arena, uint32_t, own->labels.count);
    if (!adding)
        return SK_NO_MEMORY(own->err);
    for (size_t i = 0; i < count; i++)
        if (rows[i].kind)
            adding[rows[i].label] += rows[i].adds_up;
    for (size_t i = 0; i < count; i++) {
        judge(own, &rows[i], rows[i].kind ? adding[rows[i].label] : 0,
              rows[i].row + (count - 1 - i) == own->table->rows);
        rows[i].is_left_out |= rows[i].is_doubtful && own->table->format.totals == SK_TOTALS_DROP;
    }
    for (size_t i = 1; i < count; i++)
        spread(own, &rows[i], &rows[i - 1]);
    for (size_t i = count; i-- > 1;)
        spread(own, &rows[i - 1], &rows[i]);
    return SK_OK;
}

static sk_status refuse(const finder *own, const candidate *row) {
    sk_table *table = own->table;
    const char *cure =
        row->line ? "set problem.totals to drop to leave such rows out, or to keep if they are data"
                  : "remove such rows, or set problem.totals to keep if they are data";
    table->line = row->line;
    table->row = row->row;
    if (!row->kind)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s: this row's numbers are the sums or means of the others; %s",
                       sk_table_place(table).text, cure);
    table->texts[row->column] = own->labels.items[row->label].label;
    sk_error_set(own->err, "seems to label a summary of other rows%s; %s",
                 row->adds_up ? "" : ", though its numbers are not their sums or means", cure);
    return SK_CELL_FAIL(table, row->column, own->err, own->err->message);
}

static sk_status leave_out(finder *own, bool *found) {
    const candidate *end = candidates(own) + candidate_count(own);
    sk_line_range *lines = SK_NEW(&own->arena, sk_line_range, candidate_count(own));
    if (!lines)
        return SK_NO_MEMORY(own->err);
    size_t count = 0;
    for (const candidate *row = candidates(own); row < end; row++) {
        if (row->is_left_out ? !row->line : row->is_doubtful)
            return refuse(own, row);
        if (row->is_left_out)
            lines[count++] = (sk_line_range){row->line, row->line};
    }
    sk_text list = {0};
    for (size_t i = 0; i < SK_MIN(count, MOST_LISTED); i++)
        sk_text_add(&list, "%s%zu", i ? ", " : "", lines[i].first);
    if ((*found = count > 0))
        sk_note(own->table->listener, "%s:%zu: left out %zu row%s of totals or means (line%s %s%s)",
                own->table->path, lines[0].first, count, sk_plural(count), sk_plural(count),
                sk_text_get(&list), count > MOST_LISTED ? ", ..." : "");
    sk_text_free(&list);
    return sk_table_skip(own->table, lines, count, own->err);
}

static sk_status find(finder *own, bool *found) {
    const size_t columns = own->table->columns;
    own->all = SK_NEW(&own->arena, column_sum, 2 * columns);
    own->cells = SK_NEW(&own->arena, rounded, 2 * columns);
    if (!own->all || !own->cells)
        return SK_NO_MEMORY(own->err);
    own->block = own->all + columns;
    own->heading = own->cells + columns;
    SK_TRY(pass(own, false));
    SK_TRY(pass(own, true));
    if (candidate_count(own) == 0)
        return SK_OK;
    SK_TRY(judge_all(own));
    return leave_out(own, found);
}

sk_status sk_leave_out_totals(sk_table *table, bool *found, sk_error *err) {
    finder own = {.table = table, .err = err};
    *found = false;
    const sk_status status = table->format.totals == SK_TOTALS_KEEP ? SK_OK : find(&own, found);
    sk_levels_free(&own.labels);
    sk_text_free(&own.list);
    sk_arena_free(&own.arena);
    return status;
}
