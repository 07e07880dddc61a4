/* The marks that one batch leaves in an engine's streams, and the spans that lie between them. */
#ifndef SK_BASE_EVENT_TIMERS_H
#define SK_BASE_EVENT_TIMERS_H

#include "base/arena.h"
#include "base/engine.h"
#include "base/timeline.h"

/* As a kind: no span ends at this mark, but the next begins there. */
enum { SK_TIMER_START = SK_SPAN_KINDS };

typedef struct {
    uint32_t kind, generation; /* of the span that ends here */
    uint32_t first, count;     /* the batch's demes that it is about; none for a copy */
    double time;               /* once it has been read */
} sk_timer_event;

typedef struct {
    sk_engine *engine;
    uint32_t first_mark;
    sk_timer_event *entries;
    uint32_t count, capacity;
    bool is_closed; /* its last entry has been added, which is not on SK_COMPUTE */
} sk_event_timers;

/* It uses `capacity` of the engine's marks. Fails only for want of memory. */
bool sk_event_timers_open(sk_event_timers *timers, sk_engine *engine, uint32_t first_mark,
                          uint32_t capacity, sk_arena *arena);

/* Marks the stream. A closed list starts afresh. */
void sk_event_timers_add(sk_event_timers *timers, sk_stream stream, sk_timer_event entry);

/* If it is closed and the engine has reached its end: times the entries, adds their spans, and says
 * so. Ask no more after that. */
bool sk_event_timers_read(sk_event_timers *timers, sk_timeline *timeline);

/* Times the stages of one generation of some of a batch's demes. A zeroed one times nothing. */
typedef struct {
    sk_event_timers *timers;
    uint32_t generation, first, count; /* as in an sk_timer_event */
} sk_timer;

/* Says that the work queued on SK_COMPUTE since the last mark is of this kind. */
static inline void sk_timer_mark(const sk_timer *timer, uint32_t kind) {
    if (timer->timers)
        sk_event_timers_add(
            timer->timers, SK_COMPUTE,
            (sk_timer_event){kind, timer->generation, timer->first, .count = timer->count});
}

#endif
