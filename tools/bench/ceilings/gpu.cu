/* The GPU's loops. */
#include "tools/bench/ceilings/ceilings.h"

#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>

namespace {

/* A thread does ROUNDS * STEPS * CHAINS operations, of which only the rounds cost a branch. */
constexpr int THREADS = 256, BLOCKS_PER_SM = 32, CHAINS = 8, STEPS = 64, ROUNDS = 64;
constexpr int LAUNCHES = 2000;
constexpr size_t MOST_COPIED = size_t{1} << 30;

struct multiply_add {
    __device__ static float apply(float x, float operand) { return __fmaf_rn(x, operand, 1.0f); }
};

struct special_function {
    __device__ static float apply(float x, float) {
        asm volatile("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
};

template <typename operation> __global__ void compute(float *out, float operand) {
    float values[CHAINS];
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        values[i] = operand + float(threadIdx.x + i);
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
        for (int i = 0; i < STEPS * CHAINS; i++)
            values[i % CHAINS] = operation::apply(values[i % CHAINS], operand);
    }
    float sum = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sum += values[i];
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

/* Neighbouring lanes read neighbouring 16 bytes, so no load has a bank conflict. */
__global__ void load_shared(unsigned *out) {
    __shared__ uint4 tile[CHAINS][THREADS];
    for (int i = 0; i < CHAINS; i++)
        tile[i][threadIdx.x] = make_uint4(threadIdx.x, i, blockIdx.x, 1);
    __syncthreads();
    const unsigned first = unsigned(__cvta_generic_to_shared(&tile[0][threadIdx.x]));
    unsigned mixed = 0;
#pragma unroll 8
    for (int step = 0; step < ROUNDS * STEPS; step++) {
#pragma unroll
        for (int i = 0; i < CHAINS; i++) {
            uint4 got;
            asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)
                         : "r"(first + unsigned(i * sizeof tile[0]))
                         : "memory");
            mixed ^= got.x ^ got.y ^ got.z ^ got.w;
        }
    }
    out[blockIdx.x * THREADS + threadIdx.x] = mixed;
}

__global__ void do_nothing() {}

bool succeeded(cudaError_t status, const char *call) {
    if (status != cudaSuccess)
        fprintf(stderr, "skerry-ceilings: %s: %s\n", call, cudaGetErrorString(status));
    return status == cudaSuccess;
}

#define OK(call) succeeded(call, #call)

struct bench {
    cudaEvent_t start, end;
    char *memory; /* two halves of `bytes` each */
    size_t bytes;
    int blocks;
};

/* Gives `amount` over the least time of `work`, which queues something and says whether it did. */
template <typename queuing>
bool best_rate(const bench &self, double amount, double *rate, queuing work) {
    *rate = 0;
    for (int trial = 0; trial < SK_CEILING_TRIALS; trial++) {
        float ms;
        if (!OK(cudaEventRecord(self.start)) || !work() || !OK(cudaGetLastError()) ||
            !OK(cudaEventRecord(self.end)) || !OK(cudaEventSynchronize(self.end)) ||
            !OK(cudaEventElapsedTime(&ms, self.start, self.end)))
            return false;
        *rate = std::max(*rate, amount / (1e-3 * ms));
    }
    return true;
}

bool prepare(bench *self) {
    int processors;
    size_t unused, total;
    if (!OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0)) ||
        !OK(cudaMemGetInfo(&unused, &total)))
        return false;
    self->blocks = processors * BLOCKS_PER_SM;
    const size_t outputs = size_t(self->blocks) * THREADS * sizeof(float);
    self->bytes = std::max(outputs, std::min(MOST_COPIED, unused / 4 / 4096 * 4096));
    return OK(cudaMalloc(&self->memory, 2 * self->bytes)) &&
           OK(cudaMemset(self->memory, 1, 2 * self->bytes)) && OK(cudaEventCreate(&self->start)) &&
           OK(cudaEventCreate(&self->end));
}

bool measure(const bench &self, sk_gpu_ceilings *out) {
    const double lanes = double(self.blocks) * THREADS * ROUNDS * STEPS * CHAINS;
    const auto fp32 = [&] {
        compute<multiply_add><<<self.blocks, THREADS>>>((float *)self.memory, 0.5f);
        return true;
    };
    const auto special = [&] {
        compute<special_function><<<self.blocks, THREADS>>>((float *)self.memory, 0.5f);
        return true;
    };
    const auto shared = [&] {
        load_shared<<<self.blocks, THREADS>>>((unsigned *)self.memory);
        return true;
    };
    const auto copy = [&] {
        return OK(cudaMemcpyAsync(self.memory, self.memory + self.bytes, self.bytes,
                                  cudaMemcpyDeviceToDevice));
    };
    const auto launch = [] {
        for (int i = 0; i < LAUNCHES; i++)
            do_nothing<<<1, 32>>>();
        return true;
    };
    /* The longest loop goes first, to bring the clocks up. */
    double launches;
    if (!best_rate(self, lanes * sizeof(uint4), &out->shared_bytes, shared) ||
        !best_rate(self, lanes, &out->special_lanes, special) ||
        !best_rate(self, lanes, &out->fp32_lanes, fp32) ||
        !best_rate(self, 2.0 * self.bytes, &out->copy_bytes, copy) ||
        !best_rate(self, LAUNCHES, &launches, launch))
        return false;
    out->launch_seconds = 1 / launches;
    return true;
}

} // namespace

bool sk_ceiling_measure_gpu(sk_gpu_ceilings *out) {
    bench self = {};
    bool fine = prepare(&self) && measure(self, out);
    if (self.end)
        fine &= OK(cudaEventDestroy(self.end));
    if (self.start)
        fine &= OK(cudaEventDestroy(self.start));
    if (self.memory)
        fine &= OK(cudaFree(self.memory));
    return fine;
}
