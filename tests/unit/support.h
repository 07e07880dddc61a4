/* What the unit tests share. */
#ifndef SK_TESTS_SUPPORT_H
#define SK_TESTS_SUPPORT_H

#include "evaluators/interpreter/interpreter.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MUST(call)                                                                                 \
    do {                                                                                           \
        sk_error err = {""};                                                                       \
        if ((call) != SK_OK)                                                                       \
            fail_msg("%s", err.message);                                                           \
    } while (0)

/* cmocka 1 and 2 have no name for this in common. */
#define ASSERT_WITHIN(value, low, high) assert_true((value) + 1 > (low) && (value) <= (high))

/* Lists a test once for each engine. It starts with open_bench() and ends with close_bench(). */
#define ON_ENGINE(test, name)                                                                      \
    { #test " on " name, test, NULL, NULL, name }
#define ON_EVERY_ENGINE(test)                                                                      \
    ON_ENGINE(test, "portable"), ON_ENGINE(test, "avx2"), ON_ENGINE(test, "avx512"),               \
        ON_ENGINE(test, "cuda")

typedef struct {
    sk_engine *engine;
    sk_arena arena;
} bench;

/* Skips the test if this machine lacks its engine, but fails it for want of a GPU if the
 * environment has SKERRY_REQUIRE_GPU. */
bench open_bench(void **state);
void close_bench(bench *self);

/* A host copy of engine memory, after all queued work. */
void *download(bench *self, const void *from, size_t bytes);

/* With no `type`, it is a tree that is neither scaled nor fitted unless it says so. */
sk_genome *make_genome(bench *self, const char *yaml, uint32_t inputs);

/* Zeroed cases in host memory, with room for weights, and a column of them. */
sk_cases make_cases(bench *self, uint32_t inputs, uint32_t rows);
float *column_of(const sk_cases *cases, uint32_t column);

/* One deme, created and then bred from random parents until `generations`. */
typedef struct {
    sk_batch batch;
    sk_pool pool;
} offspring;

offspring make_offspring(bench *self, const sk_genome *genome, uint32_t size, uint32_t generations);
sk_pool download_pool(bench *self, const offspring *made);

/* For one deme of `size`. */
sk_interpreter *open_interpreter(bench *self, const sk_genome *genome, const sk_cases *cases,
                                 sk_units units, uint32_t size);

/* Queues the scoring of the deme as it is, without improving it. */
void score(sk_interpreter *interpreter, const offspring *made);

/* Equal bits, or both NaN. */
bool same_float(float a, float b);

/* Zeros, denormals, the ends of ranges, infinities and NaN, with both signs. Gives the count. */
enum { MOST_AWKWARD = 128 };
uint32_t awkward_values(float values[MOST_AWKWARD]);

#endif
