/* Loops that each saturate one part of the hardware. skerry-bench compares rates with theirs. */
#ifndef SK_CEILINGS_H
#define SK_CEILINGS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each figure is the best of this many timings. */
enum { SK_CEILING_TRIALS = 5 };

/* Each does `rounds` rounds of independent vector additions and multiplications, and gives the
 * number of lanes computed. Call the wider ones only on a CPU that has their instructions. */
double sk_ceiling_lanes4(long rounds);
double sk_ceiling_lanes8(long rounds);
double sk_ceiling_lanes16(long rounds);

typedef struct {
    double fp32_lanes, special_lanes; /* a second; a fused multiply-add counts once */
    double shared_bytes, copy_bytes;  /* a second; a copy counts what it reads and what it writes */
    double launch_seconds;            /* of an empty kernel that follows another in its stream */
} sk_gpu_ceilings;

/* Measures the first GPU. On failure it says why on standard error, and gives false. */
bool sk_ceiling_measure_gpu(sk_gpu_ceilings *out);

#ifdef __cplusplus
}
#endif

#endif
