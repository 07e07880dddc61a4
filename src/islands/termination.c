#include "islands/termination.h"

#include <math.h>

/* Where the vote on the vote interval that met the target ends the run. It is on the job's own
 * schedule, so that no pause and no resume can move it. */
static uint32_t last_generation(const sk_schedule *whole, uint32_t met) {
    sk_schedule endless = *whole;
    endless.limit = UINT32_MAX;
    if (met == 0)
        return endless.limit;
    return sk_generations_after(&endless,
                                sk_vote_intervals_within(whole, met - 1) + 1 + SK_VOTE_LAG);
}

/* One generation is timed first. Vote intervals are single generations wherever the job's own would
 * be too coarse; a vote then pauses the run no later than it would have, so the target's end is
 * kept. */
static void fit_to_time(double limit, const sk_run_progress *progress, sk_schedule *segment) {
    const double left = limit - progress->seconds, vote_interval = progress->pace * segment->period;
    const double affordable = progress->pace > 0 ? left / progress->pace : 1;
    double most = HUGE_VAL; /* generations */
    if (vote_interval > limit / 100 || left < 10 * vote_interval) {
        segment->period = 1;
        most = SK_MAX(limit / 20 / progress->pace, 10); /* and then the pace is known better */
    }
    if (affordable < 4 * (SK_VOTE_LAG + 1))
        most = 1;
    segment->limit = (uint32_t)SK_MIN(segment->limit, segment->start + most);
}

sk_ending sk_next_segment(const sk_schedule *whole, double time_limit,
                          const sk_run_progress *progress, sk_schedule *segment) {
    *segment = *whole;
    segment->start = progress->generations;
    const uint32_t voted = last_generation(whole, progress->met),
                   by_target = progress->latest ? SK_MIN(voted, progress->latest) : voted;
    segment->limit = SK_MIN(by_target, whole->limit);
    if (segment->start >= segment->limit)
        return segment->limit == by_target ? SK_BY_TARGET : SK_BY_GENERATIONS;
    if (progress->stagnant && segment->start >= progress->stagnant)
        return SK_BY_STAGNATION;
    if (progress->stagnant)
        segment->limit = SK_MIN(segment->limit, progress->stagnant);
    if (time_limit < HUGE_VAL) {
        /* One more generation may end past the limit, by half its length or by 5% of the limit. */
        const double leeway = SK_MIN(progress->pace / 2, time_limit / 20),
                     slack = SK_MAX(progress->pace - leeway, time_limit / 200);
        if (segment->start > 0 && progress->seconds + slack >= time_limit)
            return SK_BY_TIME;
        fit_to_time(time_limit, progress, segment);
    }
    return progress->signalled ? SK_BY_SIGNAL : SK_GOING;
}

/* By default five minutes, or as much longer as keeps saving under 1% of the run. */
double sk_checkpoint_period(double every, double seconds_to_save) {
    return every > 0 ? every : SK_MAX(300, 125 * seconds_to_save);
}
