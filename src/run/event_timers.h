/* The marks that one batch leaves in an engine's streams, and the spans that lie between them. */
#ifndef SK_RUN_EVENT_TIMERS_H
#define SK_RUN_EVENT_TIMERS_H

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

#endif
