#include "record/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its last holder may have removed the file between our opening and locking it. */
static bool is_still_named(const sk_lock *lock) {
    struct stat held, named;
    return fstat(lock->file, &held) == 0 && stat(lock->path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

/* A run that has just been killed holds its lock until the system has cleared up after it. */
int sk_lock_take(sk_lock *lock, const char *result) {
    snprintf(lock->path, sizeof lock->path, "%s.lock", result);
    for (int attempt = 0; attempt < 25; attempt++) {
        lock->file = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->file < 0)
            return errno;
        lock->enforced = flock(lock->file, LOCK_EX | LOCK_NB) == 0;
        lock->taken = lock->enforced ? is_still_named(lock) : errno != EWOULDBLOCK;
        if (lock->taken)
            return 0;
        close(lock->file);
        if (!lock->enforced)
            poll(NULL, 0, 20);
    }
    return EWOULDBLOCK;
}

void sk_lock_release(sk_lock *lock) {
    if (!lock->taken)
        return;
    unlink(lock->path);
    close(lock->file);
    lock->taken = false;
}
