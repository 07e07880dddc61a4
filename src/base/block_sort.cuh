/* Sorts as many keys as a block has threads, in shared memory. No two keys are equal, so a key's
 * place is the number of keys before it. A sample first divides them into small buckets, so that
 * each is compared with few others. */
#ifndef SK_BASE_BLOCK_SORT_CUH
#define SK_BASE_BLOCK_SORT_CUH

#include "base/block_kernel.h"

constexpr uint32_t SK_BUCKET_KEYS = 16; /* on average */

/* 1 if `a` sorts before `b`, and otherwise 0. It is the borrow of a subtraction, which takes half
 * the instructions of comparisons. */
SK_INLINE uint32_t sk_precedes(sk_sort_key a, sk_sort_key b) {
    uint32_t borrow;
    asm("{ .reg .u64 lost; sub.cc.u64 lost, %1, %2; subc.cc.u64 lost, %3, %4; subc.u32 %0, 0, 0; }"
        : "=r"(borrow)
        : "l"(a.minor), "l"(b.minor), "l"(a.major), "l"(b.major));
    return -borrow;
}

/* Each sorted sample but the first is the least key of its bucket. */
SK_INLINE uint32_t sk_bucket_of(sk_sort_key key, const sk_sort_key *samples, uint32_t count) {
    uint32_t bucket = 0;
    for (uint32_t left = count; left > 1; left -= left / 2)
        bucket += sk_precedes(key, samples[bucket + left / 2]) ? 0 : left / 2;
    return bucket;
}

/* For a thread that has no key. It follows any key whose low word is a thread before this one. */
SK_INLINE sk_sort_key sk_no_key() { return {UINT64_MAX, UINT64_MAX << 32 | threadIdx.x}; }

struct sk_block_sorter {
    static constexpr uint32_t most_buckets = SK_MOST_TEAM / SK_BUCKET_KEYS;
    sk_sort_key keys[SK_MOST_TEAM], samples[most_buckets], sorted_samples[most_buckets];
    ushort2 buckets[SK_MOST_TEAM]; /* where the bucket of each key starts and ends */
    uint32_t sizes[most_buckets];
};

/* The threads of a run of SK_BUCKET_KEYS give one sample, and find its place together. */
SK_INLINE void sk_sort_samples(sk_block_sorter &self, sk_sort_key key, uint32_t count) {
    const uint32_t own = threadIdx.x / SK_BUCKET_KEYS, part = threadIdx.x % SK_BUCKET_KEYS;
    if (part == own % SK_BUCKET_KEYS) /* neighbouring slots may follow a pattern */
        self.samples[own] = key;
    if (threadIdx.x < self.most_buckets)
        self.sizes[threadIdx.x] = 0;
    __syncthreads();
    const sk_sort_key sample = self.samples[own];
    uint32_t place = 0;
    SK_ROLLED for (uint32_t other = part; other < count; other += SK_BUCKET_KEYS) {
        place += sk_precedes(self.samples[other], sample);
    }
    for (uint32_t partner = 1; partner < SK_BUCKET_KEYS; partner *= 2)
        place += __shfl_xor_sync(SK_ALL_LANES, place, partner);
    if (part == 0)
        self.sorted_samples[place] = sample;
    __syncthreads();
}

/* Every warp adds up the buckets' sizes for itself, two in each lane. */
SK_INLINE void sk_fill_buckets(sk_block_sorter &self, sk_sort_key key, uint32_t count) {
    static_assert(sk_block_sorter::most_buckets == 2 * SK_WARP);
    const sk_team warp = {threadIdx.x % SK_WARP, SK_WARP, nullptr};
    const uint32_t bucket = sk_bucket_of(key, self.sorted_samples, count);
    const uint32_t position = atomicAdd(&self.sizes[bucket], 1);
    __syncthreads();
    uint32_t total = 0;
    const uint32_t pair_end =
        sk_team_accumulate(warp, &total, self.sizes[2 * warp.lane] + self.sizes[2 * warp.lane + 1]);
    const uint32_t end =
        sk_team_take_word(warp, pair_end, bucket / 2) - (bucket % 2 ? 0 : self.sizes[bucket + 1]);
    const uint32_t start = end - self.sizes[bucket];
    self.keys[start + position] = key;
    self.buckets[start + position] = make_ushort2(start, end);
    __syncthreads();
}

/* Every thread of a block of at least two whole warps brings a key. They are left in `self.keys`,
 * for all to see. */
SK_INLINE void sk_block_sort(sk_block_sorter &self, sk_sort_key key) {
    sk_sort_samples(self, key, blockDim.x / SK_BUCKET_KEYS);
    sk_fill_buckets(self, key, blockDim.x / SK_BUCKET_KEYS);
    key = self.keys[threadIdx.x];
    const ushort2 bucket = self.buckets[threadIdx.x];
    uint32_t place = bucket.x;
    SK_UNROLLED_BY(4) for (uint32_t other = bucket.x; other < bucket.y; other++) {
        place += sk_precedes(self.keys[other], key);
    }
    __syncthreads();
    self.keys[place] = key;
    __syncthreads();
}

#endif
