/* A merge sort in passes, so that threads share a large deme as well as many small ones. */
#include "cpu/sort.h"

/* A pass does four rounds of merging, and so leaves the keys in the buffer that they came from. */
enum { GROWTH = 16 };

typedef struct {
    sk_sort_key *keys, *spare;
    /* The length of a segment and of its sorted runs, and how many groups of runs it has. */
    size_t length, run, groups;
} pass_args;

/* No branch here: it could not be predicted. */
static bool precedes(const sk_sort_key *a, const sk_sort_key *b) {
    return (a->major < b->major) | ((a->major == b->major) & (a->minor < b->minor));
}

/* Runs of one length can be merged from both ends, which gives the processor two chains of work. */
static void merge_equal(const sk_sort_key *from, sk_sort_key *to, size_t run) {
    size_t left = 0, right = run, last_left = run - 1, last_right = 2 * run - 1;
    for (size_t i = 0; i < run; i++) {
        const bool take_right = precedes(from + right, from + left),
                   take_last_left = precedes(from + last_right, from + last_left);
        to[i] = from[take_right ? right : left];
        to[2 * run - 1 - i] = from[take_last_left ? last_left : last_right];
        right += take_right;
        left += !take_right;
        last_left -= take_last_left;
        last_right -= !take_last_left;
    }
}

static void merge(const sk_sort_key *from, sk_sort_key *to, size_t middle, size_t end) {
    size_t left = 0, right = middle;
    while (left < middle && right < end) {
        const bool take_right = precedes(from + right, from + left);
        *to++ = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
    }
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + (middle - left), from + right, (end - right) * sizeof *to);
}

/* Takes sorted runs through one pass. */
static void merge_runs(sk_sort_key *from, sk_sort_key *to, size_t count, size_t first_run) {
    for (size_t run = first_run; run < first_run * GROWTH; run *= 2) {
        size_t at = 0;
        for (; at + 2 * run <= count; at += 2 * run)
            merge_equal(from + at, to + at, run);
        merge(from + at, to + at, SK_MIN(run, count - at), count - at);
        sk_sort_key *sorted = to;
        to = from;
        from = sorted;
    }
}

void sk_sort_keys(sk_sort_key *keys, sk_sort_key *spare, size_t count) {
    for (size_t run = 1; run < count; run *= GROWTH)
        merge_runs(keys, spare, count, run);
}

static void merge_groups(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    const pass_args *pass = args;
    (void)worker;
    for (uint64_t item = begin; item < end; item++) {
        const size_t start = item % pass->groups * pass->run * GROWTH;
        const size_t count = SK_MIN(pass->run * GROWTH, pass->length - start);
        const size_t offset = item / pass->groups * pass->length + start;
        merge_runs(pass->keys + offset, pass->spare + offset, count, pass->run);
    }
}

/* Sorts only the keys below an estimated bound, which almost always includes all that are
 * wanted. */
static void pick_first(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    const sk_sorting *sorting = args;
    const size_t length = sorting->length;
    const uint64_t bound = ((uint64_t)(sorting->wanted + sorting->wanted / 2 + 8) << 32) / length;
    (void)worker;
    for (uint64_t segment = begin; segment < end; segment++) {
        sk_sort_key *keys = sorting->keys + segment * length;
        size_t count = 0;
        for (size_t i = 0; i < length; i++)
            if (keys[i].major < bound) {
                const sk_sort_key low = keys[i];
                keys[i] = keys[count];
                keys[count++] = low;
            }
        count = count < sorting->wanted ? length : count;
        sk_sort_keys(keys, sorting->spare + segment * length, count);
    }
}

sk_sort_key *sk_cpu_sort(sk_engine *engine, const sk_sorting *sorting) {
    static const sk_kernel kernel = {.cpu = merge_groups}, picking = {.cpu = pick_first};
    const size_t length = sorting->length;
    if (sorting->even && sorting->wanted <= length / 8) {
        sk_engine_launch(engine, &picking, (sk_launch){sorting->segments, .cost = 10 * length},
                         sorting);
        return sorting->keys;
    }
    for (size_t run = 1; run < length; run *= GROWTH) {
        const pass_args pass = {sorting->keys, sorting->spare, length, run,
                                SK_DIVIDE_UP(length, run * GROWTH)};
        const sk_launch shape = {.items = sorting->segments * pass.groups,
                                 .cost = 20 * SK_MIN(run * GROWTH, length)};
        sk_engine_launch(engine, &kernel, shape, &pass);
    }
    return sorting->keys;
}
