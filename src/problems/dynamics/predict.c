/* A stored system, integrated from the starts in a table, as CSV. */
#include "base/csv.h"
#include "problems/dynamics/dynamics.h"
#include "problems/dynamics/field.h"

enum { MOST_ROWS = 1 << 24 };

/* A trajectory may take so many steps, and so many more for each row. */
enum { SPARE_STEPS = 300000, STEPS_FOR_A_ROW = 100 };

typedef struct {
    const sk_prediction *request;
    const sk_schema *schema;
    sk_table table;
    sk_trajectory_table read;
    sk_field_integrator field;
    double tolerances[SK_MOST_STATES];
    double *states; /* for each row of the table */
    uint32_t failures;
} predictor;

static void close_predictor(predictor *self) { sk_table_close(&self->table); }

static uint32_t column_named(const sk_table *table, const char *name) {
    const uint32_t column = sk_table_column(table, name);
    return column == SK_NOWHERE && strlen(name) > 2 ? sk_table_column_any_case(table, name)
                                                    : column;
}

static sk_status find_column(const predictor *self, const char *name, const char *role,
                             uint32_t *column, sk_error *err) {
    *column = column_named(&self->table, name);
    if (*column != SK_NOWHERE)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has no column '%.80s', which is %s of the system (the nearest is '%.80s')%s",
                   self->table.path, name, role, sk_table_nearest(&self->table, name),
                   self->table.has_header ? "" : "; give it a header");
}

/* Without the column of the groups, the table is one trajectory. */
static sk_status find_columns(const predictor *self, sk_trajectory_columns *columns,
                              sk_error *err) {
    const sk_schema *schema = self->schema;
    const sk_arrays arrays = sk_values_arrays(&self->request->stored->summary.values, "problem");
    const sk_array *groups = sk_arrays_find(&arrays, SK_TRAJECTORY_GROUPS);
    *columns = (sk_trajectory_columns){0, SK_NOWHERE, sk_target_count(schema),
                                       .variables = schema->input_count};
    if (groups && groups->type == SK_U8 && memchr(groups->data, 0, groups->rows))
        columns->groups = column_named(&self->table, groups->data);
    SK_TRY(find_column(self, schema->time, "the time", &columns->time, err));
    for (uint32_t i = 0; i < columns->variables; i++)
        SK_TRY(find_column(self, schema->names[i], i < columns->states ? "a state" : "an input",
                           &columns->places[i], err));
    return SK_OK;
}

static sk_status open_field(predictor *self, sk_arena *arena, sk_error *err) {
    const sk_model *model = &self->request->stored->model;
    sk_named_equations equations = {0};
    for (uint32_t state = 0; state < sk_target_count(self->schema); state++)
        equations.formulas[state] = model->listings[state].value;
    SK_TRY(sk_field_open(&self->field, &self->read.trajectories, &equations, model->functions, NULL,
                         arena, err));
    self->field.ode.absolute = self->tolerances;
    self->field.ode.relative = 1e-10;
    return SK_OK;
}

/* A state that starts out tiny may grow, so its errors must be tinier still. */
static void set_tolerances(predictor *self, const double *start) {
    for (uint32_t state = 0; state < self->read.trajectories.states; state++) {
        const sk_extent extent = self->schema->extents[state];
        const double usual = SK_MAX(fabs(extent.least), fabs(extent.greatest)),
                     size = start[state] != 0 ? SK_MIN(usual, fabs(start[state])) : usual;
        self->tolerances[state] = 1e-13 * (size > 1e-200 ? size : 1);
    }
}

static void note_failure(predictor *self, uint32_t trajectory, sk_ode_outcome outcome) {
    enum { MOST_NOTED = 3 };
    if (self->failures++ < MOST_NOTED)
        sk_note(self->request->listener, "%s: before %.40s = %g%s, %s, so from there it is nan",
                self->table.path, self->schema->time,
                self->read.trajectories.times[self->field.row],
                sk_label_group(&self->read, trajectory).text,
                outcome == SK_ODE_SINGULAR
                    ? "the solution grows without bound or leaves the equations' domain"
                    : "the solution needs too many steps to follow");
}

/* Goes from the start to row `last`, which may be an earlier one. */
static void follow(predictor *self, uint32_t trajectory, uint32_t start, uint32_t last) {
    const sk_trajectories *data = &self->read.trajectories;
    sk_field_integrator *field = &self->field;
    set_tolerances(self, sk_observed(data, start));
    sk_field_start(field, start, sk_observed(data, start));
    field->is_backward = last < start;
    field->ode.steps_left = SPARE_STEPS;
    field->ode.is_stiff = false;
    field->ode.step = 0;
    for (sk_ode_outcome outcome = SK_ODE_ARRIVED; outcome == SK_ODE_ARRIVED;) {
        memcpy(self->states + (size_t)self->read.origins[field->row] * data->states, field->numbers,
               data->states * sizeof *self->states);
        if (field->row == last)
            return;
        field->ode.steps_left += STEPS_FOR_A_ROW;
        outcome = sk_field_advance(field);
        if (outcome != SK_ODE_ARRIVED)
            note_failure(self, trajectory, outcome);
    }
}

static uint32_t states_given(const sk_trajectories *data, uint32_t row) {
    uint32_t count = 0;
    for (uint32_t state = 0; state < data->states; state++)
        count += !isnan(sk_observed(data, row)[state]);
    return count;
}

/* In a table of observations, rows at one time are replicates. Where most rows have only times,
 * they are the starts of different trajectories. */
static bool has_second_start(const sk_trajectories *data, uint32_t start, uint32_t end) {
    uint32_t empty = 0;
    bool found = false;
    for (uint32_t row = start + 1; row < end; row++) {
        empty += states_given(data, row) == 0;
        found |= data->times[row] == data->times[start] && states_given(data, row) == data->states;
    }
    return found && 2 * empty >= end - start;
}

/* A trajectory starts from the earliest of its rows that has every state. */
static sk_status integrate(predictor *self, uint32_t trajectory, sk_error *err) {
    const sk_trajectories *data = &self->read.trajectories;
    const uint32_t first = data->firsts[trajectory], end = data->firsts[trajectory + 1];
    uint32_t start = first;
    while (start < end && states_given(data, start) < data->states)
        start++;
    if (start == end)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no start%s: its first row must give the time and every state",
                       self->table.path, sk_label_group(&self->read, trajectory).text);
    if (has_second_start(data, start, end))
        return SK_FAIL(
            err, SK_BAD_INPUT,
            "%s has two starts at %.40s = %g%s; give each a table of its own, or a group "
            "of its own if the equations were fitted with problem.groups",
            self->table.path, self->schema->time, data->times[start],
            sk_label_group(&self->read, trajectory).text);
    follow(self, trajectory, start, first);
    follow(self, trajectory, start, end - 1);
    return SK_OK;
}

/* Names the state that goes furthest beyond its range in training, if by over a tenth of that. */
static void note_extrapolation(const predictor *self) {
    const size_t states = self->read.trajectories.states;
    size_t furthest = SIZE_MAX;
    double most = 0.1;
    for (size_t at = 0; at < self->read.table_rows * states; at++) {
        const sk_extent extent = self->schema->extents[at % states];
        const double excess =
            SK_MAX(extent.least - self->states[at], self->states[at] - extent.greatest) /
            (extent.greatest - extent.least);
        furthest = excess > most ? at : furthest;
        most = excess > most ? excess : most;
    }
    if (furthest != SIZE_MAX)
        sk_note(self->request->listener,
                "%s: the equations extrapolate, and may be far out; row %zu has %.40s = %g, but "
                "training had %g to %g",
                self->table.path, furthest / states + 1, self->schema->names[furthest % states],
                self->states[furthest], self->schema->extents[furthest % states].least,
                self->schema->extents[furthest % states].greatest);
}

static void print(const predictor *self) {
    FILE *out = self->request->out;
    const size_t states = self->read.trajectories.states;
    for (size_t state = 0; state < states; state++) {
        sk_csv_put_text(out, "", self->schema->names[state], "");
        fputc(state + 1 < states ? ',' : '\n', out);
    }
    for (size_t at = 0; at < self->read.table_rows * states; at++)
        fprintf(out, "%.17g%c", self->states[at], (at + 1) % states ? ',' : '\n');
}

static sk_status check_request(const sk_prediction *request, sk_error *err) {
    const sk_stored_model *stored = request->stored;
    const sk_schema *schema = &stored->schema;
    const uint32_t states = sk_target_count(schema);
    bool is_sound = schema->time && schema->extents && states <= SK_MOST_STATES &&
                    schema->input_count <= SK_MOST_VARIABLES && !schema->class_count;
    for (uint32_t state = 0; is_sound && state < states; state++)
        is_sound = stored->model.listings[state].step_count == 0;
    if (!is_sound || sk_model_functions(&stored->model) & SK_GATES)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is damaged: it holds no system of equations",
                       stored->path);
    if (request->probabilities)
        return SK_FAIL(err, SK_BAD_INPUT, "--probabilities is for classes, and %s holds dynamics",
                       stored->path);
    return SK_OK;
}

sk_status sk_dynamics_predict(const sk_prediction *request, sk_arena *arena, sk_error *err) {
    SK_RELEASED_BY(close_predictor) predictor self = {request, .schema = &request->stored->schema};
    sk_trajectory_columns columns;
    sk_format format = {0};
    SK_TRY(check_request(request, err));
    SK_TRY(sk_prediction_format(request, arena, &format, err));
    format.expected = self.schema->time;
    format.keeps_gaps = format.has_short_rows = true;
    format.fitted_decimal = format.fitted_decimal ? format.fitted_decimal : self.schema->decimal;
    SK_TRY(sk_table_open(&self.table, request->data, &format, request->listener, err));
    SK_TRY(find_columns(&self, &columns, err));
    SK_TRY(sk_trajectory_table_read(&self.table, &columns, MOST_ROWS, arena, &self.read, err));
    const size_t cells = (size_t)self.read.table_rows * columns.states;
    self.states = SK_TRY_NEW(arena, double, cells, err);
    for (size_t at = 0; at < cells; at++)
        self.states[at] = (double)NAN;
    SK_TRY(open_field(&self, arena, err));
    for (uint32_t trajectory = 0; trajectory < self.read.trajectories.count; trajectory++)
        SK_TRY(integrate(&self, trajectory, err));
    print(&self);
    note_extrapolation(&self);
    return SK_OK;
}
