/* Confirms the answers of workers in other processes, by asking for some of them again.
 * confirmation.h says which, and what follows. A generation's answers are final once its best are
 * confirmed. */
#ifndef SK_EVALUATORS_CONFIRM_CONFIRM_H
#define SK_EVALUATORS_CONFIRM_CONFIRM_H

#include "evaluators/log/log.h"

/* It needs a log, since the way to correct an answer is to abandon the segment and replay it. */
sk_evaluator *sk_confirm_new(sk_evaluation_log *log);

#endif
