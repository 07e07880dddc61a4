/* For the watchdog's tests, as a library to preload and as a plug-in.
 *
 * The monotonic clock runs four times as fast. Once the file $TROUBLE_FILE exists, rank
 * $TROUBLE_RANK takes $TROUBLE_SECONDS of that clock over its next call of $TROUBLE, which is fsync
 * or score. A score that is named spin computes meanwhile. */
#include <skerry/plugin.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HASTE = 4 };

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    const int status = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (status == 0 && clock_id == CLOCK_MONOTONIC) {
        const long long second = 1000000000, time = HASTE * (tp->tv_sec * second + tp->tv_nsec);
        *tp = (struct timespec){time / second, time % second};
    }
    return status;
}

static const char *variable(const char *name) {
    const char *text = getenv(name);
    return text ? text : "";
}

static void make_trouble(const char *name, bool sleeps) {
    const char *rank = variable(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    if (strcmp(variable("TROUBLE"), name) != 0 ||
        strcmp(variable("TROUBLE_RANK"), *rank ? rank : "0") != 0 ||
        unlink(variable("TROUBLE_FILE")) != 0)
        return;
    const time_t end = time(NULL) + strtol(variable("TROUBLE_SECONDS"), NULL, 10) / HASTE;
    while (time(NULL) <= end)
        if (sleeps)
            usleep(200000);
}

int fsync(int fd) {
    make_trouble("fsync", true);
    return (int)syscall(SYS_fsync, fd);
}

const uint32_t skerry_plugin_version = SK_PLUGIN_VERSION;

int skerry_score(void *state, const sk_scoring *batch) {
    (void)state;
    make_trouble("score", true);
    make_trouble("spin", false);
    for (size_t i = 0; i < batch->count; i++)
        batch->values[i] = (double)*(const float *)((const char *)batch->genes + i * batch->stride);
    return 0;
}
