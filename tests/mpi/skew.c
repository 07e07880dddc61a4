/* A library to preload, which gives rank r a monotonic clock that is 1,000 r seconds ahead and runs
 * r tenths fast, or r times SKEW_TENTHS. Libraries keep the true time, since a GPU's driver has
 * time limits of its own. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool is_in_program(const void *address) {
    Dl_info caller;
    return dladdr(address, &caller) && getauxval(AT_PHDR) - (uintptr_t)caller.dli_fbase < 4096;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    const int status = (int)syscall(SYS_clock_gettime, clock_id, tp);
    const char *text = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK"),
               *tenths = getenv("SKEW_TENTHS");
    if (status == 0 && text && clock_id == CLOCK_MONOTONIC &&
        is_in_program(__builtin_return_address(0))) {
        const long long rank = strtol(text, NULL, 10), second = 1000000000;
        long long time = tp->tv_sec * second + tp->tv_nsec;
        static long long first;
        first = first ? first : time;
        time +=
            rank * (1000 * second + (time - first) / 10 * (tenths ? strtol(tenths, NULL, 10) : 1));
        *tp = (struct timespec){time / second, time % second};
    }
    return status;
}
