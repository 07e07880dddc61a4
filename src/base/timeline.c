#include "base/timeline.h"

#include <sched.h>
#include <time.h>

const char *const sk_span_names[SK_SPAN_KINDS] = {
    "breed", "score",   "copy",   "donate",  "wait",    "receive", "advance",
    "save",  "improve", "record", "collect", "compile", "evaluate"};

void sk_timeline_add(sk_timeline *timeline, sk_span span) {
    if (span.deme == SK_SEVERAL_DEMES)
        timeline->seconds[span.kind] += span.end - span.start;
    if (timeline->count == SK_TIMELINE_SPANS) {
        timeline->dropped++;
        return;
    }

    timeline->spans[timeline->count++] = span;
}

double sk_timeline_align(const sk_timeline *timeline, double time) {
    const sk_reading *first = &timeline->first, *last = &timeline->last;
    const double elapsed = last->own - first->own;
    const double rate = elapsed > 0 ? (last->root - first->root) / elapsed : 1;
    return first->root - timeline->origin + (time - first->own) * rate;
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
