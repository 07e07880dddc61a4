/* Fresh subsets of a table's rows, by stratified sampling: one row from each of some even
 * strata. */
#ifndef SK_EVAL_SUBSET_SUBSET_H
#define SK_EVAL_SUBSET_SUBSET_H

#include "base/kernel.h"
#include "eval/sampler.h"

/* An item is so many columns of one row of the subset. */
enum { SK_SUBSET_COLUMNS = 8 };

typedef struct {
    uint32_t items;
    sk_drawing drawing;
    sk_cases whole;
    uint32_t rows; /* that are taken */
} sk_subset_args;

/* Copies one row of the whole table, from column `first` on, to row `place` of the cases. If the
 * cases have switches, it writes the row once for each. In each copy only that switch is on, and
 * the wanted value is 1 if the switch's number is the original wanted value. */
SK_INLINE void sk_take_row(const sk_cases *cases, uint32_t place, const sk_cases *whole,
                           uint32_t row, uint32_t first, uint32_t count) {
    const uint32_t repeats = SK_MAX(cases->switches, 1u),
                   end = SK_MIN(first + count, sk_cases_column_count(cases));
    for (uint32_t column = first; column < end; column++) {
        float *to = (float *)sk_cases_column(cases, column, 0) + (size_t)place * repeats;
        const bool is_switch = column >= whole->inputs && column < cases->inputs;
        const uint32_t from = column < cases->inputs ? column : column - cases->switches;
        const float value =
            is_switch ? (float)(column - whole->inputs) : sk_cases_column(whole, from, 0)[row];
        const bool compares = is_switch || (cases->switches && column == cases->inputs);
        for (uint32_t k = 0; k < repeats; k++)
            to[k] = compares ? (float)(value == (float)k) : value;
    }
}

SK_INLINE void sk_subset_draw_item(const sk_subset_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t place = item % args->rows;
    sk_random random = sk_drawing_random(&args->drawing, place);
    sk_take_row(&args->drawing.cases, place, &args->whole,
                (uint32_t)sk_random_in_stratum(&random, args->whole.rows, place, args->rows),
                item / args->rows * SK_SUBSET_COLUMNS, SK_SUBSET_COLUMNS);
}

#ifndef __CUDACC__
#include "base/arena.h"

/* Makes cases from `rows` of a whole table's rows, with their ranges and `switches` switches: see
 * sk_take_row(). They are all the rows if there are no more, or if `rows` is 0, and otherwise a
 * fresh subset for each generation. The table's columns must outlive them. */
sk_status sk_cases_take(sk_cases *cases, const sk_cases *whole, uint32_t rows, uint32_t switches,
                        sk_arena *arena, sk_error *err);

/* Cases that have all rows and some switches get their columns from this. */
sk_status sk_cases_repeat(sk_cases *cases, const sk_cases *whole, sk_arena *arena, sk_error *err);
#endif

#endif
