/* A bundle is the programs of one batch on their way to a GPU: grouped, compiled on many threads,
 * and loaded. */
#ifndef SK_EVAL_COMPILE_BUNDLE_H
#define SK_EVAL_COMPILE_BUNDLE_H

#include "eval/compile/groups.h"
#include "eval/compile/jit.h"
#include "eval/compile/ptx.h"

typedef struct {
    const sk_group *group;
    sk_module *module;
    void *image; /* between compiling and loading */
} sk_bundled;

/* A zeroed one is empty. */
typedef struct {
    sk_arena arena, *arenas;
    uint32_t arena_count;
    sk_bundled *kernels; /* the longest first */
    uint32_t count;
    /* The programs that are to be run, and their steps before merging. */
    uint64_t programs, own_steps;
    uint64_t merged_steps; /* to be compiled */
    uint64_t passed_steps; /* the steps that all members together run or skip */
    double seconds;        /* that compiling took, or would have, without loading */
} sk_bundle;

typedef struct {
    const sk_form *form;
    sk_ptx_target target;
    uint32_t rows, threads;
    bool align, overlaps;
    double patience; /* the seconds after which no more kernels are begun */
} sk_bundling;

/* Estimates the steps of some programs whose code is in host memory, in far less time than grouping
 * takes. Gives 0 if memory runs out. */
double sk_count_steps(const sk_bundling *how, sk_instruction *code, uint32_t count);

/* Groups the programs of `demes` demes of `size`, whose code is in host memory, in an empty bundle.
 * It must be freed even if this fails. */
sk_status sk_bundle_make(sk_bundle *bundle, const sk_bundling *how, sk_instruction *code,
                         uint32_t demes, uint32_t size, sk_error *err);

/* The steps that the busiest compiling thread will have. */
double sk_bundle_critical_path(const sk_bundle *bundle, uint32_t threads);

/* Fails unless this nvJitLink can compile for that GPU. */
sk_status sk_bundle_try(const sk_jit *jit, uint32_t architecture, sk_error *err);

/* Compiles and loads all kernels. As the threads work, the calling one frees `stale`, whose kernels
 * have ended, and runs the engine's `meanwhile`. A failure to load is the engine's. */
sk_status sk_bundle_compile(sk_bundle *bundle, const sk_bundling *how, const sk_jit *jit,
                            sk_engine *engine, sk_bundle *stale, sk_error *err);

/* Queues a kernel for an evaluation of its members, which must have `outputs`. */
void sk_bundled_run(const sk_bundled *kernel, sk_engine *engine, const sk_evaluation *evaluation);

/* Leaves it empty. Its kernels must have ended. */
void sk_bundle_free(sk_bundle *bundle, sk_engine *engine);

#endif
