/* What lets one piece of inline C serve gcc, clang and nvcc alike. */
#ifndef SK_BASE_PORTABLE_H
#define SK_BASE_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define SK_INLINE static __device__ __forceinline__
#define SK_RARE static __device__ __noinline__ __attribute__((unused))
#define SK_APART SK_RARE
#define SK_ROLLED _Pragma("unroll 1")
#define SK_UNROLLED _Pragma("unroll")
#define SK_PRAGMA(words) _Pragma(#words)
#define SK_UNROLLED_BY(count) SK_PRAGMA(unroll count)
#else
#define SK_UNROLLED _Pragma("GCC unroll 16")
#define SK_ROLLED
#define SK_UNROLLED_BY(count)
#ifdef __OPTIMIZE__
#define SK_INLINE static inline __attribute__((always_inline, unused))
#define SK_RARE static __attribute__((noinline, cold, unused))
#define SK_APART static __attribute__((noinline, unused)) /* too long to repeat, but not rare */
#else
/* Nothing would prune inlined copies, and gcc would compile what is unused unless it is inline. */
#define SK_INLINE static inline __attribute__((unused))
#define SK_RARE SK_INLINE
#define SK_APART SK_INLINE
#endif
#endif

#ifdef __cplusplus
#define SK_C_LINKAGE extern "C"
#else
#define SK_C_LINKAGE extern
#endif

#define SK_PRINTF(text, first) __attribute__((format(printf, text, first)))
/* These declare a variable that is released on every way out of its block: by `release`, which
 * takes its address, or by the type's own _free(), as in `SK_SCOPED(sk_arena) scratch = {0};`. */
#define SK_RELEASED_BY(release) __attribute__((cleanup(release)))
#define SK_SCOPED(type) SK_RELEASED_BY(type##_free) type

#define SK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define SK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SK_DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

SK_INLINE uint32_t sk_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SK_INLINE float sk_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
