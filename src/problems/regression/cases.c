/* The cases that programs are scored on, and what a change in their fitness is worth. */
#include "eval/subset/subset.h"
#include "problems/regression/table_problem.h"

#include <stdlib.h>

/* Of the training target, as it is searched for. The last two are from a sample, and outliers do
 * not move them. */
typedef struct {
    double mean, deviation;
    double median, scatter; /* the median distance from the median, or else the deviation */
} spread;

enum { SAMPLED = 4095 };

static double target_at(const sk_table_problem *problem, size_t row) {
    return sk_searched_target(problem, problem->columns.train.target[row]);
}

static sk_status find_spread(const sk_table_problem *problem, spread *self, sk_error *err) {
    const sk_row_set *train = &problem->columns.train;
    const double first = target_at(problem, 0);
    double offset = 0, variance = 0, widest = 0, sample[SAMPLED];
    for (uint32_t row = 0; row < train->rows; row++)
        offset += (target_at(problem, row) - first) / train->rows;
    self->mean = first + offset;
    for (uint32_t row = 0; row < train->rows; row++) {
        const double distance = fabs(target_at(problem, row) - self->mean);
        variance += distance * distance / train->rows;
        widest = SK_MAX(widest, distance);
    }
    if (!(widest < 1e145) || (widest > 0 && widest < 1e-145))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "the target's squares are beyond float64; give it in other units");
    self->deviation = sqrt(variance);
    const uint32_t count = SK_MIN(train->rows, (uint32_t)SAMPLED);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++)
            sample[i] = round ? fabs(sample[i] - self->median)
                              : target_at(problem, sk_sampled_row(train, i, count));
        qsort(sample, count, sizeof *sample, sk_compare_doubles);
        *(round ? &self->scatter : &self->median) = sample[count / 2];
    }
    self->scatter = self->scatter > 0 ? self->scatter : self->deviation;
    return SK_OK;
}

/* A robust loss is mostly that of the outliers, if they are wild, and no formula will lessen that.
 * This is the share that is left when errors are cut off far from the median. */
static double share_in_reach(const sk_table_problem *self, const spread *target) {
    const sk_row_set *train = &self->columns.train;
    double whole = 0, within = 0;
    if (self->float64_loss.kind != SK_LOSS_ABSOLUTE && self->float64_loss.kind != SK_LOSS_HUBER)
        return 1;
    for (uint32_t row = 0; row < train->rows; row++) {
        const double distance = fabs(train->target[row] - target->median);
        whole += distance;
        within += SK_MIN(distance, 20 * target->scatter);
    }
    return whole > 0 ? SK_MAX(within / whole, 1e-4) : 1;
}

static sk_float64_loss searched_float64_loss(const sk_table_problem *self) {
    return self->named_loss == SK_LOGARITHMIC ? (sk_float64_loss){.kind = SK_LOSS_SQUARED}
                                              : self->float64_loss;
}

/* Gives the loss in the programs' units, and how many of the user's units one of those is. */
static sk_status scale_loss(sk_table_problem *self, sk_arena *arena, double scatter, double *unit,
                            sk_error *err) {
    const sk_scaling scaling = self->columns.scaling;
    sk_float64_loss *float64_loss = &self->float64_loss;
    if (float64_loss->kind == SK_LOSS_HUBER && float64_loss->bend == 0)
        float64_loss->bend = scatter > 0 ? scatter / 4 : 1;
    const double bend = float64_loss->bend / scaling.scale;
    const sk_loss_kind kind = searched_float64_loss(self).kind;
    self->problem.cases.loss = (sk_loss){kind, (float)SK_MIN(bend, 1e30), NULL};
    *unit = kind == SK_LOSS_ABSOLUTE ? scaling.scale : scaling.scale * scaling.scale;
    if (kind != SK_LOSS_USER)
        return SK_OK;
    sk_expression formula = float64_loss->formula;
    SK_TRY(sk_scale_names(&formula, (sk_scaling[]){scaling, scaling}, 2, true, arena, err));
    if (sk_user_function_make(&self->user_function, formula, err) != SK_OK)
        return SK_NODE_FAIL(self->loss, err, "with the target's scaling written out, %s",
                            err->message);
    self->problem.cases.loss.user_function = &self->user_function;
    *unit = 1;
    return SK_OK;
}

/* The fitness of predicting `share` times each target, plus `shift`. Rows on which that has no loss
 * count as 0. */
static sk_status fitness_of_line(const sk_table_problem *self, double share, double shift,
                                 uint32_t count, double *fitness, sk_error *err) {
    enum { CHUNK = 512 };
    const sk_row_set *train = &self->columns.train;
    const sk_float64_loss float64_loss = searched_float64_loss(self);
    double wanted[CHUNK], outputs[CHUNK], losses[CHUNK], weights[CHUNK], sum = 0, weight = 0;
    for (uint32_t first = 0; first < count; first += CHUNK) {
        const uint32_t rows = SK_MIN(count - first, (uint32_t)CHUNK);
        for (uint32_t i = 0; i < rows; i++) {
            const size_t row = sk_sampled_row(train, first + i, count);
            wanted[i] = target_at(self, row);
            outputs[i] = share * wanted[i] + shift;
            weight += weights[i] = sk_row_weight(train, row);
        }
        SK_TRY(sk_float64_loss_rows(&float64_loss, outputs, wanted, rows, losses, err));
        for (uint32_t i = 0; i < rows; i++)
            sum += isfinite(losses[i]) ? weights[i] * losses[i] : 0;
    }
    *fitness = sum / weight * (self->named_loss == SK_SUM_ABS ? train->rows : 1);
    return SK_OK;
}

/* Gives how the loss grows with the error, as a power from 1 to 2; and the loss of an error that
 * float32 could make. */
static sk_status probe_loss(const sk_table_problem *self, const spread *target, double *degree,
                            double *floor, sk_error *err) {
    const sk_float64_loss float64_loss = searched_float64_loss(self);
    const double offset = target->mean - self->columns.scaling.centre,
                 size = sqrt(offset * offset + target->deviation * target->deviation);
    const double centre =
        float64_loss.kind == SK_LOSS_USER ? target->mean + target->deviation / 2 : 0;
    double losses[4];
    SK_TRY(sk_float64_loss_rows(
        &float64_loss,
        (double[]){centre, centre + 3e-6 * size, centre + 0.01 * size, centre + 0.02 * size},
        (double[]){centre, centre, centre, centre}, 4, losses, err));
    const double growth = (losses[3] - losses[0]) / (losses[2] - losses[0]);
    *degree = growth < 3 ? 1 : 2;
    *floor = fabs(losses[1] - losses[0]) *
             (self->named_loss == SK_SUM_ABS ? self->columns.train.rows : 1);
    *floor = *floor < HUGE_VAL ? *floor : 0;
    return SK_OK;
}

/* However many rows there are, a nat must be worth this share of the loss: no one wants a longer
 * formula for less. */
static const double least_share = 2e-4;

/* Rows with small errors outweigh the others, so the target's spread is weighted too. Gives the
 * fitness of errors that are as large as sigma says. */
static double weigh_by_sigma(const sk_row_set *train, spread *target) {
    double weight = 0, offset = 0, variance = 0;
    for (uint32_t row = 0; row < train->rows; row++)
        weight += train->weights[row];
    for (uint32_t row = 0; row < train->rows; row++)
        offset += train->weights[row] / weight * (train->target[row] - train->target[0]);
    target->mean = train->target[0] + offset;
    for (uint32_t row = 0; row < train->rows; row++) {
        const double distance = train->target[row] - target->mean;
        variance += train->weights[row] / weight * distance * distance;
    }
    target->deviation = sqrt(variance);
    return train->rows / weight;
}

static sk_status set_price(sk_table_problem *self, spread *target, sk_error *err) {
    sk_problem *problem = &self->problem;
    sk_price *price = &problem->price;
    const uint32_t rows = self->columns.train.rows;
    double degree = 2;
    *price = (sk_price){least_share, .rows = rows};
    problem->units.reach = share_in_reach(self, target);
    if (self->float64_loss.kind == SK_LOSS_LOGISTIC) {
        /* Classes that can be told apart have a loss of 0, so size must count for itself. */
        price->absolute = 1.0 / rows / sk_model_listings(&self->columns.schema);
        problem->units.floor = 40.0 / problem->cases.rows;
        problem->units.nat = (float)SK_MAX(2 * price->absolute, least_share);
        return SK_OK;
    }
    if (self->has_sigma)
        price->noise = weigh_by_sigma(&self->columns.train, target);
    SK_TRY(probe_loss(self, target, &degree, &price->floor, err));
    /* A job's own loss may not be 0 for a perfect prediction, nor have a value at 0. */
    if (self->named_loss == SK_OWN_LOSS)
        SK_TRY(fitness_of_line(self, 1, 1e-100, rows, &price->least, err));
    SK_TRY(
        fitness_of_line(self, 0, target->mean, SK_MIN(rows, (uint32_t)SAMPLED), &price->null, err));
    problem->units.nat = (float)SK_MAX(degree / rows, least_share);
    problem->units.floor = price->floor;
    problem->units.least = price->least;
    price->relative = (double)problem->units.nat * problem->units.reach;
    return SK_OK;
}

static sk_status take_cases(const sk_table_problem *self, const sk_columns *columns,
                            sk_cases *cases, sk_arena *arena, sk_error *err) {
    const sk_row_set *train = &columns->train;
    const sk_cases whole = {train->columns, columns->schema.input_count, train->rows, train->blocks,
                            .weighted = train->weighted};
    const uint32_t listings = sk_model_listings(&columns->schema);
    SK_TRY(sk_cases_take(cases, &whole, self->sample, listings > 1 ? listings : 0, arena, err));
    if (!cases->switches || cases->sampler)
        return SK_OK;
    cases->columns = columns->repeated;
    return cases->columns ? SK_OK : sk_cases_repeat(cases, &whole, arena, err);
}

sk_status sk_repeat_for_classes(const sk_table_problem *self, const sk_columns *columns,
                                sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    sk_cases cases;
    if (sk_model_listings(&columns->schema) == 1 ||
        (self->sample && self->sample < columns->train.rows))
        return SK_OK;
    SK_TRY(take_cases(self, columns, &cases, arena, err));
    sk_arrays_add(arrays, "repeated", SK_F32, sk_cases_words(&cases), 0, (float *)cases.columns);
    sk_arrays_unhash_last(arrays);
    return SK_OK;
}

sk_status sk_cases_bind(sk_table_problem *self, sk_arena *arena, sk_error *err) {
    const sk_row_set *train = &self->columns.train;
    sk_cases *cases = &self->problem.cases;
    const uint32_t listings = sk_model_listings(&self->columns.schema);
    SK_TRY(take_cases(self, &self->columns, cases, arena, err));
    cases->logarithmic = self->named_loss == SK_LOGARITHMIC;
    cases->zero = (float)(-self->columns.scaling.centre / self->columns.scaling.scale);
    cases->scale = (float)SK_MIN(self->columns.scaling.scale, 1e30);
    if (listings > 1)
        self->problem.fitness_name = "class_loss";
    spread target = {0};
    double unit;
    SK_TRY(find_spread(self, &target, err));
    SK_TRY(scale_loss(self, arena, target.scatter, &unit, err));
    self->problem.units.weight =
        unit / (self->named_loss == SK_SUM_ABS ? (double)cases->rows / train->rows : cases->rows);
    self->problem.measured_cases = ((double)train->rows + self->columns.test.rows) * listings;
    SK_TRY(sk_domain_bind(self, arena, err));
    SK_TRY(sk_constraints_match(&self->constraints, &self->columns.schema, arena, NULL, err));
    SK_TRY(sk_constrain_cases(&self->constraints, &self->columns, cases, arena, err));
    return set_price(self, &target, err);
}
