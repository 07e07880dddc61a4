/* Where the data file's columns are in the test file. */
#include "problems/regression/intake.h"

static sk_status match_column(sk_intake *intake, uint32_t column, sk_error *err) {
    const sk_table *data = &intake->parts[0].table, *test = &intake->parts[1].table;
    uint32_t *place = &intake->parts[1].places[column];
    const char *name = data->names[column];
    /* A column with no name can be chosen only by its number. */
    const bool by_name = data->has_header && test->has_header && *name;
    *place = by_name ? sk_table_column(test, name) : column;
    if (*place == SK_NOWHERE && strlen(name) > 2 && sk_table_column_any_case(data, name) == column)
        *place = sk_table_column_any_case(test, name);
    if (!by_name && test->columns != data->columns)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has %u columns, but %s has %u",
                       test->path, test->columns, data->path, data->columns);
    if (*place == SK_NOWHERE)
        return SK_FAIL(err, SK_BAD_INPUT, "the test file %s has no column '%.80s', as %s has",
                       test->path, name, data->path);
    test->has_null_levels[*place] = data->has_null_levels[column];
    return SK_OK;
}

/* If both files have headers, columns are matched by name; otherwise by place. */
sk_status sk_intake_match_roles(sk_intake *intake, sk_error *err) {
    sk_table *test = &intake->parts[1].table;
    bool *passed = SK_TRY_NEW(&intake->arena, bool, test->columns, err);
    /* The survey is for its totals alone: its columns are what the data file's are. */
    sk_finding *unused;
    SK_TRY(sk_survey(test, memset(passed, true, test->columns), UINT64_MAX, &unused, err));
    intake->parts[1].places =
        SK_TRY_NEW(&intake->arena, uint32_t, intake->parts[0].table.columns, err);
    for (uint32_t i = 0; i < intake->column_count; i++)
        SK_TRY(match_column(intake, intake->columns[i].place, err));
    for (uint32_t k = 0; k < intake->target_count; k++) {
        if (intake->weights != SK_NOWHERE)
            SK_TRY(match_column(intake, intake->targets[k].weights, err));
        SK_TRY(match_column(intake, intake->targets[k].target, err));
    }
    return SK_OK;
}
