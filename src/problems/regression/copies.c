/* An input that is a copy of the target makes a perfect model that says nothing. */
#include "data/cell.h"
#include "problems/regression/intake.h"

#include <math.h>

/* In fewer rows, two columns may agree by chance. */
enum { FEWEST_ROWS = 6 };

typedef struct {
    uint32_t place;
    uint64_t equal; /* rows */
} suspect;

/* One of the numbers may have been rounded, to float32 or to seven digits. */
static bool are_equal(const sk_table *table, uint32_t column, uint32_t target) {
    const double a = sk_cell_estimate(table, column), b = sk_cell_estimate(table, target);
    if (!isnan(a) || !isnan(b))
        return fabs(a - b) <= 5e-7 * fabs(b);
    return table->texts[column] && table->texts[target] &&
           sk_same_letters(table->texts[column], table->texts[target]);
}

static sk_status refuse(const sk_intake *intake, const suspect *copies, uint32_t count,
                        sk_error *err) {
    const sk_table *table = &intake->parts[0].table;
    sk_error_set(err, "%s:", table->path);
    for (uint32_t i = 0; i < SK_MIN(count, 8); i++)
        sk_error_add(err, "%s column %u (%.40s)", i ? " and" : "", copies[i].place + 1,
                     table->names[copies[i].place]);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s equal%s the target, %.80s, in every row, so a model would only copy it; "
                   "list it in problem.ignore, or set problem.keep_copies to true",
                   err->message, count > 1 ? "" : "s", table->names[intake->target]);
}

/* Reads only as far as the first row in which each input has differed. A lone input that equals the
 * target hides no other, and is the answer. */
sk_status sk_intake_check_copies(sk_intake *intake, sk_error *err) {
    const sk_source *source = intake->source;
    sk_table *table = &intake->parts[0].table;
    uint32_t count = intake->column_count;
    if (!source->data || source->keep_copies || source->task == SK_SERIES || count == 1)
        return SK_OK;
    suspect *copies = SK_TRY_NEW(&intake->arena, suspect, count, err);
    for (uint32_t i = 0; i < count; i++)
        copies[i].place = intake->columns[i].place;
    double least = HUGE_VAL, most = -HUGE_VAL;
    sk_table_rewind(table);
    for (bool found; count > 0;) {
        SK_TRY(sk_table_next(table, &found, err));
        if (!found)
            break;
        if (sk_cell_is_gap(table, intake->target, intake->target_is_text))
            continue;
        least = fmin(least, sk_cell_estimate(table, intake->target));
        most = fmax(most, sk_cell_estimate(table, intake->target));
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            const bool gap = sk_cell_is_gap(table, copies[i].place, intake->target_is_text);
            copies[i].equal += !gap;
            if (gap || are_equal(table, copies[i].place, intake->target))
                copies[kept++] = copies[i];
        }
        count = kept;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (copies[i].equal >= FEWEST_ROWS)
            copies[kept++] = copies[i];
    /* Rounding hides the difference between two timestamps, say. */
    const bool varies = intake->target_is_text || most - least > 1e-3 * fabs(most);
    return kept > 0 && varies ? refuse(intake, copies, kept, err) : SK_OK;
}
