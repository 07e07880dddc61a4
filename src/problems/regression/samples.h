/* Where regression's rows come from: a delimited file, or a formula. */
#ifndef SK_PROBLEMS_REGRESSION_SAMPLES_H
#define SK_PROBLEMS_REGRESSION_SAMPLES_H

#include "data/table.h"
#include "job/keys.h"

/* The columns are the inputs, then the target. The caller frees both matrices, even on failure. */
typedef struct {
    const char **names;
    sk_matrix train, test;
} sk_samples;

typedef struct {
    sk_node *data, *target, *ignore;
    sk_node *test; /* a second file, or NULL */
} sk_file_source;

sk_status sk_samples_read(const sk_file_source *source, sk_arena *arena, sk_samples *samples,
                          const sk_listener *listener, sk_error *err);

typedef enum { SK_SAMPLING_GRID, SK_SAMPLING_RANDOM } sk_sampling;

typedef struct {
    sk_node *formula, *inputs;
    uint32_t rows, sampling;
} sk_formula_source;

/* Gives training rows only. */
sk_status sk_samples_generate(const sk_formula_source *source, uint64_t seed, sk_arena *arena,
                              sk_samples *samples, const sk_listener *listener, sk_error *err);

#endif
