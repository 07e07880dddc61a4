/* The CPU's inner loops over runs of rows, built once for each vector width. */
#ifndef SK_CPU_TILES_H
#define SK_CPU_TILES_H

#include "base/loss.h"

/* Runs of rows are a multiple of this long, and aligned to 64 bytes. */
enum { SK_TILE_STEP = 64 };

/* Row i of an operand is values[i & mask]: a column has a mask of all ones, and a constant has
 * SK_TILE_STEP copies of its value and a mask of zero. */
typedef struct {
    const float *values;
    size_t mask;
} sk_operand;

/* `out` may be either operand's memory. */
typedef void sk_tile_function(float *out, sk_operand a, sk_operand b, size_t rows);

typedef struct sk_tiles {
    const char *name;
    uint32_t lanes;
    sk_tile_function *apply[SK_FUNCTION_COUNT];
    void (*call)(const sk_user_function *body, float *out, sk_operand a, sk_operand b, size_t rows);
    /* `a` where the test is below zero, and otherwise `b`. */
    void (*choose)(float *out, sk_operand test, sk_operand a, sk_operand b, size_t rows);
    void (*loss)(const sk_loss *loss, float *out, sk_operand output, sk_operand wanted,
                 size_t rows);
    /* Adds the second half of `values` to the first, again and again, until one value is left.
     * `rows` is a power of two. It overwrites `values`. */
    float (*fold)(float *values, size_t rows);
    /* Sets a row's word to nonzero if its two values differ, in the sense of sk_differ(). */
    void (*differ)(uint32_t *words, const float *a, const float *b, size_t rows);
} sk_tiles;

extern const sk_tiles sk_tiles_portable, sk_tiles_avx2, sk_tiles_avx512;

/* The build of `name` that has the tiles' width: see width.h. */
#ifdef __x86_64__
#define SK_AS_WIDE_AS(tiles, name)                                                                 \
    ((tiles)->lanes == 16 ? name##_avx512 : (tiles)->lanes == 8 ? name##_avx2 : name##_portable)
#else
#define SK_AS_WIDE_AS(tiles, name) ((void)(tiles), name##_portable)
#endif

static inline sk_operand sk_column_operand(const float *values) {
    return (sk_operand){values, SIZE_MAX};
}

#endif
