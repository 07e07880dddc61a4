/* The bytes of a user's file, unpacked if gzip packed them. */
#ifndef SK_BASE_FILE_H
#define SK_BASE_FILE_H

#include "base/status.h"

#include <stdio.h>

typedef struct {
    const char *path;
    FILE *handle;
    struct gzFile_s *packed; /* NULL for a plain file */
    uint64_t size;           /* as it is stored; 0 for a pipe or a device */
    uint64_t offset;         /* among the unpacked bytes */
} sk_file;

/* Opens a file for reading. `what` names it in the message: "data file". */
sk_status sk_open_input(const char *path, const char *what, FILE **file, sk_error *err);

/* `path` must outlive the file. Close it even if this fails. */
sk_status sk_file_open(sk_file *file, const char *path, const char *what, sk_error *err);

/* Gives fewer bytes than are wanted only at the end. A packed file fails if it is damaged or cut
 * short, or if it expands far more than real data does. */
sk_status sk_file_read(sk_file *file, void *bytes, size_t wanted, size_t *got, sk_error *err);

/* In a packed file, going back means unpacking it again from its start. */
sk_status sk_file_seek(sk_file *file, uint64_t offset, sk_error *err);

/* The file's unpacked length. For a packed file, it is estimated from the bytes read so far. */
uint64_t sk_file_length(const sk_file *file);

void sk_file_close(sk_file *file);

#endif
