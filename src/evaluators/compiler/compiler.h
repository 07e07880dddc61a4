/* Scores programs on a GPU by compiling them, and leaves them to the interpreter that it wraps
 * where that is faster.
 *
 * Submit queues the copy of the offspring's code to the host, and poll compiles it and queues the
 * scoring. Two requests may be between those at once, so that the host compiles for one while the
 * GPU scores the other. */
#ifndef SK_EVALUATORS_COMPILER_COMPILER_H
#define SK_EVALUATORS_COMPILER_COMPILER_H

#include "eval/compile/bundle.h"
#include "eval/compile/forecast.h"
#include "evaluators/interpreter/interpreter.h"

enum { SK_COMPILER_SIDES = 2 };

/* Totals of what has been compiled. */
typedef struct {
    double evaluations;           /* the individuals of those requests */
    double programs, steps;       /* of these, those that had to be scored */
    double kernels, merged_steps; /* that they became */
    double seconds;               /* on the host's clock */
} sk_compiled;

/* Requests take the sides in turn. */
typedef struct {
    sk_request request;
    sk_bundle bundle;       /* whose kernels may still be running */
    uint32_t probed_blocks; /* that the interpreter was timed on, when the request was submitted */
    double timed_steps;     /* that were last scored, on all rows and in all iterations; or 0 */
    bool was_compiled;
} sk_compiler_side;

typedef struct {
    sk_evaluator evaluator;
    sk_jit jit;
    uint32_t threads;     /* that compile; 0 if this rank does not */
    bool is_planned;      /* some rank may compile */
    sk_measures earlier;  /* the totals of earlier starts of the run, on rank 0 */
    sk_compiled released; /* and those of this start, when demes last moved */

    /* Each opening sets the rest. */
    struct sk_compiler_state {
        bool is_on, overlaps;
        bool is_wanted; /* for the requests of this batch */
        sk_engine *engine;
        sk_timeline *timeline;
        sk_instruction *code; /* a pinned copy of the workspace's */
        uint64_t *work;       /* the programs', kept during a probe */
        float *sums, *outputs;
        uint32_t first_mark, capacity;
        sk_compiler_side sides[SK_COMPILER_SIDES];
        uint32_t submitted, polled;
        sk_costs costs;
        double next_probe, next_look; /* on the clock of sk_now() */
        bool paid;                    /* for the last request that was looked at */
        sk_compiled totals;
    } state;
} sk_compiler;

sk_evaluator *sk_compiler_new(sk_interpreter *interpreter);

static inline sk_interpreter *sk_interpreter_of(const sk_compiler *compiler) {
    return (sk_interpreter *)compiler->evaluator.inner;
}

/* Waits for the engine, and frees the kernels. */
void sk_compiler_unload(sk_compiler *self);

/* The rest are in choice.c. Whether a rank with a GPU should be ready to compile. Small jobs never
 * gain by it. */
bool sk_may_compile(const sk_scoring_plan *plan);

/* The compiler's calls of the same names; see sk_evaluator_calls. Start loads nvJitLink where it
 * may be needed. Under fast math it also settles `auto`, in the resolved job too. */
sk_status sk_compiler_claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err);
sk_status sk_compiler_start(sk_evaluator *evaluator, sk_error *err);
void sk_compiler_report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values);

#endif
