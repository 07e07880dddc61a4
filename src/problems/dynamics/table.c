#include "problems/dynamics/table.h"

#include "data/cell.h"
#include "data/dates.h"
#include "data/touched.h"
#include "data/words.h"

#include <stdio.h>
#include <stdlib.h>

/* A row as it is read, which its variables follow. */
typedef struct {
    uint32_t group, origin;
    double time, values[];
} record;

typedef struct {
    sk_table *table;
    const sk_trajectory_columns *columns;
    sk_levels groups;
    sk_text records;
    size_t bytes; /* of a record */
    bool has_dates, has_numbers;
} reader;

static void close_reader(reader *self) {
    sk_levels_free(&self->groups);
    sk_text_free(&self->records);
}

static record *record_at(const reader *self, size_t row) {
    return (record *)(void *)(self->records.data + row * self->bytes);
}

static sk_status read_group(reader *self, sk_arena *arena, uint32_t *group, sk_error *err) {
    const uint32_t column = self->columns->groups;
    sk_level level = sk_level_of("");
    *group = SK_NOWHERE;
    if (column != SK_NOWHERE && sk_cell_is_gap(self->table, column, true))
        return SK_OK;
    if (column != SK_NOWHERE)
        SK_TRY(sk_cell_known_level(self->table, column, &self->groups, &level, err));
    return sk_levels_count(&self->groups, level, UINT32_MAX, arena, group, err);
}

static bool is_time_an_input(const sk_trajectory_columns *columns) {
    for (uint32_t i = columns->states; i < columns->variables; i++)
        if (columns->places[i] == columns->time)
            return true;
    return false;
}

/* A date gives its seconds since 1970, which count_days() later replaces. */
static sk_status read_time(reader *self, double *time, sk_error *err) {
    const uint32_t column = self->columns->time;
    const char *text = self->table->texts[column];
    const bool is_date =
        text && sk_cell_kind_at(self->table, column) != SK_CELL_NUMBER && sk_is_date(text);
    if (!is_date)
        SK_TRY(sk_cell_number(self->table, column, time, err));
    else if (!sk_date_seconds(text, time))
        return SK_CELL_FAIL(self->table, column, err,
                            "is no date like 2024-01-31 or 2024-01-31 14:05:00; write it so, or "
                            "give the time as a number");
    self->has_dates |= is_date;
    self->has_numbers |= !is_date && !isnan(*time);
    if (self->has_dates && self->has_numbers)
        return SK_CELL_FAIL(self->table, column, err,
                            "is not like the times above it; give all as dates, or all as numbers");
    if (is_date && is_time_an_input(self->columns))
        return SK_CELL_FAIL(self->table, column, err,
                            "is a date, which equations cannot read; give the time as a number, "
                            "since it is in problem.inputs");
    return SK_OK;
}

static sk_status read_record(reader *self, sk_arena *arena, record *row, sk_error *err) {
    row->origin = (uint32_t)self->table->row - 1;
    row->group = SK_NOWHERE;
    SK_TRY(read_time(self, &row->time, err));
    for (uint32_t i = 0; i < self->columns->variables; i++)
        SK_TRY(sk_cell_number(self->table, self->columns->places[i], &row->values[i], err));
    return isnan(row->time) ? SK_OK : read_group(self, arena, &row->group, err);
}

static sk_status read_records(reader *self, uint32_t most_rows, sk_arena *arena, uint32_t *rows,
                              sk_error *err) {
    sk_table *table = self->table;
    record *row = SK_TRY_ALLOC(sk_arena_alloc(arena, 1, self->bytes), err);
    sk_touched untimed = {0}, ungrouped = {0};
    sk_table_rewind(table);
    for (*rows = 0;; ++*rows) {
        bool found;
        SK_TRY(sk_table_next(table, &found, err));
        if (!found)
            break;
        if (*rows == most_rows)
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s has more than %u rows, the most for trajectories; keep fewer times",
                           table->path, most_rows);
        SK_TRY(read_record(self, arena, row, err));
        sk_touch(&untimed, table, isnan(row->time));
        sk_touch(&ungrouped, table, !isnan(row->time) && row->group == SK_NOWHERE);
        if (row->group != SK_NOWHERE)
            sk_text_append(&self->records, (const char *)row, self->bytes);
    }
    sk_touched_note(&untimed, table, "no time, and so no place in a trajectory");
    sk_touched_note(&ungrouped, table, "no group, and so no place in a trajectory");
    if (self->records.failed)
        return SK_NO_MEMORY(err);
    return self->records.length ? SK_OK
                                : SK_FAIL(err, SK_BAD_INPUT, "%s has no row with a time%s",
                                          table->path, ungrouped.count ? " and a group" : "");
}

static void count_days(const reader *self, size_t rows) {
    double earliest = HUGE_VAL;
    for (size_t row = 0; row < rows; row++)
        earliest = SK_MIN(earliest, record_at(self, row)->time);
    for (size_t row = 0; row < rows; row++)
        record_at(self, row)->time = (record_at(self, row)->time - earliest) / 86400;
    sk_note(self->table->listener, "%s: the time, %.40s, is counted in days from its earliest date",
            self->table->path, self->table->names[self->columns->time]);
}

static int by_group_and_time(const void *first, const void *second) {
    const record *a = first, *b = second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

/* Numbers the groups by their labels, so that the order of the rows does not matter. */
static sk_status sort_records(reader *self, size_t rows, sk_arena *arena, sk_error *err) {
    uint32_t *numbers = SK_TRY_NEW(arena, uint32_t, self->groups.count, err);
    for (uint32_t i = 0; i < self->groups.count; i++)
        self->groups.items[i].count = i;
    sk_levels_sort(&self->groups, self->groups.count);
    for (uint32_t i = 0; i < self->groups.count; i++)
        numbers[self->groups.items[i].count] = i;
    for (size_t row = 0; row < rows; row++)
        record_at(self, row)->group = numbers[record_at(self, row)->group];
    qsort(self->records.data, rows, self->bytes, by_group_and_time);
    return SK_OK;
}

static sk_status fill_inputs(const reader *self, const sk_trajectory_table *out, sk_error *err) {
    const sk_trajectories *data = &out->trajectories;
    for (uint32_t k = 0; k < data->count; k++)
        for (uint32_t i = data->states; i < data->variables; i++)
            if (!sk_fill_gaps(data->times + data->firsts[k], sk_observed(data, data->firsts[k]) + i,
                              data->variables, data->firsts[k + 1] - data->firsts[k]))
                return SK_FAIL(err, SK_BAD_INPUT, "%s: the input %.40s has no value%s",
                               self->table->path, self->table->names[self->columns->places[i]],
                               sk_label_group(out, k).text);
    return SK_OK;
}

sk_status sk_trajectory_table_read(sk_table *table, const sk_trajectory_columns *columns,
                                   uint32_t most_rows, sk_arena *arena, sk_trajectory_table *out,
                                   sk_error *err) {
    const size_t width = columns->variables;
    SK_RELEASED_BY(close_reader)
    reader self = {table, columns, .bytes = sizeof(record) + width * sizeof(double)};
    SK_TRY(read_records(&self, most_rows, arena, &out->table_rows, err));
    const uint32_t rows = (uint32_t)(self.records.length / self.bytes), count = self.groups.count;
    out->has_dates = self.has_dates;
    if (self.has_dates)
        count_days(&self, rows);
    SK_TRY(sort_records(&self, rows, arena, err));
    const sk_trajectories data = {rows,
                                  count,
                                  columns->states,
                                  columns->variables,
                                  SK_TRY_NEW(arena, uint32_t, count + 1, err),
                                  SK_TRY_NEW(arena, double, rows, err),
                                  SK_TRY_NEW(arena, double, width *rows, err)};
    out->trajectories = data;
    out->labels = SK_TRY_NEW(arena, const char *, count, err);
    out->origins = SK_TRY_NEW(arena, uint32_t, rows, err);
    for (uint32_t row = 0; row < rows; row++) {
        const record *own = record_at(&self, row);
        data.firsts[own->group + 1] = row + 1;
        data.times[row] = own->time;
        memcpy(sk_observed(&data, row), own->values, width * sizeof(double));
        out->labels[own->group] = self.groups.items[own->group].label;
        out->origins[row] = own->origin;
    }
    return fill_inputs(&self, out, err);
}

sk_group_label sk_label_group(const sk_trajectory_table *self, uint32_t trajectory) {
    sk_group_label label = {""};
    if (*self->labels[trajectory])
        snprintf(label.text, sizeof label.text, " in group '%.40s'", self->labels[trajectory]);
    return label;
}
