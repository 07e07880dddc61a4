/* Proves that a formula rises, falls or stays positive throughout a box of its inputs. Interval
 * arithmetic bounds its value and its derivatives, and a box on which that says too little is cut
 * in two. The answer is the same on every machine. */
#ifndef SK_MODEL_SHAPE_H
#define SK_MODEL_SHAPE_H

#include "base/notation.h"
#include "data/schema.h"

/* A formula of this shape also has a finite value throughout. It may be level where it is to rise
 * or fall. If it is to be positive, it may be 0 only where an input is 0. */
typedef struct {
    const int32_t
        *directions; /* for each input: 1 if the formula rises with it, -1 if it falls, or 0 */
    const sk_extent *extents;
    bool is_positive;
} sk_formula_shape;

typedef enum { SK_PROVED, SK_UNDECIDED, SK_REFUTED } sk_verdict;

/* It gives up after about so many boxes, or if memory runs out. A NULL shape demands nothing. */
sk_verdict sk_prove_shape(const sk_formula_shape *shape, sk_expression formula,
                          const sk_definitions *functions, uint32_t most_boxes);

#endif
