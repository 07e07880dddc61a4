/* A sample sort. No two keys are equal, so a key's place is the number of keys before it. Where
 * keys are few, they are simply counted. Otherwise a sample of them, sorted in the same way, first
 * divides them into small buckets; evenly spread keys need no sample. CUB does not suit: its
 * segmented sorts give a large segment to a single block, and its radix sort would take a dozen
 * passes over such wide keys. */
#include "cuda/sort.cuh"

#include "base/block_sort.cuh"

#include <cub/block/block_scan.cuh>

namespace {

constexpr uint32_t threads = 128, many_threads = 512;

/* One level of the sort: of all the keys, of a sample of them, or of a sample of that. */
struct pass {
    const sk_sort_key *keys;
    uint32_t pitch, depth; /* the distance between segments in `keys`, and the levels of sampling */
    uint32_t segments, length, wanted;
    bool even;
    sk_sort_key *sorted;
    uint32_t *cleared; /* NULL, or a word for each key that is to be set to 0 */

    uint32_t buckets;           /* of a segment */
    const sk_sort_key *samples; /* each but the first is the least key of its bucket */
    uint32_t *ends;             /* where each bucket ends; at first, its size */
    uint2 *places;              /* each key's bucket, and its position there */
    sk_sort_key *grouped;
    uint32_t *bucket_of; /* the bucket of each of those keys */
};

/* A sample takes one key from each run of keys. Its place in the run varies, since neighbouring
 * slots may follow a pattern. */
SK_INLINE sk_sort_key key_at(const pass &self, uint32_t segment, uint32_t at) {
#pragma unroll 1
    for (uint32_t i = 0; i < self.depth; i++)
        at = at * SK_BUCKET_KEYS + (at * 0x9E3779B9u >> 16) % SK_BUCKET_KEYS;
    return self.keys[(size_t)segment * self.pitch + at];
}

/* A block places a key for each lane, and its warps share the counting. */
__global__ void __launch_bounds__(many_threads)
    place_by_counting(const __grid_constant__ pass self, const sk_turn turn) {
    __shared__ sk_sort_key others[many_threads];
    __shared__ uint32_t places[SK_WARP];
    sk_await_turn(turn);
    const uint32_t blocks = SK_DIVIDE_UP(self.length, SK_WARP), segment = blockIdx.x / blocks;
    const uint32_t lane = threadIdx.x % SK_WARP, at = blockIdx.x % blocks * SK_WARP + lane;
    const sk_sort_key key = key_at(self, segment, SK_MIN(at, self.length - 1));
    if (threadIdx.x < SK_WARP)
        places[lane] = 0;
    uint32_t place = 0;
    for (uint32_t other = threadIdx.x; other - lane < self.length; other += blockDim.x) {
        others[threadIdx.x] = other < self.length ? key_at(self, segment, other)
                                                  : sk_sort_key{UINT64_MAX, UINT64_MAX};
        __syncwarp();
#pragma unroll
        for (uint32_t i = 0; i < SK_WARP; i++)
            place += sk_precedes(others[threadIdx.x - lane + i], key);
        __syncwarp();
    }
    __syncthreads();
    atomicAdd(&places[lane], place);
    __syncthreads();
    if (threadIdx.x >= SK_WARP || at >= self.length)
        return;
    self.sorted[segment * self.length + places[lane]] = key;
    if (self.cleared)
        self.cleared[segment * self.length + at] = 0;
}

__global__ void empty_buckets(const __grid_constant__ pass self, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t bucket = blockIdx.x * threads + threadIdx.x;
    if (bucket < self.segments * self.buckets)
        self.ends[bucket] = 0;
}

__global__ void find_buckets(const __grid_constant__ pass self, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / self.length;
    if (segment >= self.segments)
        return;
    const sk_sort_key key = key_at(self, segment, index % self.length);
    uint32_t bucket = segment * self.buckets;
    if (self.even)
        bucket +=
            key.major >> 32 ? self.buckets - 1 : __umulhi((uint32_t)key.major, self.buckets - 1);
    else
        bucket += sk_bucket_of(key, self.samples + bucket, self.buckets);
    self.places[index] = make_uint2(bucket, atomicAdd(&self.ends[bucket], 1));
}

/* Turns the buckets' sizes into their ends, counted from the start of the first segment. There is a
 * block for each segment. */
__global__ void __launch_bounds__(many_threads)
    find_ends(const __grid_constant__ pass self, const sk_turn turn) {
    using scan = cub::BlockScan<uint32_t, many_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ scan::TempStorage storage;
    sk_await_turn(turn);
    uint32_t *ends = self.ends + blockIdx.x * self.buckets, before = blockIdx.x * self.length;
    for (uint32_t first = 0; first < self.buckets; first += many_threads) {
        const uint32_t bucket = first + threadIdx.x;
        uint32_t end, all;
        scan(storage).InclusiveSum(bucket < self.buckets ? ends[bucket] : 0, end, all);
        if (bucket < self.buckets)
            ends[bucket] = before + end;
        before += all;
        __syncthreads();
    }
}

SK_INLINE uint32_t start_of(const pass &self, uint32_t bucket) {
    return bucket ? self.ends[bucket - 1] : 0;
}

/* Moves the keys into their buckets. A bucket that has no wanted keys stays empty. */
__global__ void fill_buckets(const __grid_constant__ pass self, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t index = blockIdx.x * threads + threadIdx.x, segment = index / self.length;
    if (segment >= self.segments)
        return;
    const uint2 place = self.places[index];
    const sk_sort_key key = key_at(self, segment, index % self.length);
    if (start_of(self, place.x) - segment * self.length >= self.wanted)
        return;
    const uint32_t to = start_of(self, place.x) + place.y;
    self.grouped[to] = key;
    self.bucket_of[to] = place.x;
}

__global__ void place_in_buckets(const __grid_constant__ pass self, const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t thread = blockIdx.x * threads + threadIdx.x, segment = thread / self.length;
    const uint32_t at = thread % self.length;
    if (segment >= self.segments)
        return;
    /* The last wanted key's bucket may go on beyond it. */
    const uint32_t bucket = self.bucket_of[thread - (at < self.wanted ? 0 : at + 1 - self.wanted)];
    const uint32_t start = start_of(self, bucket), end = self.ends[bucket];
    if (thread >= end)
        return;
    const sk_sort_key key = self.grouped[thread];
    uint32_t place = start;
#pragma unroll 8
    for (uint32_t other = start; other < end; other++)
        place += sk_precedes(self.grouped[other], key);
    self.sorted[place] = key;
    if (self.cleared)
        self.cleared[thread] = 0;
}

bool are_few(uint64_t segments, uint64_t length) {
    return length <= 64 || segments * length <= (1 << 23) / length;
}

template <typename T> T *take(sk_sort_key **room, size_t count) {
    T *taken = reinterpret_cast<T *>(*room);
    *room += SK_DIVIDE_UP(count * sizeof(T), sizeof(sk_sort_key));
    return taken;
}

/* `room` has 16 bytes for each key. This level uses 14.25 of them, and the sorts of all samples
 * less than 1 more. */
void run(sk_cuda_queue *queue, pass self, sk_sort_key *room) {
    const auto launch = [&](void (*kernel)(pass, sk_turn), uint32_t blocks, uint32_t each) {
        sk_cuda_launch(queue, (const void *)kernel, blocks, each, &self);
    };
    const uint32_t total = self.segments * self.length, blocks = SK_DIVIDE_UP(total, threads);
    if (are_few(self.segments, self.length)) {
        const uint32_t warps = SK_DIVIDE_UP(self.length, SK_WARP);
        launch(place_by_counting, self.segments * warps, SK_MIN(warps * SK_WARP, many_threads));
        return;
    }
    pass sample = self;
    sample.depth++;
    self.buckets = sample.length = sample.wanted = self.length / SK_BUCKET_KEYS;
    const size_t buckets = (size_t)self.segments * self.buckets;
    self.samples = sample.sorted = take<sk_sort_key>(&room, buckets);
    self.ends = sample.cleared = take<uint32_t>(&room, buckets);
    sample.grouped = take<sk_sort_key>(&room, buckets);
    self.places = take<uint2>(&room, total);
    self.bucket_of = take<uint32_t>(&room, total);
    if (self.even)
        launch(empty_buckets, SK_DIVIDE_UP(buckets, threads), threads);
    else
        run(queue, sample, room);
    launch(find_buckets, blocks, threads);
    launch(find_ends, self.segments, many_threads);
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
