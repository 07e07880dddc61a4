#include "problems/regression/noise.h"

#include "base/power.h"
#include "model/cholesky.h"

enum { FEWEST_ROWS = 16, MOST_ROWS = 2048, MOST_FEATURES = 32 };

/* The pilot model's table. Its first feature is 1. */
typedef struct {
    size_t rows, count, room;
    double *features[2 * MOST_FEATURES];
    double *target, *level; /* the second is the size that the target is expected to have */
    sk_arena arena;
    bool failed;
} pilot;

static double logarithm(double value) { return sk_precise_apply(SK_LOG, value, 0); }

/* NULL once there are enough. */
static double *new_feature(pilot *own) {
    if (own->count >= own->room || own->failed)
        return NULL;
    double *column = own->features[own->count] = SK_NEW(&own->arena, double, own->rows);
    own->failed = !column;
    own->count += !own->failed;
    return column;
}

/* Centres the column, and makes its greatest size 1. */
static void normalise(double *column, size_t rows) {
    double mean = 0, greatest = 0;
    for (size_t row = 0; row < rows; row++)
        mean += column[row] / (double)rows;
    for (size_t row = 0; row < rows; row++)
        greatest = SK_MAX(greatest, fabs(column[row] - mean));
    for (size_t row = 0; row < rows; row++)
        column[row] = greatest > 0 ? (column[row] - mean) / greatest : 0;
}

static void add_product(pilot *own, const double *a, const double *b) {
    double *column = new_feature(own);
    for (size_t row = 0; column && row < own->rows; row++)
        column[row] = a[row] * b[row];
}

/* As many as there is room for, of: each input, by its logarithm if it is positive; each positive
 * input itself; their squares; their products; and their cubes and fourth powers. */
static void add_features(pilot *own, const sk_columns *columns) {
    const uint32_t inputs = columns->schema.input_count;
    double *ones = new_feature(own);
    for (size_t row = 0; ones && row < own->rows; row++)
        ones[row] = 1;
    for (uint32_t i = 0; i < 2 * inputs; i++) {
        const uint32_t input = i < inputs ? i : i - inputs;
        const bool positive = columns->schema.extents[input].least > 0;
        double *column = i < inputs || positive ? new_feature(own) : NULL;
        for (size_t row = 0; column && row < own->rows; row++) {
            const double value = sk_row_input(columns, &columns->train, input,
                                              sk_sampled_row(&columns->train, row, own->rows));
            column[row] = i < inputs && positive ? logarithm(value) : value;
        }
        if (column)
            normalise(column, own->rows);
    }
    const size_t squares = own->count;
    for (uint32_t apart = 0; apart < inputs; apart++)
        for (uint32_t i = 1; i + apart <= inputs && own->count < own->room; i++)
            add_product(own, own->features[i], own->features[i + apart]);
    for (int power = 3; power <= 4; power++)
        for (uint32_t i = 0; i < inputs && own->count < own->room && !own->failed; i++)
            add_product(own, own->features[squares + i],
                        own->features[(power == 3 ? 1 : squares) + i]);
}

/* Fits `wanted` by least squares, with each row's error divided by level^(power / 2). Gives the sum
 * of the squares of those errors, and if `fitted` is not NULL, each row's fit. */
static double regress(const pilot *own, const double *wanted, int power, double *fitted) {
    enum { MOST = 2 * MOST_FEATURES };
    const size_t n = own->count;
    double normal[MOST * MOST] = {0}, factor[MOST * MOST], solution[MOST] = {0}, squares = 0;
    for (size_t row = 0; row < own->rows; row++) {
        const double weight = 1 / sk_whole_power(own->level[row], (uint32_t)power);
        for (size_t i = 0; i < n; i++) {
            const double weighted = weight * own->features[i][row];
            solution[i] += weighted * wanted[row];
            for (size_t j = 0; j <= i; j++)
                normal[i * n + j] += weighted * own->features[j][row];
        }
    }
    sk_cholesky(normal, n, 1e-12, NULL, factor);
    sk_cholesky_solve(factor, n, solution);
    for (size_t row = 0; row < own->rows; row++) {
        double value = 0;
        for (size_t i = 0; i < n; i++)
            value += solution[i] * own->features[i][row];
        squares += (value - wanted[row]) * (value - wanted[row]) /
                   sk_whole_power(own->level[row], (uint32_t)power);
        if (fitted)
            fitted[row] = value;
    }
    return squares;
}

/* Fits the target's logarithm for the levels, and makes their geometric mean the unit, which it
 * gives. Each feature then comes a second time, multiplied by the level: so the pilot can follow
 * both a sum of the inputs and a product. */
static double find_levels(pilot *own, double shift) {
    double *logs = SK_NEW(&own->arena, double, own->rows), mean = 0;
    if ((own->failed |= !logs))
        return 1;
    for (size_t row = 0; row < own->rows; row++)
        mean += (logs[row] = logarithm(own->target[row] + shift)) / (double)own->rows;
    regress(own, logs, 0, own->level);
    const double unit = sk_precise_apply(SK_EXP, mean, 0);
    for (size_t row = 0; row < own->rows; row++) {
        own->level[row] = sk_precise_apply(SK_EXP, own->level[row] - mean, 0);
        own->target[row] /= unit;
    }
    own->room = 2 * own->count;
    for (size_t i = 0; i < own->room / 2; i++)
        add_product(own, own->features[i], own->level);
    return unit;
}

/* A variance that grows as a power of the level must be far likelier than an even one: by some
 * nats, against chance, and by a share of each row, since mse is the safer loss in a near case. */
static sk_named_loss compare(const pilot *own, double unit, bool counts, bool positive) {
    const double free_rows = (double)(own->rows - own->count), margin = 4 + 0.15 * free_rows;
    double variances[3], nats[3], least = HUGE_VAL, greatest = 0;
    for (int power = 0; power < 3; power++) {
        variances[power] = regress(own, own->target, power, NULL) / free_rows;
        nats[power] = free_rows / 2 * logarithm(variances[power]);
    }
    for (size_t row = 0; row < own->rows; row++) {
        least = SK_MIN(least, own->level[row]);
        greatest = SK_MAX(greatest, own->level[row]);
    }
    const double dispersion = variances[1] * unit;
    if (counts && nats[1] + margin < nats[0] && dispersion > 0.6 && dispersion < 1.6)
        return SK_POISSON;
    /* With errors of over a half, the logarithm's mean is far from the mean's logarithm. */
    return positive && greatest > 10 * least && nats[2] + margin < nats[0] && variances[2] < 0.25
               ? SK_LOGARITHMIC
               : SK_MSE;
}

sk_status sk_choose_loss(const sk_columns *columns, sk_named_loss *loss, sk_error *err) {
    const sk_row_set *train = &columns->train;
    pilot own = {.rows = SK_MIN(train->rows, (uint32_t)MOST_ROWS)};
    own.room = SK_MIN(own.rows / 5, (size_t)MOST_FEATURES);
    double least = HUGE_VAL;
    bool counts = true;
    for (uint32_t row = 0; row < train->rows; row++) {
        least = SK_MIN(least, train->target[row]);
        counts &= train->target[row] >= 0 && train->target[row] == floor(train->target[row]);
    }
    *loss = SK_MSE;
    if (own.rows < FEWEST_ROWS || columns->schema.input_count >= own.room || train->weighted ||
        !(counts || least > 0))
        return SK_OK;
    own.target = SK_NEW(&own.arena, double, own.rows);
    own.level = SK_NEW(&own.arena, double, own.rows);
    own.failed = !own.target || !own.level;
    for (size_t row = 0; !own.failed && row < own.rows; row++)
        own.target[row] = train->target[sk_sampled_row(train, row, own.rows)];
    add_features(&own, columns);
    const double unit = find_levels(&own, least > 0 ? 0 : 0.5);
    if (!own.failed)
        *loss = compare(&own, unit, counts, least > 0);
    sk_arena_free(&own.arena);
    return own.failed ? SK_NO_MEMORY(err) : SK_OK;
}
