#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static sk_status cannot_write(const sk_output *output, sk_status status, int cause, sk_error *err) {
    return SK_FAIL(err, status, "cannot write the result %s: %s%s", output->path,
                   cause ? strerror(cause) : "HDF5 failed",
                   cause == ENOENT ? "; make its folder first" : "");
}

static sk_status check_replaceable(const sk_output *output, const struct stat *old,
                                   const char *const *inputs, uint32_t input_count, sk_error *err) {
    if (!S_ISREG(old->st_mode))
        return SK_FAIL(err, SK_BAD_INPUT, "cannot write the result %s: it is %s; name a file",
                       output->path, S_ISDIR(old->st_mode) ? "a folder" : "a device or a pipe");
    for (uint32_t i = 0; i < input_count; i++) {
        struct stat input;
        if (stat(inputs[i], &input) == 0 && input.st_dev == old->st_dev &&
            input.st_ino == old->st_ino)
            return SK_FAIL(err, SK_BAD_INPUT, "%s is an input of this run; choose another result",
                           output->path);
    }
    if (!output->force)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists; choose another name with -o, or add --force to replace it",
                       output->path);
    return access(output->path, W_OK) == 0 ? SK_OK : cannot_write(output, SK_BAD_INPUT, errno, err);
}

sk_status sk_output_claim(sk_output *output, const char *path, bool force,
                          const char *const *inputs, uint32_t input_count, sk_error *err) {
    *output = (sk_output){.path = path, .force = force};
    struct stat old;
    if (stat(path, &old) == 0)
        SK_TRY(check_replaceable(output, &old, inputs, input_count, err));
    else if (errno != ENOENT)
        return cannot_write(output, SK_BAD_INPUT, errno, err);
    else if (!force && lstat(path, &old) == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is a link to nothing; add --force to replace it",
                       path);
    if (!realpath(path, output->target))
        snprintf(output->target, sizeof output->target, "%s", path);
    return SK_OK;
}

/* Gives a descriptor, or -1 with errno set. Unlike mkstemp(), it follows the user's umask. */
static int make_draft(sk_output *output) {
    for (unsigned number = (unsigned)getpid();; number++) {
        snprintf(output->draft, sizeof output->draft, "%s.%08x.tmp", output->target, number);
        const int file = open(output->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno == EEXIST)
            continue;
        if (file < 0)
            output->draft[0] = '\0';
        return file;
    }
}

sk_status sk_output_scratch(sk_output *output, FILE **file, sk_error *err) {
    const int descriptor = make_draft(output);
    if (descriptor < 0)
        return cannot_write(output, SK_BAD_INPUT, errno, err);
    unlink(output->draft);
    /* A full disk still makes empty files. */
    *file = pwrite(descriptor, "", 1, 0) == 1 ? fdopen(descriptor, "w+") : NULL;
    if (*file)
        return SK_OK;
    const int cause = errno;
    close(descriptor);
    return cannot_write(output, SK_BAD_INPUT, cause, err);
}

void sk_output_begin(sk_output *output, sk_store *store) {
    const int descriptor = make_draft(output);
    *store = (sk_store){-1, true, errno};
    if (descriptor >= 0) {
        close(descriptor);
        sk_store_create(store, output->draft);
    }
}

/* Gives 0 or an errno. */
static int synchronise(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    const int cause = fsync(file) == 0 || errno == EINVAL ? 0 : errno;
    close(file);
    return cause;
}

/* Without --force, a file that appeared during the run is not replaced. Gives 0 or an errno. */
static int put_in_place(const sk_output *output) {
    if (!output->force) {
        if (link(output->draft, output->target) == 0) {
            unlink(output->draft);
            return 0;
        }
        if (access(output->target, F_OK) == 0) /* otherwise, a file system with no links */
            return EEXIST;
    }
    return rename(output->draft, output->target) == 0 ? 0 : errno;
}

sk_status sk_output_end(sk_output *output, sk_store *store, sk_status status, sk_error *err) {
    const bool written = sk_store_close(store);
    int cause = written ? synchronise(output->draft) : store->cause;
    if (status == SK_OK && (!written || cause))
        status = cannot_write(output, SK_FAILED, cause, err);
    if (status != SK_OK) {
        unlink(output->draft);
        return status;
    }
    cause = put_in_place(output);
    if (cause)
        return SK_FAIL(err, SK_FAILED, "cannot name the result %s: %s; it is kept as %s",
                       output->path, strerror(cause), output->draft);
    synchronise(dirname(output->draft));
    return SK_OK;
}
