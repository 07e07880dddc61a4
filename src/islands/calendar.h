/* When demes transfer and ranks vote.
 *
 * A run is cut into legs, numbered from 0. A deme is scheduled a leg at a time, an epoch is a whole
 * number of legs, and vote k is cast when a rank's demes have all ended leg k. */
#ifndef SK_ISLANDS_CALENDAR_H
#define SK_ISLANDS_CALENDAR_H

#include "base/portable.h"

enum {
    /* No deme starts leg k + SK_VOTE_LAG + 1 before its rank has read vote k. So vote k can end
     * the run after leg k + SK_VOTE_LAG, which no deme has passed, whatever the timing. */
    SK_VOTE_LAG = 2,
    /* It follows that no more legs' reports, or epochs' donations, are in use at once than this. */
    SK_RING = SK_VOTE_LAG + 2,
    SK_LONGEST_LEG = 10,
    SK_MAX_GENERATIONS = 2000000000
};

typedef struct {
    uint32_t interval, period; /* generations in an epoch, and at most in a leg */
    uint32_t limit;            /* the last generation */
    uint32_t start;            /* the generations that are done already */
} sk_calendar;

/* Legs are shorter where generations are heavy, so that a run stops soon after it should. `work` is
 * the most GPops in one generation of the whole job. */
static inline sk_calendar sk_calendar_make(uint32_t interval, uint32_t limit, double work) {
    const double affordable = SK_MIN(2e10 / work, (double)SK_LONGEST_LEG);
    return (sk_calendar){interval, SK_MIN(interval, SK_MAX((uint32_t)affordable, 1)), limit, 0};
}

/* The generations that are done when `legs` legs are. */
static inline uint32_t sk_generations_after(const sk_calendar *calendar, uint32_t legs) {
    const uint32_t each = SK_DIVIDE_UP(calendar->interval, calendar->period);
    const uint64_t done =
        (uint64_t)(legs / each) * calendar->interval + (uint64_t)(legs % each) * calendar->period;
    return (uint32_t)SK_MIN(SK_MAX(done, calendar->start), calendar->limit);
}

/* The legs that end at or before a generation. */
static inline uint32_t sk_legs_within(const sk_calendar *calendar, uint32_t generations) {
    return generations / calendar->interval * SK_DIVIDE_UP(calendar->interval, calendar->period) +
           generations % calendar->interval / calendar->period;
}

/* The legs that reach the limit. */
static inline uint32_t sk_calendar_legs(const sk_calendar *calendar) {
    return sk_legs_within(calendar, calendar->limit - 1) + 1;
}

/* The epoch, from 1, that ends with this generation; 0 if none does, or if the run ends too. */
static inline uint32_t sk_epoch_ending(const sk_calendar *calendar, uint32_t generation) {
    const bool ends = generation % calendar->interval == 0 && generation < calendar->limit;
    return ends ? generation / calendar->interval : 0;
}

/* Whether to vote now for a pause, which comes SK_VOTE_LAG legs later, before the time is up. */
static inline bool sk_deadline_is_near(double seconds_left, double seconds_a_leg) {
    return seconds_left <= (SK_VOTE_LAG + 1) * seconds_a_leg;
}

#endif
