/* The passes over a sample of rows that fitting a tree makes.
 *
 * Their sums do not depend on the team or the vector width. Each of a strip's rows has a running
 * sum in float32, over the strips in order, and those are then added in float64, in a fixed order.
 */
#ifndef SK_GENOMES_TREE_PASSES_H
#define SK_GENOMES_TREE_PASSES_H

#include "genomes/tree/tape.h"

typedef struct {
    sk_tape tape;
    const sk_cases *cases;
    uint32_t strips, phase; /* the sample is `strips` evenly spread strips, from a random start */
    uint32_t fitted;
    float *normal; /* J'J and then J'r: the lower triangle, row by row, of fitted + 1 rows */
} sk_fitting;

SK_INLINE uint32_t sk_triangle(uint32_t row) { return row * (row + 1) / 2; }

typedef struct {
    uint32_t first, rows; /* without the padding */
} sk_strip;

SK_INLINE sk_strip sk_sample_strip(const sk_fitting *self, uint32_t number) {
    const uint32_t rows = self->cases->rows, all = SK_DIVIDE_UP(rows, (uint32_t)SK_STRIP_ROWS);
    if (self->strips < all)
        number = (uint32_t)(((uint64_t)number * all + self->phase) / self->strips);
    const sk_strip strip = {number * SK_STRIP_ROWS,
                            SK_MIN(rows - number * SK_STRIP_ROWS, (uint32_t)SK_STRIP_ROWS)};
    return strip;
}

SK_INLINE const sk_patch *sk_strip_column(const sk_cases *cases, sk_strip strip, uint32_t column) {
    return (const sk_patch *)(sk_cases_column(cases, column, 0) + strip.first);
}

/* Clears the padding in `count` slots from one: it may have any value. */
SK_INLINE void sk_clear_padding(const sk_fitting *self, uint32_t slot, uint32_t count,
                                uint32_t rows, sk_team team) {
    if (rows == SK_STRIP_ROWS)
        return;
    float *values = (float *)sk_tape_slot(&self->tape, slot);
    sk_team_sync(team);
    SK_ROLLED for (; count > 0; count--, values += SK_SLOT_FLOATS)
        SK_ROLLED SK_TEAM_FOR (i, team, SK_STRIP_ROWS - rows) values[rows + i] = 0;
    sk_team_sync(team);
}

/* The weights of a patch of rows: 0 for padding. */
SK_INLINE sk_patch sk_patch_weights(const sk_cases *cases, sk_strip strip, uint32_t p) {
    if (cases->weighted)
        return sk_strip_column(cases, strip, cases->inputs + 1)[p];
    sk_patch weights;
    SK_EACH_REAL (i) {
        weights.at[i] = sk_splat(1.0f);
        for (uint32_t lane = 0; strip.rows < SK_STRIP_ROWS && lane < SK_LANES; lane++)
            SK_LANE(weights.at[i], lane) =
                p * SK_PATCH_ROWS + i * SK_LANES + lane < strip.rows ? 1.0f : 0.0f;
    }
    return weights;
}

/* A running sum for each of the rows that a thread has. */
typedef struct {
    sk_patch patches[SK_THREAD_PATCHES];
} sk_row_sums;

SK_INLINE sk_real *sk_row_sum(sk_row_sums *sums, uint32_t p, uint32_t i) {
    return &sums->patches[p % SK_THREAD_PATCHES].at[i];
}

/* Adds a slot's rows, as eight interleaved sums. */
SK_APART double sk_slot_total(const float *rows) {
    double parts[8] = {0, 0, 0, 0, 0, 0, 0, 0};
    SK_ROLLED for (uint32_t row = 0; row < SK_STRIP_ROWS; row += 8)
        SK_UNROLLED for (uint32_t i = 0; i < 8; i++) parts[i] += (double)rows[row + i];
    return ((parts[0] + parts[1]) + (parts[2] + parts[3])) +
           ((parts[4] + parts[5]) + (parts[6] + parts[7]));
}

/* All the team gets the total. It uses slot 0. */
SK_INLINE double sk_total_of(const sk_fitting *self, const sk_row_sums *sums, sk_team team) {
    SK_EACH_PATCH (p, team)
        sk_tape_slot(&self->tape, 0)[p] = sums->patches[p % SK_THREAD_PATCHES];
    sk_team_sync(team);
    const double total = sk_slot_total((const float *)self->tape.slots);
    sk_team_sync(team);
    return total;
}

SK_APART sk_parabola sk_any_parabola(sk_loss loss, sk_real output, sk_real wanted, float least) {
    return sk_row_parabola(&loss, output, wanted, least);
}

SK_INLINE sk_real sk_fit_loss(const sk_loss *loss, sk_real output, sk_real wanted) {
    return loss->kind == SK_LOSS_SQUARED ? (output - wanted) * (output - wanted)
                                         : sk_any_loss(*loss, output, wanted);
}

/* The weighted sum of the sample's losses. */
SK_INLINE double sk_pass_loss(const sk_fitting *self, sk_team team) {
    const sk_cases *cases = self->cases;
    sk_row_sums losses;
    memset(&losses, 0, sizeof losses);
    for (uint32_t number = 0; number < self->strips; number++) {
        const sk_strip strip = sk_sample_strip(self, number);
        const uint32_t root =
            sk_tape_forward(self->tape, self->tape.count, strip.first, false, team);
        SK_EACH_PATCH (p, team) {
            const sk_patch output = sk_tape_slot(&self->tape, root)[p];
            const sk_patch wanted = sk_strip_column(cases, strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, p);
            SK_EACH_REAL (i)
                *sk_row_sum(&losses, p, i) += sk_times_or_zero(
                    weight.at[i], sk_fit_loss(&cases->loss, output.at[i], wanted.at[i]));
        }
    }
    return sk_total_of(self, &losses, team);
}

typedef struct {
    double slope, offset;
    double ratio; /* of the means */
} sk_line;

/* The least-squares line from the body of a scaled tree to the wanted values. Its offset is not
 * finite if the body is not. Values are taken from the first row's, so that little cancels. */
SK_INLINE sk_line sk_pass_line(const sk_fitting *self, sk_team team) {
    enum { WEIGHT, X, Y, XX, XY, MOMENTS };
    const sk_cases *cases = self->cases;
    const sk_tape *tape = &self->tape;
    sk_row_sums sums[MOMENTS];
    memset(sums, 0, sizeof sums);
    const sk_tape_step body = tape->steps[tape->count - 2]; /* its first operand */
    float origin = 0;
    for (uint32_t number = 0; number < self->strips; number++) {
        const sk_strip strip = sk_sample_strip(self, number);
        if (tape->count > 2)
            sk_clear_padding(self,
                             sk_tape_forward(*tape, tape->count - 2, strip.first, false, team), 1,
                             strip.rows, team);
        if (number == 0) {
            sk_team_sync(team);
            origin = SK_LANE(sk_tape_operand(&body, 0, strip.first, 0).at[0], 0);
            sk_team_sync(team);
            if (!(fabsf(origin) < INFINITY))
                break;
        }
        SK_EACH_PATCH (p, team) {
            const sk_patch value = sk_tape_operand(&body, 0, strip.first, p);
            const sk_patch wanted = sk_strip_column(cases, strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, p);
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
    const double weight = sk_total_of(self, &sums[WEIGHT], team);
    const double x = sk_total_of(self, &sums[X], team) / weight;
    const double y = sk_total_of(self, &sums[Y], team) / weight;
    const double spread = sk_total_of(self, &sums[XX], team) / weight - x * x;
    const double covariance = sk_total_of(self, &sums[XY], team) / weight - x * y;
    /* A body that varies by no more than its rounding errors is a constant. */
    const double mean = x + (double)origin;
    const double slope = spread > 1e-11 * mean * mean ? covariance / spread : 0;
    const sk_line line = {slope, y - slope * mean, y / mean};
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
    SK_ROLLED for (uint32_t r = 0; r < SK_STRIP_ROWS / 16; r++) {
        const run x = ((const run *)a)[r], y = ((const run *)b)[r];
        SK_UNROLLED
        for (uint32_t i = 0; i < 16 / SK_LANES; i++)
            sums.at[i] = sk_fma(x.at[i], y.at[i], sums.at[i]);
    }
    SK_UNROLLED for (int level = 0, half = 8 / SK_LANES; level < 4; level++, half /= 2)
        SK_UNROLLED for (int i = 0; i < 8 / SK_LANES; i++) if (i < half)
            sums.at[i] += sums.at[i + half];
    return sk_lanes_sum(sums.at[0]);
}

SK_INLINE void sk_add_products(const sk_fitting *self, sk_team team) {
    const float *slots = (const float *)self->tape.slots;
    uint32_t row = 0, column = team.lane;
    sk_team_sync(team);
    SK_ROLLED SK_TEAM_FOR (entry, team, sk_triangle(self->fitted + 1)) {
        for (; column > row; row++)
            column -= row + 1;
        self->normal[entry] += sk_slot_product(slots + (size_t)row * SK_SLOT_FLOATS,
                                               slots + (size_t)column * SK_SLOT_FLOATS);
        column += team.lanes;
    }
    sk_team_sync(team);
}

/* Fills in the normal equations of the rows' parabolas, and gives what sk_pass_loss() would. */
SK_INLINE double sk_pass_normal(const sk_fitting *self, float least_error, sk_team team) {
    const sk_cases *cases = self->cases;
    const sk_tape *tape = &self->tape;
    const uint32_t root = tape->steps[tape->count - 1].out;
    const sk_loss squares = {SK_LOSS_SQUARED, 0, NULL};
    const bool plain = cases->loss.kind == SK_LOSS_SQUARED && !cases->weighted;
    sk_row_sums losses;
    memset(&losses, 0, sizeof losses);
    SK_ROLLED SK_TEAM_FOR (entry, team, sk_triangle(self->fitted + 1)) self->normal[entry] = 0;
    for (uint32_t number = 0; number < self->strips; number++) {
        const sk_strip strip = sk_sample_strip(self, number);
        sk_tape_forward(*tape, tape->count, strip.first, true, team);
        SK_EACH_PATCH (p, team) {
            const sk_patch output = sk_tape_slot(tape, root)[p];
            const sk_patch wanted = sk_strip_column(cases, strip, cases->inputs)[p];
            const sk_patch weight = sk_patch_weights(cases, strip, p);
            sk_patch factor, error;
            SK_EACH_REAL (i) {
                const sk_real w = weight.at[i], a = output.at[i], b = wanted.at[i];
                *sk_row_sum(&losses, p, i) += sk_times_or_zero(w, sk_fit_loss(&cases->loss, a, b));
                const sk_parabola near = plain ? sk_row_parabola(&squares, a, b, 0)
                                               : sk_any_parabola(cases->loss, a, b, least_error);
                factor.at[i] = plain ? w * 1.41421354f : sk_sqrt(w * near.curvature);
                error.at[i] = factor.at[i] * near.distance;
            }
            sk_tape_slot(tape, root)[p] = factor;
            sk_tape_slot(tape, self->fitted * SK_SLOT_BYTES)[p] = error;
        }
        sk_tape_backward(tape, team);
        sk_clear_padding(self, 0, self->fitted + 1, strip.rows, team);
        sk_add_products(self, team);
    }
    return sk_total_of(self, &losses, team);
}

#endif
