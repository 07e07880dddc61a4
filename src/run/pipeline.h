/* Queues a flight's work on a holding's engine.
 *
 * Interpreted generations are queued all at once. For the compiler, a flight's demes are split in
 * two parts, which take laps in turn: while the host compiles one part's generation, the GPU scores
 * the other's. So the last lap of a flight is left open, for the next flight's first to go before.
 */
#ifndef SK_RUN_PIPELINE_H
#define SK_RUN_PIPELINE_H

#include "run/holding.h"

/* The most entries that a flight makes in its logbook. */
uint32_t sk_pipeline_entries(const sk_plan *plan);

/* Failures, here and below, are the engine's. The flight must stay as it is until it lands. */
void sk_pipeline_add(sk_holding *own, const sk_flight *flight);

/* Queues the rest of any open lap. */
void sk_pipeline_drain(sk_holding *own);

#endif
