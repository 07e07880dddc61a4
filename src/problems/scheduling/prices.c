#include "problems/scheduling/prices.h"

#include <math.h>

enum { LEAST_ROUNDS = 4, MOST_ROUNDS = 2000, MOST_TIMES_READ = 1 << 29 };

/* Gives each task to its cheapest machine, and gives the mean of the loads, weighted by price. */
static double bound_at(const sk_array *times, const double *prices, double *loads) {
    const size_t machines = times->columns;
    memset(loads, 0, machines * sizeof *loads);
    for (size_t task = 0; task < times->rows; task++) {
        const int64_t *row = (const int64_t *)times->data + task * machines;
        size_t cheapest = 0;
        double least = HUGE_VAL;
        for (size_t machine = 0; machine < machines; machine++)
            if (prices[machine] * (double)row[machine] < least) {
                least = prices[machine] * (double)row[machine];
                cheapest = machine;
            }
        loads[cheapest] += (double)row[cheapest];
    }
    double cost = 0, sum = 0;
    for (size_t machine = 0; machine < machines; machine++) {
        cost += prices[machine] * loads[machine];
        sum += prices[machine];
    }
    return cost / sum;
}

/* A machine that is twice as fast over all is worth twice as much. */
static void guess(const sk_array *times, double *prices) {
    const size_t machines = times->columns;
    memset(prices, 0, machines * sizeof *prices);
    for (size_t task = 0; task < times->rows; task++)
        for (size_t machine = 0; machine < machines; machine++)
            prices[machine] += (double)((const int64_t *)times->data)[task * machines + machine];
    for (size_t machine = 0; machine < machines; machine++)
        prices[machine] = 1 / (1 + prices[machine]);
}

static double longest_task(const sk_array *times) {
    int64_t longest = 0;
    for (size_t task = 0; task < times->rows; task++) {
        const int64_t *row = (const int64_t *)times->data + task * times->columns;
        size_t machine = 0;
        int64_t least = row[0];
        while (least > longest && ++machine < times->columns)
            least = SK_MIN(least, row[machine]);
        longest = SK_MAX(longest, least);
    }
    return (double)longest;
}

/* Prices rise where loads are above the bound and fall elsewhere, by steps that shrink. */
void sk_price_machines(const sk_array *times, double *prices, double *work) {
    const size_t machines = times->columns, affordable = MOST_TIMES_READ / (times->rows * machines);
    const size_t rounds = SK_MIN(SK_MAX(affordable, LEAST_ROUNDS), MOST_ROUNDS);
    double *trial = work, *loads = work + machines;
    guess(times, trial);
    prices[machines] = -1;
    for (size_t round = 0; round < rounds; round++) {
        const double bound = bound_at(times, trial, loads),
                     left = 1 - (double)round / (double)rounds;
        if (bound > prices[machines]) {
            memcpy(prices, trial, machines * sizeof *prices);
            prices[machines] = bound;
        }
        for (size_t machine = 0; bound > 0 && machine < machines; machine++)
            trial[machine] *= 1 + 0.1 * left * left * left * SK_MIN(loads[machine] / bound - 1, 1);
    }
    const double longest = longest_task(times);
    prices[machines] = SK_MAX(prices[machines], longest);
}
