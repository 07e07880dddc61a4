/* What regression, classification and series share: a table, a loss, and the cases made of them.
 *
 * With more than two classes, a program scores one class at a time. The cases hold each row once
 * for each class, with an extra input for each, which is 1 for the class that is being scored. */
#ifndef SK_PROBLEMS_REGRESSION_TABLE_PROBLEM_H
#define SK_PROBLEMS_REGRESSION_TABLE_PROBLEM_H

#include "base/random.h"
#include "model/model.h"
#include "problems/problem.h"
#include "problems/regression/source.h"

typedef struct {
    sk_problem problem;
    sk_source *source;
    sk_columns columns;
    sk_misfit misfit;
    bool summed;     /* fitness is the sum over rows, and not the mean */
    uint32_t sample; /* the rows of one generation; 0 for all */
    sk_recipe recipe;
    const sk_node *loss;
} sk_table_problem;

/* Reads the keys of the loss, and of the sample. */
sk_status sk_loss_configure(sk_table_problem *own, sk_job *job, sk_node *section, sk_task task,
                            sk_error *err);

/* Once the columns are there: fills in the problem's cases, units and price. */
sk_status sk_cases_bind(sk_table_problem *own, sk_arena *arena, sk_error *err);

/* An input of a row, as it was given. */
double sk_row_input(const sk_columns *columns, const sk_row_set *set, uint32_t input, size_t row);

static inline const float *sk_set_column(const sk_row_set *set, uint32_t column) {
    return set->columns + (size_t)column * set->blocks * SK_BLOCK_ROWS;
}

static inline double sk_row_weight(const sk_columns *columns, const sk_row_set *set, size_t row) {
    return set->weighted ? (double)sk_set_column(set, columns->schema.input_count + 1)[row] : 1;
}

/* Row i of a sample of `count`: one from each of as many even stretches, in no rhythm. */
static inline size_t sk_sampled_row(const sk_row_set *set, size_t i, size_t count) {
    sk_random random = sk_random_at(0, 0, 0, (uint32_t)i, SK_DRAW_SAMPLE);
    return sk_random_in_stretch(&random, set->rows, i, count);
}

/* What the listing of class `k`, or the only one, should give on a row. */
static inline double sk_row_wanted(const sk_columns *columns, const sk_row_set *set, size_t row,
                                   uint32_t k) {
    return columns->schema.class_count > 2 ? set->target[row] == k : set->target[row];
}

/* A copy of a formula, in the arena, with each name below `count` replaced by (name - centre) /
 * scale, or by centre + scale * name if `inverse`. It has room for four more terms. */
sk_status sk_scale_names(sk_expression *formula, const sk_scaling *scalings, uint32_t count,
                         bool inverse, sk_arena *arena, sk_error *err);

/* A model's measures and fitness on one set of rows. */
sk_status sk_measure_model(const sk_table_problem *own, const sk_model *model,
                           const sk_row_set *set, sk_measures *measures, double *fitness,
                           sk_error *err);

/* Adds a sample of the training rows and then of the test rows, in the arena: each one's `actual`
 * and `predicted` value or class, whether it `is_test`, and which `row` of its set it is. */
sk_status sk_sample_predictions(const sk_table_problem *own, const sk_model *model, sk_arena *arena,
                                sk_arrays *arrays, sk_error *err);

/* See sk_problem_type. */
sk_status sk_table_translate(const sk_problem *problem, const char *text,
                             const sk_definitions *functions, bool unscaled, sk_arena *arena,
                             sk_expression *formula, sk_error *err);
sk_status sk_table_present(const sk_problem *problem, const sk_style *style, sk_listing program,
                           sk_arena *arena, sk_solution *solution, sk_error *err);

#endif
