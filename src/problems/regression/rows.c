/* Which rows train, which test, and which cannot be used. */
#include "base/random.h"
#include "data/cell.h"
#include "data/touched.h"
#include "problems/regression/intake.h"

/* The reasons for which a row is noted. Those from LACKS on are for each target: the row has other
 * targets, but not that one. */
enum { NO_TARGET, NO_WEIGHT, NO_INPUT, NO_CLASS, LACKS, REASONS = LACKS + SK_MAX_TARGETS };

/* What all rows so far have given, or those of a section. */
typedef struct {
    sk_text marks;
    sk_touched noted[REASONS];
    uint32_t of_class[SK_MAX_CLASSES];
} marked_rows;

typedef struct {
    sk_intake *intake;
    sk_source_file *part;
    bool is_test;
    bool drops;                 /* the rows that lack an input */
    bool gappy[SK_MAX_LAG + 1]; /* with lags: whether each of the last rows lacks an input's cell */
    uint32_t *doubted, doubted_count; /* the inputs' columns that may have gaps */
    uint64_t gappy_rows;
    marked_rows all;
    char no_target_word[16]; /* the first that stood for a missing target */
} marker;

static sk_status find_gap(const marker *self, const sk_table *table, uint32_t column, bool is_text,
                          bool *gap, sk_error *err) {
    const uint32_t place = self->part->places[column];
    if (!sk_cell_is_gap(table, place, is_text))
        return SK_OK;
    *gap = true;
    if (self->intake->source->missing == SK_MISSING_ERROR)
        return SK_CELL_FAIL(
            table, place, err,
            "is a missing value; fill it, or set problem.missing to auto, impute or drop");
    return SK_OK;
}

static sk_status find_input_gap(const marker *self, const sk_table *table, bool *gap,
                                sk_error *err) {
    *gap = false;
    for (uint32_t i = 0; i < self->doubted_count; i++) {
        const sk_source_column *column = &self->intake->columns[self->doubted[i]];
        SK_TRY(find_gap(self, table, column->place, column->is_text, gap, err));
    }
    return SK_OK;
}

static sk_status count_gappy(void *context, void *section, sk_table *table, sk_error *err) {
    marker *self = context;
    bool gap;
    SK_TRY(find_input_gap(self, table, &gap, err));
    *(section ? (uint64_t *)section : &self->gappy_rows) += gap;
    return SK_OK;
}

static bool merge_gappy(void *context, const void *section) {
    ((marker *)context)->gappy_rows += *(const uint64_t *)section;
    return true;
}

/* Imputed rows share one value, which a search would waste nodes on fitting. So `auto` drops the
 * rows with gaps if they are under half of all. A test table is imputed, as `predict` would do. */
static sk_status choose_policy(marker *self, sk_error *err) {
    const sk_missing policy = self->intake->source->missing;
    self->drops = policy == SK_MISSING_DROP;
    if (policy != SK_MISSING_AUTO || self->is_test || self->doubted_count == 0)
        return SK_OK;
    sk_table *table = &self->part->table;
    SK_TRY(sk_table_scan(
        table, &(sk_scan){self, count_gappy, sizeof(uint64_t), .merge = merge_gappy}, err));
    self->drops = 2 * self->gappy_rows < table->rows;
    return SK_OK;
}

static sk_status find_class(const marker *self, sk_table *table, uint32_t *class, sk_error *err) {
    sk_intake *intake = self->intake;
    const uint32_t place = self->part->places[intake->target];
    sk_level level;
    SK_TRY(sk_cell_known_level(table, place, &intake->classes, &level, err));
    if ((*class = sk_levels_find(&intake->classes, level)) != SK_NOWHERE || self->is_test)
        return SK_OK;
    if (table->is_cursor)
        return SK_NOT_ROUTINE;
    SK_TRY(sk_levels_count(&intake->classes, level, SK_MAX_CLASSES, &intake->arena, class, err));
    if (*class != SK_NOWHERE)
        return SK_OK;
    return SK_CELL_FAIL(
        table, place, err,
        "is one class over the limit of %d; a target that is a quantity needs `type: "
        "regression`",
        SK_MAX_CLASSES);
}

/* A row is of use if it has any target. */
static sk_status find_target_gap(marker *self, const sk_table *table, marked_rows *rows,
                                 bool *no_target, sk_error *err) {
    const sk_intake *intake = self->intake;
    bool gaps[SK_MAX_TARGETS];
    *no_target = true;
    for (uint32_t k = 0; k < intake->target_count; k++) {
        gaps[k] = false;
        SK_TRY(find_gap(self, table, intake->targets[k].target, intake->target_is_text, &gaps[k],
                        err));
        *no_target &= gaps[k];
    }
    for (uint32_t k = 0; !*no_target && k < intake->target_count; k++)
        sk_touch(&rows->noted[LACKS + k], table, gaps[k]);
    const char *word = table->texts[self->part->places[intake->target]];
    if (*no_target && word && !table->is_cursor && rows->noted[NO_TARGET].count == 0)
        snprintf(self->no_target_word, sizeof self->no_target_word, "%s", word);
    sk_touch(&rows->noted[NO_TARGET], table, *no_target);
    return SK_OK;
}

/* A row with a weight of 0 may hold anything, which scaling must not see. */
static sk_status find_weight_gap(const marker *self, sk_table *table, bool *no_weight,
                                 sk_error *err) {
    const sk_intake *intake = self->intake;
    double weight = 1;
    *no_weight = false;
    if (intake->weights == SK_NOWHERE || intake->source->sigma)
        return SK_OK;
    SK_TRY(find_gap(self, table, intake->weights, false, no_weight, err));
    if (!*no_weight)
        SK_TRY(sk_cell_number(table, self->part->places[intake->weights], &weight, err));
    *no_weight |= weight == 0;
    return SK_OK;
}

/* Whether a row that the present one reads has a gap, given whether it has one itself. */
static bool lacks_lagged_input(marker *self, uint64_t row, bool has_gap) {
    const sk_source *source = self->intake->source;
    bool lacks = false;
    self->gappy[row % SK_LENGTH(self->gappy)] = has_gap;
    for (uint32_t i = 0; row > source->most_lag && i < source->lag_count; i++)
        lacks |= self->gappy[(row - source->lag_list[i]) % SK_LENGTH(self->gappy)];
    return lacks;
}

static sk_status find_mark(marker *self, sk_table *table, marked_rows *rows, char *mark,
                           sk_error *err) {
    const sk_source *source = self->intake->source;
    bool no_target, no_weight, no_input;
    SK_TRY(find_input_gap(self, table, &no_input, err));
    SK_TRY(find_target_gap(self, table, rows, &no_target, err));
    SK_TRY(find_weight_gap(self, table, &no_weight, err));
    if (source->most_lag)
        no_input = lacks_lagged_input(self, table->row, no_input);
    *mark = (char)SK_ROW_DROPPED;
    sk_touch(&rows->noted[NO_WEIGHT], table, no_weight && !no_target);
    if (no_target || no_weight || table->row <= source->most_lag)
        return SK_OK;
    sk_touch(&rows->noted[NO_INPUT], table, no_input);
    if (no_input && self->drops)
        return SK_OK;
    uint32_t class = 0;
    if (source->task == SK_CLASSIFICATION)
        SK_TRY(find_class(self, table, &class, err));
    sk_touch(&rows->noted[NO_CLASS], table, class == SK_NOWHERE);
    if (class == SK_NOWHERE)
        return SK_OK;
    rows->of_class[class]++;
    *mark = (char)(class | (self->is_test ? SK_ROW_TESTED : 0));
    return SK_OK;
}

static sk_status mark_row(void *context, void *section, sk_table *table, sk_error *err) {
    marker *self = context;
    marked_rows *rows = section ? section : &self->all;
    char mark;
    SK_TRY(find_mark(self, table, rows, &mark, err));
    sk_text_append(&rows->marks, &mark, 1);
    return rows->marks.failed ? SK_NO_MEMORY(err) : SK_OK;
}

static bool merge_marks(void *context, const void *partial) {
    marked_rows *all = &((marker *)context)->all;
    const marked_rows *section = partial;
    for (size_t i = 0; i < REASONS; i++)
        if (!sk_touched_may_add(&all->noted[i], &section->noted[i]))
            return false;
    for (size_t i = 0; i < REASONS; i++)
        all->noted[i].count += section->noted[i].count;
    for (size_t i = 0; i < SK_MAX_CLASSES; i++)
        all->of_class[i] += section->of_class[i];
    sk_text_append(&all->marks, sk_text_get(&section->marks), section->marks.length);
    return true;
}

static void release_marks(void *section) { sk_text_free(&((marked_rows *)section)->marks); }

static sk_status mark_all(marker *self, sk_error *err) {
    const sk_intake *intake = self->intake;
    const uint32_t most_lag = intake->source->most_lag;
    sk_table *table = &self->part->table;
    if (self->is_test || intake->has_gaps || intake->weights != SK_NOWHERE ||
        intake->source->task == SK_CLASSIFICATION)
        return sk_table_scan(table,
                             &(sk_scan){self, mark_row, sizeof(marked_rows), merge_marks,
                                        release_marks, .in_order = most_lag > 0},
                             err);
    for (uint64_t row = 0; row < table->rows && !self->all.marks.failed; row++) {
        sk_text_append(&self->all.marks, &(char){(char)(row < most_lag ? SK_ROW_DROPPED : 0)}, 1);
        self->all.of_class[0] += row >= most_lag;
    }
    return SK_OK;
}

static void note_rows(const marker *self) {
    const sk_intake *intake = self->intake;
    const sk_table *table = &self->part->table;
    const sk_touched *noted = self->all.noted;
    char what[128];
    snprintf(what, sizeof what,
             *self->no_target_word ? "no target, but '%s': dropped" : "no target%s: dropped",
             self->no_target_word);
    sk_touched_note(&noted[NO_TARGET], table, what);
    for (uint32_t k = 0; k < intake->target_count; k++) {
        snprintf(what, sizeof what, "no %.40s: used for the other targets only",
                 intake->parts[0].table.names[intake->targets[k].target]);
        sk_touched_note(&noted[LACKS + k], table, what);
    }
    sk_touched_note(&noted[NO_WEIGHT], table, "no weight, or one of 0: dropped");
    sk_touched_note(&noted[NO_INPUT], table,
                    self->drops
                        ? "a missing input: dropped (see problem.missing)"
                        : "a missing input: given the training median (see problem.missing)");
    sk_touched_note(&noted[NO_CLASS], table,
                    "a class that is not in training: dropped, and not counted as wrong");
}

static sk_status mark_part(sk_intake *intake, sk_source_file *part, sk_error *err) {
    const sk_source *source = intake->source;
    const sk_table *table = &part->table;
    marker self = {intake, part, .is_test = part != intake->parts};
    self.doubted = SK_TRY_NEW(&intake->arena, uint32_t, intake->column_count, err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        if (self.is_test || intake->findings[intake->columns[i].place].has_gaps)
            self.doubted[self.doubted_count++] = i;
    SK_TRY(choose_policy(&self, err));
    const sk_status status = mark_all(&self, err);
    part->marks = self.all.marks;
    SK_TRY(part->marks.failed ? SK_NO_MEMORY(err) : status);
    note_rows(&self);
    for (size_t i = 0; i < SK_MAX_CLASSES; i++)
        intake->sets[self.is_test].rows += self.all.of_class[i];
    for (size_t i = 0; !self.is_test && i < intake->classes.count; i++)
        intake->classes.items[i].count = self.all.of_class[i];
    if (intake->sets[self.is_test].rows > 0)
        return SK_OK;
    if (table->rows <= source->most_lag)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has %zu row%s, too few for a lag of %u (problem.lags)", table->path,
                       part->marks.length, sk_plural(table->rows), source->most_lag);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has no row left to use; list columns with many gaps in problem.ignore",
                   table->path);
}

/* Numbers the classes in their sorted order. */
static sk_status sort_classes(sk_intake *intake, sk_error *err) {
    sk_levels *classes = &intake->classes;
    sk_source_file *part = &intake->parts[0];
    if (classes->count < 2)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "%s: column %u (%.80s) has only the class '%.40s'; a target needs two or more",
            part->table.path, intake->target + 1, part->table.names[intake->target],
            classes->items[0].label);
    sk_level met[SK_MAX_CLASSES];
    char sorted[SK_MAX_CLASSES];
    memcpy(met, classes->items, classes->count * sizeof *met);
    sk_levels_sort(classes, SK_MAX_CLASSES);
    for (uint32_t i = 0; i < classes->count; i++)
        sorted[i] = (char)sk_levels_find(classes, met[i]);
    for (char *mark = part->marks.data; mark < part->marks.data + part->marks.length; mark++)
        if (!(*mark & SK_ROW_DROPPED))
            *mark = sorted[(unsigned char)*mark];
    return SK_OK;
}

/* Marks the nearest whole share of each class for testing, but never all of one: at random or, in a
 * series, the last. */
static void split(sk_intake *intake) {
    const sk_source *source = intake->source;
    unsigned char *marks = (unsigned char *)intake->parts[0].marks.data;
    uint32_t left[SK_MAX_CLASSES] = {intake->sets[0].rows}, wanted[SK_MAX_CLASSES] = {0};
    for (uint32_t i = 0; i < intake->classes.count; i++)
        left[i] = intake->classes.items[i].count;
    for (uint32_t i = 0, rows = 0, due = 0; i < SK_MAX_CLASSES && left[i]; i++) {
        const uint32_t before = due;
        rows += left[i];
        due = (uint32_t)(source->test_share * rows + 0.5);
        wanted[i] = SK_MIN(due - before, left[i] - 1);
        intake->sets[1].rows += wanted[i];
    }
    for (uint32_t row = 0; row < intake->sets[0].rows; marks++) {
        const uint32_t class = *marks;
        if (class & SK_ROW_DROPPED)
            continue;
        sk_random random = sk_random_at(source->split_seed, 0, 0, row++, SK_DRAW_SPLIT);
        const uint32_t rank =
            source->task == SK_SERIES ? left[class] - 1 : sk_random_below(&random, left[class]);
        left[class]--;
        if (rank < wanted[class]) {
            wanted[class]--;
            *marks |= SK_ROW_TESTED;
        }
    }
    intake->sets[0].rows -= intake->sets[1].rows;
}

sk_status sk_intake_mark_rows(sk_intake *intake, sk_error *err) {
    SK_TRY(mark_part(intake, &intake->parts[0], err));
    if (intake->source->task == SK_CLASSIFICATION)
        SK_TRY(sort_classes(intake, err));
    if (intake->source->test_share > 0)
        split(intake);
    return intake->part_count > 1 ? mark_part(intake, &intake->parts[1], err) : SK_OK;
}

static sk_status has_changed(const sk_source_file *part, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "%s changed while it was being read; try again",
                   part->table.path);
}

sk_status sk_source_file_mark(const sk_source_file *part, const sk_table *table, int *mark,
                              sk_error *err) {
    if (table->row > part->marks.length)
        return has_changed(part, err);
    *mark = (unsigned char)part->marks.data[table->row - 1];
    return SK_OK;
}

sk_status sk_source_file_scan(sk_source_file *part, sk_scan scan, sk_error *err) {
    scan.needs_numbers = true;
    SK_TRY(sk_table_scan(&part->table, &scan, err));
    return part->table.row == part->marks.length ? SK_OK : has_changed(part, err);
}

sk_status sk_source_file_next(sk_source_file *part, int *mark, sk_error *err) {
    bool found;
    SK_TRY(sk_table_next(&part->table, &found, err));
    *mark = -1;
    if (found)
        return sk_source_file_mark(part, &part->table, mark, err);
    return part->table.row == part->marks.length ? SK_OK : has_changed(part, err);
}
