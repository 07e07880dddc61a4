/* What a job demands of its formulas, as both the search and the report read it. */
#ifndef SK_BASE_CONSTRAINTS_H
#define SK_BASE_CONSTRAINTS_H

#include "base/functions.h"

/* What a number that needs a unit adds to a formula's description length, in nats. */
#define SK_UNIT_PRICE 6.0f

/* The inputs' units may have so many independent dimensions. */
enum { SK_MOST_DIMENSIONS = 8 };

/* What is known of an input or of the target. */
typedef struct {
    /* A weighted sum of its unit's exponents. Unlike units almost never have the same. */
    float dimension;
    float coordinates[SK_MOST_DIMENSIONS]; /* its unit, as powers of those of the first basis */
    uint32_t alike_count, next_alike;      /* the inputs with this dimension form a ring */
    int32_t direction;                     /* in which the target goes as this input rises; or 0 */
    float low, high;                       /* of its training rows, as programs see them */
} sk_column_constraints;

/* Inputs whose powers make up the dimension of any other in just one way. */
typedef struct {
    uint32_t inputs[SK_MOST_DIMENSIONS];
    /* The exponent of each of those, for each coordinate. */
    float exponents[SK_MOST_DIMENSIONS][SK_MOST_DIMENSIONS];
} sk_input_basis;

/* Units and shape. A zeroed one demands nothing. */
typedef struct {
    const sk_column_constraints *columns; /* for each input, and then the target */
    const sk_input_basis *bases;
    uint32_t basis_count, rank;
    uint32_t first_deme; /* of those that search for this target */
    bool has_units;
    bool reaches_target; /* some product of powers of the inputs has the target's dimension */
    bool is_monotonic, is_positive;
} sk_case_constraints;

enum { SK_MOST_NESTING_LIMITS = 256, SK_FUNCTION_NUMBERS = 64 };

/* Within a call of `outer`, calls of `inner` may lie at most `most` deep. */
typedef struct {
    uint8_t outer, inner, most;
} sk_nesting_limit;

/* Costs and nesting. A zeroed one demands nothing. */
typedef struct {
    uint8_t extra_nodes[SK_FUNCTION_NUMBERS]; /* each function's cost, less 1 */
    uint32_t limit_count;
    sk_nesting_limit limits[SK_MOST_NESTING_LIMITS];
} sk_function_limits;

/* Follows one limit through a formula in reverse Polish order. It starts with a stack that has room
 * for every leaf, and zeros. */
typedef struct {
    uint32_t *depths;
    uint32_t count;
    bool is_broken;
} sk_nesting;

SK_INLINE void sk_nesting_leaf(sk_nesting *nesting) { nesting->depths[nesting->count++] = 0; }

SK_INLINE void sk_nesting_call(sk_nesting *nesting, sk_nesting_limit limit, uint32_t function) {
    const uint32_t last = nesting->depths[nesting->count - 1];
    nesting->count -= sk_function_arity(function) - 1;
    const uint32_t depth = SK_MAX(nesting->depths[nesting->count - 1], last);
    nesting->is_broken |= function == limit.outer && depth > limit.most;
    nesting->depths[nesting->count - 1] = depth + (function == limit.inner);
}

#endif
