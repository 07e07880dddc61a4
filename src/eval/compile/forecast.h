/* Whether compiling a batch would pay, from what earlier batches cost. */
#ifndef SK_EVAL_COMPILE_FORECAST_H
#define SK_EVAL_COMPILE_FORECAST_H

#include "base/portable.h"

/* Seconds, each 0 until it is measured. */
typedef struct {
    double interpreting; /* for a step on one row, in one iteration */
    double running;      /* the same, for a compiled step that is run or passed over */
    double compiling;    /* for each step of a bundle's critical path */
} sk_costs;

/* The work that a batch needs. */
typedef struct {
    double passes;                  /* rows times iterations */
    double own_steps, passed_steps; /* see sk_bundle */
    double critical_path;
    double grouping; /* the seconds that it took to find these out */
    bool overlaps;   /* the GPU has other demes to score while the host compiles */
} sk_demand;

/* Whether compiling could pay in the best case, where all programs are the same. This needs no look
 * at the programs. */
bool sk_compiling_may_pay(const sk_costs *costs, double passes, uint32_t threads);

/* `interpreting` must be known. Each refusal takes a little off `compiling`, so that one slow
 * compilation is not believed for ever. */
bool sk_compiling_pays(sk_costs *costs, const sk_demand *demand);

#endif
