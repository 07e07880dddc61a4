/* How badly a formula fits some rows, in float64 and in the user's units. The bits are the same on
 * every machine. */
#ifndef SK_MODEL_FLOAT64_LOSS_H
#define SK_MODEL_FLOAT64_LOSS_H

#include "base/loss.h"
#include "model/constraints.h"

typedef struct {
    sk_loss_kind kind;
    double bend;
    sk_expression formula; /* of the prediction and the target, for SK_LOSS_USER */
} sk_float64_loss;

/* Each row's loss. */
sk_status sk_float64_loss_rows(const sk_float64_loss *float64_loss, const double *outputs,
                               const double *wanted, size_t rows, double *losses, sk_error *err);

typedef struct {
    const double *const *inputs;
    uint32_t input_count;
    const double *wanted, *weights;
    size_t rows;
    double unit; /* fitness is the weighted sum of the losses, times this */
    const sk_float64_loss *float64_loss;
    const sk_definitions *functions;
    const bool *positive; /* NULL, or for each input, whether it is above 0 on every row of all */
    const sk_column_units *units; /* these two may be NULL; they change what a formula costs */
    const sk_function_limits *limits;
} sk_sample;

/* The formula's value on each row. */
sk_status sk_sample_outputs(const sk_sample *sample, sk_expression formula, double *outputs,
                            sk_error *err);

/* Infinite if it is not finite, or if memory runs out. */
double sk_sample_fitness(const sk_sample *sample, sk_expression formula);

/* Near the formula's `count` numbers c, in their order, fitness(c - d) is about fitness(c) - g'd +
 * d'Hd / 2. Gives H, of count by count, and after it g. H is J'J; if `jacobian` is not NULL, it
 * gets J, as `count` entries for each row. */
sk_status sk_sample_curvature(const sk_sample *sample, sk_expression formula, uint32_t count,
                              double *normal, double *jacobian, sk_error *err);

#endif
