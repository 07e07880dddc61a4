/* The Makefile compiles this file for each value of SK_LANES, with that width's instructions. */
#ifndef SK_LANES
#define SK_LANES 4
#endif

#include "cpu/tiles.h"

SK_INLINE sk_real load(const float *from) {
    sk_real value;
    memcpy(&value, from, sizeof value);
    return value;
}

SK_INLINE void store(float *to, sk_real value) { memcpy(to, &value, sizeof value); }

#define DEFINE_TILE(id, name, operands, value)                                                     \
    static void tile_##id(float *out, sk_operand left, sk_operand right, size_t rows) {            \
        for (size_t row = 0; row < rows; row += SK_TILE_STEP) {                                    \
            const float *first = left.values + (row & left.mask);                                  \
            const float *second = (operands) == 2 ? right.values + (row & right.mask) : first;     \
            _Pragma("GCC unroll 4") for (size_t i = 0; i < SK_TILE_STEP; i += SK_LANES) {          \
                const sk_real a = load(first + i), b = load(second + i);                           \
                (void)b;                                                                           \
                store(out + row + i, value);                                                       \
            }                                                                                      \
        }                                                                                          \
    }

SK_FUNCTIONS(DEFINE_TILE)

static float fold(float *values, size_t rows) {
    size_t half = rows / 2;
    for (; half >= SK_LANES; half /= 2)
        for (size_t i = 0; i < half; i += SK_LANES)
            store(values + i, load(values + i) + load(values + half + i));
    for (; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            values[i] += values[half + i];
    return values[0];
}

#define LIST_TILE(id, name, operands, value) tile_##id,

#if SK_LANES == 16
const sk_tiles sk_tiles_avx512 = {"avx512", {SK_FUNCTIONS(LIST_TILE)}, fold};
#elif SK_LANES == 8
const sk_tiles sk_tiles_avx2 = {"avx2", {SK_FUNCTIONS(LIST_TILE)}, fold};
#else
const sk_tiles sk_tiles_portable = {"portable", {SK_FUNCTIONS(LIST_TILE)}, fold};
#endif
