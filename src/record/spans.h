/* A result's /timeline. */
#ifndef SK_RECORD_SPANS_H
#define SK_RECORD_SPANS_H

#include "base/status.h"
#include "base/timeline.h"
#include "record/store.h"

/* Writes one of `ranks` timelines, whose spans are those from `first` of `total`. */
sk_status sk_record_timeline(sk_store *store, const sk_timeline *timeline, uint32_t rank,
                             uint32_t ranks, uint64_t first, uint64_t total, sk_error *err);

#endif
