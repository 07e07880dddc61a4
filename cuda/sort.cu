/* No two keys are equal, so a key's place is the number of keys before it. Where keys are few, they
 * are simply counted. Otherwise a sample of them, sorted in the same way, divides them into small
 * buckets first. CUB's segmented sorts give a large segment to a single block, and its radix sort
 * would take a dozen passes over such wide keys. */
#include "cuda/sort.cuh"

#include <cub/block/block_scan.cuh>

namespace {

constexpr uint32_t threads = 128, scan_threads = 512, bucket_keys = 32;
constexpr uint32_t at_once = 8; /* loads that a thread has under way */

/* The sort of all the keys, or of a sample of them, or of a sample of that. */
struct pass {
    const sk_sort_key *keys;
    uint32_t pitch, depth; /* the segments' distance in `keys`, and how often they are sampled */
    uint32_t segments, length, wanted;
    sk_sort_key *sorted;
    uint32_t *cleared; /* NULL, or a word for each key that is to be set to 0 */

    uint32_t buckets;           /* of a segment */
    const sk_sort_key *samples; /* each but the first is the least key of its bucket */
    uint32_t *ends;             /* of the buckets, which first holds their sizes */
    uint2 *places;              /* each key's bucket, and its turn there */
    sk_sort_key *grouped;
    uint32_t *bucket_of; /* each of those */
};

SK_INLINE bool precedes(sk_sort_key a, sk_sort_key b) {
    return (a.major < b.major) | ((a.major == b.major) & (a.minor < b.minor));
}

/* A sample has one key of each run, at an uneven place, since slots have patterns of their own. */
template <int N> SK_INLINE void find_samples(const pass &own, uint32_t (&places)[N]) {
    SK_ROLLED for (uint32_t i = 0; i < own.depth; i++) SK_UNROLLED for (uint32_t &at : places) at =
        at * bucket_keys + (at * 0x9E3779B9u >> 16) % bucket_keys;
}

SK_INLINE sk_sort_key key_at(const pass &own, uint32_t segment, uint32_t at) {
    uint32_t places[] = {at};
    find_samples(own, places);
    return own.keys[(size_t)segment * own.pitch + places[0]];
}

/* A warp for each key. */
__global__ void place_by_counting(const __grid_constant__ pass own) {
    sk_await_turn();
    const uint32_t index = blockIdx.x * (threads / SK_WARP) + threadIdx.x / SK_WARP;
    const uint32_t segment = index / own.length, lane = threadIdx.x % SK_WARP;
    if (segment >= own.segments)
        return;
    const sk_sort_key key = key_at(own, segment, index % own.length);
    uint32_t place = 0;
    for (uint32_t first = lane; first < own.length; first += at_once * SK_WARP) {
        uint32_t places[at_once];
        SK_UNROLLED for (uint32_t i = 0; i < at_once; i++) places[i] =
            SK_MIN(first + i * SK_WARP, own.length - 1);
        find_samples(own, places);
        SK_UNROLLED for (uint32_t i = 0; i < at_once; i++) place +=
            precedes(own.keys[(size_t)segment * own.pitch + places[i]], key) &
            (first + i * SK_WARP < own.length);
    }
    for (uint32_t partner = 1; partner < SK_WARP; partner *= 2)
        place += __shfl_xor_sync(SK_ALL_LANES, place, partner);
    if (lane == 0)
        own.sorted[segment * own.length + place] = key;
    if (lane == 0 && own.cleared)
        own.cleared[index] = 0;
}

__global__ void find_buckets(const __grid_constant__ pass own) {
    sk_await_turn();
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / own.length;
    if (segment >= own.segments)
        return;
    const sk_sort_key key = key_at(own, segment, index % own.length);
    uint32_t bucket = segment * own.buckets;
    for (uint32_t left = own.buckets; left > 1; left -= left / 2)
        bucket += precedes(key, own.samples[bucket + left / 2]) ? 0 : left / 2;
    own.places[index] = make_uint2(bucket, atomicAdd(&own.ends[bucket], 1));
}

/* A block for each segment. Ends count from the start of the first. */
__global__ void __launch_bounds__(scan_threads) find_ends(const __grid_constant__ pass own) {
    using scan = cub::BlockScan<uint32_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ scan::TempStorage storage;
    sk_await_turn();
    uint32_t *ends = own.ends + blockIdx.x * own.buckets, before = blockIdx.x * own.length;
    for (uint32_t first = 0; first < own.buckets; first += scan_threads) {
        const uint32_t bucket = first + threadIdx.x;
        uint32_t end, all;
        scan(storage).InclusiveSum(bucket < own.buckets ? ends[bucket] : 0, end, all);
        if (bucket < own.buckets)
            ends[bucket] = before + end;
        before += all;
        __syncthreads();
    }
}

__global__ void fill_buckets(const __grid_constant__ pass own) {
    sk_await_turn();
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / own.length;
    if (segment >= own.segments)
        return;
    const uint2 place = own.places[index];
    const uint32_t to = own.ends[place.x] - 1 - place.y;
    own.grouped[to] = key_at(own, segment, index % own.length);
    own.bucket_of[to] = place.x;
}

__global__ void place_in_buckets(const __grid_constant__ pass own) {
    sk_await_turn();
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / own.length;
    if (segment >= own.segments)
        return;
    const sk_sort_key key = own.grouped[index];
    const uint32_t bucket = own.bucket_of[index], end = own.ends[bucket];
    const uint32_t start = bucket ? own.ends[bucket - 1] : 0;
    if (start - segment * own.length >= own.wanted)
        return;
    uint32_t place = start;
#pragma unroll at_once
    for (uint32_t at = start; at < end; at++)
        place += precedes(own.grouped[at], key);
    own.sorted[place] = key;
    if (own.cleared)
        own.cleared[index] = 0;
}

bool are_few(uint64_t segments, uint64_t length) {
    return length <= 2 * bucket_keys || segments * length <= (1 << 23) / length;
}

template <typename T> T *take(sk_sort_key **room, size_t count) {
    T *taken = reinterpret_cast<T *>(*room);
    *room += SK_DIVIDE_UP(count * sizeof(T), sizeof(sk_sort_key));
    return taken;
}

/* Of the 16 bytes of room for each key, this takes 13.2, and all the samples' sorts 0.5 more. */
void run(sk_cuda_queue queue, pass own, sk_sort_key *room) {
    const auto launch = [&](void (*kernel)(pass), uint32_t blocks, uint32_t each) {
        void *parameters[] = {&own};
        sk_cuda_launch(queue, (const void *)kernel, blocks, each, 0, parameters);
    };
    const uint32_t total = own.segments * own.length, blocks = SK_DIVIDE_UP(total, threads);
    if (are_few(own.segments, own.length)) {
        launch(place_by_counting, SK_DIVIDE_UP(total, threads / SK_WARP), threads);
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
    run(queue, sample, room);
    launch(find_buckets, blocks, threads);
    launch(find_ends, own.segments, scan_threads);
    launch(fill_buckets, blocks, threads);
    launch(place_in_buckets, blocks, threads);
}

} // namespace

sk_sort_key *sk_cuda_sort(sk_cuda_queue queue, const sk_sorting *sorting) {
    pass all = {};
    all.keys = sorting->keys;
    all.segments = sorting->segments;
    all.pitch = all.length = sorting->length;
    all.wanted = sorting->wanted;
    all.sorted = are_few(all.segments, all.length) ? sorting->spare : sorting->keys;
    all.grouped = sorting->spare;
    run(queue, all, sorting->room);
    return all.sorted;
}

cudaError_t sk_cuda_sort_probe(cudaFuncAttributes *attributes) {
    return cudaFuncGetAttributes(attributes, place_by_counting);
}
