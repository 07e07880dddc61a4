/* For a problem whose values depend on the point alone: evaluates no point twice. A point is what
 * the worker sees, so different genes may be the same one. A request for a point that is under way
 * waits for that evaluation. A failure is remembered like any answer. */
#ifndef SK_EVALUATORS_CACHE_CACHE_H
#define SK_EVALUATORS_CACHE_CACHE_H

#include "evaluators/log/log.h"

/* The log has only what was really evaluated, and a resumed run fills the cache from it. */
sk_evaluator *sk_cache_new(sk_evaluation_log *log);

#endif
