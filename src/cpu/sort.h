/* The CPU engine's segmented sort. */
#ifndef SK_CPU_SORT_H
#define SK_CPU_SORT_H

#include "base/engine.h"

/* See sk_engine_calls.sort. */
sk_sort_key *sk_cpu_sort(sk_engine *engine, const sk_sorting *sorting);

#endif
