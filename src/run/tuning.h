/* The settings of a run that cannot change its answer. */
#ifndef SK_RUN_TUNING_H
#define SK_RUN_TUNING_H

#include <stdint.h>

typedef struct {
    uint32_t threads;   /* 0 for this rank's share of the cores */
    const char *vector; /* see sk_cpu_open() */
} sk_tuning;

#endif
