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
    for (sk_part *part = intake->parts; part < intake->parts + intake->part_count; part++) {
        sk_table_close(&part->table);
        sk_text_free(&part->marks);
    }
    sk_levels_free(&intake->classes);
    sk_arena_free(&intake->arena);
}

static sk_status load(sk_intake *intake, sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    const sk_source *source = intake->source;
    SK_TRY(open_data(intake, err));
    if (source->test_data)
        SK_TRY(sk_table_open(&intake->parts[intake->part_count++].table, source->test_data->text,
                             &source->test_format, intake->listener, err));
    SK_TRY(sk_intake_choose_roles(intake, err));
    if (source->test_data)
        SK_TRY(sk_intake_match_roles(intake, err));
    SK_TRY(sk_intake_mark_rows(intake, err));
    SK_TRY(sk_intake_make_schema(intake, err));
    SK_TRY(sk_intake_fill(intake, arena, err));
    if (source->data)
        sk_intake_note_suspects(intake);
    return sk_intake_pack(intake, arena, arrays, err);
}

sk_status sk_source_load(const sk_source *source, sk_arena *arena, sk_arrays *arrays,
                         const sk_listener *listener, sk_error *err) {
    sk_intake intake = {.source = source, .listener = listener};
    const sk_status status = load(&intake, arena, arrays, err);
    close_intake(&intake);
    return status;
}

/* NULL when memory runs out. */
static sk_node *copy_tree(sk_arena *arena, const sk_node *node) {
    sk_node *copy = sk_node_new(arena, node->kind, node->origin);
    if (!copy)
        return NULL;
    copy->key = node->key;
    copy->text = node->text;
    copy->parent = node->parent;
    SK_EACH_CHILD (child, node) {
        sk_node *child_copy = copy_tree(arena, child);
        if (!child_copy)
            return NULL;
        sk_node_append(copy, child_copy);
    }
    return copy;
}

static sk_status guess(sk_intake *intake, sk_job *job, const sk_node *section, sk_task *task,
                       uint64_t *rows, sk_error *err) {
    sk_node *copy = copy_tree(job->arena, section);
    if (!copy)
        return SK_NO_MEMORY(err);
    const sk_node *lags = sk_node_find(section, "lags");
    *task = lags && lags->kind != SK_NODE_NULL ? SK_SERIES : SK_REGRESSION;
    sk_source *source;
    SK_TRY(sk_source_configure(job, copy, *task, 0, &source, err));
    intake->source = source;
    SK_TRY(open_data(intake, err));
    SK_TRY(sk_intake_guess_task(intake, task, err));
    *rows = intake->parts[0].table.rows;
    return SK_OK;
}

sk_status sk_source_guess(sk_job *job, const sk_node *section, sk_task *task, uint64_t *rows,
                          sk_error *err) {
    sk_intake intake = {0};
    sk_job scratch = *job;
    scratch.arena = &intake.arena;
    const sk_status status = guess(&intake, &scratch, section, task, rows, err);
    close_intake(&intake);
    return status;
}
