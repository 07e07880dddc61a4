/* The threads that share one item of a kernel: a warp or one thread on a GPU, and always one on a
 * CPU. Code for a team takes its data `lanes` at a time, and so is a plain loop for one thread.
 * All of a team must make each of these calls together. */
#ifndef SK_BASE_TEAM_H
#define SK_BASE_TEAM_H

#include "base/portable.h"

typedef struct {
    uint32_t lane, lanes;
    void *scratch;
} sk_team;

/* Shares the steps of a loop among the team. */
#define SK_TEAM_FOR(i, team, count)                                                                \
    for (uint32_t i = (team).lane; (i) < (count); (i) += (team).lanes)

/* The same, but all lanes take every round, so `i` may be beyond the count in the last. */
#define SK_TEAM_ROUNDS(i, team, count)                                                             \
    for (uint32_t i = (team).lane; (i) - (team).lane < (count); (i) += (team).lanes)

#define SK_ALL_LANES 0xFFFFFFFFu

#ifdef __CUDACC__
#define SK_IN_WARP(team, together, alone) ((team).lanes > 1 ? (together) : (alone))
#else
#define SK_IN_WARP(team, together, alone) ((void)(team), (alone))
#endif

SK_INLINE sk_team sk_alone(void *scratch) {
    const sk_team team = {0, 1, scratch};
    return team;
}

#define SK_ALONE sk_alone(NULL)

/* Waits for the team, and makes what it wrote visible to all of it. */
SK_INLINE void sk_team_sync(sk_team team) { SK_IN_WARP(team, __syncwarp(), (void)0); }

/* Copies words that do not overlap, for all of the team to see. */
SK_INLINE void sk_team_copy(sk_team team, uint32_t *to, const uint32_t *from, uint32_t count) {
#ifdef __CUDACC__
    SK_TEAM_FOR (word, team, count)
        to[word] = from[word];
#else
    memcpy(to, from, count * sizeof *to);
#endif
    sk_team_sync(team);
}

/* As sk_team_copy(), for long copies from global memory: several loads are under way at once. It
 * does not synchronise the team. */
SK_INLINE void sk_team_carry(sk_team team, uint32_t *to, const uint32_t *from, uint32_t count) {
#ifdef __CUDACC__
    constexpr uint32_t together = 8;
    for (uint32_t first = team.lane; first < count; first += together * team.lanes) {
        uint32_t words[together];
        SK_UNROLLED for (uint32_t i = 0; i < together; i++) {
            words[i] = from[SK_MIN(first + i * team.lanes, count - 1)];
        }
        SK_UNROLLED for (uint32_t i = 0; i < together; i++) {
            if (first + i * team.lanes < count)
                to[first + i * team.lanes] = words[i];
        }
    }
#else
    sk_team_copy(team, to, from, count);
#endif
}

/* Prefetches the first words of an array that the team will read in rounds, so that a GPU waits for
 * its memory once, and not in each round. */
SK_INLINE void sk_team_prefetch(sk_team team, const uint32_t *words, uint32_t count) {
#ifdef __CUDACC__
    if (32 * team.lane < count)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(words + 32 * team.lane));
#else
    (void)team, (void)words, (void)count;
#endif
}

/* Clamps an index of SK_TEAM_ROUNDS, so that it can be read with no branch. */
SK_INLINE uint32_t sk_team_within(sk_team team, uint32_t i, uint32_t count) {
    return SK_IN_WARP(team, SK_MIN(i, count - 1), ((void)count, i));
}

/* Gives the set of lanes for which `yes` is true. A set of lanes has bit l for lane l. */
SK_INLINE uint32_t sk_team_vote(sk_team team, bool yes) {
    return SK_IN_WARP(team, __ballot_sync(SK_ALL_LANES, yes), (uint32_t)yes);
}

/* The lanes that have the same value as this one. */
SK_INLINE uint32_t sk_team_alike(sk_team team, uint32_t value) {
    return SK_IN_WARP(team, __match_any_sync(SK_ALL_LANES, value), ((void)value, 1u));
}

/* The members of a set of lanes up to and including this one. */
SK_INLINE uint32_t sk_team_so_far(sk_team team, uint32_t set) {
    return SK_IN_WARP(team, set & ((2u << team.lane) - 1), set);
}

SK_INLINE uint32_t sk_team_count(sk_team team, uint32_t set) {
    return SK_IN_WARP(team, (uint32_t)__popc(set), set);
}

/* The first and the last lane of a set that is not empty. */
SK_INLINE uint32_t sk_team_first(sk_team team, uint32_t set) {
    return SK_IN_WARP(team, (uint32_t)__ffs(set) - 1, ((void)set, 0u));
}

SK_INLINE uint32_t sk_team_last(sk_team team, uint32_t set) {
    return SK_IN_WARP(team, 31u - __clz(set), ((void)set, 0u));
}

/* A prefix sum: adds every lane's value to `total`, and gives the total up to and including this
 * lane. */
SK_INLINE uint32_t sk_team_accumulate(sk_team team, uint32_t *total, uint32_t value) {
#ifdef __CUDACC__
    for (uint32_t step = 1; step < team.lanes; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(SK_ALL_LANES, value, step);
        value += team.lane >= step ? earlier : 0;
    }
#endif
    value += *total;
    *total = SK_IN_WARP(team, __shfl_sync(SK_ALL_LANES, value, team.lanes - 1), value);
    return value;
}

/* Broadcasts one lane's value to all. */
SK_INLINE int64_t sk_team_take(sk_team team, int64_t value, uint32_t lane) {
    return SK_IN_WARP(team, __shfl_sync(SK_ALL_LANES, value, lane), ((void)lane, value));
}

SK_INLINE uint32_t sk_team_take_word(sk_team team, uint32_t value, uint32_t lane) {
    return SK_IN_WARP(team, __shfl_sync(SK_ALL_LANES, value, lane), ((void)lane, value));
}

/* The sum of all the lanes' values. */
SK_INLINE int64_t sk_team_total(sk_team team, int64_t value) {
    for (uint32_t partner = 1; partner < team.lanes; partner *= 2)
        value += sk_team_take(team, value, team.lane ^ partner);
    return value;
}

/* A candidate, for finding the cheapest in a team. The lower number breaks a tie. */
typedef struct {
    int64_t cost;
    uint32_t number;
} sk_bid;

SK_INLINE sk_bid sk_better_bid(sk_bid held, int64_t cost, uint32_t number) {
    const bool wins = cost < held.cost || (cost == held.cost && number < held.number);
    const sk_bid better = {wins ? cost : held.cost, wins ? number : held.number};
    return better;
}

/* The best of all the lanes' bids. */
SK_INLINE sk_bid sk_team_best(sk_team team, sk_bid bid) {
    for (uint32_t partner = 1; partner < team.lanes; partner *= 2)
        bid = sk_better_bid(bid, sk_team_take(team, bid.cost, team.lane ^ partner),
                            sk_team_take_word(team, bid.number, team.lane ^ partner));
    return bid;
}

/* The place of the lowest and of the highest bit that is set, in a word that has one. */
SK_INLINE uint32_t sk_lowest_bit(uint32_t word) {
#ifdef __CUDACC__
    return (uint32_t)__ffs(word) - 1;
#else
    return (uint32_t)__builtin_ctz(word);
#endif
}

SK_INLINE uint32_t sk_highest_bit(uint32_t word) {
#ifdef __CUDACC__
    return 31u - __clz(word);
#else
    return 31u - (uint32_t)__builtin_clz(word);
#endif
}

SK_INLINE uint32_t sk_count_bits(uint32_t word) {
#ifdef __CUDACC__
    return (uint32_t)__popc(word);
#else
    return (uint32_t)__builtin_popcount(word);
#endif
}

/* Relaxed atomic accesses, for a word that other items may be writing meanwhile. They order no
 * other memory. */
#ifdef __CUDACC__
SK_INLINE uint32_t sk_read_shared(const volatile uint32_t *word) { return *word; }
SK_INLINE void sk_write_shared(volatile uint32_t *word, uint32_t value) { *word = value; }
#define sk_add_shared(word, value) atomicAdd(word, value)
#else
#define sk_read_shared(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define sk_write_shared(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define sk_add_shared(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#endif

/* Adds to a word that other lanes may be adding to. A lane may call this alone. */
SK_INLINE void sk_team_add(sk_team team, uint32_t *word, uint32_t value) {
    SK_IN_WARP(team, (void)atomicAdd(word, value), (void)(*word += value));
}

/* The same, but it gives the word's earlier value. */
SK_INLINE uint32_t sk_team_fetch_add(sk_team team, uint32_t *word, uint32_t value) {
    return SK_IN_WARP(team, atomicAdd(word, value), (*word += value) - value);
}

/* Writes a word if it is 0, and says whether it was. */
SK_INLINE bool sk_team_seize(sk_team team, uint32_t *word, uint32_t value) {
    return SK_IN_WARP(team, atomicCAS(word, 0u, value) == 0, *word == 0 && (*word = value));
}

SK_INLINE void sk_team_set(sk_team team, uint32_t *word, uint32_t bits) {
    SK_IN_WARP(team, (void)atomicOr(word, bits), (void)(*word |= bits));
}

/* Flips bits of a word. This is quicker on a GPU than a read and a write, since nothing waits for
 * it. */
SK_INLINE void sk_team_flip(sk_team team, uint32_t *word, uint32_t bits) {
    SK_IN_WARP(team, (void)atomicXor(word, bits), (void)(*word ^= bits));
}

SK_INLINE void sk_team_add_wide(sk_team team, int64_t *total, int64_t value) {
    SK_IN_WARP(team, (void)atomicAdd((unsigned long long *)total, (unsigned long long)value),
               (void)(*total += value));
}

#endif
