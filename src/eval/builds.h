/* The forms' GPU kernels come in four builds: with the cheap functions and losses alone, or with
 * all; and exact or fast. */
#ifndef SK_EVAL_BUILDS_H
#define SK_EVAL_BUILDS_H

#include "base/kernel.h"
#include "eval/form.h"

/* X(name, suffix, functions, fast) */
#define SK_BUILDS(X, name)                                                                         \
    X(name, lean, SK_ARITHMETIC, false)                                                            \
    X(name, full, SK_ANY_FUNCTION, false)                                                          \
    X(name, lean_fast, SK_ARITHMETIC, true)                                                        \
    X(name, full_fast, SK_ANY_FUNCTION, true)

/* The .c file says SK_KERNEL_BUILDS(name), which defines `name` as an array of kernels whose CPU
 * half is name_cpu. The .cu file says the same, which publishes builds of the template name_global.
 */
#ifdef __CUDACC__
#define SK_BUILD_HALF(name, suffix, functions, fast)                                               \
    SK_CUDA_HALF(name##_##suffix, (name##_global<functions, fast>));
#define SK_KERNEL_BUILDS(name) SK_BUILDS(SK_BUILD_HALF, name) static_assert(true)
#else
#define SK_BUILD_KERNEL(name, suffix, functions, fast) SK_KERNEL_FROM(name##_##suffix, name##_cpu);
#define SK_BUILD_ENTRY(name, suffix, functions, fast) &name##_##suffix,
#define SK_KERNEL_BUILDS(name)                                                                     \
    SK_BUILDS(SK_BUILD_KERNEL, name)                                                               \
    static const sk_kernel *const name[] = {SK_BUILDS(SK_BUILD_ENTRY, name)}
#endif

static inline bool sk_is_lean(const sk_evaluation *evaluation) {
    return !(evaluation->programs.functions & ~SK_ARITHMETIC) &&
           evaluation->cases.loss.kind <= SK_LOSS_ABSOLUTE && !evaluation->cases.weighted;
}

/* The index of the smallest build that can do the work. */
static inline size_t sk_build_for(const sk_evaluation *evaluation) {
    return (sk_is_lean(evaluation) ? 0 : 1) + (evaluation->programs.fast ? 2 : 0);
}

#endif
