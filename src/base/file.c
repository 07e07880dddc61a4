#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Limits against decompression bombs. gzip shrinks a real table 2 to 50 times, and one repeated
 * line about 1,000 times. */
enum { MOST_EXPANSION = 250, ALWAYS_UNPACKED = 16 << 20, PIECE_BYTES = 1 << 20 };

sk_status sk_open_input(const char *path, const char *what, FILE **file, sk_error *err) {
    struct stat info;
    *file = NULL;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        errno = EISDIR;
    else
        *file = fopen(path, "rb");
    if (!*file)
        return SK_FAIL(err, SK_BAD_INPUT, "cannot read the %s %s: %s", what, path, strerror(errno));
    return SK_OK;
}

static sk_status unreadable(const sk_file *file, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "cannot read %s: %s", file->path, strerror(errno));
}

sk_status sk_file_open(sk_file *file, const char *path, const char *what, sk_error *err) {
    *file = (sk_file){.path = path};
    SK_TRY(sk_open_input(path, what, &file->handle, err));
    const int descriptor = fileno(file->handle);
    struct stat info;
    if (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode))
        file->size = (uint64_t)info.st_size;
    char start[2];
    if (file->size == 0 || pread(descriptor, start, 2, 0) != 2 || memcmp(start, "\x1F\x8B", 2) != 0)
        return SK_OK;
    const int copy = dup(descriptor);
    if (copy < 0)
        return unreadable(file, err);
    if (!(file->packed = gzdopen(copy, "rb"))) {
        close(copy);
        return SK_NO_MEMORY(err);
    }
    return SK_OK;
}

static sk_status unpack(sk_file *file, char *bytes, size_t wanted, size_t *got, sk_error *err) {
    for (int count = 1; count > 0 && *got < wanted;) {
        count = gzread(file->packed, bytes + *got, (unsigned)SK_MIN(wanted - *got, PIECE_BYTES));
        int fault = Z_OK;
        gzerror(file->packed, &fault);
        if (count < 0 || fault != Z_OK)
            return SK_FAIL(err, SK_BAD_INPUT, "%s is a gzip file that is %s; get it again",
                           file->path, fault == Z_BUF_ERROR ? "cut short" : "damaged");
        *got += (size_t)count;
        const uint64_t given = file->offset + *got;
        if (given > ALWAYS_UNPACKED && given / MOST_EXPANSION > (uint64_t)gzoffset(file->packed))
            return SK_FAIL(err, SK_BAD_INPUT,
                           "%s unpacks to over %d times its size; if that is right, unpack it with "
                           "gunzip first",
                           file->path, MOST_EXPANSION);
    }
    return SK_OK;
}

sk_status sk_file_read(sk_file *file, void *bytes, size_t wanted, size_t *got, sk_error *err) {
    *got = 0;
    if (file->packed)
        SK_TRY(unpack(file, bytes, wanted, got, err));
    else if ((*got = fread(bytes, 1, wanted, file->handle)) < wanted && ferror(file->handle))
        return unreadable(file, err);
    file->offset += *got;
    return SK_OK;
}

sk_status sk_file_seek(sk_file *file, uint64_t offset, sk_error *err) {
    if (offset != file->offset &&
        (file->packed ? gzseek(file->packed, (z_off_t)offset, SEEK_SET) < 0
                      : fseeko(file->handle, (off_t)offset, SEEK_SET) != 0))
        return unreadable(file, err);
    file->offset = offset;
    return SK_OK;
}

uint64_t sk_file_length(const sk_file *file) {
    const z_off_t used = file->packed ? gzoffset(file->packed) : 0;
    if (used <= 0)
        return file->size;
    return (uint64_t)((double)file->size * (double)file->offset / (double)used);
}

void sk_file_close(sk_file *file) {
    if (file->packed)
        gzclose(file->packed);
    if (file->handle)
        fclose(file->handle);
    file->packed = NULL;
    file->handle = NULL;
}
