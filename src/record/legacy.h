/* Looks for damage in results of formats 1 and 2, which have no checksum. */
#ifndef SK_RECORD_LEGACY_H
#define SK_RECORD_LEGACY_H

#include "record/summary.h"

enum { SK_LAST_LEGACY_FORMAT = 2 };

/* HDF5 can crash or loop for ever on a damaged file. So a child process, with a limit on its
 * processor time, reads the file first, and checks its genes against its digest and
 * its solution. Call this
 * before opening the file. */
sk_status sk_legacy_probe(const char *path, sk_error *err);

/* Whether the figures and texts agree, wherever the summary says something twice. */
bool sk_legacy_is_consistent(const sk_summary *summary);

#endif
