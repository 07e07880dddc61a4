/* A merge sort in passes, so that threads share a large deme as well as many small ones. */
#include "cpu/sort.h"

/* A pass does four rounds of merging, and so leaves the keys in the buffer that they came from. */
enum { GROWTH = 16 };

typedef struct {
    sk_sort_key *keys, *spare;
    size_t length, run, groups; /* of a segment, of its sorted runs, and its groups of runs */
} pass_args;

static void merge(const sk_sort_key *from, sk_sort_key *to, size_t middle, size_t end) {
    size_t left = 0, right = middle;
    while (left < middle && right < end) {
        const sk_sort_key *a = from + left, *b = from + right;
        /* No branch here: it could not be predicted. */
        const bool take_right =
            (b->major < a->major) | ((b->major == a->major) & (b->minor < a->minor));
        *to++ = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
    }
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + (middle - left), from + right, (end - right) * sizeof *to);
}

static void merge_groups(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    const pass_args *pass = args;
    (void)worker;
    for (uint64_t item = begin; item < end; item++) {
        const size_t start = item % pass->groups * pass->run * GROWTH;
        const size_t count = SK_MIN(pass->run * GROWTH, pass->length - start);
        const size_t offset = item / pass->groups * pass->length + start;
        sk_sort_key *from = pass->keys + offset, *to = pass->spare + offset;
        for (size_t run = pass->run; run < pass->run * GROWTH; run *= 2) {
            for (size_t at = 0; at < count; at += 2 * run)
                merge(from + at, to + at, SK_MIN(run, count - at), SK_MIN(2 * run, count - at));
            sk_sort_key *sorted = to;
            to = from;
            from = sorted;
        }
    }
}

sk_sort_key *sk_cpu_sort(sk_engine *engine, const sk_sorting *sorting) {
    static const sk_kernel kernel = {merge_groups, NULL};
    const size_t length = sorting->length;
    for (size_t run = 1; run < length; run *= GROWTH) {
        const pass_args pass = {sorting->keys, sorting->spare, length, run,
                                SK_DIVIDE_UP(length, run * GROWTH)};
        const sk_launch shape = {.items = sorting->segments * pass.groups,
                                 .cost = 20 * SK_MIN(run * GROWTH, length)};
        sk_engine_launch(engine, &kernel, shape, &pass);
    }
    return sorting->keys;
}
