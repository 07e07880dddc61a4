#include "system/warden.h"

#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It has a session and a name of its own, so that what kills the run spares it. */
static _Noreturn void keep_watch(const sk_warden *warden, int lifeline) {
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
    for (uint32_t i = 0; i < warden->count; i++)
        if (warden->sessions[i] > 0)
            sk_signal_session(warden->sessions[i], SIGKILL);
    _exit(0);
}

sk_status sk_warden_start(sk_warden *warden, uint32_t count, sk_error *err) {
    void *shared = mmap(NULL, count * sizeof(pid_t), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *warden = (sk_warden){0, shared == MAP_FAILED ? NULL : shared, count, -1};
    int ends[2];
    if (!warden->sessions || pipe2(ends, O_CLOEXEC) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot start the workers: %s", strerror(errno));
    warden->lifeline = ends[1];
    warden->id = fork();
    const int cause = errno;
    if (warden->id == 0)
        keep_watch(warden, ends[0]);
    close(ends[0]);
    return warden->id > 0
               ? SK_OK
               : SK_FAIL(err, SK_FAILED, "cannot start the workers: %s", strerror(cause));
}

/* Another child of the caller's may hold the lifeline, so closing it is not enough. */
void sk_warden_stop(sk_warden *warden) {
    if (!warden->sessions)
        return;
    if (warden->id > 0 && kill(warden->id, SIGKILL) == 0)
        while (waitpid(warden->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    if (warden->lifeline >= 0)
        close(warden->lifeline);
    munmap(warden->sessions, warden->count * sizeof(pid_t));
    *warden = (sk_warden){0};
}
