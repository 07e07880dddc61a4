/* Philox 4x32-10 (Salmon and others), from Random123 where that is installed. Not every package
 * source has it, so the same function is also written out here; the tests compare the two. */
#ifndef SK_BASE_PHILOX_H
#define SK_BASE_PHILOX_H

#include "base/portable.h"

#if __has_include(<Random123/philox.h>) && !defined(SK_WITHOUT_RANDOM123)

#define R123_USE_SSE 0 /* Philox needs none of it, and the headers are slow to compile */
#include <Random123/philox.h>

#else

typedef struct {
    uint32_t v[2];
} philox4x32_key_t;

typedef struct {
    uint32_t v[4];
} philox4x32_ctr_t;

SK_INLINE philox4x32_ctr_t philox4x32(philox4x32_ctr_t words, philox4x32_key_t key) {
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t a = (uint64_t)0xD2511F53u * words.v[0],
                       b = (uint64_t)0xCD9E8D57u * words.v[2];
        const philox4x32_ctr_t mixed = {
            {(uint32_t)(b >> 32) ^ words.v[1] ^ (key.v[0] + round * 0x9E3779B9u), (uint32_t)b,
             (uint32_t)(a >> 32) ^ words.v[3] ^ (key.v[1] + round * 0xBB67AE85u), (uint32_t)a}};
        words = mixed;
    }
    return words;
}

#endif

#endif
