/* The sums of products of a tape's slots, and the solution of the normal equations that they make.
 *
 * The sums do not depend on the team or the vector width. A strip's runs are added first, by fma,
 * and then those 16 sums by halves. */
#ifndef SK_GENOMES_TREE_PRODUCTS_H
#define SK_GENOMES_TREE_PRODUCTS_H

#include "genomes/tree/tape.h"

/* Products are summed in tiles, of one pair of slots by another. Tile 0 is the loss. The others
 * are the lower triangle, row by row. */
enum { SK_TILE_SUMS = 4, SK_LOSS_SUM = 1 };

#define SK_TRIANGLE(side) ((side) * ((side) + 1) / 2)

/* The floats that the sums of so many slots take. */
#define SK_SUM_COUNT(slots) (SK_TILE_SUMS * (1 + SK_TRIANGLE(((slots) + 1) / 2)))

/* The sum of the products of slots i and j, for j <= i. */
SK_INLINE float *sk_sum_at(float *sums, uint32_t i, uint32_t j) {
    return &sums[SK_TILE_SUMS * (1 + SK_TRIANGLE(i / 2) + j / 2) + 2 * (i % 2) + j % 2];
}

/* Adds up, over some runs, the products of two slots by two others. */
SK_INLINE void sk_multiply_pairs(const sk_patch *const *rows, const sk_patch *const *columns,
                                 uint32_t runs, sk_patch sums[2][2]) {
    SK_UNROLLED for (uint32_t k = 0; k < SK_TILE_SUMS; k++) SK_EACH_REAL (i) sums[k / 2][k % 2]
        .at[i] = sk_splat(0.0f);
    SK_UNROLLED_BY(4) for (uint32_t run = 0; run < runs; run++) {
        const uint32_t p = run * (SK_RUN_ROWS / SK_PATCH_ROWS);
        const sk_patch x[] = {rows[0][p], rows[1][p]}, y[] = {columns[0][p], columns[1][p]};
        SK_UNROLLED for (uint32_t k = 0; k < SK_TILE_SUMS; k++) SK_EACH_REAL (i) sums[k / 2][k % 2]
            .at[i] = sk_fma(x[k / 2].at[i], y[k % 2].at[i], sums[k / 2][k % 2].at[i]);
    }
}

#ifdef __CUDACC__
enum { SK_TILE_THREADS = SK_TILE_SUMS };

/* Four threads share a tile, each with a quarter of every run. Each orders the slots so that its
 * first sum is the one that it finishes, and so that neighbouring tiles read different banks. */
SK_INLINE void sk_add_tile(const sk_patch *slots, uint32_t row, uint32_t column, uint32_t,
                           float *to, bool is_wanted, sk_team team) {
    const uint32_t quarter = team.lane % 4, own = team.lane & 4 ? 3 - quarter : quarter;
    const sk_patch *rows[2], *columns[2];
    SK_UNROLLED for (uint32_t k = 0; k < 2; k++) {
        rows[k] = slots + (2 * row + (k ^ own / 2)) * SK_SLOT_PATCHES + quarter;
        columns[k] = slots + (2 * column + (k ^ own % 2)) * SK_SLOT_PATCHES + quarter;
    }
    sk_patch sums[2][2], total;
    sk_multiply_pairs(rows, columns, SK_STRIP_RUNS, sums);
    SK_EACH_REAL (i) {
        const float kept = sums[0][0].at[i] + __shfl_xor_sync(SK_ALL_LANES, sums[1][0].at[i], 2);
        const float sent = sums[0][1].at[i] + __shfl_xor_sync(SK_ALL_LANES, sums[1][1].at[i], 2);
        total.at[i] = kept + __shfl_xor_sync(SK_ALL_LANES, sent, 1);
    }
    if (is_wanted)
        to[own] += (total.at[0] + total.at[2]) + (total.at[1] + total.at[3]);
}
#else
enum { SK_TILE_THREADS = 1 };

typedef float sk_four __attribute__((vector_size(16), may_alias));

SK_INLINE sk_four sk_fold_patch(const sk_patch *patch) {
    sk_patch half = *patch;
    SK_UNROLLED for (int i = 0; i < 8 / SK_LANES; i++) half.at[i] += half.at[i + 8 / SK_LANES];
    sk_four parts[4];
    memcpy(parts, &half, sizeof parts);
    return SK_LANES == 16 ? (parts[0] + parts[2]) + (parts[1] + parts[3]) : parts[0] + parts[1];
}

SK_INLINE sk_four sk_add_halves(sk_four a, sk_four b) {
    return (sk_four){a[0], a[1], b[0], b[1]} + (sk_four){a[2], a[3], b[2], b[3]};
}

SK_INLINE void sk_add_tile(const sk_patch *slots, size_t row, size_t column, uint32_t runs,
                           float *to, bool is_wanted, sk_team team) {
    (void)is_wanted, (void)team;
    const sk_patch *rows[] = {slots + 2 * row * SK_SLOT_PATCHES,
                              slots + (2 * row + 1) * SK_SLOT_PATCHES},
                   *columns[] = {slots + 2 * column * SK_SLOT_PATCHES,
                                 slots + (2 * column + 1) * SK_SLOT_PATCHES};
    sk_patch sums[2][2];
    sk_multiply_pairs(rows, columns, runs, sums);
    const sk_four top = sk_add_halves(sk_fold_patch(&sums[0][0]), sk_fold_patch(&sums[0][1])),
                  bottom = sk_add_halves(sk_fold_patch(&sums[1][0]), sk_fold_patch(&sums[1][1]));
    *(sk_four *)to += (sk_four){top[0], top[2], bottom[0], bottom[2]} +
                      (sk_four){top[1], top[3], bottom[1], bottom[3]};
}
#endif

/* Any less would be lost in the rounding of the sums. */
#define SK_LEAST_DAMPING 1e-6f

/* For a warp: solves (J'J + damping * its diagonal) step = J'r by an LDL' factorisation. Constants
 * after the first `damped` have the least damping, and one with no finite, positive curvature stays
 * as it is. After the step comes the fall in the loss that the parabolas promise, and then the room
 * that this works in. */
SK_INLINE void sk_solve_normal(float *sums, uint32_t n, uint32_t damped, float damping, float *step,
                               sk_team warp) {
    float *inverse = step + n + 1,
          *factor = inverse + n; /* of D; and L D, with J'r as its last row */
    SK_ROLLED for (uint32_t j = 0; j < n; j++) {
        const float *upper = factor + SK_TRIANGLE(j);
        SK_ROLLED SK_TEAM_FOR (below, warp, n + 1 - j) {
            float *row = factor + SK_TRIANGLE(j + below);
            float entry = *sk_sum_at(sums, j + below, j) *
                          (below ? 1 : 1 + (j < damped ? damping : SK_LEAST_DAMPING));
            SK_UNROLLED_BY(4)
            for (uint32_t k = 0; k < j; k++)
                entry = inverse[k] > 0 ? fmaf(-row[k], upper[k] * inverse[k], entry) : entry;
            row[j] = entry;
            if (below == 0)
                inverse[j] = entry > 1e-37f && entry < 1e37f ? 1 / entry : 0;
        }
        sk_team_sync(warp);
    }
    float *rest = factor + SK_TRIANGLE(n), fall = 0;
    SK_UNROLLED_BY(4)
    for (uint32_t j = 0; j < n; j++)
        fall = inverse[j] > 0 ? fmaf(rest[j], rest[j] * inverse[j], fall) : fall;
    sk_team_sync(warp);
    SK_ROLLED for (uint32_t j = n; j-- > 0;) {
        const float own = inverse[j] > 0 ? rest[j] * inverse[j] : 0;
        SK_ROLLED SK_TEAM_FOR (k, warp, inverse[j] > 0 ? j : 0) rest[k] =
            fmaf(-factor[SK_TRIANGLE(j) + k], own, rest[k]);
        if (warp.lane == 0)
            step[j] = own;
        sk_team_sync(warp);
    }
    if (warp.lane == 0)
        step[n] = fall;
}

#endif
