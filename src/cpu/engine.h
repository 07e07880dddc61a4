/* The CPU engine: OpenMP threads and vector tiles. Its calls return when their work is done. */
#ifndef SK_CPU_ENGINE_H
#define SK_CPU_ENGINE_H

#include "base/engine.h"

/* Seconds between the calls of sk_engine.meanwhile. */
#define SK_MEANWHILE_PERIOD 200e-6

/* `vector` is "portable", "avx2" or "avx512", or NULL for the widest that this processor has. */
sk_status sk_cpu_open(uint32_t threads, const char *vector, sk_engine **engine, sk_error *err);

#endif
