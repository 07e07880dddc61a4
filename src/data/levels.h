/* The distinct values of a column, in the order in which they were added. */
#ifndef SK_DATA_LEVELS_H
#define SK_DATA_LEVELS_H

#include "base/arena.h"
#include "base/status.h"

#define SK_NOWHERE UINT32_MAX

enum { SK_MOST_CASE_MATCHED = 256 };

/* Two levels are the same if their numbers are or, where those are NaN, their labels. */
typedef struct {
    const char *label;
    double number;
    uint32_t count; /* for the caller's use */
} sk_level;

/* A zeroed sk_levels is empty. */
typedef struct {
    sk_level *items;
    uint32_t count, capacity;
    uint32_t *slots; /* a hash table of twice the capacity: an item's index from 1, or 0 */
} sk_levels;

/* The level that a label spells, so that 1 and 1.0 are one. It points to the label. */
sk_level sk_level_of(const char *label);

/* Gives the level's index, or SK_NOWHERE. */
uint32_t sk_levels_find(const sk_levels *levels, sk_level level);

/* Gives the index of the only level that has this label but for its case, or SK_NOWHERE. It
 * compares with each, and so finds none in a set of SK_MOST_CASE_MATCHED or more. */
uint32_t sk_levels_find_any_case(const sk_levels *levels, const char *label);

/* Appends a level, whose label must outlive the set. */
sk_status sk_levels_add(sk_levels *levels, sk_level level, sk_error *err);

/* Counts one more of a level, and gives its index. A new one is added with its label in the arena,
 * made from its number if it has none; or, if the set has `most`, gives SK_NOWHERE. */
sk_status sk_levels_count(sk_levels *levels, sk_level level, uint32_t most, sk_arena *arena,
                          uint32_t *index, sk_error *err);

/* Keeps the `most` with the highest counts, and sorts them: by number if all have one, and
 * otherwise by the bytes of their labels. */
void sk_levels_sort(sk_levels *levels, uint32_t most);

void sk_levels_free(sk_levels *levels);

#endif
