/* CUB sorts tiles within blocks. Its segmented sorts give a large segment to a single block, so
 * the tiles are merged here instead, with a thread for each key. */
#include "cuda/sort.cuh"

#include <cub/block/block_merge_sort.cuh>

namespace {

constexpr uint32_t threads = 256, keys_each = 2, tile = threads * keys_each, ways = 8;

struct precedes {
    __device__ bool operator()(const sk_sort_key &a, const sk_sort_key &b) const {
        return a.major < b.major || (a.major == b.major && a.minor < b.minor);
    }
};

__global__ void sort_tiles(sk_sort_key *keys, uint32_t length, uint32_t tiles) {
    using sorter = cub::BlockMergeSort<sk_sort_key, threads, keys_each>;
    __shared__ typename sorter::TempStorage storage;
    keys += (size_t)(blockIdx.x / tiles) * length;
    const uint32_t first = blockIdx.x % tiles * tile + threadIdx.x * keys_each;
    sk_sort_key own[keys_each];
    for (uint32_t i = 0; i < keys_each; i++)
        own[i] = first + i < length ? keys[first + i] : sk_sort_key{UINT64_MAX, UINT64_MAX};
    sorter(storage).Sort(own, precedes());
    for (uint32_t i = 0; i < keys_each; i++)
        if (first + i < length)
            keys[first + i] = own[i];
}

/* No two keys are equal, so a key's place among `ways` sorted runs is the number of keys before
 * it in all of them. The searches advance together, which hides their loads' latency. */
__global__ void merge_runs(const sk_sort_key *__restrict__ from, sk_sort_key *__restrict__ to,
                           uint32_t total, uint32_t length, uint32_t run) {
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= total)
        return;
    const uint32_t place = index % length, start = place - place % (run * ways);
    const uint32_t group = index - place + start, count = length - start;
    const sk_sort_key key = from[index];
    uint32_t before[ways] = {};
    for (uint32_t step = run; step > 0; step /= 2) {
#pragma unroll
        for (uint32_t way = 0; way < ways; way++) {
            const uint32_t probe = before[way] + step - 1, at = way * run + probe;
            const bool inside = probe < run && at < count;
            const sk_sort_key other = from[inside ? group + at : index];
            before[way] += precedes()(other, key) ? step : 0;
        }
    }
    uint32_t rank = 0;
    for (uint32_t way = 0; way < ways; way++)
        rank += before[way];
    to[group + rank] = key;
}

} // namespace

sk_sort_key *sk_cuda_sort(cudaStream_t stream, sk_sort_key *keys, sk_sort_key *spare,
                          uint32_t segments, uint32_t length) {
    const uint32_t tiles = SK_DIVIDE_UP(length, tile), total = segments * length;
    sort_tiles<<<segments * tiles, threads, 0, stream>>>(keys, length, tiles);
    for (uint32_t run = tile; run < length; run *= ways) {
        merge_runs<<<SK_DIVIDE_UP(total, 128), 128, 0, stream>>>(keys, spare, total, length, run);
        sk_sort_key *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

cudaError_t sk_cuda_sort_load() {
    cudaFuncAttributes attributes;
    const cudaError_t code = cudaFuncGetAttributes(&attributes, sort_tiles);
    return code == cudaSuccess ? cudaFuncGetAttributes(&attributes, merge_runs) : code;
}
