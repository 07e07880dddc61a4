/* The result's path. HDF5 has no journal, so a result is written under another name and takes its
 * own only when it is whole and on the disk. */
#ifndef SK_RECORD_OUTPUT_H
#define SK_RECORD_OUTPUT_H

#include "base/status.h"
#include "record/lock.h"
#include "record/store.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const char *path; /* as the user gave it */
    bool exists;
    struct stat known; /* of the one file that this run may replace */
    sk_lock lock;
    char target[PATH_MAX]; /* with any link to an earlier result followed */
    char draft[PATH_MAX + 32];
} sk_output;

/* Checks that the path may be written and is none of the run's inputs, keeps other runs from it,
 * and removes the drafts of runs that died. Release it even if this fails. */
sk_status sk_output_claim(sk_output *output, const char *path, bool replace,
                          const char *const *inputs, uint32_t input_count, sk_error *err);

/* Removes the result that the run may replace, if there is one. */
sk_status sk_output_discard(sk_output *output, sk_error *err);

/* Also for a zeroed sk_output. */
void sk_output_release(sk_output *output);

/* A file with no name on the result's disk, which the caller closes. */
sk_status sk_output_scratch(sk_output *output, FILE **file, sk_error *err);

/* Starts the draft. Failures are the store's, and come out at the end. */
void sk_output_begin(sk_output *output, sk_store *store);

/* Closes the store. If `status` is good, the draft gets its checksum and goes to the disk. Gives
 * the first failure. */
sk_status sk_output_end(sk_output *output, sk_store *store, sk_status status, sk_error *err);

/* If `status` is good, the draft becomes the result; otherwise it is removed. */
sk_status sk_output_commit(sk_output *output, sk_status status, sk_error *err);

/* Waits until a file, or a folder's list of names, is on the disk. Gives 0 or an errno. */
int sk_synchronise(const char *path);

/* Writes a file that is not HDF5 just as safely, in place of begin, end and commit. */
sk_status sk_output_put(sk_output *output, const void *bytes, size_t count, sk_error *err);

#endif
