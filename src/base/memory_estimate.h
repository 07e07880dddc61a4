/* An engine that runs nothing and adds up what is asked of it, so that the code that sets a run up
 * also says how much memory the run needs. Its memory is all NULL. */
#ifndef SK_BASE_MEMORY_ESTIMATE_H
#define SK_BASE_MEMORY_ESTIMATE_H

#include "base/engine.h"

typedef struct {
    sk_engine engine;
    uint64_t engine_bytes, pinned_bytes, shared_bytes;
} sk_memory_estimate;

/* Only allocate, share, map and reserve_marks may be called. It needs no closing. */
sk_memory_estimate sk_memory_estimate_make(void);

static inline bool sk_is_memory_estimate(const sk_engine *engine) { return !engine->calls->launch; }

#endif
