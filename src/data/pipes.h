/* A table is read several times, so one that comes through a pipe is first copied to a file. */
#ifndef SK_DATA_PIPES_H
#define SK_DATA_PIPES_H

#include "base/status.h"

enum { SK_MAX_PIPES = 2 }; /* a job's data and its test table */

/* A zeroed sk_pipes has none. */
typedef struct sk_pipes {
    struct {
        uint64_t device, inode; /* of the pipe */
        int file;
        char path[32];
    } copies[SK_MAX_PIPES];
    uint32_t count;
} sk_pipes;

/* Gives the path to read in place of `path`: itself or, for a pipe, that of its copy. The first
 * call for a pipe reads it to its end, into a file with no name in $TMPDIR. A device is refused. */
sk_status sk_pipes_resolve(sk_pipes *pipes, const char *path, const char **readable, sk_error *err);

/* Removes the copies. */
void sk_pipes_close(sk_pipes *pipes);

#endif
