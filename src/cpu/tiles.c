#include "cpu/width.h"

#include "cpu/tiles.h"

SK_INLINE sk_real load(const float *from) {
    sk_real value;
    memcpy(&value, from, sizeof value);
    return value;
}

SK_INLINE void store(float *to, sk_real value) { memcpy(to, &value, sizeof value); }

#define DEFINE_TILE(id, name, operands, price, traits, value, ...)                                 \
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

SK_INLINE sk_real load_at(sk_operand operand, size_t row) {
    return load(operand.values + (row & operand.mask));
}

static void call(const sk_user_function *body, float *out, sk_operand a, sk_operand b,
                 size_t rows) {
    for (size_t row = 0; row < rows; row += SK_LANES)
        store(out + row, sk_user_function_value(body, load_at(a, row), load_at(b, row)));
}

static void choose(float *out, sk_operand test, sk_operand a, sk_operand b, size_t rows) {
    for (size_t row = 0; row < rows; row += SK_LANES)
        store(out + row, sk_select(load_at(test, row) < 0.0f, load_at(a, row), load_at(b, row)));
}

static void row_losses(const sk_loss *loss, float *out, sk_operand output, sk_operand wanted,
                       size_t rows) {
    const sk_loss self = *loss;
    for (size_t row = 0; row < rows; row += SK_LANES)
        store(out + row, sk_row_loss(&self, load_at(output, row), load_at(wanted, row)));
}

static float fold(float *values, size_t rows) {
    for (; rows >= 8 * (size_t)SK_LANES; rows /= 8)
        for (size_t i = 0, step = rows / 8; i < step; i += SK_LANES) {
            sk_real pairs[4];
            SK_UNROLLED for (size_t k = 0; k < 4; k++) pairs[k] =
                load(values + i + k * step) + load(values + i + (k + 4) * step);
            store(values + i, (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]));
        }
    size_t half = rows / 2;
    for (; half >= SK_LANES; half /= 2)
        for (size_t i = 0; i < half; i += SK_LANES)
            store(values + i, load(values + i) + load(values + half + i));
    for (; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            values[i] += values[half + i];
    return values[0];
}

static void differ(uint32_t *words, const float *a, const float *b, size_t rows) {
    for (size_t row = 0; row < rows; row += SK_LANES) {
        sk_mask mask;
        memcpy(&mask, words + row, sizeof mask);
        mask |= sk_differ(load(a + row), load(b + row));
        memcpy(words + row, &mask, sizeof mask);
    }
}

#define LIST_TILE(id, ...) tile_##id,

const sk_tiles SK_WIDE(sk_tiles) = {
    SK_WIDTH_NAME, SK_LANES, {SK_FUNCTIONS(LIST_TILE)}, call, choose, row_losses, fold, differ};
