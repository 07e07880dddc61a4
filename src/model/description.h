/* A formula's description length, in nats: its structure, and the precision of its numbers. The
 * length of its errors is in price.h. */
#ifndef SK_MODEL_DESCRIPTION_H
#define SK_MODEL_DESCRIPTION_H

#include "model/float64_loss.h"
#include "model/price.h"

/* The price of its nodes, where it could have read so many inputs. See sk_price_total(). */
double sk_structure_nats(sk_expression formula, uint32_t inputs, double explained);

/* What the job's costs of functions add to that. `limits` may be NULL. */
double sk_cost_nats(const sk_function_limits *limits, sk_expression formula, uint32_t inputs);

/* About what a node adds to the whole description, for a program that is not looked into. */
double sk_mean_node_nats(uint32_t inputs);

/* Whether a number looks chosen, as 2, 1/3 and pi do, and not fitted and then rounded. */
bool sk_is_exact_number(double value);

/* What it takes to give the numbers as precisely as the sample fixes them: half the log determinant
 * of their information, with each number's own size as its unit. An exact number costs its name if
 * that is less, and a repeat costs a nat. `leverages` gets, for each row, the share of its
 * prediction that the row itself decides. It fails only for want of memory. */
sk_status sk_precision_nats(const sk_sample *sample, sk_expression formula, sk_price price,
                            double *nats, double *leverages, sk_error *err);

/* Whether the leaf at `at` is the exponent of a power. */
bool sk_is_exponent(sk_expression formula, uint32_t at);

/* Whether the numbers at two places multiply the same part, or shift the same part, as in
 * a * x + exp(b * x). They may then be one constant. */
bool sk_act_alike(sk_expression formula, uint32_t first, uint32_t second);

/* The place of the first fitted number that acts like the one at `at`, and equals it but for its
 * sign; or else `at`. */
uint32_t sk_first_use(sk_expression formula, uint32_t at);

#endif
