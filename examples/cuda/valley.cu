/* A plug-in for valley.yaml that scores on the GPU where there is one: Schwefel's problem 1.2, the
 * sum of the squares of the running sums. Both functions add in one order, and nothing is fused, so
 * the answer is the same on either.
 *
 *     nvcc -shared -Xcompiler -fPIC -fmad=false $(pkg-config --cflags-only-I skerry) \
 *         valley.cu -o valley.so
 */
#include <cstdio>
#include <skerry/plugin.h>

SK_PLUGIN;

static __host__ __device__ void score(const sk_scoring &batch, uint32_t genes, uint32_t i) {
    const float *x = (const float *)((const char *)batch.genes + i * batch.stride);
    double running = 0, sum = 0;
    for (uint32_t gene = 0; gene < genes; gene++) {
        running += x[gene];
        sum += running * running;
    }
    batch.values[i] = sum;
}

static __global__ void score_all(const sk_scoring batch, uint32_t genes) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < batch.count)
        score(batch, genes, i);
}

int skerry_score_cuda(void *, const sk_scoring *batch) {
    score_all<<<(batch->count + 127) / 128, 128, 0, (cudaStream_t)batch->stream>>>(
        *batch, batch->setup->genes);
    const cudaError_t code = cudaGetLastError();
    snprintf(batch->message, SK_MESSAGE_BYTES, "%s", cudaGetErrorString(code));
    return code;
}

int skerry_score(void *, const sk_scoring *batch) {
    for (uint32_t i = 0; i < batch->count; i++)
        score(*batch, batch->setup->genes, i);
    return 0;
}
