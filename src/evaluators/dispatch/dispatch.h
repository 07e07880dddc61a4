/* Makes the workers of all ranks one pool. Rank 0 hands each point to whichever is free. */
#ifndef SK_EVALUATORS_DISPATCH_DISPATCH_H
#define SK_EVALUATORS_DISPATCH_DISPATCH_H

#include "evaluators/evaluator.h"

/* `inner` takes single points, and is never given more at once than it has workers. The dispatcher
 * declines a request if no rank has room. It tells the user of notices, and numbers the workers of
 * all ranks in turn. */
sk_evaluator *sk_dispatch_new(sk_evaluator *inner);

#endif
