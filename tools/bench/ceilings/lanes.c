/* The CPU's loop, which is compiled once for each vector width. */
#include "tools/bench/ceilings/ceilings.h"

#ifndef SK_LANES
#define SK_LANES 4
#endif
#define JOIN(a, b) a##b
#define FOR_WIDTH(name, lanes) JOIN(name, lanes)

typedef float vector __attribute__((vector_size(SK_LANES * sizeof(float))));

/* Of each operation: enough to hide its latency, and few enough for 16 registers. */
enum { CHAINS = 7 };

double FOR_WIDTH(sk_ceiling_lanes, SK_LANES)(long rounds) {
    /* Volatile, so that the compiler can neither know the operand nor drop the results. */
    volatile vector opaque = (vector){0} + 1.0f;
    const vector one = opaque;
    vector sums[CHAINS], products[CHAINS];
#pragma GCC unroll 7
    for (int i = 0; i < CHAINS; i++) {
        sums[i] = opaque;
        products[i] = opaque;
    }
    for (long round = 0; round < rounds; round++) {
#pragma GCC unroll 7
        for (int i = 0; i < CHAINS; i++) {
            sums[i] += one;
            products[i] *= one;
        }
    }
#pragma GCC unroll 7
    for (int i = 0; i < CHAINS; i++)
        opaque += sums[i] + products[i];
    return (double)rounds * 2 * CHAINS * SK_LANES;
}
