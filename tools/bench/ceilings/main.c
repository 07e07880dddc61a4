/* Prints the ceilings of the CPU, or of the GPU, as a JSON object. */
#include "tools/bench/ceilings/ceilings.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 30000000, MOST_THREADS = 4096 };

static double run_widest_loop(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return sk_ceiling_lanes16(ROUNDS);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return sk_ceiling_lanes8(ROUNDS);
#endif
    return sk_ceiling_lanes4(ROUNDS);
}

static double lanes_a_second(int threads) {
    double best = 0;
    for (int trial = 0; trial < SK_CEILING_TRIALS; trial++) {
        double lanes = 0;
        const double start = omp_get_wtime();
#pragma omp parallel num_threads(threads) reduction(+ : lanes)
        lanes += run_widest_loop();
        const double rate = lanes / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

static int print_gpu(void) {
#ifdef SK_WITH_CUDA
    sk_gpu_ceilings gpu;
    if (!sk_ceiling_measure_gpu(&gpu))
        return 1;
    printf("{\"giga_fp32_lanes_per_second\": %.1f, \"giga_special_lanes_per_second\": %.1f, "
           "\"shared_gigabytes_per_second\": %.1f, \"copy_gigabytes_per_second\": %.1f, "
           "\"launch_microseconds\": %.2f}\n",
           gpu.fp32_lanes / 1e9, gpu.special_lanes / 1e9, gpu.shared_bytes / 1e9,
           gpu.copy_bytes / 1e9, gpu.launch_seconds * 1e6);
    return 0;
#else
    fputs("skerry-ceilings: this build has no CUDA\n", stderr);
    return 1;
#endif
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "cuda") == 0)
        return print_gpu();
    if (argc == 3 && strcmp(argv[1], "cpu") == 0) {
        char *end;
        const long threads = strtol(argv[2], &end, 10);
        if (!*end && threads >= 1 && threads <= MOST_THREADS) {
            printf("{\"giga_fp32_lanes_per_second\": %.1f}\n", lanes_a_second((int)threads) / 1e9);
            return 0;
        }
    }
    fprintf(stderr, "usage: skerry-ceilings cuda\n       skerry-ceilings cpu THREADS (1 to %d)\n",
            MOST_THREADS);
    return 2;
}
