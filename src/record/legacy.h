/* Looks for damage in results of formats 1 and 2, which have no checksum. */
#ifndef SK_RECORD_LEGACY_H
#define SK_RECORD_LEGACY_H

#include "record/summary.h"

enum { SK_LAST_LEGACY_FORMAT = 2 };

/* On a damaged file HDF5 can crash, loop for ever or corrupt memory. So a child process reads the
 * file, with a limit on its processor time, and checks its genes against its digest and its
 * solution. The store is a fresh copy, in memory, of the attributes and the front. */
sk_status sk_legacy_open(sk_store *store, const char *path, sk_error *err);

/* Whether the figures and texts agree, wherever the summary says something twice. */
bool sk_legacy_is_consistent(const sk_summary *summary);

#endif
