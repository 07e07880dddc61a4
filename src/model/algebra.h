/* Formulas in a normal form, in which like terms and like factors meet: a value is a sum, which is
 * a number plus multiples of products, which are powers of names, calls and inner sums. */
#ifndef SK_MODEL_ALGEBRA_H
#define SK_MODEL_ALGEBRA_H

#include "base/notation.h"

typedef struct {
    const struct sk_normal *node;
    double weight; /* a product's multiple, or a factor's power; never 0 */
} sk_weighted_node;

typedef struct sk_normal {
    enum { SK_NORMAL_NAME, SK_NORMAL_CALL, SK_NORMAL_SUM, SK_NORMAL_PRODUCT } kind;
    uint32_t index; /* of the name or the function */
    double number;  /* of a sum */
    uint32_t count;
    sk_weighted_node *parts; /* a call's operands; otherwise sorted, and all different */
} sk_normal;

/* When memory runs out, or a number is no longer finite, calls set `failed` and give zero. */
typedef struct {
    sk_arena *arena;
    sk_function_set allowed; /* the functions that rewriting may bring in */
    bool failed;
    const bool *positive; /* NULL, or for each name, whether it is known to be above 0 */
} sk_algebra;

static inline bool sk_is_whole(double value) { return value == floor(value); }

/* Each gives a sum. */
const sk_normal *sk_normal_of(sk_algebra *algebra, sk_expression expression);
const sk_normal *sk_normal_times(sk_algebra *algebra, const sk_normal *sum, double factor);

#endif
