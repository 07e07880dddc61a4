/* A library to preload, which hides parts of /proc as a sandbox or a kernel may. Paths that match
 * the pattern $HIDDEN_PROC cannot be opened. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_unless_hidden(const char *path, int flags, mode_t mode) {
    const char *pattern = getenv("HIDDEN_PROC");
    if (!pattern || fnmatch(pattern, path, FNM_EXTMATCH) != 0)
        return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    errno = ENOENT;
    return -1;
}

int open(const char *file, int oflag, ...) {
    va_list arguments;
    va_start(arguments, oflag);
    const mode_t mode = oflag & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open_unless_hidden(file, oflag, mode);
}

DIR *opendir(const char *name) {
    const int folder = open_unless_hidden(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
    return folder < 0 ? NULL : fdopendir(folder);
}
