/* Scores batches on a GPU by compiling their programs, or by interpreting them where that is
 * faster.
 *
 * A batch is first fetched and later scored. Two may be between those at once, one on each side. */
#ifndef SK_METHODS_COMPILER_H
#define SK_METHODS_COMPILER_H

#include "base/timeline.h"
#include "eval/compile/bundle.h"
#include "eval/compile/forecast.h"
#include "methods/scorer.h"

enum { SK_COMPILER_SIDES = 2, SK_COMPILER_MARKS = 5 * SK_COMPILER_SIDES };

/* Totals of what has been compiled. */
typedef struct {
    double evaluations;           /* the individuals of those batches */
    double programs, steps;       /* of these, those that had to be scored */
    double kernels, merged_steps; /* that they became */
    double seconds;               /* on the host's clock */
} sk_compiled;

typedef struct {
    const sk_jit *jit; /* NULL leaves the compiler off */
    uint32_t threads;
    bool always; /* even where interpreting would be faster */
    bool align, overlaps;
} sk_compiling;

typedef struct {
    sk_bundle bundle;       /* whose kernels may still be running */
    uint32_t probed_blocks; /* that the interpreter was timed on, when the batch was fetched */
    double timed_steps;     /* that were last scored, on all rows and in all iterations; or 0 */
    bool was_compiled;
} sk_compiler_side;

/* A zeroed one is off. */
typedef struct {
    const sk_scorer *scorer;
    sk_compiling how;
    sk_instruction *code; /* a pinned copy of the scorer's */
    float *sums, *outputs;
    uint32_t first_mark;
    sk_compiler_side sides[SK_COMPILER_SIDES];
    sk_costs costs;
    double next_probe, next_look; /* on the clock of sk_now() */
    bool paid;                    /* the last batch that was looked at */
    sk_compiled totals;
} sk_compiler;

/* Takes memory from the scorer's engine, and uses SK_COMPILER_MARKS of its marks. It is off until
 * `how` is set. Failures, here and below, are the engine's. */
void sk_compiler_open(sk_compiler *own, const sk_scorer *scorer, uint32_t capacity,
                      uint32_t first_mark);

/* Whether the next batches are worth fetching. If not, the scorer should have them. */
bool sk_compiler_is_wanted(const sk_compiler *own);

/* Queues the lowering of a batch of offspring, and the copy of its code to the host. */
void sk_compiler_fetch(sk_compiler *own, uint32_t side, const sk_offspring *offspring);

/* Waits for that copy, and compiles it if it is to be. Gives the span of the host's work. */
sk_span sk_compiler_prepare(sk_compiler *own, uint32_t side, const sk_offspring *offspring);

/* Then queues the work that gives each individual its fitness. */
void sk_compiler_score(sk_compiler *own, uint32_t side, const sk_offspring *offspring);

/* Waits for the engine, and frees the kernels. */
void sk_compiler_close(sk_compiler *own);

#endif
