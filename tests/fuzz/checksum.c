/* An input is a result's bytes. Whatever they are, the checksum that is then written holds, and no
 * longer once a byte has changed. */
#include "record/checksum.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char path[64];
    const int file = file_of(bytes, size, path, sizeof path);
    sk_error err = {""};
    bool has_checksum;
    REQUIRE(sk_checksum_verify(path, &has_checksum, &err) == SK_OK || *err.message);
    if (size > SK_USER_BLOCK_BYTES) {
        REQUIRE(sk_checksum_write(path) == 0);
        REQUIRE(sk_checksum_verify(path, &has_checksum, &err) == SK_OK && has_checksum);
        const off_t place = (off_t)((size_t)(bytes[0] << 8 | bytes[1]) % size);
        uint8_t byte;
        REQUIRE(pread(file, &byte, 1, place) == 1);
        byte ^= bytes[2] ? bytes[2] : 1;
        REQUIRE(pwrite(file, &byte, 1, place) == 1);
        REQUIRE(sk_checksum_verify(path, &has_checksum, &err) == SK_BAD_INPUT);
    }
    close(file);
    return 0;
}
