/* The result's path. HDF5 has no journal, so a result is written under another name and takes its
 * own only when it is whole and on the disk. */
#ifndef SK_RECORD_OUTPUT_H
#define SK_RECORD_OUTPUT_H

#include "base/status.h"
#include "record/store.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    const char *path; /* as the user gave it */
    bool force;
    char target[PATH_MAX]; /* with any link to an earlier result followed */
    char draft[PATH_MAX + 32];
} sk_output;

/* Checks that the path may be written, and that it is none of the run's inputs. Changes no file. */
sk_status sk_output_claim(sk_output *output, const char *path, bool force,
                          const char *const *inputs, uint32_t input_count, sk_error *err);

/* A file with no name on the result's disk, which the caller closes. */
sk_status sk_output_scratch(sk_output *output, FILE **file, sk_error *err);

/* Starts the draft. Failures are the store's, and come out at the end. */
void sk_output_begin(sk_output *output, sk_store *store);

/* Closes the store. If `status` is good and all was written, the draft becomes the result;
 * otherwise it is removed. Gives the first failure. */
sk_status sk_output_end(sk_output *output, sk_store *store, sk_status status, sk_error *err);

#endif
