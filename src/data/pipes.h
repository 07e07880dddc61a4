/* A table is read several times, so one that comes through a pipe is first copied to a file.
 * The copies that data/conversion.h makes are kept with those. */
#ifndef SK_DATA_PIPES_H
#define SK_DATA_PIPES_H

#include "base/text.h"

enum { SK_MAX_PIPES = 2 }; /* a job's data and its test table */

typedef struct {
    sk_text key, answer; /* what the converter was asked, and what it said */
    int file;
    char path[32];
} sk_converted;

/* A zeroed sk_pipes has none. */
typedef struct sk_pipes {
    struct {
        uint64_t device, inode; /* of the pipe */
        int file;
        char path[32];
    } copies[SK_MAX_PIPES];
    sk_converted converted[SK_MAX_PIPES];
    uint32_t count, converted_count;
} sk_pipes;

/* Gives the path to read in place of `path`: itself or, for a pipe, that of its copy. The first
 * call for a pipe reads it to its end, into a file with no name in $TMPDIR. A device is refused. */
sk_status sk_pipes_resolve(sk_pipes *pipes, const char *path, const char **readable, sk_error *err);

/* $TMPDIR, or /tmp. */
const char *sk_scratch_folder(void);

/* Opens a new file there, which has no name; or gives -1 and sets errno. */
int sk_nameless_file(void);

/* Removes the copies. */
void sk_pipes_close(sk_pipes *pipes);

#endif
