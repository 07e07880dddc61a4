#include "system/activity.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_DEPTH = 16, MOST_POLLED = 64, ARGUMENTS = 6 };

typedef struct survey {
    void (*visit)(struct survey *own, pid_t process, pid_t thread);
    unsigned long input, output; /* the inodes of the child's pipes */
    uint32_t threads;
    sk_activity activity;
    uint64_t written;
} survey;

/* Reads a file under /proc, and says whether it got anything. */
static bool read_proc(char *text, size_t room, const char *format, ...) SK_PRINTF(3, 4);
static bool read_proc(char *text, size_t room, const char *format, ...) {
    char path[96];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t count = file >= 0 ? read(file, text, room - 1) : 0;
    if (file >= 0)
        close(file);
    text[SK_MAX(count, 0)] = '\0';
    return count > 0;
}

static void walk(survey *self, pid_t process, uint32_t depth) {
    char text[4096];
    snprintf(text, sizeof text, "/proc/%d/task", process);
    DIR *threads = depth < MOST_DEPTH ? opendir(text) : NULL;
    self->activity.is_at_rest &= threads != NULL;
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread <= 0)
            continue;
        self->threads++;
        self->visit(self, process, thread);
        read_proc(text, sizeof text, "/proc/%d/task/%d/children", process, thread);
        char *at = text;
        for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
            walk(self, child, depth + 1);
    }
    if (threads)
        closedir(threads);
}

/* What a descriptor is connected to: the inode of an unnamed pipe; 1 for an eventfd; 0 for anything
 * that another process could wake. */
static unsigned long channel_of(pid_t process, long descriptor) {
    char path[64], name[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%ld", process, descriptor);
    if (readlink(path, name, sizeof name - 1) < 0)
        return 0;
    return strncmp(name, "pipe:[", 6) == 0 ? strtoul(name + 6, NULL, 10)
                                           : strcmp(name, "anon_inode:[eventfd]") == 0;
}

/* Notes that a thread waits for a descriptor, and says whether that is the child's standard
 * input. */
static bool note_wait(survey *self, pid_t process, long descriptor) {
    const unsigned long channel = channel_of(process, descriptor);
    self->activity.awaits_input |= channel == self->input;
    self->activity.is_at_rest &= channel != 0;
    return channel == self->input;
}

static bool peek(pid_t process, unsigned long address, void *into, size_t bytes) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", process);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = file >= 0 && pread(file, into, bytes, (off_t)address) == (ssize_t)bytes;
    if (file >= 0)
        close(file);
    return is_read;
}

/* These three note the descriptors of poll, select and epoll, and say whether they saw all of
 * them. */
static bool note_poll(survey *self, pid_t process, const unsigned long *arguments) {
    struct pollfd polled[MOST_POLLED];
    const size_t count = (unsigned)arguments[1];
    if (count > MOST_POLLED || !peek(process, arguments[0], polled, count * sizeof *polled))
        return false;
    for (size_t i = 0; i < count; i++)
        if (polled[i].fd >= 0)
            note_wait(self, process, polled[i].fd);
    return true;
}

static bool note_select(survey *self, pid_t process, const unsigned long *arguments) {
    uint64_t set = 0;
    if (!arguments[1] || !peek(process, arguments[1], &set, sizeof set))
        return false;
    for (unsigned descriptor = 0; descriptor < SK_MIN((unsigned)arguments[0], 64); descriptor++)
        if (set >> descriptor & 1)
            note_wait(self, process, descriptor);
    return (unsigned)arguments[0] <= 64;
}

static bool note_epoll(survey *self, pid_t process, const unsigned long *arguments) {
    char text[4096];
    if (!read_proc(text, sizeof text, "/proc/%d/fdinfo/%d", process, (int)arguments[0]))
        return false;
    for (char *at = text; (at = strstr(at, "tfd:"));)
        note_wait(self, process, strtol(at + 4, &at, 10));
    return strlen(text) < sizeof text - 1;
}

/* Whether a thread has written anything. That tells Java's main thread, which is not its process's
 * first, from a thread that only relays the input. */
static bool has_written(pid_t process, pid_t thread) {
    char text[256];
    read_proc(text, sizeof text, "/proc/%d/task/%d/io", process, thread);
    return strstr(text, "wchar:") && !strstr(text, "wchar: 0");
}

/* Notes the system call that a thread is in. Says whether it has no timeout, and is of a kind that
 * waits for other threads. */
static bool note_call(survey *self, pid_t process, pid_t thread, long call,
                      const unsigned long *arguments) {
    switch (call) {
    case SYS_read:
    case SYS_readv:
    case SYS_splice:
        if (note_wait(self, process, (int)arguments[0]) &&
            (thread == process || has_written(process, thread)))
            self->activity.is_main_reader |= channel_of(process, STDOUT_FILENO) == self->output;
        return true;
#ifdef SYS_poll
    case SYS_poll:
        return note_poll(self, process, arguments) && (int)arguments[2] < 0;
    case SYS_select:
#endif
    case SYS_pselect6:
        return note_select(self, process, arguments) && !arguments[4];
    case SYS_ppoll:
        return note_poll(self, process, arguments) && !arguments[2];
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return note_epoll(self, process, arguments) && (int)arguments[3] < 0;
    case SYS_futex:
        return !arguments[3];
    default:
        return call == SYS_wait4 || call == SYS_waitid || call == SYS_rt_sigsuspend;
    }
}

static bool is_zombie(pid_t process, pid_t thread) {
    char text[128];
    read_proc(text, sizeof text, "/proc/%d/task/%d/stat", process, thread);
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") Z", 3) == 0;
}

static void see_call(survey *self, pid_t process, pid_t thread) {
    char text[256], *at;
    self->activity.is_visible |=
        read_proc(text, sizeof text, "/proc/%d/task/%d/syscall", process, thread);
    self->activity.is_running |= *text == 'r';
    const long call = strtol(text, &at, 10);
    if (at == text || call < 0) {
        self->activity.is_at_rest &= *text != 'r' && is_zombie(process, thread);
        return;
    }
    unsigned long arguments[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = strtoul(at, &at, 16);
    const bool is_passive = note_call(self, process, thread, call, arguments);
    self->activity.is_at_rest &= is_passive;
}

static unsigned long inode_of(int descriptor) {
    struct stat about;
    return fstat(descriptor, &about) == 0 ? about.st_ino : ~0ul;
}

/* Whether /proc lists a process's children. On kernels where it does not, a script would seem idle
 * while its simulator works. */
static bool lists_children(void) {
    const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    return file >= 0 && close(file) == 0;
}

/* A thread may wake one that has already been looked at. So if there are several, all are looked at
 * twice. */
sk_activity sk_activity_of(const sk_process *process) {
    survey self = {see_call, inode_of(process->unread), inode_of(process->output),
                   .activity.is_at_rest = true};
    walk(&self, process->id, 0);
    if (self.threads > 1 && self.activity.is_at_rest)
        walk(&self, process->id, 0);
    if (!self.activity.is_main_reader && !lists_children())
        return (sk_activity){0};
    self.activity.is_at_rest &= self.activity.is_visible;
    return self.activity;
}

/* A process's count includes its threads, and the children that it has waited for. */
static void count_writes(survey *self, pid_t process, pid_t thread) {
    char text[256];
    if (thread != process || self->written == UINT64_MAX)
        return;
    read_proc(text, sizeof text, "/proc/%d/io", process);
    const char *count = strstr(text, "wchar:");
    self->written = count ? self->written + strtoull(count + 6, NULL, 10) : UINT64_MAX;
}

uint64_t sk_bytes_written_by(const sk_process *process) {
    survey self = {.visit = count_writes};
    walk(&self, process->id, 0);
    return self.threads ? self.written : UINT64_MAX;
}
