/* A file of equal rows, which a thread of its own writes. Rank 0 has a GPU to feed, and every rank
 * would wait while it waited for the file system. */
#ifndef SK_RECORD_ROWFILE_H
#define SK_RECORD_ROWFILE_H

#include "base/arena.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    size_t row_bytes;
    uint32_t place; /* where the file stands, in rows */
    bool writing;   /* what was last done there */

    /* A ring of the rows that wait, and their places. */
    char *waiting;
    uint32_t *places;
    uint32_t room;
    uint64_t queued, written;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started, urgent, closing;
    int failure; /* the first errno */
} sk_rowfile;

/* These give 0 or an errno. A write's failure comes from a later call, and then from all. */

/* It takes the file over, even if it fails, and must stay where it is until it is closed. */
int sk_rowfile_open(sk_rowfile *rows, FILE *file, size_t row_bytes, sk_arena *arena);

/* Copies the row, and waits only while the ring is full. */
int sk_rowfile_write(sk_rowfile *rows, uint32_t place, const void *row);

/* Waits for the rows that have been queued so far. */
int sk_rowfile_settle(sk_rowfile *rows);

int sk_rowfile_read(sk_rowfile *rows, uint32_t place, void *row);

/* Drops the rows that wait. A zeroed sk_rowfile may be closed too. */
void sk_rowfile_close(sk_rowfile *rows);

#endif
