/* The parsers under libFuzzer. Each must take any bytes without a crash, a leak or a hang. */
#ifndef SK_TESTS_FUZZ_H
#define SK_TESTS_FUZZ_H

#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Opens a file in memory that holds the bytes, for the caller to close, and names it. */
static inline int file_of(const uint8_t *bytes, size_t size, char *path, size_t room) {
    const int file = memfd_create("input", 0);
    REQUIRE(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    snprintf(path, room, "/proc/self/fd/%d", file);
    return file;
}

/* Whether a table, after the bytes that choose keys, may be one that HDF5 or Python would parse. */
static inline bool is_for_a_library(const uint8_t *bytes, size_t size) {
    static const char *const starts[] = {"PK\3\4", "\xD0\xCF\x11\xE0", "PAR1", "CDF\1", "CDF\2"};
    for (size_t i = 0; i < SK_LENGTH(starts); i++)
        if (memmem(bytes, SK_MIN(size, 6), starts[i], 4))
            return true;
    return memmem(bytes, size, "\x89HDF", 4);
}

#endif
