#include "record/checksum.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MARKER "Skerry result\nbytes "

static const char hdf5_signature[] = "\x89HDF\r\n\x1a\n";

/* A large file is summed in parts, by a thread each. */
enum { PIECE_BYTES = 1 << 18, LEAST_PART_BYTES = 1 << 26, MOST_PARTS = 16 };

/* Gives 0 or an errno. */
static int sum_part(int file, off_t start, off_t end, uLong *sum) {
    unsigned char *piece = malloc(PIECE_BYTES);
    int cause = piece ? 0 : ENOMEM;
    while (start < end && !cause) {
        const ssize_t got = pread(file, piece, (size_t)SK_MIN(end - start, PIECE_BYTES), start);
        if (got > 0) {
            *sum = crc32(*sum, piece, (uInt)got);
            start += got;
        } else if (got == 0 || errno != EINTR) {
            cause = got ? errno : EIO;
        }
    }
    free(piece);
    return cause;
}

/* The user block that a file of `size` bytes should have. Gives 0 or an errno. */
static int make_block(int file, off_t size, char block[SK_USER_BLOCK_BYTES]) {
    const int parts = (int)SK_MIN(size / LEAST_PART_BYTES + 1, MOST_PARTS);
    off_t starts[MOST_PARTS + 1];
    for (int i = 0; i <= parts; i++)
        starts[i] = SK_USER_BLOCK_BYTES + (size - SK_USER_BLOCK_BYTES) * i / parts;
    uLong sums[MOST_PARTS] = {0}, sum = 0;
    int cause = 0;
#pragma omp parallel for reduction(max : cause) num_threads(SK_MIN(parts, omp_get_max_threads()))
    for (int i = 0; i < parts; i++) {
        const int failure = sum_part(file, starts[i], starts[i + 1], &sums[i]);
        cause = SK_MAX(cause, failure);
    }
    for (int i = 0; i < parts; i++)
        sum = crc32_combine(sum, sums[i], starts[i + 1] - starts[i]);
    memset(block, 0, SK_USER_BLOCK_BYTES);
    snprintf(block, SK_USER_BLOCK_BYTES, MARKER "%jd\ncrc32 %08lx\n", (intmax_t)size, sum);
    return cause;
}

int sk_checksum_write(const char *path) {
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return errno;
    struct stat info;
    char block[SK_USER_BLOCK_BYTES];
    int cause = fstat(file, &info) == 0 ? make_block(file, info.st_size, block) : errno;
    errno = 0;
    if (!cause && pwrite(file, block, sizeof block, 0) != sizeof block)
        cause = errno ? errno : ENOSPC;
    return close(file) == 0 || cause ? cause : errno;
}

sk_status sk_not_a_result(const char *path, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s is not a result of `skerry run`, or is damaged or cut short", path);
}

static sk_status unreadable(const char *path, int cause, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "cannot read the result %s: %s", path,
                   cause == ESPIPE ? "it is a pipe; save it to a file first" : strerror(cause));
}

static sk_status verify(int file, const char *path, bool *has_checksum, sk_error *err) {
    struct stat info;
    char found[SK_USER_BLOCK_BYTES + 1] = "", wanted[SK_USER_BLOCK_BYTES];
    if (fstat(file, &info) != 0 || pread(file, found, SK_USER_BLOCK_BYTES, 0) < 0)
        return unreadable(path, errno, err);
    *has_checksum = strncmp(found, hdf5_signature, strlen(hdf5_signature)) != 0;
    if (!*has_checksum)
        return SK_OK;
    if (strncmp(found, MARKER, strlen(MARKER)) != 0 || info.st_size <= SK_USER_BLOCK_BYTES)
        return sk_not_a_result(path, err);
    const bool same_size = strtoll(found + strlen(MARKER), NULL, 10) == info.st_size;
    const int cause = same_size ? make_block(file, info.st_size, wanted) : 0;
    if (cause)
        return unreadable(path, cause, err);
    if (same_size && memcmp(found, wanted, sizeof wanted) == 0)
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s is damaged or cut short: it does not match its checksum. Put back a copy; "
                   "or, if you changed it on purpose, call skerry.update_checksum() in Python",
                   path);
}

sk_status sk_checksum_verify(const char *path, bool *has_checksum, sk_error *err) {
    FILE *file;
    SK_TRY(sk_open_input(path, "result", &file, err));
    const sk_status status = verify(fileno(file), path, has_checksum, err);
    fclose(file);
    return status;
}
