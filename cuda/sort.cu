/* No two keys are equal, so a key's place is the number of keys before it. Where keys are few, they
 * are simply counted. Otherwise a sample of them, sorted in the same way, divides them into small
 * buckets first; even keys need no sample. CUB's segmented sorts give a large segment to a single
 * block, and its radix sort would take a dozen passes over such wide keys. */
#include "cuda/sort.cuh"

#include <cub/block/block_scan.cuh>

namespace {

constexpr uint32_t threads = 128, many_threads = 512, bucket_keys = 16;

/* The sort of all the keys, or of a sample of them, or of a sample of that. */
struct pass {
    const sk_sort_key *keys;
    uint32_t pitch, depth; /* the segments' distance in `keys`, and how often they are sampled */
    uint32_t segments, length, wanted;
    bool even;
    sk_sort_key *sorted;
    uint32_t *cleared; /* NULL, or a word for each key that is to be set to 0 */

    uint32_t buckets;           /* of a segment */
    const sk_sort_key *samples; /* each but the first is the least key of its bucket */
    uint32_t *ends;             /* of the buckets, which first holds their sizes */
    uint2 *places;              /* each key's bucket, and its turn there */
    sk_sort_key *grouped;
    uint32_t *bucket_of; /* each of those */
};

/* 1 if it does, and otherwise 0: the borrow of a subtraction, which is half the instructions of
 * comparisons. */
SK_INLINE uint32_t precedes(sk_sort_key a, sk_sort_key b) {
    uint32_t borrow;
    asm("{ .reg .u64 lost; sub.cc.u64 lost, %1, %2; subc.cc.u64 lost, %3, %4; subc.u32 %0, 0, 0; }"
        : "=r"(borrow)
        : "l"(a.minor), "l"(b.minor), "l"(a.major), "l"(b.major));
    return -borrow;
}

/* A sample has one key of each run, at an uneven place, since slots have patterns of their own. */
SK_INLINE sk_sort_key key_at(const pass &own, uint32_t segment, uint32_t at) {
#pragma unroll 1
    for (uint32_t i = 0; i < own.depth; i++)
        at = at * bucket_keys + (at * 0x9E3779B9u >> 16) % bucket_keys;
    return own.keys[(size_t)segment * own.pitch + at];
}

/* A block places a key for each lane, and its warps share the counting. */
__global__ void __launch_bounds__(many_threads)
    place_by_counting(const __grid_constant__ pass own, const sk_turn turn) {
    __shared__ sk_sort_key others[many_threads];
    __shared__ uint32_t places[SK_WARP];
    sk_await_turn(turn);
    const uint32_t blocks = SK_DIVIDE_UP(own.length, SK_WARP), segment = blockIdx.x / blocks;
    const uint32_t lane = threadIdx.x % SK_WARP, at = blockIdx.x % blocks * SK_WARP + lane;
    const sk_sort_key key = key_at(own, segment, SK_MIN(at, own.length - 1));
    if (threadIdx.x < SK_WARP)
        places[lane] = 0;
    uint32_t place = 0;
    for (uint32_t other = threadIdx.x; other - lane < own.length; other += blockDim.x) {
        others[threadIdx.x] =
            other < own.length ? key_at(own, segment, other) : sk_sort_key{UINT64_MAX, UINT64_MAX};
        __syncwarp();
#pragma unroll
        for (uint32_t i = 0; i < SK_WARP; i++)
            place += precedes(others[threadIdx.x - lane + i], key);
        __syncwarp();
    }
    __syncthreads();
    atomicAdd(&places[lane], place);
    __syncthreads();
    if (threadIdx.x >= SK_WARP || at >= own.length)
        return;
    own.sorted[segment * own.length + places[lane]] = key;
    if (own.cleared)
        own.cleared[segment * own.length + at] = 0;
}

__global__ void empty_buckets(const __grid_constant__ pass own, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t bucket = blockIdx.x * threads + threadIdx.x;
    if (bucket < own.segments * own.buckets)
        own.ends[bucket] = 0;
}

__global__ void find_buckets(const __grid_constant__ pass own, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / own.length;
    if (segment >= own.segments)
        return;
    const sk_sort_key key = key_at(own, segment, index % own.length);
    uint32_t bucket = segment * own.buckets;
    if (own.even)
        bucket +=
            key.major >> 32 ? own.buckets - 1 : __umulhi((uint32_t)key.major, own.buckets - 1);
    for (uint32_t left = own.even ? 0 : own.buckets; left > 1; left -= left / 2)
        bucket += precedes(key, own.samples[bucket + left / 2]) ? 0 : left / 2;
    own.places[index] = make_uint2(bucket, atomicAdd(&own.ends[bucket], 1));
}

/* A block for each segment. Ends count from the start of the first. */
__global__ void __launch_bounds__(many_threads)
    find_ends(const __grid_constant__ pass own, const sk_turn turn) {
    using scan = cub::BlockScan<uint32_t, many_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ scan::TempStorage storage;
    sk_await_turn(turn);
    uint32_t *ends = own.ends + blockIdx.x * own.buckets, before = blockIdx.x * own.length;
    for (uint32_t first = 0; first < own.buckets; first += many_threads) {
        const uint32_t bucket = first + threadIdx.x;
        uint32_t end, all;
        scan(storage).InclusiveSum(bucket < own.buckets ? ends[bucket] : 0, end, all);
        if (bucket < own.buckets)
            ends[bucket] = before + end;
        before += all;
        __syncthreads();
    }
}

SK_INLINE uint32_t start_of(const pass &own, uint32_t bucket) {
    return bucket ? own.ends[bucket - 1] : 0;
}

/* Those that have no wanted keys stay empty. */
__global__ void fill_buckets(const __grid_constant__ pass own, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / own.length;
    if (segment >= own.segments)
        return;
    const uint2 place = own.places[index];
    const sk_sort_key key = key_at(own, segment, index % own.length);
    if (start_of(own, place.x) - segment * own.length >= own.wanted)
        return;
    const uint32_t to = start_of(own, place.x) + place.y;
    own.grouped[to] = key;
    own.bucket_of[to] = place.x;
}

__global__ void place_in_buckets(const __grid_constant__ pass own, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t thread = blockIdx.x * threads + threadIdx.x, segment = thread / own.length;
    const uint32_t at = thread % own.length;
    if (segment >= own.segments)
        return;
    /* The last wanted key's bucket may go on beyond it. */
    const uint32_t bucket = own.bucket_of[thread - (at < own.wanted ? 0 : at + 1 - own.wanted)];
    const uint32_t start = start_of(own, bucket), end = own.ends[bucket];
    if (thread >= end)
        return;
    const sk_sort_key key = own.grouped[thread];
    uint32_t place = start;
#pragma unroll 8
    for (uint32_t other = start; other < end; other++)
        place += precedes(own.grouped[other], key);
    own.sorted[place] = key;
    if (own.cleared)
        own.cleared[thread] = 0;
}

bool are_few(uint64_t segments, uint64_t length) {
    return length <= 64 || segments * length <= (1 << 23) / length;
}

template <typename T> T *take(sk_sort_key **room, size_t count) {
    T *taken = reinterpret_cast<T *>(*room);
    *room += SK_DIVIDE_UP(count * sizeof(T), sizeof(sk_sort_key));
    return taken;
}

/* Of a key's 16 bytes of room, this takes 14.25, and all the samples' sorts under 1 more. */
void run(sk_cuda_queue *queue, pass own, sk_sort_key *room) {
    const auto launch = [&](void (*kernel)(pass, sk_turn), uint32_t blocks, uint32_t each) {
        sk_cuda_launch(queue, (const void *)kernel, blocks, each, &own);
    };
    const uint32_t total = own.segments * own.length, blocks = SK_DIVIDE_UP(total, threads);
    if (are_few(own.segments, own.length)) {
        const uint32_t warps = SK_DIVIDE_UP(own.length, SK_WARP);
        launch(place_by_counting, own.segments * warps, SK_MIN(warps * SK_WARP, many_threads));
        return;
    }
    pass sample = own;
    sample.depth++;
    own.buckets = sample.length = sample.wanted = own.length / bucket_keys;
    const size_t buckets = (size_t)own.segments * own.buckets;
    own.samples = sample.sorted = take<sk_sort_key>(&room, buckets);
    own.ends = sample.cleared = take<uint32_t>(&room, buckets);
    sample.grouped = take<sk_sort_key>(&room, buckets);
    own.places = take<uint2>(&room, total);
    own.bucket_of = take<uint32_t>(&room, total);
    if (own.even)
        launch(empty_buckets, SK_DIVIDE_UP(buckets, threads), threads);
    else
        run(queue, sample, room);
    launch(find_buckets, blocks, threads);
    launch(find_ends, own.segments, many_threads);
    launch(fill_buckets, blocks, threads);
    launch(place_in_buckets, blocks, threads);
}

} // namespace

sk_sort_key *sk_cuda_sort(sk_cuda_queue *queue, const sk_sorting *sorting) {
    pass all = {};
    all.keys = sorting->keys;
    all.segments = sorting->segments;
    all.pitch = all.length = sorting->length;
    all.wanted = sorting->wanted;
    all.even = sorting->even;
    all.sorted = are_few(all.segments, all.length) ? sorting->spare : sorting->keys;
    all.grouped = sorting->spare;
    run(queue, all, sorting->room);
    return all.sorted;
}

cudaError_t sk_cuda_sort_probe(cudaFuncAttributes *attributes) {
    return cudaFuncGetAttributes(attributes, place_by_counting);
}
