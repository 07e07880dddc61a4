#include "data/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A shell gives `<(command)` to mpirun as /dev/fd/N, which mpirun keeps from its ranks. */
static bool find_in_launcher(const char *path, char *found, size_t room) {
    static const char *const launchers[] = {"mpirun\n", "mpiexec\n", "orterun\n", "prterun\n"};
    char name[32] = "";
    if (strncmp(path, "/dev/fd/", 8) != 0 && strncmp(path, "/proc/self/fd/", 14) != 0)
        return false;
    snprintf(found, room, "/proc/%d/comm", (int)getppid());
    FILE *file = fopen(found, "re");
    const bool named = file && fgets(name, sizeof name, file);
    if (file)
        fclose(file);
    snprintf(found, room, "/proc/%d/fd%s", (int)getppid(), strrchr(path, '/'));
    for (size_t i = 0; named && i < SK_LENGTH(launchers); i++)
        if (strcmp(name, launchers[i]) == 0)
            return true;
    return false;
}

/* Gives 0 or an errno. An endless pipe must not fill the disk. */
static int copy(int from, int to) {
    struct statvfs disk;
    uint64_t room = UINT64_MAX;
    if (fstatvfs(to, &disk) == 0 && disk.f_blocks > 0)
        room = (uint64_t)disk.f_bavail * disk.f_frsize / 2;
    char piece[1 << 16];
    for (;;) {
        /* A signal ends poll(), where read() would go on waiting. */
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1) < 0)
            return errno;
        const ssize_t count = read(from, piece, sizeof piece);
        if (count < 0 && errno == EAGAIN)
            continue;
        if (count <= 0)
            return count ? errno : 0;
        errno = ENOSPC;
        if ((uint64_t)count > room || write(to, piece, (size_t)count) != count)
            return errno;
        room -= (uint64_t)count;
    }
}

const char *sk_scratch_folder(void) {
    const char *given = getenv("TMPDIR");
    return given && *given ? given : "/tmp";
}

int sk_nameless_file(void) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/skerry-XXXXXX", sk_scratch_folder());
    const int file = mkostemp(name, O_CLOEXEC);
    if (file >= 0)
        unlink(name);
    return file;
}

static sk_status drain(const char *path, const char *source, int *file, sk_error *err) {
    /* Standard input may be a socket, which cannot be opened by name. */
    const int from = strcmp(path, "/dev/stdin") == 0
                         ? dup(STDIN_FILENO)
                         : open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from < 0)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read the pipe %s: %s", path, strerror(errno));
    *file = sk_nameless_file();
    const int cause = *file < 0 ? errno : copy(from, *file);
    close(from);
    if (!cause)
        return SK_OK;
    if (*file >= 0)
        close(*file);
    if (cause == EINTR)
        return SK_FAIL(err, SK_BAD_INPUT, "interrupted while waiting for the pipe %s", path);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "cannot copy the pipe %s into %s: %s; TMPDIR names the folder, of whose free "
                   "space a pipe may take half",
                   path, sk_scratch_folder(), strerror(cause));
}

sk_status sk_pipes_resolve(sk_pipes *pipes, const char *path, const char **readable,
                           sk_error *err) {
    char kept[64];
    struct stat info;
    const char *source = *readable = path;
    if (stat(path, &info) != 0 &&
        !(find_in_launcher(path, kept, sizeof kept) && stat(source = kept, &info) == 0))
        return SK_OK; /* whoever opens it says why it cannot be read */
    if (S_ISREG(info.st_mode) || S_ISDIR(info.st_mode))
        return SK_OK;
    if (!S_ISFIFO(info.st_mode) && !S_ISSOCK(info.st_mode))
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a terminal or a device, and not a file or a pipe",
                       path);
    uint32_t i = 0;
    while (i < pipes->count &&
           (pipes->copies[i].device != info.st_dev || pipes->copies[i].inode != info.st_ino))
        i++;
    if (i == SK_MAX_PIPES)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is over the limit of %d pipes", path, SK_MAX_PIPES);
    if (i == pipes->count) {
        SK_TRY(drain(path, source, &pipes->copies[i].file, err));
        pipes->copies[i].device = info.st_dev;
        pipes->copies[i].inode = info.st_ino;
        snprintf(pipes->copies[i].path, sizeof pipes->copies[i].path, "/proc/self/fd/%d",
                 pipes->copies[i].file);
        pipes->count++;
    }
    *readable = pipes->copies[i].path;
    return SK_OK;
}

void sk_pipes_close(sk_pipes *pipes) {
    while (pipes->count > 0)
        close(pipes->copies[--pipes->count].file);
    while (pipes->converted_count > 0) {
        sk_converted *copy = &pipes->converted[--pipes->converted_count];
        if (copy->file >= 0)
            close(copy->file);
        sk_text_free(&copy->key);
        sk_text_free(&copy->answer);
    }
}
