/* For slow scoring: cuts each deme's offspring into single points, and keeps the workers busy with
 * them. A deme goes on as soon as its own have come back, so the workers need not wait for a
 * generation's slowest. Rank 0 holds all the demes, since breeding costs nothing beside such
 * scoring.
 *
 * A deme does not wait for a straggler either, which it takes to have failed. That is so if it
 * times out, and the run is then exactly the one that would have waited. If it answers, the
 * segment is abandoned and replayed. A segment ends only when it has no stragglers left. guesses.h
 * limits what is lost that way.
 *
 * Segments are single vote intervals. A signal, the time limit or a checkpoint does not wait for
 * one to end. The segment is abandoned, and shorter ones go as far as recalled answers allow. */
#ifndef SK_EVALUATORS_QUEUE_QUEUE_H
#define SK_EVALUATORS_QUEUE_QUEUE_H

#include "evaluators/evaluator.h"

/* `inner` takes single points, and declines those that it has no room for. */
sk_evaluator *sk_queue_new(sk_evaluator *inner);

#endif
