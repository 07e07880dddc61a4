/* The job's choice between interpreting programs and compiling them. */
#ifndef SK_RUN_EVALUATOR_H
#define SK_RUN_EVALUATOR_H

#include "base/measures.h"
#include "run/state.h"

/* Collective, with an agreed status: loads nvJitLink where it may be needed, and says in `how` what
 * this rank's compiler is to do. Under fast math it settles `auto`, in the resolved job too, and
 * may leave a new, empty engine. */
sk_status sk_evaluator_choose(sk_run_state *run, sk_compiling *how, sk_error *err);

/* Collective: gives rank 0 what all ranks have compiled, over all resumes. */
sk_measures sk_evaluator_totals(const sk_run_state *run);

/* "interpret", "compile", or "mixed" if some of a run's evaluations were of each. */
const char *sk_evaluator_name(const sk_measures *totals, uint64_t evaluations);

#endif
