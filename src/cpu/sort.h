/* The CPU engine's segmented sort. */
#ifndef SK_CPU_SORT_H
#define SK_CPU_SORT_H

#include "base/engine.h"

/* See sk_engine_calls.sort. */
sk_sort_key *sk_cpu_sort(sk_engine *engine, const sk_sorting *sorting);

/* Sorts keys in place, on the calling thread. It overwrites as many in `spare`. */
void sk_sort_keys(sk_sort_key *keys, sk_sort_key *spare, size_t count);

#endif
