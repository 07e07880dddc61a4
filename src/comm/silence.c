#include "comm/silence.h"

#include "base/text.h"

#include <math.h>

enum { MOST_LISTED = 8 };

bool sk_is_silent(const sk_silence *self, uint32_t rank) {
    const double usual = SK_SILENT_SECONDS;
    return self->of[rank].seconds[SK_SILENT] >=
           (self->stalled > 0 ? SK_MIN(self->stalled, usual) : usual);
}

void sk_silence_hear(sk_silence *self, uint32_t rank, const sk_heartbeat *beat) {
    sk_rank_health *health = &self->of[rank];
    const bool was_silent = sk_is_silent(self, rank);
    health->latest = *beat;
    health->seconds[SK_SILENT] = 0;
    if (was_silent || beat->progressed || !beat->is_searching)
        health->seconds[SK_STUCK] = 0;
    if (was_silent || beat->progressed || beat->computed)
        health->seconds[SK_BLOCKED] = 0;
    self->vote_interval = SK_MAX(self->vote_interval, beat->vote_interval);
}

void sk_silence_wait(sk_silence *self, double seconds) {
    for (sk_rank_health *health = self->of; health < self->of + self->ranks; health++) {
        if (health->latest.is_last)
            continue;
        health->seconds[SK_SILENT] += seconds;
        health->seconds[SK_STUCK] += self->vote_interval > 0 ? seconds : 0;
        health->seconds[SK_BLOCKED] += seconds;
    }
}

/* The fault that a rank has shown for at least this share of the fault's time limit, if any. */
static sk_health health_of(const sk_silence *self, uint32_t rank, double share) {
    const double vote_intervals = SK_STUCK_VOTE_INTERVALS * self->vote_interval;
    const double limits[SK_HEALTHS] = {[SK_SILENT] = SK_SILENT_SECONDS,
                                       [SK_STUCK] = SK_MAX(SK_STUCK_SECONDS, vote_intervals),
                                       [SK_BLOCKED] = SK_MAX(SK_BLOCKED_SECONDS, vote_intervals)};
    for (sk_health fault = SK_SILENT; fault < SK_HEALTHS; fault++)
        if (self->of[rank].seconds[fault] >= share * limits[fault])
            return fault;
    return SK_WELL;
}

/* Whether a rank is changing to this health. Ranks that fail together pass the limit a heartbeat
 * apart, and should be named in one line. So half the limit is enough to be named with another
 * rank, and a rank counts as well again only below that. */
static bool is_changing_to(const sk_silence *self, uint32_t rank, sk_health health) {
    return self->of[rank].named != health && health_of(self, rank, 0.5) == health;
}

static void tell(sk_silence *self, sk_health health, double seconds, const sk_listener *listener) {
    sk_text list = {0};
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < self->ranks; rank++) {
        if (!is_changing_to(self, rank, health))
            continue;
        self->of[rank].named = health;
        const char *host = self->of[rank].latest.host;
        if (++count <= MOST_LISTED)
            sk_text_add(&list, "%srank %u%s%s", count > 1 ? ", " : "", rank, *host ? " on " : "",
                        host);
    }
    if (count > MOST_LISTED)
        sk_text_add(&list, " and %u more", count - MOST_LISTED);
    const char *names = sk_text_get(&list), *has = count == 1 ? "has" : "have";
    if (health == SK_WELL)
        sk_note(listener, "%s %s come back", names, has);
    else if (health == SK_SILENT)
        sk_note(listener,
                "warning: %s %s been silent for %.0f s, and the run must wait; look for a stopped "
                "process, or a failed host or network",
                names, has, seconds);
    else if (health == SK_STUCK)
        sk_note(listener,
                "warning: %s %s been silent for %.0f s in work that took at most %.2g s before, "
                "and the run must wait; the scoring or the GPU may have hung",
                names, has, seconds, self->vote_interval);
    else
        sk_note(listener,
                "warning: %s %s been silent and idle for %.0f s, and the run must wait; a file "
                "system or the scoring may have hung",
                names, has, seconds);
    sk_text_free(&list);
}

static double stall_limit(const sk_silence *self, sk_health fault) {
    if (self->stalled == 0)
        return fault == SK_SILENT ? SK_USUAL_STALL_SECONDS : HUGE_VAL;
    return SK_MAX(self->stalled,
                  fault == SK_SILENT ? 0 : SK_STUCK_VOTE_INTERVALS * self->vote_interval);
}

bool sk_silence_has_stalled(const sk_silence *self, sk_error *err) {
    static const char *const signs[SK_HEALTHS] = {[SK_SILENT] = "has been silent",
                                                  [SK_STUCK] = "has been stuck in the search",
                                                  [SK_BLOCKED] = "has been silent and idle"};
    for (sk_health fault = SK_SILENT; fault < SK_HEALTHS; fault++)
        for (uint32_t rank = 0; rank < self->ranks; rank++) {
            const sk_rank_health *health = &self->of[rank];
            /* A rank that has fallen silent shows the other faults too, and a heartbeat sooner. */
            const bool is_heard = fault == SK_SILENT || health->seconds[SK_SILENT] < 2;
            if (!is_heard || health->seconds[fault] < stall_limit(self, fault))
                continue;
            sk_error_set(err,
                         "rank %u%s%s %s for %.0f s, so stop.stalled ends the run; --resume goes "
                         "on from its last checkpoint",
                         rank, *health->latest.host ? " on " : "", health->latest.host,
                         signs[fault], health->seconds[fault]);
            return true;
        }
    return false;
}

void sk_silence_tell(sk_silence *self, const sk_listener *listener) {
    bool any_is_well = false;
    for (uint32_t rank = 0; rank < self->ranks; rank++)
        any_is_well |= health_of(self, rank, 0.5) == SK_WELL;
    for (uint32_t rank = 0; rank < self->ranks; rank++) {
        const sk_health health = health_of(self, rank, 1);
        /* If all ranks seem stuck, the work has only grown, and none is waiting for another. */
        if (is_changing_to(self, rank, health) && (any_is_well || health == SK_SILENT))
            tell(self, health, self->of[rank].seconds[health], listener);
    }
}
