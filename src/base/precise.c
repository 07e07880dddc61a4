#include "base/precise.h"

#include "base/functions/float64.h"

double sk_precise_apply(uint32_t function, double a, double b) { return apply(function, a, b); }

#define LOOP(id, name, operands, ...)                                                              \
    case id:                                                                                       \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = apply(id, a[i], (operands) == 2 ? b[i] : 0);                                  \
        break;

void sk_precise_map(uint32_t function, const double *a, const double *b, size_t count,
                    double *out) {
    switch (function) { SK_FUNCTIONS(LOOP) }
}
