/* Ranking and statistics for a deme that one block of threads can hold, with a thread for each
 * slot. They give what the kernels of ranking.h and statistics.h give, but in one launch, which on
 * so few individuals costs more than the work. */
#ifndef SK_OPERATORS_IN_BLOCK_H
#define SK_OPERATORS_IN_BLOCK_H

#include "base/block_kernel.h"
#include "operators/statistics.h"

#ifdef __CUDACC__

#include "base/block_sort.cuh"

SK_INLINE void sk_rank_in_block_item(const sk_ranking *args, uint32_t member) {
    __shared__ sk_block_sorter sorter;
    const uint32_t item = member * args->batch.size + threadIdx.x;
    const bool has_slot = threadIdx.x < args->batch.size;
    const sk_sort_key *sorted = &sorter.keys[threadIdx.x];
    SK_ROLLED for (int sorts = args->likeness ? 2 : 1; sorts > 0; sorts--) {
        sk_block_sort(sorter, !has_slot    ? sk_no_key()
                              : sorts == 2 ? sk_likeness_key_of(args, item)
                                           : sk_rank_key_of(args, item, sorted));
    }
    if (has_slot)
        sk_set_rank(args, item, args->keys[item] = *sorted);
}

/* The sum of a warp's statistics, in all of its lanes. */
SK_INLINE sk_partial_stats sk_partial_stats_of_warp(sk_partial_stats total) {
    SK_ROLLED for (uint32_t partner = 1; partner < SK_WARP; partner *= 2) {
        uint32_t words[sizeof total / sizeof(uint32_t)];
        memcpy(words, &total, sizeof total);
        for (uint32_t &word : words)
            word = __shfl_xor_sync(SK_ALL_LANES, word, partner);
        sk_partial_stats other;
        memcpy(&other, words, sizeof other);
        total = sk_partial_stats_add(total, other);
    }
    return total;
}

/* The first warp adds up the counts while the second adds up the fitnesses. */
SK_INLINE void sk_take_stats_in_block_item(const sk_statistics *args, uint32_t member) {
    __shared__ sk_partial_stats partials[SK_WARP], all;
    __shared__ double run_sums[SK_MOST_TEAM / SK_STATS_RUN], parts[SK_STATS_PARTS];
    const uint32_t size = args->ranking.batch.size, chunks = SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    const uint32_t warp = threadIdx.x / SK_WARP, lane = threadIdx.x % SK_WARP;
    const uint32_t leader = sk_ranked(&args->ranking, member, 0);
    const sk_partial_stats own = threadIdx.x < size
                                     ? sk_partial_stats_one(args, member, threadIdx.x)
                                     : sk_partial_stats_none();
    if (warp < chunks)
        run_sums[threadIdx.x] = sk_sum_run(args, member, threadIdx.x);
    const sk_partial_stats of_warp = sk_partial_stats_of_warp(own);
    if (lane == 0)
        partials[warp] = of_warp;
    __syncthreads();
    double sum = 0;
    bool wins = false;
    if (warp == 0) {
        const sk_partial_stats total = sk_partial_stats_of_warp(
            lane < blockDim.x / SK_WARP ? partials[lane] : sk_partial_stats_none());
        if (lane == 0)
            all = total;
        wins = sk_is_best_ever(args, member, sk_fittest(args, leader, total));
    } else if (warp == 1) {
        sum = sk_sum_runs(run_sums, chunks, {lane, SK_WARP, parts});
    }
    if (__syncthreads_or(wins))
        sk_keep_best(args, member, sk_fittest(args, leader, all),
                     {threadIdx.x, blockDim.x, nullptr});
    if (threadIdx.x == SK_WARP)
        args->stats[member] = sk_deme_stats_of(all, sum, size);
}

SK_INLINE void sk_rank_with_stats_item(const sk_statistics *args, uint32_t member) {
    sk_rank_in_block_item(&args->ranking, member);
    __syncthreads();
    sk_take_stats_in_block_item(args, member);
}

#endif

#endif
