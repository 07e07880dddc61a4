#include "system/reaper.h"

#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The reaper's process. It has its own session and name, so that whatever kills the run does not
 * kill it. */
static _Noreturn void keep_watch(const sk_reaper *reaper, int lifeline) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "warden");
    dup2(lifeline, STDIN_FILENO);
    sk_close_from(STDOUT_FILENO);
    char nothing;
    while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR)
        continue;
    for (uint32_t i = 0; i < reaper->count; i++)
        if (reaper->sessions[i] > 0)
            sk_signal_session(reaper->sessions[i], SIGKILL);
    _exit(0);
}

sk_status sk_reaper_start(sk_reaper *reaper, uint32_t count, sk_error *err) {
    void *shared = mmap(NULL, count * sizeof(pid_t), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *reaper = (sk_reaper){0, shared == MAP_FAILED ? NULL : shared, count, -1};
    int ends[2];
    if (!reaper->sessions || pipe2(ends, O_CLOEXEC) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot start the workers: %s", strerror(errno));
    reaper->lifeline = ends[1];
    reaper->id = fork();
    const int cause = errno;
    if (reaper->id == 0)
        keep_watch(reaper, ends[0]);
    close(ends[0]);
    return reaper->id > 0
               ? SK_OK
               : SK_FAIL(err, SK_FAILED, "cannot start the workers: %s", strerror(cause));
}

/* Closing the pipe is not enough to end the reaper, since another child of the caller may hold it
 * open. */
void sk_reaper_stop(sk_reaper *reaper) {
    if (!reaper->sessions)
        return;
    if (reaper->id > 0 && kill(reaper->id, SIGKILL) == 0)
        while (waitpid(reaper->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    if (reaper->lifeline >= 0)
        close(reaper->lifeline);
    munmap(reaper->sessions, reaper->count * sizeof(pid_t));
    *reaper = (sk_reaper){0};
}
