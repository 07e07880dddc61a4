/* The generation loop. It queues a batch's work on the engine of a rank's demes.
 *
 * The evaluator divides a batch into parts. Each part receives its migrants, and then in each
 * generation the method is asked for offspring, those are submitted to the evaluator, and the
 * method is told when it has replied. While one part waits for its reply, others go on. */
#ifndef SK_RUN_PIPELINE_H
#define SK_RUN_PIPELINE_H

#include "run/local_demes.h"

/* The most events that a batch adds to its timers. */
uint32_t sk_pipeline_events(const sk_plan *plan);

/* The batch must stay as it is until it has finished. If the evaluator overlaps batches, the last
 * generation of the last part is left under way. */
sk_status sk_pipeline_add(sk_local_demes *self, const sk_deme_batch *batch, sk_error *err);

/* Queues the rest of what was left so. */
sk_status sk_pipeline_drain(sk_local_demes *self, sk_error *err);

#endif
