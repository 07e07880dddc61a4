/* The first include of a file that the Makefile lists in WIDE, and so compiles for each vector
 * width, with that width's instructions. */
#ifndef SK_CPU_WIDTH_H
#define SK_CPU_WIDTH_H

#ifndef SK_LANES
#define SK_LANES 4
#endif

/* SK_WIDE(name) is a name for this width alone. */
#if SK_LANES == 16
#define SK_WIDTH_NAME "avx512"
#define SK_WIDE(name) name##_avx512
#elif SK_LANES == 8
#define SK_WIDTH_NAME "avx2"
#define SK_WIDE(name) name##_avx2
#else
#define SK_WIDTH_NAME "portable"
#define SK_WIDE(name) name##_portable
#endif

#endif
