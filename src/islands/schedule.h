/* When demes transfer and ranks vote.
 *
 * A run is cut into vote intervals of a few generations, numbered from 0. An epoch is a whole
 * number of them, and demes are scheduled one at a time. A rank casts vote k when all its demes
 * have ended interval k. */
#ifndef SK_ISLANDS_SCHEDULE_H
#define SK_ISLANDS_SCHEDULE_H

#include "base/portable.h"

enum {
    /* No deme starts interval k + SK_VOTE_LAG + 1 before its rank has read vote k. So vote k can
     * end the run after interval k + SK_VOTE_LAG, which no deme has passed, whatever the timing. */
    SK_VOTE_LAG = 2,
    /* So a ring buffer of this many entries holds all the reports, or all the donations, that are
     * in use at once. */
    SK_RING = SK_VOTE_LAG + 2,
    SK_LONGEST_VOTE_INTERVAL = 10,
    SK_MAX_GENERATIONS = 2000000000
};

typedef struct {
    uint32_t interval, period; /* generations in an epoch, and at most in a vote interval */
    uint32_t limit;            /* the last generation */
    uint32_t start;            /* the generations that are done already */
} sk_schedule;

/* Vote intervals are shorter where generations are heavy, so that a run stops soon after it should.
 * `work` is the most GPops in one generation of the whole job. */
static inline sk_schedule sk_schedule_make(uint32_t interval, uint32_t limit, double work) {
    const double affordable = SK_MIN(2e10 / work, (double)SK_LONGEST_VOTE_INTERVAL);
    return (sk_schedule){interval, SK_MIN(interval, SK_MAX((uint32_t)affordable, 1)), limit, 0};
}

/* The generations that are done after so many vote intervals. */
static inline uint32_t sk_generations_after(const sk_schedule *schedule, uint32_t vote_intervals) {
    const uint32_t each = SK_DIVIDE_UP(schedule->interval, schedule->period);
    const uint64_t done = (uint64_t)(vote_intervals / each) * schedule->interval +
                          (uint64_t)(vote_intervals % each) * schedule->period;
    return (uint32_t)SK_MIN(SK_MAX(done, schedule->start), schedule->limit);
}

/* Counts the vote intervals that end at or before a generation. */
static inline uint32_t sk_vote_intervals_within(const sk_schedule *schedule, uint32_t generations) {
    return generations / schedule->interval * SK_DIVIDE_UP(schedule->interval, schedule->period) +
           generations % schedule->interval / schedule->period;
}

/* Counts the vote intervals up to the limit. */
static inline uint32_t sk_schedule_vote_intervals(const sk_schedule *schedule) {
    return sk_vote_intervals_within(schedule, schedule->limit - 1) + 1;
}

/* The epoch, from 1, that ends with this generation; 0 if none does, or if the run ends too. */
static inline uint32_t sk_epoch_ending(const sk_schedule *schedule, uint32_t generation) {
    const bool ends = generation % schedule->interval == 0 && generation < schedule->limit;
    return ends ? generation / schedule->interval : 0;
}

/* Whether to vote now for a pause, which comes SK_VOTE_LAG vote intervals later, before the time is
 * up. */
static inline bool sk_deadline_is_near(double seconds_left, double interval_seconds) {
    return seconds_left <= (SK_VOTE_LAG + 1) * interval_seconds;
}

#endif
