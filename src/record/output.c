#include "record/output.h"

#include "record/checksum.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static sk_status cannot_write(const sk_output *output, sk_status status, int cause, sk_error *err) {
    return SK_FAIL(err, status, "cannot write the result %s: %s%s", output->path,
                   cause ? strerror(cause) : "HDF5 failed",
                   cause != ENOENT          ? ""
                   : status == SK_BAD_INPUT ? "; make its folder first"
                                            : "; its folder has gone");
}

static sk_status check_replaceable(const sk_output *output, bool replace, const char *const *inputs,
                                   uint32_t input_count, sk_error *err) {
    const struct stat *old = &output->known;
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
    if (!replace)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s exists; choose another name with -o, or add --resume to continue it or "
                       "--force to replace it",
                       output->path);
    return access(output->path, W_OK) == 0 ? SK_OK : cannot_write(output, SK_BAD_INPUT, errno, err);
}

static void remove_drafts(const sk_output *output) {
    char folder[PATH_MAX];
    memcpy(folder, output->target, sizeof folder);
    const char *slash = strrchr(output->target, '/'), *name = slash ? slash + 1 : output->target;
    const size_t length = strlen(name);
    DIR *entries = opendir(dirname(folder));
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (strncmp(entry->d_name, name, length) != 0)
            continue;
        const char *rest = entry->d_name + length;
        if (*rest == '.' && strspn(rest + 1, "0123456789abcdef") == 8 &&
            strcmp(rest + 9, ".tmp") == 0)
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
    if (entries)
        closedir(entries);
}

static sk_status inspect(sk_output *output, bool replace, const char *const *inputs,
                         uint32_t input_count, sk_error *err) {
    output->exists = stat(output->path, &output->known) == 0;
    if (output->exists)
        return check_replaceable(output, replace, inputs, input_count, err);
    if (errno != ENOENT)
        return cannot_write(output, SK_BAD_INPUT, errno, err);
    if (lstat(output->path, &output->known) == 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is a link to nothing; remove it, or name another file", output->path);
    return SK_OK;
}

sk_status sk_output_claim(sk_output *output, const char *path, bool replace,
                          const char *const *inputs, uint32_t input_count, sk_error *err) {
    *output = (sk_output){.path = path};
    SK_TRY(inspect(output, replace, inputs, input_count, err));
    if (!realpath(path, output->target))
        snprintf(output->target, sizeof output->target, "%s", path);
    const int cause = sk_lock_take(&output->lock, output->target);
    if (cause == EWOULDBLOCK)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "another run is writing %s; wait for it, or choose another name with -o",
                       path);
    if (cause)
        return cannot_write(output, SK_BAD_INPUT, cause, err);
    /* The lock's last holder may have written the result meanwhile. */
    SK_TRY(inspect(output, replace, inputs, input_count, err));
    if (output->lock.enforced)
        remove_drafts(output);
    return SK_OK;
}

void sk_output_release(sk_output *output) { sk_lock_release(&output->lock); }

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

sk_status sk_output_discard(sk_output *output, sk_error *err) {
    if (output->exists && unlink(output->target) != 0)
        return cannot_write(output, SK_BAD_INPUT, errno, err);
    output->exists = false;
    return SK_OK;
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
        if (output->exists) /* where this fails, the file system has no modes to keep */
            (void)!fchmod(descriptor, (output->known.st_mode & 0777) | S_IWUSR);
        close(descriptor);
        sk_store_create(store, output->draft);
    }
}

int sk_synchronise(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    const int cause = fsync(file) == 0 || errno == EINVAL ? 0 : errno;
    close(file);
    return cause;
}

/* Where locks fail, this still keeps a run from replacing a file that is not its own. Gives 0 or an
 * errno. */
static int put_in_place(const sk_output *output) {
    if (!output->exists && link(output->draft, output->target) == 0) {
        unlink(output->draft);
        return 0;
    }
    struct stat found;
    if (stat(output->target, &found) == 0 &&
        (!output->exists || found.st_ino != output->known.st_ino))
        return EEXIST;
    return rename(output->draft, output->target) == 0 ? 0 : errno;
}

/* The new name is one that no later run will remove as a stale draft. */
static sk_status keep_draft(const sk_output *output, int cause, sk_error *err) {
    char kept[sizeof output->draft];
    snprintf(kept, sizeof kept, "%.*s.h5", (int)(strlen(output->draft) - strlen(".tmp")),
             output->draft);
    const bool renamed = access(kept, F_OK) != 0 && rename(output->draft, kept) == 0;
    return SK_FAIL(err, SK_FAILED, "cannot name the result %s: %s; it is kept as %s", output->path,
                   cause == EEXIST ? "something else has written that file" : strerror(cause),
                   renamed ? kept : output->draft);
}

/* `cause` is why the draft was not `written`, if that is known. */
static sk_status end_draft(sk_output *output, bool written, int cause, sk_error *err) {
    cause = written ? sk_synchronise(output->draft) : cause;
    return written && !cause ? SK_OK : cannot_write(output, SK_FAILED, cause, err);
}

sk_status sk_output_commit(sk_output *output, sk_status status, sk_error *err) {
    if (status != SK_OK) {
        unlink(output->draft);
        return status;
    }
    const int cause = put_in_place(output);
    if (cause)
        return keep_draft(output, cause, err);
    output->exists = stat(output->target, &output->known) == 0;
    sk_synchronise(dirname(output->draft));
    return SK_OK;
}

sk_status sk_output_end(sk_output *output, sk_store *store, sk_status status, sk_error *err) {
    const bool is_written = sk_store_close(store);
    SK_TRY(status);
    if (!is_written)
        return end_draft(output, false, store->cause, err);
    const int cause = sk_checksum_write(output->draft);
    return end_draft(output, cause == 0, cause, err);
}

sk_status sk_output_put(sk_output *output, const void *bytes, size_t count, sk_error *err) {
    const int descriptor = make_draft(output);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = file && fwrite(bytes, 1, count, file) == count;
    written &= file && fclose(file) == 0;
    return sk_output_commit(output, end_draft(output, written, errno, err), err);
}
