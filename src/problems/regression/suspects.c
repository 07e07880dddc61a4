/* Numbers that may stand for missing cells. Only the user knows, so they get a note. */
#include "problems/regression/intake.h"

#include <math.h>
#include <stdio.h>

/* The two greatest distinct values so far. */
typedef struct {
    float first, second;
} podium;

static void offer(podium *top, float value) {
    if (value > top->first)
        *top = (podium){value, top->first};
    else if (value > top->second && value < top->first)
        top->second = value;
}

/* 99, 999, 9999.9 and so on, or the 999.25 of well logs, with either sign. */
static bool is_nines(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.6g", fabs(value));
    return fabs(value) >= 99 && (!text[strspn(text, "9.")] || strcmp(text, "999.25") == 0);
}

/* A column's least or greatest value, if that is all nines and is far from the rest, or is its only
 * negative one. Otherwise 0. */
static double suspect_in(const sk_intake *intake, size_t column, sk_scaling scaling) {
    podium top = {-INFINITY, -INFINITY}, bottom = top;
    for (const sk_filling *set = intake->sets; set < intake->sets + 2; set++)
        for (size_t row = 0; row < set->rows; row++) {
            offer(&top, set->columns[column * set->padded + row]);
            offer(&bottom, -set->columns[column * set->padded + row]);
        }
    const double least = scaling.centre - scaling.scale * (double)bottom.first,
                 low = scaling.centre - scaling.scale * (double)bottom.second,
                 high = scaling.centre + scaling.scale * (double)top.second,
                 most = scaling.centre + scaling.scale * (double)top.first;
    if (!(low <= high)) /* it has one value, or two */
        return 0;
    if (least < 0 && (low >= 0 || low - least > most - low) && is_nines(least))
        return least;
    return most - high > high - least && is_nines(most) ? most : 0;
}

void sk_intake_note_suspects(const sk_intake *intake) {
    const uint32_t inputs = intake->schema.input_count;
    for (uint32_t i = 0; i <= inputs; i++) {
        const bool target = i == inputs;
        const double value =
            suspect_in(intake, i, target ? intake->scaling : intake->input_scalings[i]);
        if (value == 0)
            continue;
        const sk_table *table = &intake->parts[0].table;
        const uint32_t place =
            target ? intake->target : intake->columns[intake->inputs[i].column].place;
        sk_note(intake->listener,
                "%s: column %u (%.40s) has %.6g, far from its other values; if that stands for a "
                "missing cell, list it in problem.missing_marks",
                table->path, place + 1, table->names[place], value);
        return;
    }
}
