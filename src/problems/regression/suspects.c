/* Numbers that may stand for missing cells. Only the user knows, so the reading stops at them. */
#include "base/thread.h"
#include "data/cell.h"
#include "problems/regression/intake.h"

#include <math.h>
#include <stdio.h>

enum { MOST_KEPT = 6 };

/* The greatest distinct values so far, from the top, and how often the first came. */
typedef struct {
    double values[MOST_KEPT];
    size_t count, repeats;
} greatest;

typedef struct {
    double values[MOST_KEPT];
    size_t count;
} code_list;

static inline void offer(greatest *top, double value) {
    if (top->count == MOST_KEPT && value <= top->values[MOST_KEPT - 1])
        return;
    size_t at = top->count;
    while (at > 0 && value > top->values[at - 1])
        at--;
    if (at > 0 && value == top->values[at - 1]) {
        top->repeats += at == 1;
    } else {
        top->count = SK_MIN(top->count + 1, (size_t)MOST_KEPT);
        memmove(top->values + at + 1, top->values + at, (top->count - at - 1) * sizeof value);
        top->values[at] = value;
        top->repeats = at ? top->repeats : 1;
    }
}

/* Beside 999 for no answer, a survey may have 998, 997, 888 or 777 for other kinds of gap. */
static bool is_fellow_code(double value, double code) {
    return code == floor(code) && (value == code - 1 || value == code - 2 ||
                                   value == code / 9 * 8 || value == code / 9 * 7);
}

static bool ends_in_nines(double value) { return value > 100 && fmod(floor(value), 100) == 99; }

/* How far a number must be from the other values, in multiples of their range, to be taken for a
 * code for a missing cell. With either sign, such codes are 99, 999, 9999.9 and so on, a survey's
 * 777 and 888, the 999.25 of well logs, the limits of the integer and float types, NetCDF's
 * default, and large powers of ten. */
static double distance_for(double value) {
    static const char ends[] = " 777 888 7777 8888 999.25 32767 32768 65535 "
                               "2.14748e+09 4.29497e+09 9.22337e+18 "
                               "9.96921e+36 3.40282e+38 1.79769e+308 ";
    if (fabs(value) < 99)
        return HUGE_VAL;
    char text[32];
    snprintf(text, sizeof text, " %.6g ", fabs(value));
    const char *rest = text + strspn(text, " 9.");
    if (!*rest || strstr(ends, text) || (*rest == 'e' && rest > text + 3))
        return 1;
    /* Six digits make 1e+07 of 9999999. */
    if (fabs(value) > 1e6 && strncmp(text, " 1e", 3) == 0)
        return fabs(value) < 1e15 && value == -fabs(value) ? 10 : 1e4;
    return HUGE_VAL;
}

/* Whether a column's greatest value is too far above the rest. It is not if it only adds a little
 * to them, as 99.9 does to 99.1; nor if prices such as 399 and 499 lead up to it; nor if it comes
 * once, at the end of a long tail. Lists any other codes just below it. */
static bool stands_apart(const greatest *top, double least, code_list *fellows) {
    const double *values = top->values, most = *values;
    size_t next = 1;
    while (next + 2 < top->count && is_fellow_code(values[next], most))
        fellows->values[fellows->count++] = values[next++];
    const double high = values[next], gap = most - high;
    if (!(gap > distance_for(most) * (high - least)) || most < 1.2 * high)
        return false;
    const bool ends_a_tail =
        top->repeats == 1 && next + 3 < top->count && gap < 4 * (high - values[next + 1]);
    return !ends_a_tail &&
           !(ends_in_nines(high) && ends_in_nines(values[next + 1]) && most < 5 * high);
}

/* A column's least or greatest value, if that may be a fill value and is far from the rest, or is
 * its only negative one. Otherwise 0. */
static double suspect_among(greatest top, greatest bottom, code_list *fellows) {
    const double least = -bottom.values[0], low = -bottom.values[1], high = top.values[1],
                 most = top.values[0];
    if (top.count < 3)
        return least < 0 && distance_for(least) == 1 && fabs(most) < -least / 10 ? least : 0;
    if (least < 0 && distance_for(least) == 1 && distance_for(most) == 1 &&
        low - least > high - low && most - high > high - low)
        return least;
    const bool alone = low >= 0 && distance_for(least) == 1;
    if (least < 0 && (alone || low - least > distance_for(least) * (most - low)))
        return least;
    return stands_apart(&top, least, fellows) ? most : 0;
}

/* Only a column's least or greatest value can be suspected, and most look like no code at all. */
static bool ends_in_a_code(const sk_intake *intake, size_t input) {
    const sk_scaling scaling = intake->input_scalings[input];
    float least = HUGE_VALF, most = -HUGE_VALF;
    for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        for (size_t row = 0; row < set->rows; row++) {
            const float value = set->columns[input * set->padded + row];
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
    return distance_for(scaling.centre + scaling.scale * (double)least) < HUGE_VAL ||
           distance_for(scaling.centre + scaling.scale * (double)most) < HUGE_VAL;
}

static double suspect_in(const sk_intake *intake, size_t column, code_list *fellows) {
    const bool is_target = column >= intake->schema.input_count;
    const sk_scaling scaling = is_target ? (sk_scaling){0, 1} : intake->input_scalings[column];
    greatest top = {0}, bottom = top;
    for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        for (size_t row = 0; row < set->rows; row++) {
            const double stored =
                is_target ? set->target[(column - intake->schema.input_count) * set->rows + row]
                          : (double)set->columns[column * set->padded + row];
            const double value = scaling.centre + scaling.scale * stored;
            if (isnan(value))
                continue;
            offer(&top, value);
            offer(&bottom, -value);
        }
    return suspect_among(top, bottom, fellows);
}

/* Fails if the present row has the value in this column. */
static sk_status refuse_cell(const sk_table *table, uint32_t place, double value,
                             const code_list *fellows, sk_error *err) {
    const double cell = sk_cell_estimate(table, place);
    if (!(fabs(cell - value) <= 1e-6 * fabs(value)))
        return SK_OK;
    SK_SCOPED(sk_text) number = {0};
    sk_text_add_number(&number, cell, !table->line && (double)(float)cell == cell);
    for (size_t i = 0; i < fellows->count; i++)
        sk_text_add(&number, ", %.0f", fellows->values[i]);
    return SK_CELL_FAIL(table, place, err,
                        "is far from the rest of its column, and may stand for a missing cell; set "
                        "problem.missing_marks to [%s] if it does, with any other such marks, or "
                        "problem.keep_extremes to true if it is a value",
                        sk_text_get(&number));
}

/* Names the first cell that has the value, if one does. */
static sk_status refuse(sk_intake *intake, uint32_t column, double value, const code_list *fellows,
                        sk_error *err) {
    for (sk_source_file *part = intake->parts; part < intake->parts + intake->part_count; part++) {
        sk_table_rewind(&part->table);
        for (int mark = 0; mark >= 0;) {
            SK_TRY(sk_source_file_next(part, &mark, err));
            if (mark >= 0)
                SK_TRY(refuse_cell(&part->table, part->places[column], value, fellows, err));
        }
    }
    return SK_OK;
}

sk_status sk_intake_check_extremes(sk_intake *intake, sk_error *err) {
    const sk_source *source = intake->source;
    const uint32_t inputs = intake->schema.input_count, count = inputs + intake->target_count;
    if (!source->data || source->keep_extremes)
        return SK_OK;
    bool *suspected = SK_TRY_NEW(&intake->arena, bool, count, err);
#pragma omp parallel for if (sk_worth_threads((uint64_t)count * intake->sets[0].rows))
    for (uint32_t i = 0; i < count; i++)
        suspected[i] = (i >= inputs || ends_in_a_code(intake, i)) &&
                       suspect_in(intake, i, &(code_list){0}) != 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool target = i >= inputs;
        code_list fellows = {0};
        const double value = suspected[i] ? suspect_in(intake, i, &fellows) : 0;
        if (value != 0)
            SK_TRY(refuse(intake,
                          target ? intake->targets[i - inputs].target
                                 : intake->columns[intake->inputs[i].column].place,
                          value, &fellows, err));
    }
    return SK_OK;
}

sk_status sk_check_column_extremes(sk_table *table, uint32_t place, const double *values,
                                   size_t stride, size_t rows, sk_error *err) {
    greatest top = {0}, bottom = top;
    code_list fellows = {0};
    for (size_t row = 0; row < rows; row++)
        if (!isnan(values[row * stride])) {
            offer(&top, values[row * stride]);
            offer(&bottom, -values[row * stride]);
        }
    const double value = suspect_among(top, bottom, &fellows);
    sk_table_rewind(table);
    for (bool found = value != 0; found;) {
        SK_TRY(sk_table_next(table, &found, err));
        if (found)
            SK_TRY(refuse_cell(table, place, value, &fellows, err));
    }
    return SK_OK;
}
