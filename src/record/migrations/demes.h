/* The demes of a result of format 1 or 2. */
#ifndef SK_RECORD_MIGRATIONS_DEMES_H
#define SK_RECORD_MIGRATIONS_DEMES_H

#include "record/store.h"

/* Reads one of the `demes` that are stored into today's arrays, which must be in host memory. It
 * does not check the digest, since opening such a result has. A failure is the store's. */
void sk_read_old_deme(sk_store *store, uint32_t deme, uint32_t demes, const sk_arrays *state);

#endif
