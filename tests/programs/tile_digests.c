/* Prints a hash of each function's values on four lanes, for comparing one processor with another.
 * It needs no library but C's, so a cross compiler alone can build it. */
#include "cpu/tiles.c" /* NOLINT(bugprone-suspicious-include) */

#include <inttypes.h>
#include <stdio.h>

enum { ROWS = 1 << 14 };

/* A third of the rows have any bits, a third are tame, and the rest are pairs of special values. */
static float operand(uint32_t row, uint32_t column) {
    static const float special[] = {0, -0.0f, 1, -1, INFINITY, -INFINITY, NAN, 0x1p-149f, 0x1p127f};
    uint32_t word = (2 * row + column) * 0x9E3779B9u;
    word = (word ^ word >> 15) * 0x85EBCA6Bu;
    word ^= word >> 13;
    switch (3 * row / ROWS) {
    case 0:
        return sk_bits_float(word);
    case 1:
        return (float)(word >> 8) * 0x1p-20f - 8;
    default:
        return special[word % SK_LENGTH(special)];
    }
}

/* The bits of a NaN may differ. */
static void print_hash(const char *name, const float *values) {
    uint64_t hash = 0;
    for (uint32_t row = 0; row < ROWS; row++)
        hash = (hash ^ (isnan(values[row]) ? 1 : sk_float_bits(values[row]))) * 0x100000001B3u;
    printf("%s %016" PRIx64 "\n", name, hash);
}

#define NAME(id, name, ...) #name,

int main(void) {
    static const char *const names[] = {SK_FUNCTIONS(NAME)};
    static _Alignas(64) float a[ROWS], b[ROWS], out[ROWS];
    for (uint32_t row = 0; row < ROWS; row++) {
        a[row] = operand(row, 0);
        b[row] = operand(row, 1);
    }
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++) {
        sk_tiles_portable.apply[function](out, sk_column_operand(a), sk_column_operand(b), ROWS);
        print_hash(names[function], out);
    }
    return 0;
}
