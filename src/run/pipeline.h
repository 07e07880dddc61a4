/* Queues a batch's work on the engine.
 *
 * Interpreted generations are queued all at once. For the compiler, a batch's demes are split in
 * two parts, which take sub-batches in turn: while the host compiles one part's generation, the GPU
 * scores the other's. So the last sub-batch of a batch is left open, for the next batch's first to
 * go before.
 */
#ifndef SK_RUN_PIPELINE_H
#define SK_RUN_PIPELINE_H

#include "run/local_demes.h"

/* The most entries that a batch makes in its logbook. */
uint32_t sk_pipeline_entries(const sk_plan *plan);

/* Failures, here and below, are the engine's. The batch must stay as it is until it finishes. */
void sk_pipeline_add(sk_local_demes *own, const sk_deme_batch *deme_batch);

/* Queues the rest of any open sub-batch. */
void sk_pipeline_drain(sk_local_demes *own);

#endif
