/* The parts of a result that grow with the run: /fitness and /timeline. */
#ifndef SK_RECORD_SERIES_H
#define SK_RECORD_SERIES_H

#include "base/census.h"
#include "base/status.h"
#include "base/timeline.h"
#include "record/store.h"

#include <stdio.h>

/* Copies a file that holds an sk_census for each generation and deme, a piece at a time. */
sk_status sk_record_fitness(sk_store *store, FILE *spool, uint32_t generations, uint32_t demes,
                            sk_error *err);

/* Writes one of `ranks` timelines, whose spans are those from `first` of `total`. */
sk_status sk_record_timeline(sk_store *store, const sk_timeline *timeline, uint32_t rank,
                             uint32_t ranks, uint64_t first, uint64_t total, sk_error *err);

#endif
