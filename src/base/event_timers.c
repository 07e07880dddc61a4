#include "base/event_timers.h"

#include <assert.h>

bool sk_event_timers_open(sk_event_timers *timers, sk_engine *engine, uint32_t first_mark,
                          uint32_t capacity, sk_arena *arena) {
    *timers = (sk_event_timers){engine, first_mark, SK_NEW(arena, sk_timer_event, capacity),
                                .capacity = capacity};
    return timers->entries;
}

void sk_event_timers_add(sk_event_timers *timers, sk_stream stream, sk_timer_event entry) {
    if (timers->is_closed)
        timers->count = 0;
    timers->is_closed = false;
    assert(timers->count < timers->capacity);
    timers->engine->calls->mark(timers->engine, stream, timers->first_mark + timers->count);
    timers->entries[timers->count++] = entry;
}

bool sk_event_timers_read(sk_event_timers *timers, sk_timeline *timeline) {
    sk_engine *engine = timers->engine;
    if (!timers->is_closed ||
        !engine->calls->reached(engine, timers->first_mark + timers->count - 1))
        return false;
    for (uint32_t i = 0; i < timers->count; i++) {
        sk_timer_event *entry = &timers->entries[i];
        entry->time = engine->calls->time_of(engine, timers->first_mark + i);
        if (entry->kind != SK_TIMER_START)
            sk_timeline_add(timeline,
                            (sk_span){entry[-1].time, entry->time, SK_SEVERAL_DEMES,
                                      entry->generation, entry->kind, .on_device = engine->is_gpu});
    }
    return true;
}
