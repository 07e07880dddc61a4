#include "problems/dynamics/source.h"

#include "problems/dynamics/outliers.h"
#include "problems/regression/constraints.h"
#include "problems/regression/intake.h"

enum { FEWEST_TIMES = 5 };

typedef struct {
    const sk_dynamics_source *source;
    sk_table table;
    sk_trajectory_columns columns;
    const char **roles;
    sk_trajectory_table read;
    uint32_t *outliers; /* their count, in the arrays' arena */
} loader;

static void close_loader(loader *self) { sk_table_close(&self->table); }

static const char *name_of(const loader *self, uint32_t variable) {
    return self->table.names[self->columns.places[variable]];
}

/* The times in a trajectory at which a state was observed. */
static uint32_t count_times(const sk_trajectories *data, uint32_t trajectory, uint32_t state) {
    uint32_t count = 0;
    double last = -HUGE_VAL;
    for (uint32_t row = data->firsts[trajectory]; row < data->firsts[trajectory + 1]; row++)
        if (!isnan(sk_observed(data, row)[state]) && data->times[row] > last) {
            last = data->times[row];
            count++;
        }
    return count;
}

static sk_status check_state(const loader *self, uint32_t state, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    uint32_t total = 0;
    for (uint32_t k = 0; k < data->count; k++) {
        const uint32_t count = count_times(data, k, state);
        if (count < 2)
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s: the state %.40s has a value at %s%s, and a trajectory needs two or "
                           "more; take out those rows, or list the column in problem.ignore",
                           self->table.path, name_of(self, state),
                           count ? "only one time" : "no time",
                           sk_label_group(&self->read, k).text);
        total += count;
    }
    if (total < FEWEST_TIMES)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s: the state %.40s has a value at only %u times, and needs %d or more",
                       self->table.path, name_of(self, state), total, FEWEST_TIMES);
    return SK_OK;
}

static sk_status check_size(const loader *self, const char *name, double least, double greatest,
                            sk_error *err) {
    const double size = SK_MAX(fabs(least), fabs(greatest));
    if (size == 0 || (size > 1e-30 && size < 1e30))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s: the size of %.40s must be between 1e-30 and 1e30, not %g; give it in other "
                   "units",
                   self->table.path, name, size);
}

/* Where rows are in the order of their times, a state moves about as far from one line of the table
 * to the next as from one time to the next. It moves far more between times if the table holds
 * several trajectories, one after another, that are taken for one. */
static sk_status check_stacked(const loader *self, uint32_t state, sk_arena *arena, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    uint32_t *rows = SK_TRY_NEW(arena, uint32_t, self->read.table_rows + 1, err);
    double by_time = 0, by_line = 0, time_pairs = 0, line_pairs = 0;
    for (uint32_t row = 0; row < data->rows; row++)
        rows[self->read.origins[row]] = row + 1;
    for (uint32_t k = 0; k < data->count; k++)
        for (uint32_t row = data->firsts[k]; row + 1 < data->firsts[k + 1]; row++) {
            const uint32_t below = rows[self->read.origins[row] + 1];
            const double value = sk_observed(data, row)[state],
                         later = fabs(sk_observed(data, row + 1)[state] - value);
            const double lower = below > row + 1 && below <= data->firsts[k + 1]
                                     ? fabs(sk_observed(data, below - 1)[state] - value)
                                     : (double)NAN;
            by_time += isnan(later) ? 0 : later;
            time_pairs += !isnan(later);
            by_line += isnan(lower) ? 0 : lower;
            line_pairs += !isnan(lower);
        }
    if (!(line_pairs > 0.75 * time_pairs && by_time * line_pairs > 3 * by_line * time_pairs))
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s: the time starts again further down, and %.40s then takes another course; "
                   "name the column that tells the trajectories apart in problem.groups",
                   self->table.path, name_of(self, state));
}

/* Dates are counted in days. */
static sk_status check_time_unit(const loader *self, sk_error *err) {
    const sk_node *units = sk_node_find(self->source->section, "units");
    const sk_node *unit = units && units->kind == SK_NODE_MAP
                              ? sk_node_find(units, self->table.names[self->columns.time])
                              : NULL;
    if (!self->read.has_dates || !unit || unit->kind != SK_NODE_SCALAR ||
        sk_is_among(unit->text, (const char *[]){"d", "day", "days"}, 3))
        return SK_OK;
    return SK_NODE_FAIL(unit, err, "must be day, since the times are dates");
}

static sk_status drop_outliers(const loader *self, uint32_t state, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    sk_outliers dropped;
    SK_TRY(sk_drop_outliers(&self->read.trajectories, state, &scratch, &dropped, err));
    *self->outliers += dropped.count;
    if (dropped.count)
        sk_note(self->table.listener,
                "%s: %u value%s of %.40s (%s%g, in row %u) %s left out, as far from those before "
                "and after; to keep all, set problem.keep_extremes",
                self->table.path, dropped.count, sk_plural(dropped.count), name_of(self, state),
                dropped.count > 1 ? "the first is " : "", dropped.value,
                self->read.origins[dropped.row] + 1, dropped.count > 1 ? "are" : "is");
    return SK_OK;
}

static sk_status check(loader *self, sk_arena *arena, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    for (uint32_t state = 0; state < data->states; state++) {
        SK_TRY(check_state(self, state, err));
        SK_TRY(check_stacked(self, state, arena, err));
    }
    for (uint32_t i = 0; i < data->variables; i++) {
        const sk_variable_spread spread = sk_spread_of(data, i);
        if (!self->source->keep_extremes)
            SK_TRY(sk_check_column_extremes(&self->table, self->columns.places[i], data->values + i,
                                            data->variables, data->rows, err));
        SK_TRY(check_size(self, name_of(self, i), spread.least, spread.greatest, err));
    }
    for (uint32_t k = 0; k < data->count; k++)
        SK_TRY(check_size(self, self->table.names[self->columns.time], data->times[data->firsts[k]],
                          data->times[data->firsts[k + 1] - 1], err));
    return SK_OK;
}

/* The inputs of the model are the variables, and its targets are the states' derivatives. */
static sk_status pack_schema(loader *self, sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    const char *time = self->table.names[self->columns.time];
    const char *names[SK_MOST_VARIABLES + SK_MOST_STATES];
    sk_source_column columns[SK_MOST_VARIABLES];
    sk_feature inputs[SK_MOST_VARIABLES];
    sk_extent extents[SK_MOST_VARIABLES];
    for (uint32_t i = 0; i < data->variables; i++) {
        const sk_variable_spread spread = sk_spread_of(data, i);
        names[i] = name_of(self, i);
        columns[i] = (sk_source_column){names[i], .place = self->columns.places[i]};
        inputs[i] = (sk_feature){i, .fill = (double)NAN};
        extents[i] = (sk_extent){spread.least, spread.greatest};
    }
    for (uint32_t state = 0; state < data->states; state++)
        names[data->variables + state] =
            SK_TRY_ALLOC(sk_arena_format(arena, "d%s/d%s", name_of(self, state), time), err);
    const sk_schema schema = {data->variables,
                              data->variables,
                              columns,
                              inputs,
                              names,
                              .table_width = self->table.columns,
                              .target_place = self->columns.places[0],
                              .had_header = self->table.has_header,
                              .extents = extents,
                              .decimal =
                                  self->table.comma_line ? SK_DECIMAL_COMMA : self->table.decimal,
                              .target_count = data->states > 1 ? data->states : 0,
                              .target_places = self->columns.places,
                              .time = time};
    return sk_schema_pack(&schema, arena, arrays, err);
}

static sk_status pack(loader *self, sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    sk_arrays_add(arrays, "trajectory_firsts", SK_U32, data->count + 1, 0, data->firsts);
    sk_arrays_add(arrays, "trajectory_times", SK_F64, data->rows, 0, data->times);
    sk_arrays_add(arrays, "trajectory_values", SK_F64, data->rows, data->variables, data->values);
    sk_arrays_add(arrays, SK_TRAJECTORY_OUTLIERS, SK_U32, 1, 0, self->outliers);
    SK_TRY(pack_schema(self, arena, arrays, err));
    if (self->columns.groups == SK_NOWHERE)
        return SK_OK;
    const char **texts = SK_TRY_NEW(arena, const char *, data->count + 1, err);
    texts[0] = self->table.names[self->columns.groups];
    memcpy(texts + 1, self->read.labels, data->count * sizeof *texts);
    return sk_pack_texts(texts, data->count + 1, SK_TRAJECTORY_GROUPS, true, arena, arrays, err);
}

/* Control characters become spaces, so that a name cannot drive the terminal. */
static void describe(const loader *self, sk_text *text) {
    const sk_trajectories *data = &self->read.trajectories;
    sk_text_add(text, "column  name              role\n");
    for (uint32_t i = 0; i < self->table.columns; i++) {
        int width = 0;
        sk_text_add(text, "%6u  ", i + 1);
        for (const char *at = self->table.names[i]; *at; width += (*at++ & 0xC0) != 0x80)
            sk_text_append(text, (unsigned char)*at < ' ' ? " " : at, 1);
        sk_text_add(text, "%*s%s\n", SK_MAX(18 - width, 2), "", self->roles[i]);
    }
    sk_text_add(text, "\ndynamics of %u state%s, from %u row%s in %u trajector%s%s\n", data->states,
                sk_plural(data->states), data->rows, sk_plural(data->rows), data->count,
                data->count == 1 ? "y" : "ies", self->table.has_header ? "" : "; no header");
}

sk_status sk_dynamics_load(const sk_dynamics_source *source, sk_arena *arena, sk_arrays *arrays,
                           sk_text *description, const sk_listener *listener, sk_error *err) {
    SK_RELEASED_BY(close_loader) loader self = {.source = source};
    if (!source->data)
        return SK_NODE_FAIL(source->section, err, "needs `data: FILE`, a table of trajectories");
    SK_TRY(sk_table_open(&self.table, source->data->text, &source->format, listener, err));
    SK_TRY(sk_choose_dynamics_roles(source, &self.table, &self.columns, &self.roles, err));
    SK_TRY(sk_check_constrained_columns(source->section, &self.table, err));
    SK_TRY(sk_trajectory_table_read(&self.table, &self.columns, SK_MOST_OBSERVED_ROWS, arena,
                                    &self.read, err));
    SK_TRY(check(&self, &self.table.arena, err));
    SK_TRY(check_time_unit(&self, err));
    self.outliers = SK_TRY_NEW(arena, uint32_t, 1, err);
    for (uint32_t state = 0; !source->keep_extremes && state < self.columns.states; state++)
        SK_TRY(drop_outliers(&self, state, err));
    if (description)
        describe(&self, description);
    return pack(&self, arena, arrays, err);
}

sk_trajectories sk_dynamics_unpack(const sk_arrays *arrays, const sk_schema *schema) {
    const sk_array *firsts = sk_arrays_get(arrays, "trajectory_firsts"),
                   *times = sk_arrays_get(arrays, "trajectory_times");
    return (sk_trajectories){(uint32_t)times->rows,
                             (uint32_t)firsts->rows - 1,
                             sk_target_count(schema),
                             schema->input_count,
                             firsts->data,
                             times->data,
                             sk_arrays_get(arrays, "trajectory_values")->data};
}
