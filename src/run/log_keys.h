/* The hashes that tie a log, and each of its lines, to a job. They do not depend on where its
 * folder is. */
#ifndef SK_RUN_LOG_KEYS_H
#define SK_RUN_LOG_KEYS_H

#include "run/plan.h"

typedef struct {
    uint64_t identity, former_identity; /* the second as release 0.1.0 made it */
    size_t gene_bytes;
} sk_log_keys;

/* `stored` is NULL, or the job of the result that is resumed. */
sk_log_keys sk_log_keys_of(const sk_plan *plan, const sk_job *stored);

/* It is never 0. */
uint64_t sk_log_key(const sk_log_keys *keys, bool is_former, uint64_t number,
                    const uint32_t *genes);

/* Of all in a job that a log's evaluations depend on, as far as is known. */
uint64_t sk_log_job(const sk_plan *plan);

#endif
