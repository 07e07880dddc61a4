#include "base/timeline.h"

#include <math.h>
#include <sched.h>
#include <time.h>

const char *const sk_span_names[SK_SPAN_KINDS] = {
    "breed", "score",   "copy",   "donate",  "wait",    "receive",  "advance",
    "save",  "improve", "record", "collect", "compile", "evaluate", "move"};

/* Parts of the room. Thinning leaves at least an eighth of it free. */
static const double latest_part = 1.0 / 8, most_kept = 3.0 / 4;
static const double usual_window = 1.0 / 16, largest_window = 1.0 / 4;
static const double pauses_part = 1.0 / 32; /* saves and moves are kept wherever they are */

static uint64_t spans_in(const sk_timeline *timeline, double part) {
    return (uint64_t)(part * (double)(SK_TIMELINE_SPANS >> timeline->halvings));
}

void sk_timeline_share(sk_timeline *timeline, uint32_t ranks) {
    enum { SPANS_OF_ALL = 1 << 22, MOST_HALVINGS = 3 };
    while (ranks * spans_in(timeline, 1) > SPANS_OF_ALL && timeline->halvings < MOST_HALVINGS)
        timeline->halvings++;
}

/* The number of the last window that a span touches; or -1. */
static double window_of(const sk_timeline *timeline, const sk_span *span) {
    const double zero = timeline->first.own - (timeline->first.root - timeline->origin),
                 window = floor((span->end - zero) / timeline->period);
    return span->start - zero < window * timeline->period + timeline->length ? window : -1;
}

/* Keeps those of the first `count` spans that touch a window, and says how many they are. */
static uint64_t keep_windows(sk_timeline *timeline, uint64_t count) {
    uint64_t kept = 0, in_window = 0, pauses = 0;
    double latest = 0;
    for (const sk_span *span = timeline->spans; span < timeline->spans + count; span++) {
        const double window = window_of(timeline, span);
        const bool is_pause = span->kind == SK_SPAN_SAVE || span->kind == SK_SPAN_MOVE;
        if (window > latest) {
            latest = window;
            in_window = 0;
        }
        if ((is_pause && pauses++ < spans_in(timeline, pauses_part)) ||
            (window >= 0 && in_window++ < spans_in(timeline, largest_window)))
            timeline->spans[kept++] = *span;
        else
            timeline->whole_from = SK_MAX(timeline->whole_from, span->end);
    }
    return kept;
}

static void shorten_windows(sk_timeline *timeline) {
    double start = HUGE_VAL, end = -HUGE_VAL;
    for (uint64_t i = timeline->count - spans_in(timeline, usual_window); i < timeline->count;
         i++) {
        start = SK_MIN(start, timeline->spans[i].start);
        end = SK_MAX(end, timeline->spans[i].end);
    }
    const double length = exp2(floor(log2(SK_MAX(end - start, 1e-6))));
    if (timeline->period == 0)
        timeline->period = timeline->length = length;
    timeline->length = SK_MIN(timeline->length, length);
}

static void thin(sk_timeline *timeline) {
    const uint64_t latest = spans_in(timeline, latest_part), earlier = timeline->count - latest;
    shorten_windows(timeline);
    uint64_t kept = keep_windows(timeline, earlier);
    for (; kept > spans_in(timeline, most_kept); kept = keep_windows(timeline, kept))
        timeline->period *= 2;
    memmove(timeline->spans + kept, timeline->spans + earlier, latest * sizeof(sk_span));
    timeline->dropped += earlier - kept;
    timeline->count = kept + latest;
}

void sk_timeline_add(sk_timeline *timeline, sk_span span) {
    if (span.deme == SK_SEVERAL_DEMES)
        timeline->seconds[span.kind] += span.end - span.start;
    if (timeline->count == spans_in(timeline, 1))
        thin(timeline);
    timeline->spans[timeline->count++] = span;
}

/* Of rank 0's clock, against this rank's. */
static double rate_of(const sk_timeline *timeline) {
    const double elapsed = timeline->last.own - timeline->first.own;
    return elapsed > 0 ? (timeline->last.root - timeline->first.root) / elapsed : 1;
}

double sk_timeline_align(const sk_timeline *timeline, double time) {
    const sk_reading *first = &timeline->first;
    return first->root - timeline->origin + (time - first->own) * rate_of(timeline);
}

void sk_timeline_windows(const sk_timeline *timeline, double figures[SK_WINDOW_FIGURES]) {
    figures[0] = timeline->period * rate_of(timeline);
    figures[1] = timeline->length * rate_of(timeline);
    figures[2] = timeline->dropped ? sk_timeline_align(timeline, timeline->whole_from) : 0;
}

double sk_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void sk_pause(double idle) {
    /* Even the shortest sleep takes about 0.1 ms, so a short wait only yields the core. */
    if (idle < 0.02)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}
