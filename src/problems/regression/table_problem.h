/* What regression, classification and series share: a table, a loss, and the cases made of them.
 *
 * With more than two classes, a program scores one class at a time. The cases hold each row once
 * for each class, with an extra input for each, which is 1 for the class that is being scored. */
#ifndef SK_PROBLEMS_REGRESSION_TABLE_PROBLEM_H
#define SK_PROBLEMS_REGRESSION_TABLE_PROBLEM_H

#include "base/random.h"
#include "model/fit_form.h"
#include "model/hazards.h"
#include "model/model.h"
#include "problems/programs.h"
#include "problems/regression/constraints.h"

typedef enum {
    SK_MSE,
    SK_MAE,
    SK_SUM_ABS, /* fitness is the sum over rows, and not the mean */
    SK_HUBER,
    SK_RELATIVE,
    SK_LOGARITHMIC,
    SK_POISSON,
    SK_AUTO_LOSS, /* until the rows have been seen */
    SK_OWN_LOSS,
    SK_CLASS_LOSS
} sk_named_loss;

/* The values of problem.loss, up to SK_AUTO_LOSS, and then NULL. */
extern const char *const sk_loss_names[];

typedef struct {
    sk_problem problem;
    sk_source *source;
    sk_columns columns;
    sk_float64_loss float64_loss;
    sk_named_loss named_loss;
    uint32_t sample; /* the rows of one generation; 0 for all */
    sk_user_function user_function;
    bool has_sigma;
    sk_node *loss;
    sk_formula_domain domain;
    const bool *positive; /* see sk_sample */
    sk_table_constraints constraints;
} sk_table_problem;

extern const sk_resume_rules sk_table_resume_rules;

/* Reads the keys of the loss, and of the sample. */
sk_status sk_loss_configure(sk_table_problem *self, sk_job *job, sk_node *section, sk_task task,
                            sk_error *err);

/* A copy of a configured problem, with the loss of one of its targets, and no columns yet. A list
 * of losses must have one for that target. */
sk_status sk_table_of_target(const sk_table_problem *whole, uint32_t target, sk_arena *arena,
                             sk_table_problem *own, sk_error *err);

/* Once the loss is settled: refuses a target that it cannot take, and scales that to suit it. */
sk_status sk_suit_target_to_loss(const sk_table_problem *self, sk_columns *columns, sk_error *err);

/* Once the columns are there: fills in the problem's cases, units and price. */
sk_status sk_cases_bind(sk_table_problem *self, sk_arena *arena, sk_error *err);

/* Adds the array `repeated`, if the cases hold every row once for each class. */
sk_status sk_repeat_for_classes(const sk_table_problem *self, const sk_columns *columns,
                                sk_arena *arena, sk_arrays *arrays, sk_error *err);

/* Makes the subproblems of a table with several targets the outputs of one program. */
sk_status sk_join_targets(sk_problem *problem, sk_arena *arena, sk_error *err);

/* Once the cases have their ranges: fills in the problem's domain. */
sk_status sk_domain_bind(sk_table_problem *self, sk_arena *arena, sk_error *err);

/* What programs are to give for a target, before any scaling. */
static inline double sk_searched_target(const sk_table_problem *self, double target) {
    return self->named_loss == SK_LOGARITHMIC ? sk_precise_apply(SK_LOG, target, 0) : target;
}

/* An input of a row, as it was given. */
double sk_row_input(const sk_columns *columns, const sk_row_set *set, uint32_t input, size_t row);

static inline const float *sk_set_column(const sk_row_set *set, uint32_t column) {
    return set->columns + (size_t)column * set->blocks * SK_BLOCK_ROWS;
}

static inline double sk_row_weight(const sk_row_set *set, size_t row) {
    return set->weighted ? set->weights[row] : 1;
}

/* Row i of a sample of `count`: one from each of as many even strata, in no rhythm. */
static inline size_t sk_sampled_row(const sk_row_set *set, size_t i, size_t count) {
    if (count == set->rows)
        return i;
    sk_random random = sk_random_at(0, 0, 0, (uint32_t)i, SK_DRAW_SAMPLE);
    return sk_random_in_stratum(&random, set->rows, i, count);
}

/* What the listing of class `k`, or the only one, should give on a row. */
static inline double sk_row_wanted(const sk_columns *columns, const sk_row_set *set, size_t row,
                                   uint32_t k) {
    return columns->schema.class_count > 2 ? set->target[row] == k : set->target[row];
}

/* A copy of a formula, in the arena, with each name below `count` replaced by (name - centre) /
 * scale, or by centre + scale * name if `inverse`. It has room for five more terms. */
sk_status sk_scale_names(sk_expression *formula, const sk_scaling *scalings, uint32_t count,
                         bool inverse, sk_arena *arena, sk_error *err);

/* Replaces a program's formulas by copies, in the arena, that give the target from the user's
 * inputs. If `absorbs`, a scaling at the program's end takes in the target's. */
sk_status sk_table_untranslate(const sk_table_problem *self, bool absorbs, sk_listing *program,
                               sk_arena *arena, sk_error *err);

/* How a model does on some rows. The measures leave out the rows on which it has no value. */
typedef struct {
    sk_measures measures;
    double fitness;
    uint32_t undefined, first_undefined; /* how many those are, and the first in its set */
} sk_measurement;

/* On a sample of a set's rows that has at most so many cases. */
sk_status sk_measure_model(const sk_table_problem *self, const sk_model *model,
                           const sk_row_set *set, double most_cases, sk_measurement *out,
                           sk_error *err);

/* Puts a solution's measures on a share of the training and the test rows into the summary, with a
 * remark on any rows that its model has no value on. */
sk_status sk_table_measure(const sk_table_problem *self, const sk_model *model,
                           const sk_solution *solution, double share, sk_summary *summary,
                           sk_measurement *train, sk_error *err);

/* As sk_measure_model(), for the outputs of the cases of a sample that sk_take_sample() took. */
sk_status sk_measure_outputs(const sk_table_problem *self, const sk_sample *sample,
                             const double *outputs, sk_measurement *out, sk_error *err);

/* The rows of a set that a sample of at most so many cases has. */
static inline size_t sk_sampled_rows(const sk_table_problem *self, const sk_row_set *set,
                                     double most_cases) {
    const double most = SK_MAX(most_cases / sk_model_listings(&self->columns.schema), 1);
    return (size_t)SK_MIN((double)set->rows, most);
}

/* Polishing and appraising look at no more cases than this. */
enum { SK_MOST_POLISHED = 4096 };

/* Training cases in the user's units, in the arena, with the inputs that the formula reads. A
 * row's cases, one for each listing, are together. */
sk_status sk_take_sample(const sk_table_problem *self, const sk_style *style, sk_expression formula,
                         double most_cases, sk_arena *arena, sk_sample *sample, sk_error *err);

/* Sets the description length, the risk and the smoothness of a solution that has a formula; and
 * its residuals, in the arena. */
sk_status sk_appraise(const sk_table_problem *self, const sk_style *style, sk_arena *arena,
                      sk_solution *solution, sk_error *err);

/* What the training measures are likely to be on new rows. */
sk_status sk_estimate_errors(const sk_table_problem *self, const sk_style *style,
                             const sk_solution *solution, const sk_model *model,
                             const sk_measures *train, sk_measures *estimate, sk_error *err);

/* Fits a solution's numbers again on as many training rows as time allows, if polishing saw only a
 * sample. Its new text goes in the arena. */
sk_status sk_table_refit(const sk_table_problem *self, const sk_style *style, sk_arena *arena,
                         sk_solution *solution, sk_error *err);

/* The noise that the loss and any weights imply. */
sk_noise sk_table_noise(const sk_table_problem *self);

/* sk_fit_form() on at most so many training cases. The form needs only its text, its constants and
 * its formula. */
sk_status sk_table_fit_form(const sk_table_problem *self, const sk_style *style, double most_cases,
                            sk_fit_limits limits, sk_fitted_form *form, sk_arena *arena,
                            sk_error *err);

/* Gives a solution that has a formula its form, in the arena: its numbers, but for the exact ones,
 * become constants, which are fitted on at most so many cases. It gets none if the style does not
 * refit, or with more than two classes. */
sk_status sk_table_name_constants(const sk_table_problem *self, const sk_style *style,
                                  double most_cases, sk_arena *arena, sk_solution *solution,
                                  sk_error *err);

/* Gives a solution a copy of that form, in the arena, whose note also says what each of its first
 * few exact numbers would be if it were fitted. */
sk_status sk_note_exact_numbers(const sk_table_problem *self, const sk_style *style,
                                sk_arena *arena, sk_solution *solution, sk_error *err);

/* Where the measures have a chi2, adds `dof`: their rows, less the numbers that were fitted. */
void sk_add_degrees_of_freedom(const sk_solution *solution, const sk_model *model,
                               sk_measures *train);

/* Gives SK_LOGARITHMIC if the errors are clearly in proportion to the value; SK_POISSON for counts
 * whose variance is clearly their mean; and otherwise SK_MSE. It judges by the errors of a flexible
 * linear model, on a sample of the training rows. The answer is the same on every machine. */
sk_status sk_choose_loss(const sk_columns *columns, sk_named_loss *loss, sk_error *err);

/* Adds, in the arena, the model's predictions for a sample of the training rows and of the test
 * rows; and for a number, its curve along each input that matters most, with bands if it has a
 * `form` with intervals. docs/results.md lists the arrays. */
sk_status sk_keep_predictions(const sk_table_problem *problem, const sk_model *model,
                              const sk_fitted_form *form, sk_arena *arena, sk_arrays *arrays,
                              sk_error *err);

/* Whether a formula is proved to keep the job's units, shape and nesting. */
bool sk_keeps_constraints(const sk_table_problem *self, const sk_style *style,
                          sk_expression formula);

/* Sets `warning`, in the arena, if the training rows plainly contradict the job's shape. */
sk_status sk_find_contradiction(const sk_table_problem *problem, const sk_style *style,
                                sk_expression formula, sk_arena *arena, const char **warning,
                                sk_error *err);

/* See sk_problem_type and sk_program_traits. */
sk_status sk_table_settle(sk_problem *problem, sk_job *job, sk_arrays *arrays, double most_cases,
                          const sk_listener *listener, sk_error *err);
sk_status sk_table_translate(const sk_problem *problem, const char *text,
                             const sk_definitions *functions, bool unscaled, sk_arena *arena,
                             sk_expression *formula, sk_error *err);
bool sk_table_may_admit(const sk_problem *problem, const sk_definitions *functions,
                        sk_listing program);
sk_status sk_table_present(const sk_problem *problem, const sk_style *style, sk_listing program,
                           sk_arena *arena, sk_solution *solution, sk_error *err);

#endif
