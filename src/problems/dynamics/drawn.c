/* What a report needs to draw a system over its data. docs/results.md lists the arrays. */
#include "problems/dynamics/answer.h"

#define GROUP "predictions/trajectories"

/* It keeps the first so many rows, and adds points between them up to so many in all. */
enum { MOST_ROWS = 4000, WANTED_POINTS = 2000, MOST_PARTS = 8 };

/* The first rows with `parts` steps from each to the next, along which all values go straight. */
static sk_status subdivide(const sk_trajectories *data, uint32_t rows, uint32_t parts,
                           sk_arena *arena, sk_trajectories *fine, sk_error *err) {
    *fine = *data;
    fine->rows = (rows - 1) * parts + 1;
    fine->times = SK_TRY_NEW(arena, double, fine->rows, err);
    fine->values = SK_TRY_NEW(arena, double, (size_t)fine->rows * data->variables, err);
    for (size_t point = 0; point < fine->rows; point++) {
        const size_t row = point / parts, next = SK_MIN(row + 1, rows - 1);
        const double share = (double)(point % parts) / parts;
        fine->times[point] = data->times[row] + share * (data->times[next] - data->times[row]);
        for (uint32_t i = data->states; i < data->variables; i++)
            sk_observed(fine, point)[i] =
                (1 - share) * sk_observed(data, row)[i] + share * sk_observed(data, next)[i];
    }
    return SK_OK;
}

static void put_rows(const sk_dynamics_answer *answer, uint32_t rows, sk_values *values) {
    const sk_trajectories *data = answer->shooting.data;
    const size_t states = data->states;
    uint32_t *groups = sk_values_new_array(values, GROUP "/trajectory", SK_U32, rows, 0);
    double *observed = sk_values_new_array(values, GROUP "/observed", SK_F64, rows, states);
    sk_values_put_array(values, GROUP, &(sk_array){"time", SK_F64, rows, 0, data->times});
    sk_values_put_array(values, GROUP,
                        &(sk_array){"fitted", SK_F64, rows, states, answer->system.fitted});
    for (uint32_t row = 0, trajectory = 0; row < rows && !values->failed; row++) {
        trajectory += row == data->firsts[trajectory + 1];
        groups[row] = trajectory;
        memcpy(observed + row * states, sk_observed(data, row), states * sizeof *observed);
    }
}

/* A point has its trajectory, its time and its states. Those from a segment's last row to the next
 * one's first are NaN, so that a line breaks there. */
static void trace(const sk_dynamics_answer *answer, sk_field_integrator *field, uint32_t parts,
                  double *points) {
    const sk_shooting *shooting = &answer->shooting;
    const sk_trajectories *fine = field->data;
    const size_t states = fine->states;
    for (uint32_t point = 0, segment = 0, trajectory = 0; point < fine->rows; point++) {
        const uint32_t row = point / parts;
        trajectory += row == shooting->data->firsts[trajectory + 1];
        segment += row == shooting->firsts[segment + 1];
        bool has_value = point % parts == 0 || row + 1 < shooting->firsts[segment + 1];
        field->ode.steps_left = 10000;
        if (point % parts == 0)
            sk_field_start(field, point, answer->system.fitted + row * states);
        else
            has_value = has_value && sk_field_advance(field) == SK_ODE_ARRIVED;
        *points++ = trajectory;
        *points++ = fine->times[point];
        for (size_t state = 0; state < states; state++)
            *points++ = has_value ? field->numbers[state] : (double)NAN;
    }
}

sk_status sk_put_trajectories(const sk_dynamics_answer *answer, sk_values *values, sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const sk_trajectories *data = answer->shooting.data;
    const uint32_t rows = SK_MIN(data->rows, MOST_ROWS),
                   parts = SK_MIN(SK_MAX(WANTED_POINTS / rows, 2), MOST_PARTS);
    sk_trajectories fine;
    sk_named_equations named;
    sk_field_integrator field;
    double tolerances[SK_MOST_STATES];
    SK_TRY(subdivide(data, rows, parts, &scratch, &fine, err));
    SK_TRY(sk_name_constants(answer->system.formulas, data->states, data->variables, &scratch,
                             &named, err));
    SK_TRY(sk_field_open(&field, &fine, &named, answer->shooting.functions, NULL, &scratch, err));
    for (uint32_t state = 0; state < data->states; state++)
        tolerances[state] = sqrt(answer->shooting.floors[state]);
    field.ode.absolute = tolerances;
    put_rows(answer, rows, values);
    trace(answer, &field, parts,
          SK_TRY_ALLOC(
              sk_values_new_array(values, GROUP "/curves", SK_F64, fine.rows, data->states + 2),
              err));
    return SK_OK;
}
