#ifndef SK_BASE_THREAD_H
#define SK_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether a few steps for each of so many values take longer than waking OpenMP's threads. */
static inline bool sk_worth_threads(uint64_t values) { return values >= 1 << 17; }

/* As pthread_create(), but the new thread has every signal blocked, so that signals go on reaching
 * the threads that expect them. Gives 0 or an errno value. */
static inline int sk_start_background_thread(pthread_t *thread, void *(*run)(void *),
                                             void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

#endif
