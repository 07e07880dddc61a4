/* How a table's noise depends on the size of its target, which says what loss suits it. */
#include "base/power.h"
#include "model/cholesky.h"
#include "problems/regression/table_problem.h"

enum { FEWEST_ROWS = 16, MOST_ROWS = 2048, MOST_FEATURES = 32 };

/* The pilot model's table. Its first feature is 1. */
typedef struct {
    size_t rows, count, room;
    double *features[2 * MOST_FEATURES];
    double *logs;           /* of the target */
    double *target, *level; /* the second is the size that the target is expected to have */
} pilot;

static double logarithm(double value) { return sk_precise_apply(SK_LOG, value, 0); }

/* NULL once there are enough. */
static double *new_feature(pilot *self) {
    return self->count < self->room ? self->features[self->count++] : NULL;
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

static void add_product(pilot *self, const double *a, const double *b) {
    double *column = new_feature(self);
    for (size_t row = 0; column && row < self->rows; row++)
        column[row] = a[row] * b[row];
}

/* As many as there is room for, of: each input, by its logarithm if it is positive; each positive
 * input itself; their squares; their products; and their cubes and fourth powers. */
static void add_features(pilot *self, const sk_columns *columns) {
    const uint32_t inputs = columns->schema.input_count;
    double *ones = new_feature(self);
    for (size_t row = 0; ones && row < self->rows; row++)
        ones[row] = 1;
    for (uint32_t i = 0; i < 2 * inputs; i++) {
        const uint32_t input = i < inputs ? i : i - inputs;
        const bool positive = columns->schema.extents[input].least > 0;
        double *column = i < inputs || positive ? new_feature(self) : NULL;
        for (size_t row = 0; column && row < self->rows; row++) {
            const double value = sk_row_input(columns, &columns->train, input,
                                              sk_sampled_row(&columns->train, row, self->rows));
            column[row] = i < inputs && positive ? logarithm(value) : value;
        }
        if (column)
            normalise(column, self->rows);
    }
    const size_t squares = self->count;
    for (uint32_t apart = 0; apart < inputs; apart++)
        for (uint32_t i = 1; i + apart <= inputs && self->count < self->room; i++)
            add_product(self, self->features[i], self->features[i + apart]);
    for (int power = 3; power <= 4; power++)
        for (uint32_t i = 0; i < inputs && self->count < self->room; i++)
            add_product(self, self->features[squares + i],
                        self->features[(power == 3 ? 1 : squares) + i]);
}

/* Fits `wanted` by least squares, with each row's error divided by level^(power / 2). Gives the sum
 * of the squares of those errors, and if `fitted` is not NULL, each row's fit. */
static double regress(const pilot *self, const double *wanted, int power, double *fitted) {
    enum { MOST = 2 * MOST_FEATURES };
    const size_t n = self->count;
    double normal[MOST * MOST] = {0}, factor[MOST * MOST], solution[MOST] = {0}, squares = 0;
    for (size_t row = 0; row < self->rows; row++) {
        const double weight = 1 / sk_whole_power(self->level[row], (uint32_t)power);
        for (size_t i = 0; i < n; i++) {
            const double weighted = weight * self->features[i][row];
            solution[i] += weighted * wanted[row];
            for (size_t j = 0; j <= i; j++)
                normal[i * n + j] += weighted * self->features[j][row];
        }
    }
    sk_cholesky(normal, n, 1e-12, NULL, factor);
    sk_cholesky_solve(factor, n, solution);
    for (size_t row = 0; row < self->rows; row++) {
        double value = 0;
        for (size_t i = 0; i < n; i++)
            value += solution[i] * self->features[i][row];
        squares += (value - wanted[row]) * (value - wanted[row]) /
                   sk_whole_power(self->level[row], (uint32_t)power);
        if (fitted)
            fitted[row] = value;
    }
    return squares;
}

/* Fits the target's logarithm for the levels, and makes their geometric mean the unit, which it
 * gives. Each feature then comes a second time, multiplied by the level: so the pilot can follow
 * both a sum of the inputs and a product. */
static double find_levels(pilot *self, double shift) {
    double *logs = self->logs, mean = 0;
    for (size_t row = 0; row < self->rows; row++)
        mean += (logs[row] = logarithm(self->target[row] + shift)) / (double)self->rows;
    regress(self, logs, 0, self->level);
    const double unit = sk_precise_apply(SK_EXP, mean, 0);
    for (size_t row = 0; row < self->rows; row++) {
        self->level[row] = sk_precise_apply(SK_EXP, self->level[row] - mean, 0);
        self->target[row] /= unit;
    }
    self->room = 2 * self->count;
    for (size_t i = 0; i < self->room / 2; i++)
        add_product(self, self->features[i], self->level);
    return unit;
}

/* A variance that grows as a power of the level must be far likelier than an even one: by some
 * nats, against chance, and by a share of each row, since mse is the safer loss in a near case. */
static sk_named_loss compare(const pilot *self, double unit, bool counts, bool positive) {
    const double free_rows = (double)(self->rows - self->count), margin = 4 + 0.15 * free_rows;
    double variances[3], nats[3], least = HUGE_VAL, greatest = 0;
    for (int power = 0; power < 3; power++) {
        variances[power] = regress(self, self->target, power, NULL) / free_rows;
        nats[power] = free_rows / 2 * logarithm(variances[power]);
    }
    for (size_t row = 0; row < self->rows; row++) {
        least = SK_MIN(least, self->level[row]);
        greatest = SK_MAX(greatest, self->level[row]);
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
    pilot self = {.rows = SK_MIN(train->rows, (uint32_t)MOST_ROWS)};
    self.room = SK_MIN(self.rows / 5, (size_t)MOST_FEATURES);
    double least = HUGE_VAL;
    bool counts = true;
    for (uint32_t row = 0; row < train->rows; row++) {
        least = SK_MIN(least, train->target[row]);
        counts &= train->target[row] >= 0 && train->target[row] == floor(train->target[row]);
    }
    *loss = SK_MSE;
    if (self.rows < FEWEST_ROWS || columns->schema.input_count >= self.room || train->weighted ||
        !(counts || least > 0))
        return SK_OK;
    SK_SCOPED(sk_arena) scratch = {0};
    self.target = SK_TRY_NEW(&scratch, double, self.rows, err);
    self.level = SK_TRY_NEW(&scratch, double, self.rows, err);
    self.logs = SK_TRY_NEW(&scratch, double, self.rows, err);
    for (size_t i = 0; i < 2 * self.room; i++)
        self.features[i] = SK_TRY_NEW(&scratch, double, self.rows, err);
    for (size_t row = 0; row < self.rows; row++)
        self.target[row] = train->target[sk_sampled_row(train, row, self.rows)];
    add_features(&self, columns);
    const double unit = find_levels(&self, least > 0 ? 0 : 0.5);
    *loss = compare(&self, unit, counts, least > 0);
    return SK_OK;
}
