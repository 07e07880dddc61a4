#include "data/levels.h"

#include "base/arrays.h"
#include "base/text.h"
#include "data/number.h"
#include "data/words.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

sk_level sk_level_of(const char *label) {
    sk_level level = {.label = label};
    /* Long serial numbers that differ could round to one float64. */
    if (sk_read_number(label, &level.number) == SK_NO_NUMBER || !(fabs(level.number) < 0x1p53))
        level.number = (double)NAN;
    return level;
}

/* Where the level is, or would go. */
static uint32_t *slot_of(const sk_levels *levels, sk_level level) {
    const bool is_word = isnan(level.number);
    const double number = level.number == 0 ? 0 : level.number;
    uint64_t hash = is_word ? XXH3_64bits(level.label, strlen(level.label))
                            : XXH3_64bits(&number, sizeof number);
    for (;; hash++) {
        uint32_t *slot = &levels->slots[hash & (2 * (uint64_t)levels->capacity - 1)];
        if (*slot == 0)
            return slot;
        const sk_level *held = &levels->items[*slot - 1];
        if (is_word ? isnan(held->number) && strcmp(held->label, level.label) == 0
                    : held->number == number)
            return slot;
    }
}

uint32_t sk_levels_find(const sk_levels *levels, sk_level level) {
    const uint32_t slot = levels->count ? *slot_of(levels, level) : 0;
    return slot ? slot - 1 : SK_NOWHERE;
}

uint32_t sk_levels_find_any_case(const sk_levels *levels, const char *label) {
    uint32_t found = SK_NOWHERE;
    for (uint32_t i = 0; levels->count < SK_MOST_CASE_MATCHED && i < levels->count; i++) {
        if (!sk_same_letters(levels->items[i].label, label))
            continue;
        if (found != SK_NOWHERE)
            return SK_NOWHERE;
        found = i;
    }
    return found;
}

static void index_all(sk_levels *levels) {
    memset(levels->slots, 0, 2 * sizeof *levels->slots * levels->capacity);
    for (uint32_t i = 0; i < levels->count; i++)
        *slot_of(levels, levels->items[i]) = i + 1;
}

sk_status sk_levels_add(sk_levels *levels, sk_level level, sk_error *err) {
    if (levels->count == levels->capacity) {
        const uint32_t capacity = levels->capacity ? 2 * levels->capacity : 4;
        sk_level *items = realloc(levels->items, capacity * sizeof *items);
        levels->items = items ? items : levels->items;
        uint32_t *slots = items ? realloc(levels->slots, 2 * sizeof *slots * capacity) : NULL;
        if (!slots)
            return SK_NO_MEMORY(err);
        levels->slots = slots;
        levels->capacity = capacity;
        index_all(levels);
    }
    uint32_t *slot = slot_of(levels, level);
    levels->items[levels->count++] = level;
    *slot = levels->count;
    return SK_OK;
}

sk_status sk_levels_count(sk_levels *levels, sk_level level, uint32_t most, sk_arena *arena,
                          uint32_t *index, sk_error *err) {
    if ((*index = sk_levels_find(levels, level)) != SK_NOWHERE) {
        levels->items[*index].count++;
        return SK_OK;
    }
    if (levels->count >= most)
        return SK_OK;
    sk_text label = {0};
    if (level.label)
        sk_text_append(&label, level.label, strlen(level.label));
    else
        sk_text_add_number(&label, level.number, false);
    level.label = SK_TRY_ALLOC(sk_text_keep(&label, arena), err);
    level.count = 1;
    *index = levels->count;
    return sk_levels_add(levels, level, err);
}

static int by_label(const void *a, const void *b) {
    return strcmp(((const sk_level *)a)->label, ((const sk_level *)b)->label);
}

static int by_number(const void *a, const void *b) {
    return sk_compare_doubles(&((const sk_level *)a)->number, &((const sk_level *)b)->number);
}

static int commonest_first(const void *a, const void *b) {
    const uint32_t x = ((const sk_level *)a)->count, y = ((const sk_level *)b)->count;
    return x == y ? by_label(a, b) : x > y ? -1 : 1;
}

void sk_levels_sort(sk_levels *levels, uint32_t most) {
    if (levels->count == 0)
        return;
    qsort(levels->items, levels->count, sizeof *levels->items, commonest_first);
    levels->count = SK_MIN(levels->count, most);
    bool numbers = true;
    for (uint32_t i = 0; i < levels->count; i++)
        numbers &= !isnan(levels->items[i].number);
    qsort(levels->items, levels->count, sizeof *levels->items, numbers ? by_number : by_label);
    index_all(levels);
}

void sk_levels_free(sk_levels *levels) {
    free(levels->items);
    free(levels->slots);
    *levels = (sk_levels){0};
}
