/* Which rows train, which test, and which cannot be used. */
#include "base/random.h"
#include "data/cell.h"
#include "data/touched.h"
#include "problems/regression/intake.h"

typedef struct {
    sk_intake *intake;
    sk_source_file *part;
    bool is_test;
    bool drops;                 /* the rows that lack an input */
    bool gappy[SK_MAX_LAG + 1]; /* whether each of the last rows lacks an input's cell */
    sk_touched no_target, no_weight, no_input, no_class;
    sk_touched lacking[SK_MAX_TARGETS]; /* the rows that have other targets, but not this one */
    char no_target_word[16];            /* the first that stood for a missing target */
    sk_error *err;
} marker;

static sk_status find_gap(const marker *self, uint32_t column, bool is_text, bool *gap) {
    const sk_table *table = &self->part->table;
    const uint32_t place = self->part->places[column];
    if (!sk_cell_is_gap(table, place, is_text))
        return SK_OK;
    *gap = true;
    if (self->intake->source->missing == SK_MISSING_ERROR)
        return SK_CELL_FAIL(
            table, place, self->err,
            "is a missing value; fill it, or set problem.missing to auto, impute or drop");
    return SK_OK;
}

static sk_status find_input_gap(const marker *self, bool *gap) {
    const sk_intake *intake = self->intake;
    *gap = false;
    for (uint32_t i = 0; i < intake->column_count; i++)
        SK_TRY(find_gap(self, intake->columns[i].place, intake->columns[i].is_text, gap));
    return SK_OK;
}

/* Imputed rows share one value, which a search would waste nodes on fitting. So `auto` drops the
 * rows with gaps if they are under half of all. A test table is imputed, as `predict` would do. */
static sk_status choose_policy(marker *self) {
    const sk_missing policy = self->intake->source->missing;
    self->drops = policy == SK_MISSING_DROP;
    if (policy != SK_MISSING_AUTO || self->is_test || !self->intake->has_gaps)
        return SK_OK;
    sk_table *table = &self->part->table;
    uint64_t gappy = 0;
    sk_table_rewind(table);
    for (bool found, gap;; gappy += gap) {
        SK_TRY(sk_table_next(table, &found, self->err));
        if (!found)
            break;
        SK_TRY(find_input_gap(self, &gap));
    }
    self->drops = 2 * gappy < table->rows;
    return SK_OK;
}

static sk_status find_class(marker *self, uint32_t *class) {
    sk_intake *intake = self->intake;
    sk_table *table = &self->part->table;
    const uint32_t place = self->part->places[intake->target];
    sk_level level;
    SK_TRY(sk_cell_known_level(table, place, &intake->classes, &level, self->err));
    SK_TRY(sk_levels_count(&intake->classes, level, self->is_test ? 0 : SK_MAX_CLASSES,
                           &intake->arena, class, self->err));
    if (*class != SK_NOWHERE || self->is_test)
        return SK_OK;
    return SK_CELL_FAIL(
        table, place, self->err,
        "is one class over the limit of %d; a target that is a quantity needs `type: "
        "regression`",
        SK_MAX_CLASSES);
}

/* A row is of use if it has any target. */
static sk_status find_target_gap(marker *self, bool *no_target) {
    const sk_intake *intake = self->intake;
    bool gaps[SK_MAX_TARGETS];
    *no_target = true;
    for (uint32_t k = 0; k < intake->target_count; k++) {
        gaps[k] = false;
        SK_TRY(find_gap(self, intake->targets[k].target, intake->target_is_text, &gaps[k]));
        *no_target &= gaps[k];
    }
    for (uint32_t k = 0; !*no_target && k < intake->target_count; k++)
        sk_touch(&self->lacking[k], &self->part->table, gaps[k]);
    return SK_OK;
}

static void note_lacking(const marker *self) {
    const sk_intake *intake = self->intake;
    for (uint32_t k = 0; k < intake->target_count; k++) {
        char what[128];
        snprintf(what, sizeof what, "no %.40s: used for the other targets only",
                 intake->parts[0].table.names[intake->targets[k].target]);
        sk_touched_note(&self->lacking[k], &self->part->table, what);
    }
}

static sk_status mark_row(marker *self, char *mark) {
    const sk_intake *intake = self->intake;
    const sk_source *source = intake->source;
    const sk_table *table = &self->part->table;
    bool *gappy = &self->gappy[table->row % SK_LENGTH(self->gappy)];
    bool no_target = false, no_weight = false, no_input = false;
    SK_TRY(find_input_gap(self, gappy));
    SK_TRY(find_target_gap(self, &no_target));
    const bool weighted = intake->weights != SK_NOWHERE && !source->sigma;
    if (weighted)
        SK_TRY(find_gap(self, intake->weights, false, &no_weight));
    double weight = 1;
    if (weighted && !no_weight)
        SK_TRY(sk_cell_number(&self->part->table, self->part->places[intake->weights], &weight,
                              self->err));
    no_weight |= weight == 0; /* such a row may hold anything, which scaling must not see */
    *mark = (char)SK_ROW_DROPPED;
    if (no_target && self->no_target.count == 0 && table->texts[self->part->places[intake->target]])
        snprintf(self->no_target_word, sizeof self->no_target_word, "%s",
                 table->texts[self->part->places[intake->target]]);
    sk_touch(&self->no_target, table, no_target);
    sk_touch(&self->no_weight, table, no_weight && !no_target);
    if (no_target || no_weight || table->row <= source->most_lag)
        return SK_OK;
    for (uint32_t i = 0; i < source->lag_count; i++)
        no_input |= self->gappy[(table->row - source->lag_list[i]) % SK_LENGTH(self->gappy)];
    sk_touch(&self->no_input, table, no_input);
    if (no_input && self->drops)
        return SK_OK;
    uint32_t class = 0;
    if (source->task == SK_CLASSIFICATION)
        SK_TRY(find_class(self, &class));
    sk_touch(&self->no_class, table, class == SK_NOWHERE);
    if (class != SK_NOWHERE)
        *mark = (char)(class | (self->is_test ? SK_ROW_TESTED : 0));
    return SK_OK;
}

static sk_status mark_part(sk_intake *intake, sk_source_file *part, sk_error *err) {
    const sk_source *source = intake->source;
    marker self = {intake, part, part != intake->parts, .err = err};
    sk_table *table = &part->table;
    const bool plain = !self.is_test && !intake->has_gaps && intake->weights == SK_NOWHERE &&
                       source->task != SK_CLASSIFICATION;
    SK_TRY(choose_policy(&self));
    sk_table_rewind(table);
    for (uint64_t row = 0; !part->marks.failed; row++) {
        bool found = row < table->rows;
        char mark = (char)(row < source->most_lag ? SK_ROW_DROPPED : 0);
        if (!plain)
            SK_TRY(sk_table_next(table, &found, err));
        if (!found)
            break;
        if (!plain)
            SK_TRY(mark_row(&self, &mark));
        sk_text_append(&part->marks, &mark, 1);
        intake->sets[self.is_test].rows += !(mark & SK_ROW_DROPPED);
    }
    if (part->marks.failed)
        return SK_NO_MEMORY(err);
    char no_target[64];
    snprintf(no_target, sizeof no_target,
             *self.no_target_word ? "no target, but '%s': dropped" : "no target%s: dropped",
             self.no_target_word);
    sk_touched_note(&self.no_target, table, no_target);
    note_lacking(&self);
    sk_touched_note(&self.no_weight, table, "no weight, or one of 0: dropped");
    sk_touched_note(&self.no_input, table,
                    self.drops
                        ? "a missing input: dropped (see problem.missing)"
                        : "a missing input: given the training median (see problem.missing)");
    sk_touched_note(&self.no_class, table,
                    "a class that is not in training: dropped, and not counted as wrong");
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

sk_status sk_source_file_next(sk_source_file *part, int *mark, sk_error *err) {
    const uint64_t row = part->table.row;
    bool found;
    SK_TRY(sk_table_next(&part->table, &found, err));
    if (found != (row < part->marks.length))
        return SK_FAIL(err, SK_BAD_INPUT, "%s changed while it was being read; try again",
                       part->table.path);
    *mark = found ? (unsigned char)part->marks.data[row] : -1;
    return SK_OK;
}
