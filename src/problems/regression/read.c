/* Regression's rows from delimited files. */
#include "problems/regression/samples.h"

static sk_status find(const sk_table *table, const sk_node *node, uint32_t *column, sk_error *err) {
    if (node->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(node, err, "must be a column's name or number, or a list of them");
    if (sk_table_find(table, node->text, column, err) != SK_OK)
        return SK_NODE_FAIL(node, err, "%s", err->message);
    return SK_OK;
}

static sk_status mark_ignored(const sk_table *table, const sk_node *ignore, bool *ignored,
                              sk_error *err) {
    uint32_t column;
    if (ignore->kind != SK_NODE_LIST) {
        SK_TRY(find(table, ignore, &column, err));
        ignored[column] = true;
    }
    SK_EACH_CHILD (child, ignore) {
        SK_TRY(find(table, child, &column, err));
        ignored[column] = true;
    }
    return SK_OK;
}

/* Lists the inputs, then the target. */
static sk_status choose_columns(const sk_file_source *source, const sk_table *table, bool *ignored,
                                uint32_t *chosen, size_t *count, const sk_listener *listener,
                                sk_error *err) {
    if (source->ignore)
        SK_TRY(mark_ignored(table, source->ignore, ignored, err));
    uint32_t target = table->columns - 1, unnamed = 0;
    while (target > 0 && (ignored[target] || !*table->names[target]))
        target--;
    if (source->target) {
        SK_TRY(find(table, source->target, &target, err));
        if (ignored[target])
            return SK_NODE_FAIL(source->target, err, "this column is also in problem.ignore");
    }
    *count = 0;
    for (uint32_t column = 0; column < table->columns; column++) {
        if (column == target || ignored[column])
            continue;
        if (*table->names[column])
            chosen[(*count)++] = column;
        else
            unnamed++;
    }
    if (*count == 0)
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "the first line of %s has no column left to be an input; regression needs a "
            "target and one more, parted by commas, semicolons, tabs or spaces, and a title "
            "above the table needs a # before it",
            source->data->text);
    if (unnamed)
        sk_note(listener, "left out %u column%s with no name in the header of %s", unnamed,
                sk_plural(unnamed), source->data->text);
    chosen[(*count)++] = target;
    return SK_OK;
}

/* If both files have headers, columns are matched by name; otherwise by place. */
static sk_status match_columns(const sk_table *train, const sk_table *test, uint32_t *chosen,
                               size_t count, sk_error *err) {
    if (!train->has_header || !test->has_header)
        return test->columns == train->columns
                   ? SK_OK
                   : SK_FAIL(err, SK_BAD_INPUT, "the test file %s has %u columns, but %s has %u",
                             test->lines.path, test->columns, train->lines.path, train->columns);
    for (size_t j = 0; j < count; j++) {
        const char *name = train->names[chosen[j]];
        if (sk_table_find(test, name, &chosen[j], err) != SK_OK ||
            strcmp(test->names[chosen[j]], name) != 0)
            return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has no column '%.80s', as %s has",
                           test->lines.path, name, train->lines.path);
    }
    return SK_OK;
}

static sk_status read_tables(const sk_file_source *source, sk_table *train, sk_table *test,
                             sk_arena *arena, sk_samples *samples, const sk_listener *listener,
                             sk_error *err) {
    SK_TRY(sk_table_open(train, arena, source->data->text, err));
    bool *ignored = SK_NEW(arena, bool, train->columns);
    uint32_t *chosen = SK_NEW(arena, uint32_t, train->columns);
    samples->names = SK_NEW(arena, const char *, train->columns);
    if (!ignored || !chosen || !samples->names)
        return SK_NO_MEMORY(err);
    size_t count;
    SK_TRY(choose_columns(source, train, ignored, chosen, &count, listener, err));
    for (size_t j = 0; j < count; j++)
        samples->names[j] = train->names[chosen[j]];
    samples->train.columns = samples->test.columns = count;
    SK_TRY(sk_table_read(train, chosen, &samples->train, err));
    if (!source->test)
        return SK_OK;
    SK_TRY(sk_table_open(test, arena, source->test->text, err));
    SK_TRY(match_columns(train, test, chosen, count, err));
    return sk_table_read(test, chosen, &samples->test, err);
}

sk_status sk_samples_read(const sk_file_source *source, sk_arena *arena, sk_samples *samples,
                          const sk_listener *listener, sk_error *err) {
    sk_table train = {0}, test = {0};
    const sk_status status = read_tables(source, &train, &test, arena, samples, listener, err);
    sk_table_close(&train);
    sk_table_close(&test);
    return status;
}
