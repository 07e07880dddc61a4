/* Whether a run compiles, and what its result says of that. */
#ifndef SK_EVALUATORS_COMPILER_CHOICE_H
#define SK_EVALUATORS_COMPILER_CHOICE_H

#include "evaluators/compiler/compiler.h"

/* Whether a rank with a GPU should be ready to compile. Small jobs never gain by it. */
bool sk_may_compile(const sk_scoring_plan *plan);

/* The compiler's calls of the same names; see sk_evaluator_calls. Start loads nvJitLink where it
 * may be needed. Under fast math it also settles `auto`, in the resolved job too. */
sk_status sk_compiler_claim(sk_evaluator *evaluator, bool *is_replacing, sk_error *err);
sk_status sk_compiler_start(sk_evaluator *evaluator, sk_error *err);
void sk_compiler_report(sk_evaluator *evaluator, uint64_t evaluations, sk_values *values);

#endif
