/* The checksum of a whole result, which is checked before HDF5 parses any of it. It is text in the
 * file's user block: the first bytes, which HDF5 passes over. docs/results.md has the layout, and
 * tools/python/skerry/reader/integrity.py is the same check in Python. */
#ifndef SK_RECORD_CHECKSUM_H
#define SK_RECORD_CHECKSUM_H

#include "base/status.h"

enum { SK_USER_BLOCK_BYTES = 512 };

/* Fills in the user block of a file that HDF5 has closed. Gives 0 or an errno. */
int sk_checksum_write(const char *path);

/* Fails unless the file matches its checksum, or is HDF5 with no user block, as results of formats
 * 1 and 2 are. `has_checksum` says which. */
sk_status sk_checksum_verify(const char *path, bool *has_checksum, sk_error *err);

/* Fails with the message for a file that cannot be made sense of. */
sk_status sk_not_a_result(const char *path, sk_error *err);

#endif
