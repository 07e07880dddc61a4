/* The built-in functions in float64, with the same bits on every machine and C library. Special
 * values follow C. docs/models.md has the errors. */
#ifndef SK_BASE_PRECISE_H
#define SK_BASE_PRECISE_H

#include "base/functions.h"

/* A function of one operand ignores `b`. */
#ifdef __CUDACC__
#include "base/functions/float64.h"
SK_APART double sk_precise_apply(uint32_t function, double a, double b) {
    return apply(function, a, b);
}
#else
double sk_precise_apply(uint32_t function, double a, double b);
#endif

/* The same for each of `count` rows. `out` may be `a` or `b`. A function of one operand does not
 * read `b`. */
void sk_precise_map(uint32_t function, const double *a, const double *b, size_t count, double *out);

#endif
