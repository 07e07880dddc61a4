/* The parsers under libFuzzer. Each must take any bytes without a crash, a leak or a hang. */
#ifndef SK_TESTS_FUZZ_H
#define SK_TESTS_FUZZ_H

#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
