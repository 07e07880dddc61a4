#include "run/course.h"

/* Where the vote on the leg that met the target ends the run. It is on the job's own calendar, so
 * that no pause and no resume can move it. */
static uint32_t last_generation(const sk_calendar *whole, uint32_t met) {
    sk_calendar endless = *whole;
    endless.limit = UINT32_MAX;
    if (met == 0)
        return endless.limit;
    return sk_generations_after(&endless, sk_legs_within(whole, met - 1) + 1 + SK_VOTE_LAG);
}

/* One generation is timed first. Legs are single generations wherever the job's own would be too
 * coarse; a vote then pauses the run no later than it would have, so the target's end is kept. */
static void fit_to_time(double limit, const sk_standing *standing, sk_calendar *stretch) {
    const double left = limit - standing->seconds, leg = standing->pace * stretch->period;
    const double affordable = standing->pace > 0 ? left / standing->pace : 1;
    double most = HUGE_VAL; /* generations */
    if (leg > limit / 100 || left < 10 * leg) {
        stretch->period = 1;
        most = SK_MAX(limit / 20 / standing->pace, 10); /* and then the pace is known better */
    }
    if (affordable < 4 * (SK_VOTE_LAG + 1))
        most = 1;
    stretch->limit = (uint32_t)SK_MIN(stretch->limit, stretch->start + most);
}

sk_ending sk_next_stretch(const sk_calendar *whole, double time_limit, const sk_standing *standing,
                          sk_calendar *stretch) {
    *stretch = *whole;
    stretch->start = standing->generations;
    const uint32_t voted = last_generation(whole, standing->met),
                   by_target = standing->latest ? SK_MIN(voted, standing->latest) : voted;
    stretch->limit = SK_MIN(by_target, whole->limit);
    if (stretch->start >= stretch->limit)
        return stretch->limit == by_target ? SK_BY_TARGET : SK_BY_GENERATIONS;
    if (time_limit < HUGE_VAL) {
        /* One more generation may end past the limit, by half its length or by 5% of the limit. */
        const double leeway = SK_MIN(standing->pace / 2, time_limit / 20),
                     slack = SK_MAX(standing->pace - leeway, time_limit / 200);
        if (stretch->start > 0 && standing->seconds + slack >= time_limit)
            return SK_BY_TIME;
        fit_to_time(time_limit, standing, stretch);
    }
    return standing->signalled ? SK_BY_SIGNAL : SK_GOING;
}

/* By default five minutes, or as much longer as keeps saving under 1% of the run. */
double sk_checkpoint_period(double every, double seconds_to_save) {
    return every > 0 ? every : SK_MAX(300, 125 * seconds_to_save);
}
