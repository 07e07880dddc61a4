#include "system/process.h"

#include "base/timeline.h"
#include "system/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT, OUTPUT, ERRORS, START_ERROR, PIPES }; /* the last pipe reports a failure to start */

static bool is_runnable(const char *folder, const char *place, size_t length, const char *name) {
    char path[3 * PATH_MAX];
    const bool is_absolute = *(length ? place : name) == '/';
    snprintf(path, sizeof path, "%s/%.*s/%s", is_absolute ? "" : folder,
             (int)SK_MIN(length, PATH_MAX), place, name);
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

sk_status sk_program_check(const sk_program *program, sk_error *err) {
    const char *name = program->words[0], *path = getenv("PATH");
    struct stat about;
    if (stat(program->folder, &about) != 0 || !S_ISDIR(about.st_mode))
        return SK_FAIL(err, SK_BAD_INPUT, "there is no folder %s to run it in", program->folder);
    const bool is_here = is_runnable(program->folder, "", 0, name);
    if (strchr(name, '/'))
        return is_here ? SK_OK
                       : SK_FAIL(err, SK_BAD_INPUT, "%s is no executable file, seen from %s", name,
                                 program->folder);
    for (const char *at = path ? path : "/bin:/usr/bin";; at++) {
        const size_t length = strcspn(at, ":");
        if (is_runnable(program->folder, at, length, name))
            return SK_OK;
        if (!*(at += length))
            return SK_FAIL(err, SK_BAD_INPUT, "there is no program '%s' on the PATH%s%s", name,
                           is_here ? "; for the one beside the job, write ./" : "",
                           is_here ? name : "");
    }
}

void sk_close_from(int first) {
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0u, 0) == 0)
        return;
#endif
    for (long descriptor = SK_MIN(sysconf(_SC_OPEN_MAX), 1 << 16); descriptor-- > first;)
        close((int)descriptor);
}

sk_status sk_program_move(sk_program *program, const char *folder, sk_arena *arena, sk_error *err) {
    const size_t length = strlen(program->folder);
    size_t count = 0;
    while (program->words[count])
        count++;
    const char **words = SK_NEW(arena, const char *, count + 1);
    for (size_t i = 0; words && i < count; i++) {
        const char *word = program->words[i];
        const bool is_inside =
            strncmp(word, program->folder, length) == 0 && strchr("/", word[length]);
        sk_text text = {0};
        sk_text_add(&text, "%s%s", is_inside ? folder : "", word + (is_inside ? length : 0));
        if (!(words[i] = sk_text_keep(&text, arena)))
            return SK_NO_MEMORY(err);
    }
    program->words = words;
    program->folder = folder;
    return words ? SK_OK : SK_NO_MEMORY(err);
}

/* Runs in the forked child, so it calls only what is async-signal-safe. Any of the pipes may have a
 * descriptor below 4. */
static _Noreturn void exec_child(const sk_program *program, int pipes[PIPES][2], char **environment,
                                 pid_t parent) {
    int ends[PIPES];
    setsid();
    if (program->cores) /* OpenMP may have bound this thread to one */
        sched_setaffinity(0, sizeof *program->cores, program->cores);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < PIPES; i++)
        ends[i] = fcntl(pipes[i][i != INPUT], F_DUPFD, PIPES);
    for (int i = 0; i < PIPES; i++)
        dup2(ends[i], i);
    fcntl(START_ERROR, F_SETFD, FD_CLOEXEC);
    sk_close_from(PIPES);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (getppid() == parent && chdir(program->folder) == 0)
        execvpe(program->words[0], (char *const *)program->words, environment);
    const int cause = errno;
    _exit(write(START_ERROR, &cause, sizeof cause) < 0 ? 126 : 127);
}

static void shut(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static int take(int *descriptor, bool waits) {
    const int taken = *descriptor;
    if (!waits)
        fcntl(taken, F_SETFL, O_NONBLOCK);
    *descriptor = -1;
    return taken;
}

sk_status sk_process_start(sk_process *process, const sk_program *program, sk_error *err) {
    int pipes[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    char **environment = sk_users_environment(program->variables);
    bool is_ready = environment;
    for (int i = 0; i < PIPES; i++)
        is_ready = is_ready && pipe2(pipes[i], O_CLOEXEC) == 0;
    const pid_t parent = getpid(), id = is_ready ? fork() : -1;
    int cause = id < 0 ? errno : 0;
    if (id == 0)
        exec_child(program, pipes, environment, parent);
    free(environment);
    shut(&pipes[START_ERROR][1]);
    while (id > 0 && read(pipes[START_ERROR][0], &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    if (id > 0)
        *process = (sk_process){id, take(&pipes[INPUT][1], false), take(&pipes[OUTPUT][0], false),
                                take(&pipes[ERRORS][0], false), take(&pipes[INPUT][0], true)};
    for (int i = 0; i < 2 * PIPES; i++)
        shut(&pipes[i / 2][i % 2]);
    if (id > 0 && cause == 0)
        return SK_OK;
    sk_process_kill(process, 0);
    return SK_FAIL(err, SK_BAD_INPUT, "cannot start %s in %s: %s%s", program->words[0],
                   program->folder, strerror(cause),
                   cause == EMFILE ? "; a worker takes four, so raise `ulimit -n`" : "");
}

size_t sk_process_write(const sk_process *process, const char *bytes, size_t count) {
    const ssize_t written = write(process->input, bytes, count);
    return written > 0 ? (size_t)written : 0;
}

size_t sk_process_unread(const sk_process *process) {
    int count = 0;
    return ioctl(process->unread, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

void sk_process_read(int *pipe, sk_text *text, size_t most) {
    char piece[4096];
    while (*pipe >= 0 && text->length < most && !text->failed) {
        const ssize_t count = read(*pipe, piece, sizeof piece);
        if (count == 0)
            shut(pipe);
        if (count <= 0)
            return;
        for (char *zero = piece; (zero = memchr(zero, 0, (size_t)(piece + count - zero)));)
            *zero = '?';
        sk_text_append(text, piece, (size_t)count);
    }
}

void sk_process_hang_up(sk_process *process) {
    if (process->id)
        shut(&process->input);
}

/* The process is left a zombie, so that no other can get its session's number. If the caller
 * ignores SIGCHLD, there is no zombie. */
bool sk_process_has_ended(const sk_process *process, sk_exit *exit) {
    siginfo_t news = {0};
    const bool is_gone =
        waitid(P_PID, (id_t)process->id, &news, WEXITED | WNOHANG | WNOWAIT) != 0 &&
        errno == ECHILD;
    *exit =
        news.si_code == CLD_EXITED ? (sk_exit){news.si_status, 0} : (sk_exit){0, news.si_status};
    return is_gone || news.si_pid != 0;
}

/* Each group is signalled whole, which also catches a child that is being forked meanwhile. */
void sk_signal_session(pid_t session, int number) {
    kill(-session, number);
    char entries[4096];
    unsigned short length;
    const int folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long count;
         folder >= 0 && (count = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (long at = 0; at < count; at += length) {
            memcpy(&length, entries + at + offsetof(struct dirent64, d_reclen), sizeof length);
            const pid_t id =
                (pid_t)strtol(entries + at + offsetof(struct dirent64, d_name), NULL, 10);
            const pid_t group = id > 0 && getsid(id) == session ? getpgid(id) : -1;
            if (group > 1 && group != session)
                kill(-group, number);
        }
    if (folder >= 0)
        close(folder);
}

void sk_process_kill(sk_process *process, double deadline) {
    if (!process->id)
        return;
    while (sk_now() < deadline && !sk_process_has_ended(process, &(sk_exit){0}))
        poll(NULL, 0, 1);
    sk_signal_session(process->id, SIGKILL);
    while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    shut(&process->input);
    shut(&process->output);
    shut(&process->errors);
    shut(&process->unread);
    *process = (sk_process){0};
}
