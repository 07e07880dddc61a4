/* Philox 4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw. It gives the same
 * words as their Random123, which conda-forge does not carry. */
#ifndef SK_BASE_PHILOX_H
#define SK_BASE_PHILOX_H

#include "base/portable.h"

typedef struct {
    uint32_t v[2];
} sk_philox_key;

typedef struct {
    uint32_t v[4];
} sk_philox_block;

typedef struct {
    uint32_t high, low;
} sk_wide_product;

SK_INLINE sk_wide_product sk_multiply_wide(uint32_t a, uint32_t b) {
#ifdef __CUDACC__
    return {__umulhi(a, b), a * b}; /* a 64-bit product takes more registers */
#else
    const uint64_t product = (uint64_t)a * b;
    return (sk_wide_product){(uint32_t)(product >> 32), (uint32_t)product};
#endif
}

/* Four random words for each counter and key. */
SK_INLINE sk_philox_block sk_philox(sk_philox_block words, sk_philox_key key) {
    SK_UNROLLED for (uint32_t round = 0; round < 10; round++) {
        const sk_wide_product a = sk_multiply_wide(words.v[0], 0xD2511F53u),
                              b = sk_multiply_wide(words.v[2], 0xCD9E8D57u);
        const sk_philox_block mixed = {
            {b.high ^ words.v[1] ^ key.v[0], b.low, a.high ^ words.v[3] ^ key.v[1], a.low}};
        words = mixed;
        key.v[0] += 0x9E3779B9u;
        key.v[1] += 0xBB67AE85u;
    }
    return words;
}

#endif
