/* The loss, and the cases that programs are scored on. */
#include "data/formula.h"
#include "eval/subset/subset.h"
#include "problems/regression/table_problem.h"

#include <stdlib.h>

enum { MSE, MAE, SUM_ABS, HUBER };

static const char *const losses[] = {"mse", "mae", "sum_abs", "huber", NULL};
static const char *const class_losses[] = {"log_loss", NULL};

/* `error` is written out, so that the formula is one of two operands. */
static sk_status read_formula(sk_table_problem *own, sk_arena *arena, sk_error *err) {
    static const char *const names[] = {"prediction", "target", "error"};
    sk_expression given, *formula = &own->misfit.formula;
    if (sk_expression_parse(&given, arena, own->loss->text, &(sk_vocabulary){names, 3, NULL},
                            err) != SK_OK)
        return SK_NODE_FAIL(
            own->loss, err,
            "must be mse, mae, sum_abs, huber, or a formula such as abs(error / target): %s",
            err->message);
    if (!(formula->terms = SK_NEW(arena, sk_term, 3 * (size_t)given.count)))
        return SK_NO_MEMORY(err);
    bool predicts = false;
    for (const sk_term *term = given.terms; term < given.terms + given.count; term++) {
        const bool error = term->kind == SK_TERM_NAME && term->index == 2;
        predicts |= term->kind == SK_TERM_NAME && term->index != 1;
        for (uint32_t operand = 0; error && operand < 2; operand++)
            formula->terms[formula->count++] = (sk_term){SK_TERM_NAME, operand, 0};
        formula->terms[formula->count++] = error ? (sk_term){SK_TERM_FUNCTION, SK_SUB, 0} : *term;
    }
    sk_source_keep_zero(own->source);
    own->misfit.kind = SK_LOSS_RECIPE;
    own->problem.fitness_name = "loss";
    return predicts ? SK_OK : SK_NODE_FAIL(own->loss, err, "a loss must use prediction or error");
}

sk_status sk_loss_configure(sk_table_problem *own, sk_job *job, sk_node *section, sk_task task,
                            sk_error *err) {
    const bool classes = task == SK_CLASSIFICATION;
    const sk_key keys[] = {
        {SK_KEY(sk_table_problem, loss) SK_KEY_SCALAR, classes ? "log_loss" : "mse"},
        {"huber_delta", offsetof(sk_table_problem, misfit.bend), SK_KEY_NUMBER, .low = 1e-300,
         .high = 1e300},
        {SK_KEY(sk_table_problem, sample) SK_KEY_COUNT, NULL, 2, 1 << 30},
        {0}};
    SK_TRY(sk_job_read(job, section, keys, own, err));
    uint32_t loss;
    if (sk_node_choice(own->loss, classes ? class_losses : losses, &loss, err) != SK_OK)
        return classes ? SK_BAD_INPUT : read_formula(own, job->arena, err);
    own->misfit.kind = classes         ? SK_LOSS_LOGISTIC
                       : loss == MSE   ? SK_LOSS_SQUARED
                       : loss == HUBER ? SK_LOSS_HUBER
                                       : SK_LOSS_ABSOLUTE;
    own->summed = loss == SUM_ABS;
    own->problem.fitness_name = classes ? class_losses[0] : losses[loss];
    return SK_OK;
}

/* Of the training target. The last two are from a sample, and outliers do not move them. */
typedef struct {
    double mean, deviation;
    double median, scatter; /* the median distance from the median, or else the deviation */
} spread;

enum { SAMPLED = 4095 };

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static sk_status find_spread(const sk_row_set *train, spread *own, sk_error *err) {
    double offset = 0, variance = 0, widest = 0, sample[SAMPLED];
    for (uint32_t row = 0; row < train->rows; row++)
        offset += (train->target[row] - train->target[0]) / train->rows;
    own->mean = train->target[0] + offset;
    for (uint32_t row = 0; row < train->rows; row++) {
        const double distance = fabs(train->target[row] - own->mean);
        variance += distance * distance / train->rows;
        widest = SK_MAX(widest, distance);
    }
    if (!(widest < 1e145) || (widest > 0 && widest < 1e-145))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the target's squares are beyond float64; give it in other units");
    own->deviation = sqrt(variance);
    const uint32_t count = SK_MIN(train->rows, (uint32_t)SAMPLED);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++)
            sample[i] = round ? fabs(sample[i] - own->median)
                              : train->target[sk_sampled_row(train, i, count)];
        qsort(sample, count, sizeof *sample, by_value);
        *(round ? &own->scatter : &own->median) = sample[count / 2];
    }
    own->scatter = own->scatter > 0 ? own->scatter : own->deviation;
    return SK_OK;
}

/* A robust loss is mostly that of the outliers, if they are wild, and no formula will lessen that.
 * This is the share that is left when errors are cut off far from the median. */
static double share_in_reach(const sk_table_problem *own, const spread *target) {
    const sk_row_set *train = &own->columns.train;
    double whole = 0, within = 0;
    if (own->misfit.kind != SK_LOSS_ABSOLUTE && own->misfit.kind != SK_LOSS_HUBER)
        return 1;
    for (uint32_t row = 0; row < train->rows; row++) {
        const double distance = fabs(train->target[row] - target->median);
        whole += distance;
        within += SK_MIN(distance, 20 * target->scatter);
    }
    return whole > 0 ? SK_MAX(within / whole, 1e-4) : 1;
}

/* Gives the loss in the programs' units, and how many of the user's units one of those is. */
static sk_status scale_loss(sk_table_problem *own, sk_arena *arena, double scatter, double *unit,
                            sk_error *err) {
    const sk_scaling scaling = own->columns.scaling;
    sk_misfit *misfit = &own->misfit;
    if (misfit->kind == SK_LOSS_HUBER && misfit->bend == 0)
        misfit->bend = scatter > 0 ? scatter / 4 : 1;
    const double bend = misfit->bend / scaling.scale;
    own->problem.cases.loss = (sk_loss){misfit->kind, (float)SK_MIN(bend, 1e30), NULL};
    *unit = misfit->kind == SK_LOSS_ABSOLUTE ? scaling.scale : scaling.scale * scaling.scale;
    if (misfit->kind != SK_LOSS_RECIPE)
        return SK_OK;
    sk_expression formula = misfit->formula;
    SK_TRY(sk_scale_names(&formula, (sk_scaling[]){scaling, scaling}, 2, true, arena, err));
    if (sk_recipe_make(&own->recipe, formula, err) != SK_OK)
        return SK_NODE_FAIL(own->loss, err, "with the target's scaling written out, %s",
                            err->message);
    own->problem.cases.loss.recipe = &own->recipe;
    *unit = 1;
    return SK_OK;
}

/* The floor is the loss of an error that float32 could make. A node is worth two nats of
 * likelihood, which is about what choosing it gains on noise, and at least 0.05%. */
static sk_status set_price(sk_table_problem *own, const spread *target, sk_error *err) {
    sk_problem *problem = &own->problem;
    const double mean = target->mean, deviation = target->deviation;
    const double rows = own->columns.train.rows, offset = mean - own->columns.scaling.centre;
    const double error = 3e-6 * sqrt(offset * offset + deviation * deviation);
    const double centre = own->misfit.kind == SK_LOSS_RECIPE ? mean + deviation / 2 : 0;
    double pair[2];
    SK_TRY(sk_misfit_rows(&own->misfit, (double[]){centre + error, centre},
                          (double[]){centre, centre}, 2, pair, err));
    const double floor = fabs(pair[0] - pair[1]) * (own->summed ? rows : 1);
    problem->units.floor = floor < HUGE_VAL ? floor : 0;
    problem->units.reach = share_in_reach(own, target);
    const double relative = (own->misfit.kind == SK_LOSS_ABSOLUTE ? 2 : 4) / rows;
    problem->price = (sk_price){SK_MAX(SK_MIN(relative, 0.5), 5e-4) * problem->units.reach, 0,
                                problem->units.floor, rows};
    if (own->misfit.kind == SK_LOSS_LOGISTIC) {
        /* Classes that can be told apart have a loss of 0, so size must count for itself. */
        problem->price =
            (sk_price){5e-4, 2.0 / (rows * sk_model_listings(&own->columns.schema)), 0, rows};
        problem->units.floor = 40.0 / problem->cases.rows;
    }
    return SK_OK;
}

sk_status sk_cases_bind(sk_table_problem *own, sk_arena *arena, sk_error *err) {
    const sk_row_set *train = &own->columns.train;
    sk_cases *cases = &own->problem.cases;
    const sk_cases whole = {train->columns, own->columns.schema.input_count, train->rows,
                            train->blocks, .weighted = train->weighted};
    const uint32_t listings = sk_model_listings(&own->columns.schema);
    SK_TRY(sk_cases_take(cases, &whole, own->sample, listings > 1 ? listings : 0, arena, err));
    if (listings > 1)
        own->problem.fitness_name = "class_loss";
    spread target = {0};
    double unit;
    SK_TRY(find_spread(train, &target, err));
    SK_TRY(scale_loss(own, arena, target.scatter, &unit, err));
    own->problem.units.weight =
        unit / (own->summed ? (double)cases->rows / train->rows : cases->rows);
    return set_price(own, &target, err);
}
