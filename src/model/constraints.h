/* What a job demands of a formula, on the host: its units, and its functions' costs and nesting.
 * shape.h has the rest. A formula's names are the inputs. */
#ifndef SK_MODEL_CONSTRAINTS_H
#define SK_MODEL_CONSTRAINTS_H

#include "base/constraints.h"
#include "base/notation.h"
#include "data/unit.h"

/* Each of these calls takes NULL for `limits` or `units`, if the job has none. They take a formula
 * of any length, but one of over so many terms keeps no limit and no units. */
enum { SK_MOST_CONSTRAINED_TERMS = 4096 };

/* Its nodes, with each function at its cost. */
uint32_t sk_formula_size(const sk_function_limits *limits, sk_expression formula);

/* The first limit on nesting that it breaks, or NULL. */
const sk_nesting_limit *sk_broken_nesting(const sk_function_limits *limits, sk_expression formula);

/* The functions that simplifying may bring in without breaking a limit or adding to the size. */
sk_function_set sk_unlimited_functions(const sk_function_limits *limits);

typedef struct {
    const sk_unit *const *inputs;
    const sk_unit *target;
    const sk_own_bases *own;
} sk_column_units;

/* The weighted sum that sk_column_constraints has. */
float sk_unit_dimension(const sk_unit *unit);

/* What a formula's dimensioned numbers add to its description length. It counts those too that
 * sk_insert_unit_factors() would add, but none that only converts between units. A reference factor
 * is free beside any other, since it could be merged with an offset. */
double sk_unit_nats(const sk_column_units *units, sk_expression formula);

/* What it adds besides for each fitted power of a unit, as in m^1.4997, which few laws have. */
double sk_odd_power_nats(const sk_column_units *units, sk_expression formula);

/* Whether the term at `at` is a number that needs a dimension. */
bool sk_is_dimensioned(const sk_column_units *units, sk_expression formula, uint32_t at);

/* Whether it is the 1 of log(1 * x), which only takes the unit of x out of the logarithm. */
bool sk_is_reference_factor(sk_expression formula, uint32_t at);

/* Whether its numbers can be given units that make it right. */
bool sk_keeps_units(const sk_column_units *units, sk_expression formula);

/* Makes that so, in a copy in the arena, by multiplying some of its parts by `factor`, or
 * within a logarithm by 1. */
sk_status sk_insert_unit_factors(const sk_column_units *units, sk_expression *formula,
                                 double factor, sk_arena *arena, sk_error *err);

/* For a formula that keeps its units: gives each of its terms that is a number its unit as text, in
 * the arena. That of a pure number is "1". */
sk_status sk_name_units(const sk_column_units *units, sk_expression formula, const char **texts,
                        sk_arena *arena, sk_error *err);

#endif
