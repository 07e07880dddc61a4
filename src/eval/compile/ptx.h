/* Merged programs as a GPU's kernel, in PTX. A thread gives one member's output on one row. */
#ifndef SK_EVAL_COMPILE_PTX_H
#define SK_EVAL_COMPILE_PTX_H

#include "base/text.h"
#include "eval/compile/align.h"
#include "eval/form.h"

enum { SK_PTX_THREADS = 128 };

/* The kernel's parameter. It leaves outputs as an sk_evaluation of the members has them. */
typedef struct {
    const float *columns; /* at the first block that is wanted */
    float *outputs;
    uint64_t zero;
} sk_ptx_args;

/* What a kernel is written for. */
typedef struct {
    sk_programs programs; /* with its user functions in host memory */
    uint32_t blocks;      /* in a column */
    uint32_t architecture;
} sk_ptx_target;

void sk_ptx_write(sk_text *out, const sk_merged *merged, const sk_ptx_target *target);

#endif
