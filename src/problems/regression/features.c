/* The inputs that the chosen columns give: numbers as they are, levels as 0 and 1, and lags. */
#include "data/cell.h"
#include "data/survey.h"
#include "problems/regression/intake.h"

#include <math.h>

enum { MOST_LEVELS = 64, MOST_LISTED = 8 };

/* For each column. `spellings` has the levels of all rows, so that the split cannot hide two that
 * differ in case. */
typedef struct {
    sk_intake *intake;
    sk_levels *levels, *spellings;
    uint32_t *texts, text_count; /* the columns that have levels */
} level_counter;

/* A section's result is a list of these. */
typedef struct {
    uint32_t column, level;
} occurrence;

static sk_status count_level(const level_counter *self, sk_text *section, sk_table *table,
                             uint32_t column, bool trains, sk_error *err) {
    sk_levels *levels = &self->levels[column], *spellings = &self->spellings[column];
    sk_arena *arena = &self->intake->arena;
    const uint32_t place = self->intake->columns[column].place;
    sk_level level;
    SK_TRY(sk_cell_level(table, place, &level, err));
    uint32_t index = sk_levels_find(levels, level);
    if (index != SK_NOWHERE) {
        if (!section)
            levels->items[index].count += trains;
        else if (trains)
            sk_text_append(section, (const char *)&(occurrence){column, index}, sizeof(occurrence));
        return section && section->failed ? SK_NO_MEMORY(err) : SK_OK;
    }
    if (section)
        return spellings->count == SK_MOST_CASE_MATCHED && levels->count == SK_MAX_WORDS
                   ? SK_OK
                   : SK_NOT_ROUTINE;
    SK_TRY(sk_cell_known_level(table, place, spellings, &level, err));
    SK_TRY(sk_levels_count(spellings, level, SK_MOST_CASE_MATCHED, arena, &index, err));
    return trains ? sk_levels_count(levels, level, SK_MAX_WORDS, arena, &index, err) : SK_OK;
}

static sk_status count_row(void *context, void *section, sk_table *table, sk_error *err) {
    const level_counter *self = context;
    const sk_intake *intake = self->intake;
    int mark;
    SK_TRY(sk_source_file_mark(&intake->parts[0], table, &mark, err));
    /* A series' first rows are no examples themselves, but training rows read them. */
    const bool trains = mark < SK_ROW_TESTED || table->row <= intake->source->most_lag;
    for (uint32_t i = 0; (trains || !(mark & SK_ROW_DROPPED)) && i < self->text_count; i++)
        if (!sk_cell_is_gap(table, intake->columns[self->texts[i]].place, true))
            SK_TRY(count_level(self, section, table, self->texts[i], trains, err));
    return SK_OK;
}

static bool merge_section(void *context, const void *partial) {
    const level_counter *self = context;
    const sk_text *section = partial;
    const occurrence *found = (const occurrence *)section->data;
    for (size_t i = 0; i < section->length / sizeof *found; i++)
        self->levels[found[i].column].items[found[i].level].count++;
    return true;
}

static void release_section(void *section) { sk_text_free(section); }

static sk_status count_levels(sk_intake *intake, sk_levels *levels, sk_error *err) {
    level_counter self = {intake, levels,
                          SK_TRY_NEW(&intake->arena, sk_levels, intake->column_count, err),
                          SK_TRY_NEW(&intake->arena, uint32_t, intake->column_count, err), 0};
    for (uint32_t i = 0; i < intake->column_count; i++)
        if (intake->columns[i].is_text)
            self.texts[self.text_count++] = i;
    if (self.text_count == 0)
        return SK_OK;
    const sk_status status = sk_source_file_scan(
        &intake->parts[0],
        (sk_scan){&self, count_row, sizeof(sk_text), merge_section, .release = release_section},
        err);
    for (uint32_t i = 0; i < self.text_count; i++)
        sk_levels_free(&self.spellings[self.texts[i]]);
    return status;
}

/* Keeps the commonest levels, and says how many inputs they give for each lag. */
static uint32_t settle_levels(const sk_intake *intake, sk_source_column *column,
                              sk_levels *levels) {
    const char *path = intake->parts[0].table.path;
    const uint32_t found = levels->count;
    sk_levels_sort(levels, column->is_groups ? found : MOST_LEVELS);
    if (column->is_groups)
        return found;
    if (found < 2) {
        sk_note(intake->listener,
                "%s: left out column %u (%.40s): one category at most in training", path,
                column->place + 1, column->name);
        return 0;
    }
    if (found == 2)
        column->other_level = levels->items[0].label;
    const uint32_t inputs = found == 2 ? 1 : levels->count;
    SK_SCOPED(sk_text) list = {0};
    for (uint32_t i = 0; i < SK_MIN(found, MOST_LISTED); i++)
        sk_text_add(&list, "%s%.40s", i ? ", " : "", levels->items[i].label);
    sk_note(intake->listener,
            "%s: column %u (%.40s) has %u categories (%s%s), and gives %u input%s%s", path,
            column->place + 1, column->name, found, sk_text_get(&list),
            found > MOST_LISTED ? ", ..." : "", inputs, sk_plural(inputs),
            found > MOST_LEVELS ? ", for the commonest" : "");
    return inputs;
}

/* Names an input after its column, level and lag, in a way that no column or input has taken. */
static sk_status name_input(sk_intake *intake, const sk_feature *input, sk_levels *taken,
                            const char **name, sk_error *err) {
    *name = intake->columns[input->column].name;
    if (!input->level && !input->lag)
        return SK_OK;
    sk_text text = {0};
    sk_text_add(&text, "%s", *name);
    if (input->level)
        sk_text_add(&text, "_%s", input->level);
    if (input->lag)
        sk_text_add(&text, "_lag%u", input->lag);
    while (!text.failed &&
           (sk_table_column(&intake->parts[0].table, text.data) != SK_NOWHERE ||
            sk_levels_find(taken, (sk_level){text.data, (double)NAN, 0}) != SK_NOWHERE))
        sk_text_add(&text, "_");
    *name = SK_TRY_ALLOC(sk_text_keep(&text, &intake->arena), err);
    return sk_levels_add(taken, (sk_level){*name, (double)NAN, 0}, err);
}

/* Gives the number of inputs. Columns that give none leave the list, with their levels. */
static uint64_t settle_columns(sk_intake *intake, sk_levels *levels) {
    uint64_t inputs = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < intake->column_count; i++) {
        sk_source_column column = intake->columns[i];
        sk_levels found = levels[i];
        levels[i] = (sk_levels){0};
        const uint32_t count = column.is_text ? settle_levels(intake, &column, &found) : 1;
        inputs += (uint64_t)count * intake->source->lag_count;
        if (count == 0) {
            sk_levels_free(&found);
            continue;
        }
        levels[kept] = found;
        intake->columns[kept++] = column;
    }
    intake->column_count = kept;
    return inputs;
}

static sk_status list_targets(sk_intake *intake, const char **names, sk_error *err) {
    uint32_t *places = SK_TRY_NEW(&intake->arena, uint32_t, intake->target_count, err);
    for (uint32_t k = 0; k < intake->target_count; k++) {
        places[k] = intake->targets[k].target;
        names[k] = intake->parts[0].table.names[places[k]];
    }
    if (intake->target_count > 1) {
        intake->schema.target_count = intake->target_count;
        intake->schema.target_places = places;
    }
    return SK_OK;
}

static sk_status list_inputs(sk_intake *intake, sk_levels *levels, sk_levels *taken,
                             sk_error *err) {
    const sk_source *source = intake->source;
    const sk_table *table = &intake->parts[0].table;
    for (uint32_t i = 0; i < intake->column_count; i++)
        if (intake->columns[i].is_groups &&
            (levels[i].count < 2 || levels[i].count > SK_MOST_GROUPS))
            return SK_NODE_FAIL(source->chooser->groups, err,
                                "must be a column with 2 to %d levels in the training rows, and "
                                "%.80s has %s",
                                SK_MOST_GROUPS, intake->columns[i].name,
                                levels[i].count < 2 ? "one" : "more");
    const uint64_t count = settle_columns(intake, levels);
    if (count == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s has no column left to be an input", table->path);
    if (count > SK_MAX_COLUMNS)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s gives over the limit of %d inputs; use fewer lags or columns",
                       table->path, SK_MAX_COLUMNS);
    sk_feature *input = intake->inputs = SK_TRY_NEW(&intake->arena, sk_feature, count, err);
    const char **names =
        SK_TRY_NEW(&intake->arena, const char *, count + intake->target_count, err);
    const char **classes = SK_TRY_NEW(&intake->arena, const char *, intake->classes.count, err);
    intake->schema = (sk_schema){intake->column_count,
                                 (uint32_t)count,
                                 intake->columns,
                                 input,
                                 names,
                                 intake->classes.count,
                                 classes,
                                 table->columns,
                                 intake->target,
                                 table->has_header,
                                 .ignores_case = source->format.match_case != SK_YES};
    for (uint32_t i = 0; i < intake->classes.count; i++)
        classes[i] = intake->classes.items[i].label;
    SK_TRY(list_targets(intake, names + count, err));
    for (uint32_t i = 0; i < intake->column_count; i++)
        for (uint32_t level = intake->columns[i].other_level != NULL;
             level < SK_MAX(levels[i].count, 1); level++)
            for (uint32_t lag = 0; lag < source->lag_count; lag++, input++) {
                *input = (sk_feature){i, levels[i].count ? levels[i].items[level].label : NULL,
                                      source->lag_list[lag], (double)NAN};
                SK_TRY(name_input(intake, input, taken, names++, err));
            }
    return SK_OK;
}

sk_status sk_intake_make_schema(sk_intake *intake, sk_error *err) {
    sk_levels *levels = SK_TRY_NEW(&intake->arena, sk_levels, intake->column_count, err),
              taken = {0};
    sk_status status = count_levels(intake, levels, err);
    if (status == SK_OK)
        status = list_inputs(intake, levels, &taken, err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        sk_levels_free(&levels[i]);
    sk_levels_free(&taken);
    return status;
}
