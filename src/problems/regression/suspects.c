/* Numbers that may stand for missing cells. Only the user knows, so the reading stops at them. */
#include "data/cell.h"
#include "problems/regression/intake.h"

#include <math.h>
#include <stdio.h>

/* The two greatest distinct values so far. */
typedef struct {
    double first, second;
} podium;

static void offer(podium *top, double value) {
    if (value > top->first)
        *top = (podium){value, top->first};
    else if (value > top->second && value < top->first)
        top->second = value;
}

/* How many times the range of the other values a number must be from them, to be a fill value. With
 * either sign, those are 99, 999, 9999.9 and so on, the 999.25 of well logs, the ends of the
 * integer and float types, NetCDF's default, and great powers of ten. */
static double distance_for(double value) {
    static const char ends[] = " 999.25 32767 32768 65535 2.14748e+09 4.29497e+09 9.22337e+18 "
                               "9.96921e+36 3.40282e+38 1.79769e+308 ";
    char text[32];
    snprintf(text, sizeof text, " %.6g ", fabs(value));
    const char *rest = text + strspn(text, " 9.");
    if (fabs(value) >= 99 && (!*rest || strstr(ends, text) || (*rest == 'e' && rest > text + 3)))
        return 1;
    /* Six digits make 1e+07 of 9999999. */
    if (fabs(value) > 1e6 && strncmp(text, " 1e", 3) == 0)
        return fabs(value) < 1e15 && value == -fabs(value) ? 10 : 1e4;
    return HUGE_VAL;
}

/* A column's least or greatest value, if that may be a fill value and is far from the rest, or is
 * its only negative one. Otherwise 0. */
static double suspect_in(const sk_intake *intake, size_t column) {
    const bool is_target = column == intake->schema.input_count;
    const sk_scaling scaling = is_target ? (sk_scaling){0, 1} : intake->input_scalings[column];
    podium top = {-HUGE_VAL, -HUGE_VAL}, bottom = top;
    for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        for (size_t row = 0; row < set->rows; row++) {
            const double value =
                is_target ? set->target[row] : (double)set->columns[column * set->padded + row];
            offer(&top, value);
            offer(&bottom, -value);
        }
    const double least = scaling.centre - scaling.scale * bottom.first,
                 low = scaling.centre - scaling.scale * bottom.second,
                 high = scaling.centre + scaling.scale * top.second,
                 most = scaling.centre + scaling.scale * top.first;
    if (!(low <= high)) /* it has one value, or two */
        return least < 0 && distance_for(least) == 1 && fabs(most) < -least / 10 ? least : 0;
    if (least < 0 && distance_for(least) == 1 && distance_for(most) == 1 &&
        low - least > high - low && most - high > high - low)
        return least;
    const bool alone = low >= 0 && distance_for(least) == 1;
    if (least < 0 && (alone || low - least > distance_for(least) * (most - low)))
        return least;
    return most - high > distance_for(most) * (high - least) ? most : 0;
}

/* Names the first cell that has the value, if one does. */
static sk_status refuse(sk_intake *intake, uint32_t column, double value, sk_error *err) {
    for (sk_part *part = intake->parts; part < intake->parts + intake->part_count; part++) {
        sk_table_rewind(&part->table);
        for (int mark = 0; mark >= 0;) {
            SK_TRY(sk_part_next(part, &mark, err));
            const uint32_t place = part->places[column];
            const double cell = mark < 0 ? 0 : sk_cell_estimate(&part->table, place);
            if (!(fabs(cell - value) <= 1e-6 * fabs(value)))
                continue;
            sk_text number = {0};
            sk_text_add_number(&number, cell, !part->table.line && (double)(float)cell == cell);
            sk_error_set(
                err,
                "is far from the rest of its column, and may stand for a missing cell; set "
                "problem.missing_marks to [%s] if it does, with any other such marks, or "
                "problem.keep_extremes to true if it is a value",
                sk_text_get(&number));
            sk_text_free(&number);
            return SK_CELL_FAIL(&part->table, place, err, err->message);
        }
    }
    return SK_OK;
}

sk_status sk_intake_check_extremes(sk_intake *intake, sk_error *err) {
    const sk_source *source = intake->source;
    const uint32_t inputs = intake->schema.input_count;
    for (uint32_t i = 0; source->data && !source->keep_extremes && i <= inputs; i++) {
        const bool target = i == inputs;
        const double value = suspect_in(intake, i);
        if (value != 0)
            SK_TRY(refuse(intake,
                          target ? intake->target : intake->columns[intake->inputs[i].column].place,
                          value, err));
    }
    return SK_OK;
}
