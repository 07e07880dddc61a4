#include "data/numbered.h"

#include <math.h>

enum { FEWEST_ROWS = 3 };

/* The numbers of one line, from left to right. */
typedef struct {
    uint32_t count;
    double first, step;
    bool ordered, even; /* they rise or fall throughout; and by equal steps */
    bool whole, years;
} sequence;

/* The cells below one of the line's. */
typedef struct {
    double cell; /* NaN if the line has no number here */
    double least, most, first, second;
    uint32_t count;
    bool cell_is_bare, cell_has_unit, any_bare, any_unit; /* bare: with no decimal mark */
} column;

/* Describes the numbers among a line's fields. */
static sequence measure(const sk_fields *fields) {
    sequence numbers = {.ordered = true, .even = true, .whole = true, .years = true};
    double last = 0, value;
    for (size_t i = 0; i < fields->count; i++) {
        const sk_numeral spelling = sk_preview_number(fields->items[i], &value);
        if (spelling == SK_NO_NUMBER)
            continue;
        numbers.first = ++numbers.count == 1 ? value : numbers.first;
        numbers.step = numbers.count == 2 ? value - last : numbers.step;
        numbers.ordered &= numbers.count == 1 || (value - last) * numbers.step > 0;
        numbers.even &=
            numbers.count == 1 || fabs(value - last - numbers.step) < 1e-6 * fabs(numbers.step);
        numbers.whole &= spelling == SK_UNMARKED;
        numbers.years &= spelling == SK_UNMARKED && value >= 1800 && value <= 2200;
        last = value;
    }
    numbers.even &= numbers.count >= 3;
    return numbers;
}

static void take_cells(const sk_fields *fields, column *columns, size_t count, bool is_top) {
    for (size_t i = 0; i < SK_MIN(count, fields->count); i++) {
        column *entry = &columns[i];
        double value = (double)NAN;
        const bool bare = sk_preview_number(fields->items[i], &value) == SK_UNMARKED;
        const bool has_unit = sk_read_number(fields->items[i], NULL) == SK_NO_NUMBER;
        if (is_top)
            *entry = (column){value, HUGE_VAL, -HUGE_VAL, .cell_is_bare = bare,
                              .cell_has_unit = has_unit};
        if (is_top || isnan(value))
            continue;
        entry->first = ++entry->count == 1 ? value : entry->first;
        entry->second = entry->count == 2 ? value : entry->second;
        entry->least = SK_MIN(entry->least, value);
        entry->most = SK_MAX(entry->most, value);
        entry->any_bare |= bare;
        entry->any_unit |= has_unit;
    }
}

/* How a line's numbers stand to the rows below. */
typedef struct {
    uint32_t far;   /* beyond their column by more than its range */
    uint32_t odd;   /* far, or spelt as nothing in their column is */
    bool continues; /* the first leads into its column by an equal step, as a time does */
    bool others_ordered, others_even, others_years;
} contrast;

static void compare(const column *columns, size_t count, contrast *found) {
    bool is_first = true;
    for (const column *entry = columns; entry < columns + count; entry++) {
        if (isnan(entry->cell) || entry->count < FEWEST_ROWS)
            continue;
        const double range = entry->most - entry->least, step = entry->second - entry->first;
        const bool far = entry->cell < entry->least - range || entry->cell > entry->most + range;
        found->far += far;
        found->odd += far || (entry->cell_is_bare && !entry->any_bare) ||
                      (entry->cell_has_unit && !entry->any_unit);
        found->continues |= is_first && fabs(entry->first - entry->cell - step) < 0.01 * fabs(step);
        is_first = false;
    }
}

static sk_naming naming_of(const sk_preview_line *line, sequence numbers, contrast found) {
    const bool all_far = found.far == numbers.count, all_odd = found.odd == numbers.count;
    const bool stands_out = numbers.even && !found.others_even;
    const bool counts = numbers.ordered && numbers.whole && numbers.first == 0 &&
                        numbers.step == 1 &&
                        (numbers.even || numbers.count == 2); /* as pandas names columns */
    const bool years = numbers.years && numbers.ordered && !found.others_years;
    /* A word above numbers is a name, or else a bad cell in a row like the others. */
    if (line->strays > 0)
        return line->strays > numbers.count || stands_out || years ||
                       (all_odd && numbers.ordered &&
                        (all_far || (numbers.whole && !line->starts_with_number)))
                   ? SK_SURELY_NAMES
                   : SK_MAY_BE_NAMES;
    const bool labelled = line->words > 0 || line->starts_empty;
    if ((counts && (line->starts_empty || (all_odd && numbers.count >= 4))) ||
        (numbers.ordered && all_far && numbers.count + labelled >= 3 &&
         (numbers.even || (numbers.whole && (labelled || numbers.count >= 5)))) ||
        (years && (numbers.even || (all_odd && numbers.count + labelled >= 3))))
        return SK_SURELY_NAMES;
    if (numbers.count + labelled < 2)
        return SK_LIKE_A_ROW;
    if (numbers.ordered && all_odd && numbers.count >= 3)
        return SK_MAY_BE_NAMES;
    const bool doubtful = (all_far && (numbers.whole || (numbers.ordered && numbers.count >= 2))) ||
                          (counts && all_odd) || (years && (numbers.count >= 2 || all_odd)) ||
                          (stands_out && (counts || numbers.count >= 5)) ||
                          (numbers.ordered && numbers.count >= 8 && !found.others_ordered);
    return doubtful && !found.continues ? SK_MAY_BE_NAMES : SK_LIKE_A_ROW;
}

static size_t count_quotes(const char *text) {
    size_t count = 0;
    for (; (text = strchr(text, '"')); text++)
        count++;
    return count;
}

/* R and pandas put names in quotes, and leave the rows' numbers bare. */
static bool is_quoted_alone(const sk_preview_line *line, const sk_preview_line *end) {
    bool alone =
        line + 1 < end && line->numbers >= 2 && count_quotes(line->text) == 2 * (size_t)line->count;
    for (const sk_preview_line *row = line + 1; alone && row < end; row++)
        alone = count_quotes(row->text) <= 2 * (size_t)(row->count - row->numbers);
    return alone;
}

sk_status sk_classify_numbers(sk_preview *preview, const sk_preview_line *line, sk_naming *naming,
                              sk_error *err) {
    const sk_preview_line *end = preview->lines + preview->count;
    *naming = is_quoted_alone(line, end) ? SK_SURELY_NAMES : SK_LIKE_A_ROW;
    if (*naming == SK_SURELY_NAMES)
        return SK_OK;
    SK_TRY(sk_preview_split(preview, line->text, preview->delimiter, err));
    const sequence numbers = measure(&preview->fields);
    if (numbers.count == 0 || (line + 1 == end && !line->strays) ||
        !(numbers.ordered || numbers.whole || line->strays))
        return SK_OK;
    const size_t count = preview->fields.count;
    column *columns = SK_TRY_NEW(&preview->arena, column, count, err);
    take_cells(&preview->fields, columns, count, true);
    contrast found = {0};
    for (const sk_preview_line *row = line + 1; row < end; row++) {
        SK_TRY(sk_preview_split(preview, row->text, preview->delimiter, err));
        take_cells(&preview->fields, columns, count, false);
        const sequence other = measure(&preview->fields);
        found.others_ordered |= other.ordered && other.count > 0;
        found.others_even |= other.even && row == line + 1;
        found.others_years |= other.years && other.count > 0;
    }
    compare(columns, count, &found);
    *naming = naming_of(line, numbers, found);
    return SK_OK;
}
