/* What each state's programs are fitted to and scored on, and the way back from a program to a
 * formula in the user's units. */
#include "eval/subset/subset.h"
#include "problems/dynamics/dynamics.h"
#include "problems/regression/scaling.h"
#include "problems/regression/table_problem.h"

/* A segment spans between so many rows and so many. */
enum { SHORTEST_SEGMENT = 4, LONGEST_SEGMENT = 16 };

/* However exact the slopes are, their errors are no noise, and count as so many rows at most. */
enum { MOST_COUNTED_ROWS = 60 };

static float scaled(const sk_dynamics *self, uint32_t variable, double value) {
    return (float)((value - self->scalings[variable].centre) / self->scalings[variable].scale);
}

static void choose_scalings(sk_dynamics *self) {
    const sk_trajectories *data = &self->sample;
    for (uint32_t i = 0; i < data->variables; i++) {
        sk_moments moments = {0};
        for (size_t row = 0; row < data->rows; row++)
            sk_moments_add(&moments, self->curves.columns[i][row]);
        self->scalings[i] = sk_scale_input(&moments);
    }
    for (uint32_t state = 0; state < data->states; state++) {
        const double *slopes = self->curves.slopes[state];
        double squares = 0;
        for (size_t row = 0; row < data->rows; row++)
            squares += self->curves.slope_weights[state][row] * slopes[row] * slopes[row];
        self->slope_units[state] = squares > 0 ? sqrt(squares / data->rows) : 1;
    }
}

/* The rate of exchange for a mean square error in the slopes, if those are of this size. */
static sk_price price_of(const sk_dynamics *self, uint32_t state, double size) {
    const double rows = SK_MIN(self->curves.freedom[state], MOST_COUNTED_ROWS);
    return (sk_price){2 / rows, .floor = 1e-8 * size * size, .rows = rows, .null = size * size};
}

static sk_status bind_cases(const sk_dynamics *self, uint32_t state, sk_arena *arena,
                            sk_problem *problem, sk_error *err) {
    const sk_trajectories *data = &self->sample;
    sk_cases whole = {NULL,
                      data->variables,
                      data->rows,
                      SK_DIVIDE_UP(data->rows, SK_BLOCK_ROWS),
                      .loss.kind = SK_LOSS_SQUARED,
                      .weighted = true};
    const size_t padded = (size_t)whole.blocks * SK_BLOCK_ROWS;
    float *columns = SK_TRY_NEW(arena, float, sk_cases_words(&whole), err),
          *wanted = columns + data->variables * padded;
    whole.columns = columns;
    for (size_t row = 0; row < data->rows; row++) {
        for (uint32_t i = 0; i < data->variables; i++)
            columns[i * padded + row] = scaled(self, i, self->curves.columns[i][row]);
        wanted[row] = (float)(self->curves.slopes[state][row] / self->slope_units[state]);
        wanted[padded + row] = (float)self->curves.slope_weights[state][row];
    }
    problem->price = price_of(self, state, 1);
    problem->units = (sk_units){1.0 / data->rows, problem->price.floor, 1,
                                .nat = (float)problem->price.relative};
    return sk_cases_take(&problem->cases, &whole, 0, 0, arena, err);
}

/* Some rows of a trajectory. */
typedef struct {
    uint32_t trajectory, first, last;
} row_span;

/* The segments start at even intervals among all rows, as far as the trajectories' ends allow. */
static row_span place_segment(const sk_trajectories *data, uint32_t segment) {
    const uint32_t length =
        SK_MIN(SK_MAX(data->rows / SK_SEGMENTS, SHORTEST_SEGMENT), LONGEST_SEGMENT);
    row_span span = {.first = segment * data->rows / SK_SEGMENTS};
    while (span.first >= data->firsts[span.trajectory + 1])
        span.trajectory++;
    const uint32_t start = data->firsts[span.trajectory], end = data->firsts[span.trajectory + 1];
    span.last = SK_MIN(span.first + length, end - 1);
    span.first = span.last - SK_MIN(length, span.last - start);
    while (data->times[span.first] == data->times[span.last]) {
        span.first -= span.first > start;
        span.last += span.last + 1 < end;
    }
    return span;
}

static void fill_segment(const sk_dynamics *self, uint32_t segment, float *points, float *factors) {
    const sk_trajectories *data = &self->sample;
    const row_span span = place_segment(data, segment);
    const double length = data->times[span.last] - data->times[span.first];
    for (uint32_t point = 0; point < SK_SEGMENT_POINTS; point++) {
        double variables[SK_MOST_VARIABLES];
        sk_curves_at(&self->curves, span.trajectory,
                     data->times[span.first] + length * point / (SK_SEGMENT_POINTS - 1), variables);
        for (uint32_t i = 0; i < data->variables; i++)
            points[(point * data->variables + i) * SK_SEGMENTS + segment] =
                scaled(self, i, variables[i]);
    }
    for (uint32_t state = 0; state < data->states; state++, factors += (size_t)2 * SK_SEGMENTS) {
        double weight = HUGE_VAL;
        for (uint32_t row = span.first; row <= span.last; row++)
            weight = SK_MIN(weight, self->curves.slope_weights[state][row]);
        factors[segment] = (float)(length / SK_SEGMENT_STEPS * self->slope_units[state] /
                                   self->scalings[state].scale);
        factors[SK_SEGMENTS + segment] = (float)(weight / SK_SEGMENTS);
    }
}

sk_status sk_dynamics_bind_states(sk_dynamics *self, sk_arena *arena, sk_error *err) {
    const uint32_t states = self->sample.states, variables = self->sample.variables;
    sk_problem *problems = SK_TRY_NEW(arena, sk_problem, states, err);
    const sk_problem **list = SK_TRY_NEW(arena, const sk_problem *, states, err);
    float *points = SK_TRY_NEW(arena, float, sk_segment_point_count(variables), err),
          *factors = SK_TRY_NEW(arena, float, (size_t)states * 2 * SK_SEGMENTS, err);
    choose_scalings(self);
    for (uint32_t segment = 0; segment < SK_SEGMENTS; segment++)
        fill_segment(self, segment, points, factors);
    for (uint32_t state = 0; state < states; state++, factors += (size_t)2 * SK_SEGMENTS) {
        self->segments[state] =
            (sk_segments){points, factors, factors + SK_SEGMENTS, variables, state};
        problems[state] = self->problem;
        list[state] = &problems[state];
        SK_TRY(bind_cases(self, state, arena, &problems[state], err));
    }
    self->problem.subproblems = list;
    self->problem.subproblem_count = states;
    return SK_OK;
}

sk_status sk_dynamics_formula(const sk_dynamics *self, const sk_genome *genome, uint32_t state,
                              sk_individual program, sk_arena *arena, sk_expression *formula,
                              sk_error *err) {
    const sk_trajectories *data = &self->sample;
    const double unit = self->slope_units[state];
    sk_listing listing;
    SK_TRY(genome->type->express(genome, program, arena, &listing, err));
    *formula = listing.value;
    SK_TRY(sk_scale_names(formula, self->scalings, data->variables, false, arena, err));
    formula->terms[formula->count++] = (sk_term){SK_TERM_NUMBER, 0, unit};
    formula->terms[formula->count++] = (sk_term){SK_TERM_FUNCTION, SK_MUL, 0};
    const sk_sample sample = {(const double *const *)self->curves.columns,
                              data->variables,
                              self->curves.slopes[state],
                              self->curves.slope_weights[state],
                              data->rows,
                              1.0 / data->rows,
                              &(sk_float64_loss){.kind = SK_LOSS_SQUARED},
                              .functions = &genome->definitions};
    return sk_polish(formula, &sample, price_of(self, state, unit), true, genome->allowed, err);
}
