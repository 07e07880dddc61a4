/* Keeps two runs from writing one result. The lock dies with its process, so none is ever stale. */
#ifndef SK_RECORD_LOCK_H
#define SK_RECORD_LOCK_H

#include <limits.h>
#include <stdbool.h>

/* A zeroed sk_lock is not taken. */
typedef struct {
    char path[PATH_MAX + 8];
    int file;
    bool taken;
    bool enforced; /* some cluster file systems have no locks */
} sk_lock;

/* Gives 0, EWOULDBLOCK if another run has the lock, or the errno of making its file. */
int sk_lock_take(sk_lock *lock, const char *result);

void sk_lock_release(sk_lock *lock);

#endif
