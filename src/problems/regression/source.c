#include "data/amount.h"
#include "problems/regression/constraints.h"
#include "problems/regression/intake.h"

static sk_status open_data(sk_intake *intake, sk_error *err) {
    const sk_source *source = intake->source;
    sk_table *table = &intake->parts[0].table;
    intake->part_count = 1;
    if (source->data)
        return sk_table_open(table, source->data->text, &source->format, intake->listener, err);
    if (!source->formula)
        return SK_NODE_FAIL(source->section, err,
                            "needs `data: FILE`, or a formula with its inputs");
    if (!source->inputs || source->inputs->count == 0)
        return SK_NODE_FAIL(source->section, err,
                            "a formula needs inputs, as in `inputs: {x: [-4, 4]}`");
    return sk_generated_open(table, source, intake->listener, err);
}

static void close_intake(sk_intake *intake) {
    for (sk_source_file *part = intake->parts; part < intake->parts + intake->part_count; part++) {
        sk_table_close(&part->table);
        sk_text_free(&part->marks);
    }
    sk_levels_free(&intake->classes);
    sk_arena_free(&intake->arena);
}

static sk_decimal mark_of(const sk_table *table) {
    if (table->decimal != SK_DECIMAL_AUTO)
        return table->decimal;
    return table->comma_line || table->likely_comma ? SK_DECIMAL_COMMA : SK_DECIMAL_AUTO;
}

static sk_status open_test(sk_intake *intake, sk_error *err) {
    const sk_source *source = intake->source;
    sk_format format = source->test_format;
    format.fitted_decimal = mark_of(&intake->parts[0].table);
    format.fitted_decimal_given = source->format.decimal != SK_DECIMAL_AUTO;
    return sk_table_open(&intake->parts[intake->part_count++].table, source->test_data->text,
                         &format, intake->listener, err);
}

static void note_percentages(const sk_table *table) {
    for (uint32_t i = 0; i < table->columns; i++)
        if (table->units[i] == SK_PERCENT) {
            sk_note(table->listener,
                    "%s: percentages, as in column %u (%.40s), are read as shares: 12%% is 0.12",
                    table->path, i + 1, table->names[i]);
            return;
        }
}

typedef struct {
    sk_intake *intake;
    sk_error *err;
} checking;

static sk_status check_copies(void *context) {
    const checking *self = context;
    return sk_intake_check_copies(self->intake, self->err);
}

static sk_status check_units(const sk_intake *intake, sk_error *err) {
    const sk_node *section = intake->source->section;
    const sk_table *table = &intake->parts[0].table;
    for (uint32_t k = 0; intake->source->sigma && k < intake->target_count; k++)
        SK_TRY(sk_check_sigma_unit(section, table, intake->targets[k].target,
                                   intake->targets[k].weights, err));
    return sk_check_percentage_units(section, table, err);
}

static sk_status load(sk_intake *intake, sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    const sk_source *source = intake->source;
    SK_TRY(open_data(intake, err));
    if (source->test_data)
        SK_TRY(open_test(intake, err));
    SK_TRY(sk_intake_choose_roles(intake, err));
    SK_TRY(sk_check_constrained_columns(source->section, &intake->parts[0].table, err));
    SK_TRY(sk_intake_each_target(intake, check_copies, &(checking){intake, err}));
    if (source->test_data)
        SK_TRY(sk_intake_match_roles(intake, err));
    SK_TRY(sk_intake_mark_rows(intake, err));
    SK_TRY(sk_intake_make_schema(intake, err));
    SK_TRY(sk_intake_fill(intake, arena, err));
    SK_TRY(sk_intake_check_extremes(intake, err));
    SK_TRY(check_units(intake, err));
    note_percentages(&intake->parts[0].table);
    intake->schema.decimal = mark_of(&intake->parts[0].table);
    return sk_intake_pack(intake, arena, arrays, err);
}

sk_status sk_source_load(const sk_source *source, sk_arena *arena, sk_arrays *arrays,
                         const sk_listener *listener, sk_error *err) {
    SK_RELEASED_BY(close_intake) sk_intake intake = {.source = source, .listener = listener};
    return load(&intake, arena, arrays, err);
}

sk_status sk_source_describe(const sk_source *source, sk_text *text, const sk_listener *listener,
                             sk_error *err) {
    SK_RELEASED_BY(close_intake) sk_intake intake = {.source = source, .listener = listener};
    sk_arrays arrays = {0};
    SK_TRY(load(&intake, &intake.arena, &arrays, err));
    return sk_intake_describe(&intake, text, err);
}

sk_status sk_source_guess(sk_job *job, const sk_node *section, sk_task *task, sk_table_size *size,
                          sk_error *err) {
    SK_RELEASED_BY(close_intake) sk_intake intake = {0};
    sk_job scratch = *job;
    scratch.arena = &intake.arena;
    sk_node *copy = SK_TRY_ALLOC(sk_node_copy(scratch.arena, section), err);
    const sk_node *lags = sk_node_find(section, "lags");
    *task = lags && lags->kind != SK_NODE_NULL ? SK_SERIES : SK_REGRESSION;
    sk_source *source;
    SK_TRY(sk_source_configure(&scratch, copy, *task, 0, &source, err));
    intake.source = source;
    SK_TRY(open_data(&intake, err));
    SK_TRY(sk_intake_guess_task(&intake, task, err));
    *size = (sk_table_size){intake.parts[0].table.rows, intake.target_count};
    return SK_OK;
}
