/* The passes over a sample of rows that fitting a tree makes.
 *
 * Their sums do not depend on the team or the vector width. Each of a strip's rows has a running
 * sum in float32, over the strips in order, and those are then added in order in float64. */
#ifndef SK_GENOMES_TREE_PASSES_H
#define SK_GENOMES_TREE_PASSES_H

#include "genomes/tree/tape.h"

typedef struct {
    sk_tape tape;
    const sk_cases *cases;
    uint32_t strips, phase; /* the sample is `strips` evenly spread strips, from a random start */
    uint32_t fitted;
    float *normal; /* J'J and then J'r: the lower triangle, row by row, of fitted + 1 rows */
    const sk_tree_rules *rules;
} sk_fitting;

SK_INLINE uint32_t sk_triangle(uint32_t row) { return row * (row + 1) / 2; }

/* Strip `number` of the sample, and its rows that are not padding. */
SK_INLINE sk_strip sk_sample_strip(const sk_fitting *own, uint32_t number, uint32_t *rows) {
    const sk_cases *cases = own->cases;
    const uint32_t all = SK_DIVIDE_UP(cases->rows, (uint32_t)SK_STRIP_ROWS);
    if (own->strips < all)
        number = (uint32_t)(((uint64_t)number * all + own->phase) / own->strips);
    const uint32_t first = number * SK_STRIP_ROWS;
    const sk_strip strip = {cases->columns + first, (size_t)cases->blocks * SK_BLOCK_ROWS};
    *rows = SK_MIN(cases->rows - first, (uint32_t)SK_STRIP_ROWS);
    return strip;
}

/* Clears a slot's rows from `rows` on: padding may have any value. */
SK_INLINE void sk_clear_padding(const sk_fitting *own, uint32_t slot, uint32_t rows, sk_team team) {
    if (rows == SK_STRIP_ROWS)
        return;
    float *values = (float *)sk_tape_slot(&own->tape, slot);
    sk_team_sync(team);
    SK_TEAM_FOR (i, team, SK_STRIP_ROWS - rows)
        values[rows + i] = 0;
    sk_team_sync(team);
}

/* The weights of a patch of rows: 0 for padding. */
SK_INLINE sk_patch sk_patch_weights(const sk_cases *cases, sk_strip strip, uint32_t rows,
                                    uint32_t p) {
    if (cases->weighted)
        return sk_strip_column(strip, cases->inputs + 1)[p];
    sk_patch weights;
    SK_EACH_REAL (i) {
        weights.at[i] = sk_splat(1.0f);
        for (uint32_t lane = 0; rows < SK_STRIP_ROWS && lane < SK_LANES; lane++)
            SK_LANE(weights.at[i], lane) = p * SK_PATCH_ROWS + i * SK_LANES + lane < rows;
    }
    return weights;
}

/* A running sum for each of the rows that a thread has. */
#ifdef __CUDACC__
enum { SK_THREAD_PATCHES = 1 };
#else
enum { SK_THREAD_PATCHES = SK_PATCHES };
#endif
typedef struct {
    sk_patch patches[SK_THREAD_PATCHES];
} sk_row_sums;

SK_INLINE sk_real *sk_row_sum(sk_row_sums *sums, uint32_t p, uint32_t i) {
    return &sums->patches[p % SK_THREAD_PATCHES].at[i];
}

/* All the team gets the total. It uses slot 0. */
SK_INLINE double sk_total_of(const sk_fitting *own, const sk_row_sums *sums, sk_team team) {
    SK_EACH_PATCH (p, team)
        sk_tape_slot(&own->tape, 0)[p] = sums->patches[p % SK_THREAD_PATCHES];
    sk_team_sync(team);
    double total = 0;
    for (uint32_t row = 0; row < SK_STRIP_ROWS; row++)
        total += (double)own->tape.slots[row];
    sk_team_sync(team);
    return total;
}

/* Gives the slot of the value of the first `count` steps, with zeros for padding. */
SK_APART uint32_t sk_run_strip(const sk_tape tape, uint32_t count, sk_strip strip, sk_team team) {
    sk_tape_forward(&tape, count, strip, false, team);
    return tape.steps[count - 1].out;
}

/* The weighted sum of the sample's losses. */
SK_INLINE double sk_pass_loss(const sk_fitting *own, sk_team team) {
    const sk_cases *cases = own->cases;
    sk_row_sums losses;
    memset(&losses, 0, sizeof losses);
    for (uint32_t number = 0, rows; number < own->strips; number++) {
        const sk_strip strip = sk_sample_strip(own, number, &rows);
        const uint32_t root = sk_run_strip(own->tape, own->tape.count, strip, team);
        sk_clear_padding(own, root, rows, team);
        SK_EACH_PATCH (p, team) {
            const sk_patch output = sk_tape_slot(&own->tape, root)[p];
            const sk_patch wanted = sk_strip_column(strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, rows, p);
            SK_EACH_REAL (i)
                *sk_row_sum(&losses, p, i) += sk_times_or_zero(
                    weight.at[i], sk_row_loss(&cases->loss, output.at[i], wanted.at[i]));
        }
    }
    return sk_total_of(own, &losses, team);
}

typedef struct {
    double slope, offset;
} sk_line;

/* The least-squares line from the body of a scaled tree to the wanted values. Its offset is not
 * finite if the body is not. Values are taken from the first row's, so that little cancels. */
SK_INLINE sk_line sk_pass_line(const sk_fitting *own, sk_team team) {
    enum { WEIGHT, X, Y, XX, XY, MOMENTS };
    const sk_cases *cases = own->cases;
    const sk_tape *tape = &own->tape;
    sk_row_sums sums[MOMENTS];
    memset(sums, 0, sizeof sums);
    float origin = 0;
    for (uint32_t number = 0, rows; number < own->strips; number++) {
        const sk_strip strip = sk_sample_strip(own, number, &rows);
        if (tape->count > 2)
            sk_clear_padding(own, sk_run_strip(*tape, tape->count - 2, strip, team), rows, team);
        const sk_tape_operand body =
            sk_tape_find(tape, strip, tape->steps[tape->count - 2].operands[0]);
        if (number == 0) {
            sk_team_sync(team);
            origin = SK_LANE(body.patches[0].at[0], 0);
            sk_team_sync(team);
            if (!(fabsf(origin) < INFINITY))
                break;
        }
        SK_EACH_PATCH (p, team) {
            const sk_patch value = body.patches[p & body.mask];
            const sk_patch wanted = sk_strip_column(strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, rows, p);
            SK_EACH_REAL (i) {
                const sk_real x = value.at[i] - origin, weighted = weight.at[i] * x;
                *sk_row_sum(&sums[WEIGHT], p, i) += weight.at[i];
                *sk_row_sum(&sums[X], p, i) += weighted;
                *sk_row_sum(&sums[Y], p, i) += weight.at[i] * wanted.at[i];
                *sk_row_sum(&sums[XX], p, i) += weighted * x;
                *sk_row_sum(&sums[XY], p, i) += weighted * wanted.at[i];
            }
        }
    }
    const double weight = sk_total_of(own, &sums[WEIGHT], team);
    const double x = sk_total_of(own, &sums[X], team) / weight;
    const double y = sk_total_of(own, &sums[Y], team) / weight;
    const double spread = sk_total_of(own, &sums[XX], team) / weight - x * x;
    const double covariance = sk_total_of(own, &sums[XY], team) / weight - x * y;
    /* A body that varies by no more than its rounding errors is a constant. */
    const double mean = x + (double)origin;
    const double slope = spread > 1e-11 * mean * mean ? covariance / spread : 0;
    const sk_line line = {slope, y - slope * mean};
    return line;
}

/* The product of two slots. Rows that are 16 apart are added first, by fma, and then those 16 sums
 * by halves. */
SK_INLINE float sk_slot_product(const float *a, const float *b) {
#ifdef __CUDACC__
    typedef struct __align__(16) {
        float at[16];
    }
    run;
#else
    typedef struct __attribute__((may_alias)) {
        sk_real at[16 / SK_LANES];
    } run;
#endif
    run sums;
    memset(&sums, 0, sizeof sums);
    SK_UNROLLED
    for (uint32_t r = 0; r < SK_STRIP_ROWS / 16; r++) {
        const run x = ((const run *)a)[r], y = ((const run *)b)[r];
        SK_UNROLLED
        for (uint32_t i = 0; i < 16 / SK_LANES; i++)
            sums.at[i] = sk_fma(x.at[i], y.at[i], sums.at[i]);
    }
    SK_UNROLLED
    for (uint32_t half = 8 / SK_LANES; half > 0; half /= 2)
        SK_UNROLLED
    for (uint32_t i = 0; i < half; i++)
        sums.at[i] += sums.at[i + half];
    return sk_lanes_sum(sums.at[0]);
}

SK_INLINE void sk_add_products(const sk_fitting *own, sk_team team) {
    const float *slots = own->tape.slots;
    uint32_t row = 0, column = team.lane;
    sk_team_sync(team);
    SK_TEAM_FOR (entry, team, sk_triangle(own->fitted + 1)) {
        for (; column > row; row++)
            column -= row + 1;
        own->normal[entry] += sk_slot_product(slots + (size_t)row * SK_SLOT_FLOATS,
                                              slots + (size_t)column * SK_SLOT_FLOATS);
        column += team.lanes;
    }
    sk_team_sync(team);
}

/* Fills in the normal equations of the rows' parabolas, and gives what sk_pass_loss() would. */
SK_INLINE double sk_pass_normal(const sk_fitting *own, float least_error, sk_team team) {
    const sk_cases *cases = own->cases;
    const sk_tape *tape = &own->tape;
    const uint32_t root = tape->steps[tape->count - 1].out;
    sk_row_sums losses;
    memset(&losses, 0, sizeof losses);
    SK_TEAM_FOR (entry, team, sk_triangle(own->fitted + 1))
        own->normal[entry] = 0;
    for (uint32_t number = 0, rows; number < own->strips; number++) {
        const sk_strip strip = sk_sample_strip(own, number, &rows);
        sk_tape_forward(tape, tape->count, strip, true, team);
        SK_EACH_PATCH (p, team) {
            const sk_patch output = sk_tape_slot(tape, root)[p];
            const sk_patch wanted = sk_strip_column(strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, rows, p);
            sk_patch factor, error;
            SK_EACH_REAL (i) {
                const sk_real w = weight.at[i], a = output.at[i], b = wanted.at[i];
                *sk_row_sum(&losses, p, i) += sk_times_or_zero(w, sk_row_loss(&cases->loss, a, b));
                const sk_parabola near = sk_row_parabola(&cases->loss, a, b, least_error);
                factor.at[i] = sk_sqrt(w * near.curvature);
                error.at[i] = factor.at[i] * (near.slope / near.curvature);
            }
            sk_tape_slot(tape, root)[p] = factor;
            sk_tape_slot(tape, own->fitted)[p] = error;
        }
        sk_tape_backward(tape, team);
        for (uint32_t slot = 0; rows < SK_STRIP_ROWS && slot <= own->fitted; slot++)
            sk_clear_padding(own, slot, rows, team);
        sk_add_products(own, team);
    }
    return sk_total_of(own, &losses, team);
}

#endif
